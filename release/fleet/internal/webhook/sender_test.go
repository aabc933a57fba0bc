package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/registry"
	"guard/release/internal/channel"
)

// handlerTransport serves requests without a socket, which would keep synctest's clock from moving.
type handlerTransport http.HandlerFunc

func (h handlerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h(recorder, request)
	return recorder.Result(), nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// loseProtection enrols the machines m<first> and up, and has each report that it is unprotected.
func loseProtection(t *testing.T, machines *registry.Registry, first, count int) {
	for n := first; n < first+count; n++ {
		identity := api.Identity{Machine: fmt.Sprint("m", n)}
		enrolled, err := machines.Intake.Enroll(api.Enrolment{Identity: identity})
		must(t, err)
		_, err = machines.Intake.Receive(enrolled.Credential, api.Report{Identity: identity}, []byte("{}"))
		must(t, err)
	}
}

// expectAttempts runs a sender over a real store for three hours of a fake clock. Five machines change at the start,
// and three more after two hours. Each attempt is compared as "time:events".
func expectAttempts(t *testing.T, want string, answer func(w http.ResponseWriter, attempt, events int) int) {
	synctest.Test(t, func(t *testing.T) {
		machines, err := registry.Open(filepath.Join(t.TempDir(), "fleet.db"), registry.Options{
			Now:      time.Now,
			Manifest: func() *channel.Manifest { return nil },
		})
		must(t, err)
		defer func() { must(t, machines.Close()) }()
		must(t, machines.Outbox.Start(168*time.Hour))
		receiver, err := NewReceiver("http://127.0.0.1/hook", "json")
		must(t, err)
		start := time.Now()
		var attempts, accepted []string
		receiver.client.Transport = handlerTransport(func(w http.ResponseWriter, request *http.Request) {
			var message struct{ Events []api.Event }
			_ = json.NewDecoder(request.Body).Decode(&message) // A bad message has no events.
			status := answer(w, len(attempts), len(message.Events))
			attempts = append(attempts, fmt.Sprintf("%v:%d", time.Since(start), len(message.Events)))
			w.WriteHeader(status)
			for _, event := range message.Events {
				if status == http.StatusOK {
					accepted = append(accepted, event.Machine)
				}
			}
		})
		loseProtection(t, machines, 0, 5)
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Hour)
		defer cancel()
		time.AfterFunc(2*time.Hour+time.Second, func() { loseProtection(t, machines, 5, 3) })
		silent := log.New(io.Discard, "", 0)
		Sender{Outbox: machines.Outbox, Receiver: receiver, Interval: time.Minute, Log: silent}.Run(ctx)
		if got := strings.Join(attempts, " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if got := strings.Join(accepted, " "); got != "m0 m1 m2 m3 m4 m5 m6 m7" {
			t.Errorf("the receiver accepted %s", got)
		}
	})
}

func TestRetryAfterIsHonouredUpToAnHour(t *testing.T) {
	for header, retry := range map[string]string{
		"120":                  "2m5s",
		"1":                    "10s",
		"-5":                   "10s",
		"soon":                 "10s",
		"99999999999999999999": "1h0m5s",
		// The fake clock starts with the year 2000.
		"Sat, 01 Jan 2000 00:10:00 GMT": "10m0s",
		"Fri, 31 Dec 1999 00:00:00 GMT": "10s",
	} {
		expectAttempts(t, "5s:5 "+retry+":5 2h0m5s:3", func(w http.ResponseWriter, attempt, _ int) int {
			if attempt > 0 {
				return http.StatusOK
			}
			w.Header().Set("Retry-After", header)
			return http.StatusTooManyRequests
		})
	}
}

func TestAMessageThatIsTooLargeIsSplit(t *testing.T) {
	const want = "5s:5 10s:2 15s:2 20s:1 2h0m5s:3 2h0m10s:1 2h0m15s:1 2h0m20s:1"
	expectAttempts(t, want, func(_ http.ResponseWriter, _, events int) int {
		if events > 2 {
			return http.StatusRequestEntityTooLarge
		}
		return http.StatusOK
	})
}

func TestAPassing413LeavesLaterMessagesWhole(t *testing.T) {
	const want = "5s:5 10s:2 15s:1 20s:1 30s:1 35s:1 40s:1 45s:1 50s:1 2h0m5s:3"
	expectAttempts(t, want, func(_ http.ResponseWriter, attempt, _ int) int {
		if attempt < 4 {
			return http.StatusRequestEntityTooLarge
		}
		return http.StatusOK
	})
}

func TestThePauseDoublesUpToTenIntervals(t *testing.T) {
	next := newPace(time.Minute, jsonBatchSize)
	var seconds []float64
	for range 9 {
		next.adjust(1, errors.New("no answer"))
		seconds = append(seconds, next.wait.Seconds())
	}
	if !slices.Equal(seconds, []float64{5, 10, 20, 40, 80, 160, 320, 600, 600}) {
		t.Error(seconds)
	}
}
