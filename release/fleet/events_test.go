package fleet

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"guard/guard"
	"guard/installer"
	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/registry"
	"guard/release/fleet/internal/server"
	"guard/release/internal/channel"
)

// shakyFleet is a real server and store behind a line that loses requests and answers, and takes only small bodies.
type shakyFleet struct {
	*testing.T
	file string

	mutex    sync.Mutex
	machines *registry.Registry
	handler  http.Handler
	faults   *rand.Rand
}

func (f *shakyFleet) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// start abandons the running server, and starts one on these bytes of a store.
func (f *shakyFleet) start(store []byte) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.machines != nil {
		f.check(f.machines.Close())
		f.check(os.WriteFile(f.file, store, 0o600))
	}
	options := registry.Options{SilentAfter: time.Hour, Manifest: func() *channel.Manifest { return nil }, Now: time.Now}
	machines, err := registry.Open(f.file, options)
	f.check(err)
	f.machines = machines
	f.handler = server.New(server.Config{Registry: machines, AdminToken: "admin", Log: log.New(f.Output(), "", 0)})
}

func (f *shakyFleet) store() []byte {
	var content bytes.Buffer
	f.check(f.machines.Store.Backup(&content, func(io.Reader, int64) {}))
	return content.Bytes()
}

func (f *shakyFleet) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	fault := -1
	if f.faults != nil {
		fault = f.faults.IntN(8)
	}
	switch {
	case request.ContentLength > 4<<10:
		w.WriteHeader(http.StatusRequestEntityTooLarge)
	case fault == 0:
		w.WriteHeader(http.StatusBadGateway)
	case fault == 1:
		f.handler.ServeHTTP(httptest.NewRecorder(), request)
		w.WriteHeader(http.StatusBadGateway)
	default:
		f.handler.ServeHTTP(w, request)
	}
}

func TestEveryEventIsStoredOnceThroughLossesRestartsAndRestores(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := &shakyFleet{T: t, file: filepath.Join(t.TempDir(), "fleet.db"), faults: rand.New(rand.NewPCG(seed, 1))}
		f.start(nil)
		line := httptest.NewServer(f)
		names := []string{"a", "b", "c"}
		credentials, logs, want := map[string]string{}, map[string][]guard.LogEntry{}, map[string]int{}
		for _, name := range names {
			enrolled, err := f.machines.Intake.Enroll(api.Enrolment{Identity: api.Identity{Machine: name, User: "dev"}})
			f.check(err)
			credentials[name] = enrolled.Credential
		}
		// A machine keeps nothing between two syncs, so one that fails half way is one that was killed there.
		sync := func(name string) error {
			fleet := endpoint{url: line.URL, token: credentials[name]}
			report := api.Report{Report: installer.Report{Version: 1}, Identity: api.ParseName("dev@" + name)}
			receipt, err := postReport(t.Context(), fleet, api.ReportPath, report)
			if err != nil {
				return err
			}
			events := eventsAfter(receipt.LastEvent, loggedEvents(logs[name], false, time.Now()))
			return postInParts(t.Context(), fleet, api.Batch{Identity: report.Identity, Events: events})
		}
		backup, started := f.store(), time.Now()
		for step := range 50 {
			name := names[random.IntN(len(names))]
			for range random.IntN(40) {
				// The clock jumps both ways, and some entries are alike in every field.
				moment := started.Add(time.Duration(random.IntN(20)-15) * 24 * time.Hour)
				rule := fmt.Sprint("rule-", step%7)
				logs[name] = append(logs[name], guard.LogEntry{Time: moment, Kind: "stop", Rule: rule})
				want[name+" "+rule]++
			}
			switch random.IntN(10) {
			case 0, 1:
				f.start(f.store())
			case 2:
				backup = f.store()
			case 3:
				f.start(backup)
			default:
				_ = sync(name)
			}
		}
		f.faults = nil
		f.start(f.store())
		for _, name := range names {
			f.check(sync(name))
		}
		got := map[string]int{}
		admin := Admin{URL: line.URL, Token: "admin"}
		f.check(admin.Events(t.Context(), Selection{Kind: api.KindStop}, func(event HistoryEvent) error {
			got[event.Machine+" "+event.Rule]++
			return nil
		}))
		if !maps.Equal(got, want) {
			t.Errorf("seed %d:\ngot  %v\nwant %v", seed, got, want)
		}
		line.Close()
		f.check(f.machines.Close())
	}
}

func TestWhatLeavesTheLog(t *testing.T) {
	now := time.Now()
	before := now.Add(-time.Hour)
	entries := []guard.LogEntry{
		{Time: before, Kind: "override", Command: "git add -A", ReportCommand: true, Dir: "/private"},
		{Time: before, Kind: "stop", Command: "from before the key"},
		{Time: before, Kind: "failure", Error: "private"},
		{Time: before, Kind: "loss", Command: "private.txt"},
		{Time: before, Kind: "ask", Tier: "ask", Outcome: "approved"},
		{Time: before, Kind: "stop", Tier: "ask"},
		{Time: now, Kind: "stop", Tier: "ask", Rule: "not answered yet"},
	}
	for withCommands, want := range map[bool]string{
		false: "override, stop, loss, ask approved, ask not approved",
		true:  "override git add -A, stop, loss, ask approved, ask not approved",
	} {
		var got []string
		for _, event := range loggedEvents(entries, withCommands, now) {
			got = append(got, strings.TrimSpace(fmt.Sprint(event.Kind, " ", event.Outcome+event.Command)))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("want %s, got %q", want, got)
		}
	}
}

func TestALateApprovalFollowsWhatWasSentMeanwhile(t *testing.T) {
	now := time.Now()
	entries := []guard.LogEntry{
		{Time: now.Add(-time.Hour), Kind: "stop", Tier: "ask"},
		{Time: now.Add(-time.Hour / 2), Kind: "override"},
	}
	sent := loggedEvents(entries, false, now)
	entries[0].Kind, entries[0].Approved = "ask", now.Add(time.Minute)
	for range 2 {
		unsent := eventsAfter(sent[1].ID, loggedEvents(entries, false, now.Add(time.Hour)))
		if len(unsent) != len(entries)-1 || unsent[0].Updates != sent[0].ID || unsent[0].Outcome != api.Approved {
			t.Fatalf("after %+v comes %+v", sent, unsent)
		}
		entries = append(entries, guard.LogEntry{Time: now.Add(2 * time.Minute), Kind: "override"})
	}
}
