package server

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"time"

	"guard/release/fleet/internal/api"
)

const day = 24 * time.Hour

// overrides is a batch from a machine whose clock is years behind, with an override an hour ago for each rule.
func overrides(rules ...string) api.Batch {
	batch := api.Batch{Time: time.Date(2001, 1, 1, 12, 0, 0, 0, time.UTC)}
	for _, rule := range rules {
		event := api.LoggedEvent{ID: rule, Time: batch.Time.Add(-time.Hour), Kind: api.KindOverride, Rule: rule}
		batch.Events = append(batch.Events, event)
	}
	return batch
}

func (f *testFleet) expectEvents(query, want string) (page api.EventPage) {
	f.Helper()
	f.check(json.Unmarshal([]byte(f.expect(200, "GET "+api.EventsPath+"?"+query, viewToken, nil)), &page))
	var got []string
	for _, event := range page.Events {
		got = append(got, strings.TrimSpace(fmt.Sprint(event.Machine, " ", event.Kind, " ", event.Rule, event.State)))
	}
	if strings.Join(got, ", ") != want {
		f.Fatalf("%s:\nwant %s\ngot  %s", query, want, strings.Join(got, ", "))
	}
	return page
}

func TestACollectorFollowsTheHistoryFromACursor(t *testing.T) {
	f := newFleet(t)
	a := f.enroll("a")
	f.report(a)
	first := f.expectEvents("", "a state protected")
	for range 2 {
		f.expect(200, "POST "+api.BatchPath, a.Credential, overrides("x"))
	}
	second := f.expectEvents("cursor="+first.Cursor, "a override x")
	if age := f.now().Sub(second.Events[0].Time); age < time.Hour || age > 2*time.Hour {
		t.Errorf("the wrong clock has made the event %v old", age)
	}
	f.expect(200, "DELETE "+api.MachinesPath+"a", adminToken, nil)
	f.expect(200, "POST "+api.BatchPath, f.enroll("a").Credential, overrides("x", "y"))
	last := f.expectEvents("cursor="+second.Cursor, "a admin, a state removed, a override y")
	f.expectEvents("cursor="+last.Cursor, "")
	f.expectEvents("machine=dev@a&rule=x", "a override x")
	f.expectEvents("machine=b", "")
	for _, query := range []string{"cursor=x", "since=soon", "kind=overide", "since=2020-01-02&until=2020-01-01"} {
		f.expect(400, "GET "+api.EventsPath+"?"+query, viewToken, nil)
	}
	f.expect(400, "GET "+api.AuditPath+"?since=2999-01-01", adminToken, nil, "in the future")
}

func TestALargeBatchIsRefused(t *testing.T) {
	f := newFleet(t)
	tooMany := strings.Fields(strings.Repeat("x ", api.MaxBatchEvents+1))
	f.expect(413, "POST "+api.BatchPath, f.enroll("a").Credential, overrides(tooMany...), "in parts")
	f.expect(400, "POST "+api.BatchPath, f.enroll("b").Credential, overrides())
	f.expectEvents("", "")
}

func TestTheAuditEqualsAPlainRecomputation(t *testing.T) {
	f := newFleet(t)
	random := rand.New(rand.NewPCG(1, 2))
	machine, start, began := f.enroll("a"), f.now(), time.Now()
	var hours []api.State
	for range 40 {
		pause := 1 + random.IntN(5)
		isOff := random.IntN(3) == 0
		if isOff {
			f.report(machine, switchedOff)
		} else {
			f.report(machine)
		}
		for hour := range pause {
			switch {
			case isOff:
				hours = append(hours, api.Unprotected)
			case hour < 2:
				hours = append(hours, api.Protected)
			default:
				hours = append(hours, api.Silent)
			}
			f.wait(time.Hour)
			if random.IntN(4) == 0 {
				f.check(f.machines.History.Tend())
			}
		}
		if random.IntN(8) == 0 {
			f.stop()
			f.start()
		}
	}
	f.expect(200, "DELETE "+api.MachinesPath+"a", adminToken, nil)
	f.wait(day)
	// The fleet's clock also runs by itself, which shifts every change a little.
	slack := 40*time.Since(began) + time.Second
	for range 20 {
		from := random.IntN(len(hours))
		to := from + 1 + random.IntN(len(hours)+10-from)
		want := map[api.State]time.Duration{}
		for _, state := range hours[from:min(to, len(hours))] {
			want[state] += time.Hour
		}
		at := func(hour int) time.Time { return start.Add(time.Duration(hour) * time.Hour) }
		audit, err := f.machines.History.Audit(api.Selection{Since: at(from), Until: at(to)})
		f.check(err)
		for _, state := range api.States() {
			got := time.Duration(audit.Machines[0].Seconds[state]) * time.Second
			if (got - want[state]).Abs() > slack {
				t.Errorf("hours %d to %d: %s for %v, want %v", from, to, state, got, want[state])
			}
		}
	}
}

