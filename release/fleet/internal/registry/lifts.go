package registry

import (
	"cmp"
	"maps"
	"slices"

	"guard/release/fleet/internal/api"
)

// lift says who lifts one rule on one machine.
type lift struct {
	Rule     string `json:"rule"`
	Team     bool   `json:"team,omitempty"`
	User     bool   `json:"user,omitempty"`
	Projects bool   `json:"projects,omitempty"`
}

// liftsOf joins a report's two lists. DisabledRules holds the team's and the user's choices, without saying whose.
func liftsOf(report api.Report) []lift {
	byRule := map[string]lift{}
	for _, count := range report.LiftedRules {
		rule := clip(count.Rule, longestRule)
		byRule[rule] = lift{Rule: rule, User: count.User > 0, Projects: count.Projects > 0}
	}
	for _, disabled := range report.DisabledRules[:min(len(report.DisabledRules), api.MaxRules)] {
		rule := clip(disabled, longestRule)
		lifted := byRule[rule]
		lifted.Rule = rule
		lifted.Team = !lifted.User
		byRule[rule] = lifted
	}
	return slices.SortedFunc(maps.Values(byRule), func(a, b lift) int { return cmp.Compare(a.Rule, b.Rule) })
}

// ownLifts returns the rules that a machine lifts, apart from those that only the team's policy does.
func ownLifts(machine *record) (rules []string) {
	for _, lifted := range machine.Latest.Lifts {
		if lifted.User || lifted.Projects {
			rules = append(rules, lifted.Rule)
		}
	}
	return rules
}

func (l lift) addTo(sum api.Lift) api.Lift {
	sum.Rule = l.Rule
	sum.Machines++
	sum.Team += oneIf(l.Team)
	sum.User += oneIf(l.User)
	sum.Projects += oneIf(l.Projects)
	return sum
}

// lifts puts first the rules that are lifted on the most machines.
func lifts(machines []*record) []api.Lift {
	sums := map[string]api.Lift{}
	for _, machine := range machines {
		for _, lifted := range machine.Latest.Lifts {
			sums[lifted.Rule] = lifted.addTo(sums[lifted.Rule])
		}
	}
	sorted := slices.AppendSeq([]api.Lift{}, maps.Values(sums))
	slices.SortFunc(sorted, func(a, b api.Lift) int {
		return cmp.Or(b.Machines-a.Machines, cmp.Compare(a.Rule, b.Rule))
	})
	return sorted
}

// Lifter is a machine on which a rule is lifted.
type Lifter struct {
	Machine api.Machine
	By      api.Lift
}

// Lifters returns the active machines on which a rule is lifted, by name.
func (m *Machines) Lifters(rule string) (lifters []Lifter) {
	at := m.conditions()
	m.store.mutex.RLock()
	defer m.store.mutex.RUnlock()
	for _, machine := range m.records.active(at) {
		for _, lifted := range machine.Latest.Lifts {
			if lifted.Rule == rule {
				lifters = append(lifters, Lifter{Machine: at.line(machine), By: lifted.addTo(api.Lift{})})
			}
		}
	}
	slices.SortFunc(lifters, func(a, b Lifter) int { return compareNames(a.Machine, b.Machine) })
	return lifters
}
