package registry

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/installer"
	"guard/release"
	"guard/release/fleet/internal/api"
	"guard/release/internal/channel"
)

// eventScene is a real store, with a clock and a channel that a test can change.
type eventScene struct {
	*testing.T
	registry      *Registry
	file          string
	now           time.Time
	manifest      *channel.Manifest
	keyListExpiry time.Time
	update        *release.Status
	credentials   map[string]string
}

func newEventScene(t *testing.T) *eventScene {
	s := &eventScene{T: t, file: filepath.Join(t.TempDir(), "fleet.db"), now: time.Now()}
	s.credentials = map[string]string{}
	s.reopen()
	t.Cleanup(func() { s.check(s.registry.Close()) })
	return s
}

func (s *eventScene) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// reopen is a restart without a webhook.
func (s *eventScene) reopen() {
	if s.registry != nil {
		s.check(s.registry.Close())
	}
	var err error
	s.registry, err = Open(s.file, Options{
		SilentAfter:   2 * time.Hour,
		Manifest:      func() *channel.Manifest { return s.manifest },
		KeyListExpiry: func() time.Time { return s.keyListExpiry },
		Now:           func() time.Time { return s.now },
	})
	s.check(err)
}

func (s *eventScene) restart() {
	s.reopen()
	s.check(s.registry.Outbox.Start(7 * day))
}

func (s *eventScene) wait(duration time.Duration) { s.now = s.now.Add(duration) }

func (s *eventScene) report(name string, protected bool) {
	s.Helper()
	report := api.Report{Identity: api.Identity{Machine: name, User: "dev"}, Update: s.update}
	report.Protected = protected
	report.Agents = []installer.AgentReport{{Protected: protected}}
	if s.credentials[name] == "" {
		enrolled, err := s.registry.Intake.Enroll(api.Enrolment{Identity: report.Identity})
		s.check(err)
		s.credentials[name] = enrolled.Credential
	}
	_, err := s.registry.Intake.Receive(s.credentials[name], report, []byte("{}"))
	s.check(err)
}

// expect takes all events off the queue, and compares them as "subject kind, …".
func (s *eventScene) expect(want string) []api.Event {
	s.Helper()
	s.check(s.registry.Outbox.Queue())
	events, err := s.registry.Outbox.Events(100)
	s.check(err)
	s.check(s.registry.Outbox.Delivered(len(events)))
	var got []string
	for _, event := range events {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s%s %s", event.Machine, event.Document, event.Kind)))
	}
	if strings.Join(got, ", ") != want || s.registry.Machines.Status().Webhook.Waiting != 0 {
		s.Fatalf("got %q, want %q", got, want)
	}
	return events
}

func TestEveryChangeIsQueuedOnceAndSurvivesARestart(t *testing.T) {
	s := newEventScene(t)
	s.restart()
	s.report("a", true)
	s.expect("")
	for _, protected := range []bool{false, false, true, true, false} {
		s.report("a", protected)
		s.restart()
	}
	s.report("b", false)
	s.expect("a unprotected, a recovered, a unprotected, b unprotected")
	s.restart()
	s.expect("")
	s.check(s.registry.Machines.Revoke("a"))
	s.check(s.registry.Machines.Remove("b"))
	s.wait(30 * day)
	s.expect("")
}

func TestAWeekendIsNoNewsAndAWeekIs(t *testing.T) {
	s := newEventScene(t)
	s.restart()
	s.report("a", true)
	s.wait(4 * day)
	s.expect("")
	s.report("a", true)
	s.expect("")
	s.wait(8 * day)
	s.expect("a silent")
	s.wait(8 * day)
	s.expect("")
	s.report("a", true)
	s.expect("a recovered")
}

func TestTheServersOwnAbsenceIsNoNews(t *testing.T) {
	s := newEventScene(t)
	s.restart()
	s.report("a", true)
	s.report("gone", true)
	s.wait(10 * day)
	s.restart()
	s.expect("")
	s.wait(time.Hour)
	s.report("a", true)
	s.wait(2 * time.Hour)
	s.expect("gone silent")
}