func TestOldEventsGoButNotTheStateThatStillHolds(t *testing.T) {
	f := newFleet(t)
	a := f.enroll("a")
	f.report(a)
	f.expect(200, "POST "+api.BatchPath, a.Credential, overrides("x"))
	f.report(f.enroll("b"))
	f.expect(200, "DELETE "+api.MachinesPath+"b", adminToken, nil)
	f.tendAfter(399 * day)
	f.expectEvents("rule=x", "a override x")
	f.tendAfter(2 * day)
	f.expectEvents("machine=a", "")
	f.expect(200, "GET "+api.AuditPath+"?machine=a", viewToken, nil, `"seconds":{"silent":2592000}`)
	f.wait(-401 * day)
	f.expectEvents("machine=a", "a state silent")
}

func dated(clock time.Time) func(*api.Report) {
	return func(report *api.Report) { report.Time = clock }
}

// tendAfter lets time pass, as a machine's clock confirms.
func (f *testFleet) tendAfter(duration time.Duration) {
	f.wait(duration)
	f.report(f.enroll("witness"), dated(f.now()))
	f.check(f.machines.History.Tend())
}

func TestAServerWhoseClockJumpsAheadLosesAndHidesNothing(t *testing.T) {
	f := newFleet(t)
	a, start := f.enroll("a"), f.now()
	f.report(a, switchedOff)
	f.expect(200, "POST "+api.BatchPath, a.Credential, overrides("x"))
	f.wait(500 * day)
	f.report(a, dated(start))
	f.check(f.machines.History.Tend())
	f.wait(-500*day + time.Hour)
	f.report(a, switchedOff, dated(f.now()))
	f.wait(time.Hour)
	f.expectEvents("rule=x", "a override x")
	f.expectEvents("since="+url.QueryEscape(f.now().Format(time.RFC3339)), "")
	audit, err := f.machines.History.Audit(api.Selection{})
	f.check(err)
	if got := audit.Machines[0].TimeIn(api.Unprotected); got != "2h 0m" {
		t.Errorf("unprotected for %s", got)
	}
}

func TestAClockThatIsFarAheadAtASyncLosesNoEvent(t *testing.T) {
	f := newFleet(t)
	batch := overrides("recent", "too old")
	batch.Time, batch.Events[0].Time = f.now().Add(500*day), f.now().Add(-time.Hour)
	f.expect(200, "POST "+api.BatchPath, f.enroll("a").Credential, batch)
	f.expectEvents("", "a override recent")
}

func TestEventsStaySingleThroughARenameAndARemoval(t *testing.T) {
	f := newFleet(t)
	started := f.now().Add(-time.Hour)
	for _, name := range []string{"old", "new", "old"} {
		var machine api.Enrolled
		enrolment := api.Enrolment{Identity: api.ParseName("dev@" + name), FirstName: api.ParseName("dev@old")}
		f.check(json.Unmarshal([]byte(f.expect(200, "POST "+api.EnrollPath, enrollToken, enrolment)), &machine))
		f.report(machine, counted(50), ranBare(started, 2, true))
		f.expect(200, "POST "+api.BatchPath, machine.Credential, overrides("x"))
		f.expectIncidents(name, "open gap 2")
		f.expect(200, "DELETE "+api.MachinesPath+name, adminToken, nil)
	}
	f.expectEvents("kind=gap", "old gap")
	f.expectEvents("kind=override", "old override x")
}

func TestALateApprovalUpdatesItsQuestion(t *testing.T) {
	f := newFleet(t)
	machine, batch := f.enroll("a"), overrides("x")
	for _, outcome := range []string{api.NotApproved, api.Approved, api.Approved, api.NotApproved} {
		batch.Events[0].Kind, batch.Events[0].Outcome = api.KindAsk, outcome
		f.expect(200, "POST "+api.BatchPath, machine.Credential, batch)
	}
	events := f.expectEvents("", "a ask x, a ask x").Events
	if events[1].Updates != events[0].ID || events[1].Details() != "late answer: approved" {
		t.Errorf("got %+v", events)
	}
	f.expect(200, "GET "+api.AuditPath, viewToken, nil, `"asks":1`)
}

func TestTheAuditNamesWhoNeverReported(t *testing.T) {
	f := newFleet(t)
	f.report(f.enroll("a"))
	f.expect(200, "PUT "+api.RosterPath, adminToken, "a\ndee@example.com\nspare")
	f.expect(200, "DELETE "+api.MachinesPath+"spare", adminToken, nil)
	for query, isNamed := range map[string]bool{"": true, "machine=dee": true, "machine=a": false, "rule=x": false} {
		audit := f.expect(200, "GET "+api.AuditPath+"?"+query, viewToken, nil)
		if strings.Contains(audit, `"never_seen":[{"machine":"","user":"dee@example.com"}]`) != isNamed {
			t.Errorf("%s: %s", query, audit)
		}
	}
	f.expect(200, "GET /report.csv", viewToken, nil, "\r\n,dee@example.com,,false,0,")
	f.expect(200, "GET /history", viewToken, nil, "Never seen, and so not counted here: 1",
		"added a, dee@example.com, spare", "2 names; dropped spare")
}

