//go:build e2e

package server

import (
	"fmt"
	"strings"
	"testing"

	"guard/guard"
	"guard/release/fleet/internal/api"
)

func TestTheFiguresInChromium(t *testing.T) {
	f, b := newFleet(t), newBrowser(t)
	f.atNoon()
	f.startRollout(offer("1.1.0", strings.Repeat("5d", 32)), 20)
	for n := range 20 {
		f.report(f.enroll(fmt.Sprint("laptop-", n)), inBucket(5*n), func(r *api.Report) {
			r.Rules = []guard.RuleCount{{Rule: fmt.Sprint("git-commit-unscoped-", n), Stops: 900, Overrides: 2 * n * n}}
			if n == 19 {
				r.DisabledRules = []string{"rm-root"}
				return
			}
			for daysAgo := 29; daysAgo >= 0; daysAgo-- {
				r.Days = append(r.Days, api.Day{Date: f.date(daysAgo), Stops: daysAgo % 7, Overrides: daysAgo % 3})
			}
			r.Days[25].Undos = n % 2
			r.LiftedRules = []api.LiftCount{{Rule: "publish", User: n % 2, Projects: 1 - n%2}}
			if n < 3 {
				r.GuardVersion, r.PolicyHash = "1.1.0", strings.Repeat("5d", 32)
			}
			if n == 3 {
				updateFailed(r)
			}
		})
	}
	b.logIn(f)
	for name, width := range map[string]int{"figures": 1280, "figures-phone": 390} {
		b.resize(width, 3000)
		b.sees("The first group does worse", "Undos 9", "Missing from the chart: 1 machine")
		b.shoot(name)
		const clipped = `[...document.querySelectorAll("#rollout, .figures .card")]
			.filter(card => card.scrollWidth > card.clientWidth).map(card => card.id).join()`
		if cards := b.evaluate(clipped).Str; cards != "" {
			t.Errorf("at %d px, these cards scroll sideways: %s", width, cards)
		}
	}
	if height := b.evaluate(`document.querySelector(".Undos path").getBoundingClientRect().height`).Num; height < 30 {
		t.Errorf("the highest bar has %.0f px", height)
	}

	// A screen reader gets the chart as a table.
	b.click("#activity summary")
	tree := b.devTools("Accessibility.getFullAXTree", object{})
	days := tree.Get(`nodes.#(role.value=="rowheader")#.name.value`).Raw
	if !strings.Contains(days, f.date(0)) || !strings.Contains(days, f.date(29)) {
		t.Errorf("the rows' headings are %s", days)
	}

	b.click("#rules .paging a")
	b.sees("All rules", "git-commit-unscoped-0")
	b.shoot("all-rules-phone")
	b.open(f.URL)
	b.click(`#lifts a[href$="rm-root"]`)
	b.sees("Where rm-root is lifted", "dev@laptop-19")
	b.shoot("lifted-phone")
}
