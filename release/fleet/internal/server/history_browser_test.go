//go:build e2e

package server

import (
	"testing"
	"time"

	"guard/guard"
	"guard/release/fleet/internal/api"
)

func TestAnAuditorWithTheViewTokenInChromium(t *testing.T) {
	f, b := newFleet(t), newBrowser(t)
	f.wait(-5 * day)
	leaver := f.enroll("leaver")
	f.report(leaver, switchedOff)
	f.wait(3*day + time.Minute)
	f.expect(200, "POST "+api.BatchPath, leaver.Credential, overrides("git-add-all", "<b>rule</b>"))
	f.expect(200, "DELETE "+api.MachinesPath+"leaver", adminToken, nil)
	f.shift.Store(0)
	f.report(f.enroll("stayer"), func(r *api.Report) {
		r.Rules = []guard.RuleCount{{Rule: "git-add-all", Stops: 9, Overrides: 8}}
	})
	f.expect(200, "PUT "+api.RosterPath, adminToken, "machine,team\ndev@stayer,Web team")
	b.open(f.URL)
	b.enter("#token", viewToken)
	b.click("button")
	b.sees("The one machine is protected")
	for name, width := range map[string]int{"": 1280, "-phone": 390} {
		b.resize(width, 1100)
		b.open(f.URL)
		b.click(`nav a[href="history"]`)
		b.sees("1 of 2 machines had time without protection", "dev@leaver removed", "3d 0h", "<b>rule</b>")
		b.shoot("history" + name)
		b.click("#audit .name a")
		b.sees("1 of 1 machine had time without protection", "disableAllHooks", "removed the machine")

		b.open(f.URL)
		b.click(`a[href^="history?rule=git-add-all"]`)
		b.sees("git-add-all on 1 machine", "dev@leaver", "override")
		b.shoot("history-rule" + name)

		b.open(f.URL + "/machine?id=stayer&action=remove")
		b.sees("the view token can only read")
		b.open(f.URL + "/roster")
		b.sees("dev@stayer", "Web team", "Changing the roster takes the admin token")
		b.shoot("roster-read" + name)
	}
	f.expectStates("stayer protected")

	f.expect(200, "PUT "+api.RosterPath, adminToken, "dev@stayer\ndee@example.com")
	f.publish(100)
	f.wait(f.channel.Manifest().Expires.Sub(f.now()) - day)
	b.open(f.URL + "/history")
	b.shoot("history-never-seen-phone")
	b.click(".notice a")
	b.sees("dee@example.com", "last day", "guard release publish")
	b.shoot("renewal-phone")
}
