package server

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"guard/guard"
	"guard/installer"
	"guard/release/fleet/internal/api"
)

func TestWhatAReportMeans(t *testing.T) {
	warning := installer.Finding{Level: "warning", File: "~/site/.claude/settings.json", Cause: "off here"}
	for want, edit := range map[string]func(*api.Report){
		"protected: ":         func(*api.Report) {},
		"protected: off here": func(r *api.Report) { r.Findings = []installer.Finding{warning} },
		"unprotected: Claude Code: disableAllHooks switches the hook off (~/.claude/settings.json)": switchedOff,
		"unprotected: off here":         func(r *api.Report) { r.OtherProjects = []installer.Finding{warning} },
		"unprotected: doctor fails":     func(r *api.Report) { r.Agents = nil },
		"unprotected: doctor fail":      func(r *api.Report) { r.Agents[1].Protected = false },
		"unprotected: guard was unin":   uninstalled,
		"outdated: it runs 0.9.0":       func(r *api.Report) { r.GuardVersion = "0.9.0" },
		"outdated: it does not have":    func(r *api.Report) { r.Update.PolicyHash = "new" },
		"outdated: its channel expired": func(r *api.Report) { r.Update.Expires = time.Now().Add(-time.Minute) },
		"outdated: no update has":       func(r *api.Report) { r.Update.Error, r.Update.Checked = "offline", time.Now().AddDate(0, 0, -2) },
		"protected":                     func(r *api.Report) { r.Update.Error = "offline for a moment" },
		"protected:":                    func(r *api.Report) { r.Update = nil },
	} {
		f := newFleet(t)
		f.report(f.enroll("a"), edit)
		status := f.status()
		if got := status.Machines[0]; !strings.HasPrefix(string(got.State)+": "+got.Cause, want) || status.Protected != (got.State == api.Protected) {
			t.Errorf("want %s, got %+v", want, got)
		}
	}
}

func TestTheWorstComeFirst(t *testing.T) {
	f := newFleet(t)
	if f.status().Protected {
		t.Error("an empty fleet counts as protected")
	}
	f.report(f.enroll("quiet"), switchedOff)
	f.report(f.enroll("gone"), uninstalled)
	f.wait(3 * time.Hour)
	f.report(f.enroll("fine.local"))
	f.report(f.enroll("old"), func(r *api.Report) { r.GuardVersion = "0.9.0" })
	f.enroll("mute")
	f.expect(200, "PUT "+api.RosterPath, adminToken, "FINE\ndev@old\nroot@old\ndev\ndev.two\nnew\n")
	f.expectStates("gone unprotected, quiet unprotected, dev.two never seen, mute never seen, new never seen, root@old never seen, old outdated, fine.local protected")
	f.expect(200, "GET "+api.StatusPath, adminToken, nil, "settings.json); it has stopped reporting since")
	f.expect(400, "PUT "+api.RosterPath, adminToken, "Web team\n", "line 1", "not changed")
	f.expect(400, "PUT "+api.RosterPath, adminToken, "machine\n", "has no name")
	f.expect(200, "GET /metrics", adminToken, nil, "guard_fleet_machines{state=\"never_seen\"} 4\n", "guard_fleet_reports_total 4\n")

	for _, name := range []string{"gone", "dev@fine", "new", "dev.two", "root@old"} {
		f.expect(200, "DELETE "+api.MachinesPath+name, adminToken, nil)
	}
	f.expectStates("quiet unprotected, mute never seen, old outdated")
	f.expect(404, "DELETE "+api.MachinesPath+"gone", adminToken, nil, "no such machine")
	f.expect(200, "DELETE "+api.RosterPath, adminToken, nil, "[]")
}

func TestARolloutMakesOnlyItsMachinesOutdated(t *testing.T) {
	f := newFleet(t)
	early := f.enroll("early")
	inTheFirstTenth := func(r *api.Report) { r.Update.Bucket = 9 }
	f.report(early, inTheFirstTenth)
	f.report(f.enroll("late"), func(r *api.Report) { r.Update.Bucket = 10 })
	f.report(f.enroll("alone"), func(r *api.Report) { r.Update = nil })
	f.wait(time.Minute)
	f.publish(10)
	f.expectStates("alone outdated, early outdated, late protected")
	f.wait(time.Minute)
	f.report(early, inTheFirstTenth, func(r *api.Report) { r.GuardVersion, r.Update.Version = "1.1.0", "1.1.0" })
	f.expectStates("alone outdated, early protected, late protected")
	if got := fmt.Sprint(f.status().Releases); got != "[{1.1.0 1 1} {1.0.0 2 1}]" {
		t.Error(got)
	}
}

