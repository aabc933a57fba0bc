package server

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"guard/guard/coverage"
	"guard/installer"
	"guard/release/fleet/internal/api"
)

// counted gives every profile that many calls, all of them guarded.
func counted(calls int) func(*api.Report) {
	return func(report *api.Report) {
		for n := range report.Agents {
			report.Agents[n].Coverage = &coverage.Counts{Calls: calls}
			report.Agents[n].Version = "2.1.7"
		}
	}
}

// ranBare adds a gap to the first profile of a counted report.
func ranBare(at time.Time, unguarded int, open bool) func(*api.Report) {
	return func(report *api.Report) {
		gap := coverage.Gap{
			ID: "first", First: at, Last: at, Unguarded: unguarded, MissedStops: 1, Rules: []string{"git-add-all"},
			Cause: "it was started with `--bare`", Fix: "run `sudo guard install --system`", Open: open,
		}
		agent := &report.Agents[0]
		agent.Coverage.Unguarded, agent.Coverage.MissedStops = unguarded, 1
		agent.Gaps = []coverage.Gap{gap}
		if open {
			report.Protected, agent.Protected = false, false
			agent.Findings = []installer.Finding{{Level: "error", Cause: gap.Cause, Fix: gap.Fix}}
		}
	}
}

func (f *testFleet) expectIncidents(name, want string) {
	f.Helper()
	var detail api.Detail
	f.check(json.Unmarshal([]byte(f.expect(200, "GET "+api.MachinesPath+name, adminToken, nil)), &detail))
	var got []string
	for _, incident := range detail.Incidents {
		got = append(got, fmt.Sprint(incident.Label(), " ", incident.Unguarded))
	}
	if strings.Join(got, ", ") != want {
		f.Fatalf("want %s, got %q", want, got)
	}
}

func TestUnknownCoverageIsNeitherZeroNorWhole(t *testing.T) {
	f := newFleet(t)
	f.report(f.enroll("released"))
	f.expect(200, "GET "+api.StatusPath, adminToken, nil, `"coverage":{"profiles":2,"unknown_profiles":2,`)
	f.expect(200, "GET /", adminToken, nil, ">Unknown for 2 of 2 profiles.")
	metrics := f.expect(200, "GET /metrics", adminToken, nil, "guard_fleet_coverage_unknown_profiles 2\n")
	if strings.Contains(metrics, "unguarded_calls") {
		t.Error(metrics)
	}

	f.report(f.enroll("a"), counted(20_000))
	f.report(f.enroll("b"), counted(600), ranBare(f.now(), 20, true))
	f.stop()
	f.start()
	f.expect(200, "GET /", adminToken, nil, "41,180 of 41,200 calls went through guard; "+
		"of the other 20, one would have been stopped. Unknown for 2 of 6 profiles.")
	f.expect(200, "GET /all?list=gaps", adminToken, nil, "dev@b", "sudo guard install --system")
	f.expect(200, "GET /machine?id=released", adminToken, nil, "does not count calls")
	f.expect(200, "GET /metrics", adminToken, nil, "guard_fleet_calls 41200\n", "guard_fleet_unguarded_calls 20\n",
		"guard_fleet_missed_stops 1\n", "guard_fleet_open_gaps 1\n")
}

func TestAGapAndARepairEnterTheHistoryOnceAndStay(t *testing.T) {
	f := newFleet(t)
	machine, started := f.enroll("a"), f.now().Add(-time.Hour)
	repaired := func(at time.Time) func(*api.Report) {
		return func(r *api.Report) { r.Repairs = []installer.Repair{{Agent: "codex", Cause: "missing", Time: at}} }
	}
	f.report(machine, counted(50), ranBare(started, 2, true))
	f.report(machine, counted(50), ranBare(started, 5, true))
	f.expectIncidents("a", "open gap 5")
	repair := repaired(f.now())
	for range 2 {
		f.report(machine, counted(50), ranBare(started, 5, false), repair)
	}
	f.wait(40 * 24 * time.Hour)
	f.report(machine, counted(50))
	f.stop()
	f.start()
	f.expectStates("a protected")
	f.expectIncidents("a", "repair 0, closed gap 5")

	f.report(f.enroll("b"), counted(50), ranBare(started, 3, false))
	f.expectIncidents("b", "closed gap 3")
}

func TestCoverageThatCannotBeIsRefused(t *testing.T) {
	f := newFleet(t)
	machine := f.enroll("a")
	for _, agent := range []string{
		`{"coverage":{"calls":1,"unguarded":2}}`,
		`{"coverage":{"calls":-1}}`,
		`{"gaps":[{"missed_stops":1}]}`,
		`{"gaps":[{}` + strings.Repeat(",{}", api.MaxGaps) + `]}`,
	} {
		f.expect(400, "POST "+api.ReportPath, machine.Credential, `{"version":1,"machine":"a","agents":[`+agent+`]}`)
	}
}

func TestSilenceClearsNoAlert(t *testing.T) {
	f := newFleet(t)
	f.report(f.enroll("a"), switchedOff)
	f.wait(60 * 24 * time.Hour)
	f.expect(200, "GET /metrics", adminToken, nil, `guard_fleet_machines{state="unprotected"} 1`)
	f.expect(200, "GET /?state=unprotected", adminToken, nil, "it has stopped reporting since", "remove that setting")
}

func TestOnlyAnOpenGapShowsItsFix(t *testing.T) {
	f := newFleet(t)
	machine := f.enroll("a")
	for _, open := range []bool{true, false} {
		f.report(machine, counted(50), ranBare(f.now(), 2, open))
		for _, route := range []string{"GET /", "GET /machine?id=" + machine.ID} {
			page := f.expect(200, route, adminToken, nil, "it was started with")
			if strings.Contains(page, "sudo guard install --system") != open {
				t.Errorf("%s, with open %v:\n%s", route, open, page)
			}
		}
	}
}