func TestAMachinesTextStaysTextInASpreadsheet(t *testing.T) {
	f := newFleet(t)
	f.expect(200, "POST "+api.BatchPath, f.enroll("=1+1").Credential, overrides("@a;-b"))
	f.expect(200, "GET /events.csv", viewToken, nil, ",'=1+1,dev,", ",override,'@a;'-b,")
	f.expect(200, "GET /report.csv", viewToken, nil, "\r\n'=1+1,dev,")
}

func TestTheViewTokenReadsAndChangesNothing(t *testing.T) {
	f := newFleet(t)
	f.report(f.enroll("a"))
	for _, path := range []string{api.StatusPath, api.MachinesPath + "a", api.RosterPath, "/metrics", "/", "/history"} {
		f.expect(200, "GET "+path, viewToken, nil)
	}
	_, _, header := f.send("POST /login", "", "token="+viewToken)
	cookie, _, _ := strings.Cut(header.Get("Set-Cookie"), ";")
	const form = "id=a&action=remove&roster=b"
	for _, route := range []string{
		"DELETE " + api.MachinesPath + "a", "POST " + api.MachinesPath + "a/revoke", "PUT " + api.RosterPath,
		"DELETE " + api.RosterPath, "GET " + api.BackupPath, "POST " + api.WebhookTestPath,
		"POST /machine", "POST /roster",
	} {
		f.expect(403, route, viewToken, form)
		if status, _, _ := f.send(route, "", form, "Cookie", cookie); status != 401 && status != 403 {
			t.Errorf("%s with a viewer's login: %d", route, status)
		}
	}
	f.expect(403, "POST /roster", "", form+"&token="+viewToken)
	f.expect(401, "POST "+api.EnrollPath, viewToken, api.Identity{Machine: "b", User: "dev"})
	for _, path := range []string{api.EventsPath, api.AuditPath} {
		f.expect(401, "GET "+path, enrollToken, nil)
	}
	f.expectStates("a protected")
}

func TestAMachineThatTheStoreDoesNotKnowIsCountedUntilItEnrols(t *testing.T) {
	f := newFleet(t)
	removed, lost := f.enroll("removed"), newFleet(t).enroll("lost")
	f.expect(200, "DELETE "+api.MachinesPath+"removed", adminToken, nil)
	for _, credential := range []string{removed.Credential, lost.Credential, lost.Credential, "nonsense"} {
		f.expect(401, "POST "+api.ReportPath, credential, "{}")
	}
	f.expect(200, "GET /", viewToken, nil, "refuses the reports of 1 machine")
	again := api.Enrolment{Identity: api.ParseName("dev@lost"), Replaces: api.Succession(api.Hash(lost.Credential))}
	f.expect(200, "POST "+api.EnrollPath, enrollToken, again)
	if refused := f.status().Refused; refused != 0 {
		t.Errorf("%d are still counted", refused)
	}
}

func TestAGapThatGrowsIsAppendedAndCountsOnce(t *testing.T) {
	f := newFleet(t)
	machine, started := f.enroll("a"), f.now().Add(-time.Hour)
	f.report(machine, counted(50), ranBare(started, 2, true))
	page := f.expectEvents("kind=gap", "a gap")
	first := page.Events[0]
	for _, calls := range []int{5, 9} {
		f.report(machine, counted(50), ranBare(started, calls, true))
		f.report(machine, counted(50), ranBare(started, calls, false))
		page = f.expectEvents("kind=gap&cursor="+page.Cursor, "a gap")
		update := page.Events[0]
		if update.Unguarded != calls || update.Updates != first.ID || update.ID == first.ID {
			t.Errorf("after %+v came %+v", first, update)
		}
	}
	if again := f.expectEvents("kind=gap", "a gap, a gap, a gap").Events[0]; again.Unguarded != 2 {
		t.Errorf("the first event has become %+v", again)
	}
	f.expect(200, "GET "+api.AuditPath, viewToken, nil, `"gaps":1,"unguarded":9,"missed_stops":1`)
	f.expect(200, "GET /events.csv", viewToken, nil, "new totals: claude-code: 9 unguarded calls")
	f.expectIncidents("a", "closed gap 9")
	f.tendAfter(401 * day)
	f.expectEvents("kind=gap", "")
	f.expectIncidents("a", "")
}

func TestTheViewTokenIsShownNoControlThatItCannotUse(t *testing.T) {
	f := newFleet(t)
	f.report(f.enroll("a"))
	f.expect(200, "PUT "+api.RosterPath, adminToken, "ann@example.com")
	f.expect(200, "GET /roster", viewToken, nil, "ann@example.com")
	for _, path := range []string{"/", "/roster", "/machine?id=a", "/history"} {
		_, content, _ := strings.Cut(f.expect(200, "GET "+path, viewToken, nil), "<main>")
		if strings.Contains(content, `method="post"`) || strings.Contains(content, "action=empty") ||
			strings.Contains(content, "action=re") {
			t.Errorf("%s has a control:\n%s", path, content)
		}
	}
	f.expect(403, "GET /roster?action=empty", viewToken, nil)
	f.expect(403, "GET /machine?id=a&action=remove", viewToken, nil)
}