func TestNoWrongClockOrStaleCopyHidesAMachineThatIsBehind(t *testing.T) {
	f := newFleet(t)
	clock := func(offset, sinceUpdate time.Duration) func(*api.Report) {
		return func(r *api.Report) {
			r.Time = f.now().Add(offset)
			r.Update.Checked = r.Time.Add(-sinceUpdate)
		}
	}
	const day = 24 * time.Hour
	f.report(f.enroll("fast"), clock(30*day, 2*day))
	f.report(f.enroll("slow"), clock(-30*day, time.Hour), func(r *api.Report) { r.Update.Error = "offline for a moment" })
	f.expectStates("fast outdated, slow protected")
	f.publish(100)
	f.wait(time.Minute)
	f.report(f.enroll("cached"))
	f.expectStates("cached outdated, fast outdated, slow outdated")
	f.wait(-day)
	f.expectStates("cached silent, fast silent, slow silent")
}

func TestHostsThatDifferOnlyInTheirDomainStayApart(t *testing.T) {
	f := newFleet(t)
	f.expect(200, "PUT "+api.RosterPath, adminToken, "web.us\nweb.eu\ndb.us\n")
	us := f.enroll("web.us")
	f.report(us)
	f.report(f.enroll("db.local"))
	f.expectStates("web.eu never seen, db.local protected, web.us protected")
	f.expect(404, "POST "+api.MachinesPath+"web.eu/revoke", adminToken, nil)
	f.report(us, uninstalled)
	f.report(f.enroll("web.eu"))
	f.expectStates("web.us unprotected, db.local protected, web.eu protected")
	f.expect(200, "DELETE "+api.MachinesPath+"web.us", adminToken, nil)
	f.expectStates("db.local protected, web.eu protected")
}

func TestALoginWithAnAtSignCanBeNamed(t *testing.T) {
	f := newFleet(t)
	f.expect(200, "POST "+api.EnrollPath, enrollToken, api.Identity{Machine: "a.local", User: "dev@corp.example"})
	f.expect(200, "PUT "+api.RosterPath, adminToken, "dev@corp.example@a")
	f.expectStates("corp.example@a.local never seen")
	f.expect(200, "DELETE "+api.MachinesPath+"dev@corp.example@a", adminToken, nil)
	f.expectStates("")
}

func (f *testFleet) history(name string) (states []string) {
	var detail api.Detail
	f.check(json.Unmarshal([]byte(f.expect(200, "GET "+api.MachinesPath+name, adminToken, nil)), &detail))
	for _, change := range detail.History {
		states = append(states, string(change.State))
	}
	return states
}

func TestHistoryHoldsChangesOnlyAndSurvivesARestart(t *testing.T) {
	f := newFleet(t)
	machine := f.enroll("a")
	f.report(machine)
	f.report(machine)
	f.wait(3 * time.Hour)
	f.report(machine, switchedOff)
	f.report(machine, switchedOff)
	f.wait(3 * time.Hour)
	f.expect(200, "PUT "+api.RosterPath, adminToken, "b")
	f.stop()
	f.start()
	f.expectStates("a unprotected, b never seen")
	if got := fmt.Sprint(f.history("a")); got != "[unprotected unprotected silent protected]" {
		t.Error(got)
	}
	for range 15 {
		f.report(machine)
		f.report(machine, switchedOff)
	}
	if got := len(f.history("a")); got != 20 {
		t.Errorf("%d changes are kept", got)
	}
}