func TestTheFirstStartOverAStoreGivesOneSummary(t *testing.T) {
	s := newEventScene(t)
	s.report("gone", true)
	s.wait(90 * day)
	s.report("a", false)
	s.report("b", false)
	s.report("c", true)
	s.restart()
	s.report("a", false)
	s.wait(day)
	counts := s.expect("started")[0].Counts
	if counts[api.EventUnprotected] != 2 || counts[api.EventSilent] != 1 {
		t.Error(counts)
	}
	// What changes while the webhook is off is told when it is on again.
	s.reopen()
	s.report("a", true)
	s.restart()
	s.expect("a recovered")
}

func TestAFullQueueCatchesUp(t *testing.T) {
	s := newEventScene(t)
	s.restart()
	s.registry.Outbox.waiting = maxWaiting
	s.report("a", false)
	events, err := s.registry.Outbox.Events(1)
	if err != nil || len(events) > 0 {
		t.Fatal(events, err)
	}
	s.registry.Outbox.waiting = 0
	s.expect("a unprotected")
}

func TestAMachineIsOutdatedOnceTheKeyListHasExpired(t *testing.T) {
	s := newEventScene(t)
	s.manifest = &channel.Manifest{Header: channel.Header{Expires: s.now.Add(20 * day)}}
	s.keyListExpiry = s.now.Add(time.Hour)
	s.update = &release.Status{Expires: s.keyListExpiry, Checked: s.now}
	s.report("a", true)
	if row := s.registry.Machines.Status().Machines[0]; row.State != api.Protected {
		t.Errorf("before: got %+v", row.Standing)
	}
	s.wait(time.Hour + time.Minute)
	if row := s.registry.Machines.Status().Machines[0]; row.State != api.Outdated || !strings.Contains(row.Fix, "rotate") {
		t.Errorf("after: got %+v", row.Standing)
	}
}

func TestExpiryIsAnnouncedInStagesAndAgainAfterARenewal(t *testing.T) {
	s := newEventScene(t)
	s.manifest = &channel.Manifest{Header: channel.Header{Expires: s.now.Add(20 * day)}}
	s.keyListExpiry = s.now.Add(55 * day)
	for _, step := range []struct {
		days time.Duration
		want string
	}{
		{0, ""}, {7, "manifest expiring"}, {1, ""}, {10, "manifest expiring"}, {3, "manifest expired"},
		{5, "key_list expiring"}, {1, ""},
	} {
		s.wait(step.days * day)
		s.restart()
		s.expect(step.want)
	}
	s.manifest.Expires = s.now.Add(90 * day)
	s.expect("")
	s.wait(80 * day)
	s.expect("manifest expiring, key_list expired")
}

func TestAChannelServedElsewhereIsKnownFromReports(t *testing.T) {
	s := newEventScene(t)
	s.restart()
	s.update = &release.Status{Expires: s.now.Add(15 * day)}
	s.report("a", true)
	s.expect("")
	s.wait(2 * day)
	s.report("a", true)
	s.expect("channel expiring")
}

func TestAMachineThatMissedARenewalRaisesNoAlarmAtNight(t *testing.T) {
	s := newEventScene(t)
	s.restart()
	s.update = &release.Status{Expires: s.now.Add(80 * day)}
	s.report("laptop", true)
	s.update = &release.Status{Expires: s.now.Add(-day)}
	s.wait(8 * time.Hour)
	s.report("stuck", true)
	s.expect("")
}

func TestAWipedMachineRecoversByEnrollingAgain(t *testing.T) {
	s := newEventScene(t)
	s.restart()
	s.report("wiped", false)
	s.wait(time.Hour)
	delete(s.credentials, "wiped")
	s.report("wiped", true)
	for range 2 {
		s.check(s.registry.Outbox.Queue())
		s.wait(time.Hour)
	}
	events, err := s.registry.Outbox.Events(10)
	s.check(err)
	if len(events) != 2 || events[1].Kind != api.EventRecovered || events[1].MachineID != events[0].MachineID {
		t.Errorf("got %+v", events)
	}
}