func TestConcurrentReportsAreAllCountedAndBackedUp(t *testing.T) {
	f := newFleet(t)
	var machines sync.WaitGroup
	for n := range 120 {
		machines.Go(func() {
			f.report(f.enroll(fmt.Sprintf("m%03d", n)), func(r *api.Report) {
				r.Rules = []guard.RuleCount{{Rule: "a\"\n\x1b\u202e", Stops: 4, Overrides: 1, Watched: 2}}
			})
		})
	}
	machines.Wait()
	backup := f.expect(200, "GET "+api.BackupPath, adminToken, nil)
	f.stop()
	f.data = t.TempDir()
	f.check(os.WriteFile(filepath.Join(f.data, "fleet.db"), []byte(backup), 0o600))
	f.start()
	if status := f.status(); status.Totals[api.Protected] != 120 || status.Rules[0].OverrideRate != 0.25 {
		t.Errorf("%v, %v", status.Totals, status.Rules)
	}
	f.expect(200, "GET /metrics", adminToken, nil, `guard_fleet_rule_stops{rule="a\"`+"\uFFFD\uFFFD\uFFFD"+`"} 480`)
	f.expect(200, "GET /metrics", adminToken, nil, `guard_fleet_rule_watched{rule="a\"`+"\uFFFD\uFFFD\uFFFD"+`"} 240`)
	f.expect(200, "GET "+api.MachinesPath+"m000", adminToken, nil, `\u001b`+"\uFFFD")
	f.expect(200, "GET /?page=99", adminToken, nil, "101–120 of 120", "dev@m119")
	f.expect(200, "GET /?q=M11+dev&state=protected&page=-1", adminToken, nil, "1–10 of 10")
	f.expect(200, "GET /?state=silent", adminToken, nil, "No machine matches")
}

// This is version 1 of the store, as released. It must open in every later release.
func TestAStoreOfVersion1Opens(t *testing.T) {
	f := newFleet(t)
	f.stop()
	f.data = t.TempDir()
	db, err := bolt.Open(filepath.Join(f.data, "fleet.db"), 0o600, nil)
	f.check(err)
	for _, entry := range [][3]string{
		{"meta", "version", "1"},
		{"meta", "roster", `[{"machine":"b","user":"","note":"desk 4"}]`},
		{"reports", "id1", `{"version":1,"machine":"a","user":"dev","agents":[{"id":"codex","name":"Codex"}]}`},
		{"machines", "id1", `{"id":"id1","machine":"a","user":"dev","credential_sha256":"486e05fcfd98524b622c0bdb657cdba5e950df9d4d766b367bf3f48f1a452077",
			"enrolled":"2026-01-01T00:00:00Z","received":"2026-01-02T00:00:00Z",
			"latest":{"doctor":{"state":"protected"},"guard_version":"1.0.0","rules":[{"rule":"deploy","stops":2,"overrides":0}]},
			"history":[{"time":"2026-01-01T00:00:00Z","state":"protected"}]}`},
	} {
		f.check(db.Update(func(tx *bolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte(entry[0]))
			f.check(err)
			return bucket.Put([]byte(entry[1]), []byte(entry[2]))
		}))
	}
	f.check(db.Close())
	// A day after the stored report, its counts are still among the figures.
	f.wait(time.Until(time.Date(2026, 1, 3, 0, 0, 0, 0, time.UTC)))
	f.start()
	f.expect(200, "GET "+api.StatusPath, adminToken, nil, "desk 4", `"rule":"deploy","stops":2`, "it was protected")
	f.expect(200, "GET /machine?id=id1", adminToken, nil, "Codex")
	f.report(api.Enrolled{Credential: "id1.secret"})
	if got := fmt.Sprint(f.history("a")); got != "[protected silent protected]" {
		t.Error(got)
	}
}

func TestTheOldRecordOfAWipedMachineSaysHowToClearIt(t *testing.T) {
	f := newFleet(t)
	old := f.enroll("laptop")
	f.report(old, switchedOff)
	f.wait(time.Minute)
	f.report(f.enroll("laptop"))
	advice := "if that is the same machine, run `guard fleet remove " + old.ID
	f.expectStates("laptop unprotected, laptop protected")
	f.expect(200, "GET "+api.StatusPath, adminToken, nil, advice)
	f.expect(200, "GET "+api.MachinesPath+old.ID, adminToken, nil, advice)
	// It reports again, so there are two machines.
	f.wait(time.Minute)
	f.report(old, switchedOff)
	if fix := f.status().Machines[0].Fix; strings.Contains(fix, "enrolled again") {
		t.Error(fix)
	}
}
