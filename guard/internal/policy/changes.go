package policy

import (
	"fmt"
	"maps"
	"slices"
)

// Changes lists how a new text of a policy file differs from the old one in what it stops.
func Changes(name string, oldText, newText []byte) []string {
	before := Parse(name, "", oldText)
	after := Parse(name, "", newText)
	var changes []string
	for tier := Deny; tier > Pass; tier-- {
		for _, rule := range after.Rules[tier] {
			old, oldTier := before.find(rule.ID)
			switch {
			case old == nil:
				changes = append(changes, fmt.Sprintf("adds the %s rule %q", tier, rule.ID))
			case tier < oldTier:
				changes = append(changes, fmt.Sprintf("loosens the rule %q from %s to %s", rule.ID, oldTier, tier))
			case !old.isCoveredBy(rule):
				changes = append(changes, fmt.Sprintf("changes the rule %q, which may stop less", rule.ID))
			case tier > oldTier || !rule.isCoveredBy(old):
				changes = append(changes, fmt.Sprintf("tightens the rule %q", rule.ID))
			}
		}
	}
	for tier := Deny; tier >= Pass; tier-- {
		var staying []*Rule
		for _, rule := range before.Rules[tier] {
			kept, keptTier := after.find(rule.ID)
			if kept == nil || keptTier == Pass && tier > Pass {
				changes = append(changes, fmt.Sprintf("drops the %s rule %q", tier, rule.ID))
				continue
			}
			staying = append(staying, rule)
			if tier == Pass && keptTier == Pass && kept.isCoveredBy(rule) && !rule.isCoveredBy(kept) {
				changes = append(changes, fmt.Sprintf("narrows or shortens the [[pass]] %q", rule.ID))
			}
		}
		// What becomes of a dropped rule's groups is no news.
		before.Rules[tier] = staying
	}
	changes = slices.Concat(changes, settingsChanged(before, after), groupsChanged(before.groups, after.groups))
	for _, loosening := range slices.Concat(settingsLost(before, after), liftsGained(before, after)) {
		changes = append(changes, "loosens: "+loosening)
	}
	return changes
}

// settingsChanged lists the changes of settings that loosen nothing.
func settingsChanged(before, after *Layer) (changes []string) {
	for _, list := range []struct {
		format  string
		entries []string
	}{
		{"enables %q", missing(after.Enable, before.Enable)},
		{"adds %q to protect", missing(after.Protect, before.Protect)},
		{"adds %q to require", missing(after.Require, before.Require)},
		{"takes %q out of disable", missing(before.Disable, after.Disable)},
		{"takes %q out of rebuildable", missing(before.Rebuildable, after.Rebuildable)},
		{"takes %q out of never_keep", missing(before.NeverKeep, after.NeverKeep)},
	} {
		for _, entry := range list.entries {
			changes = append(changes, fmt.Sprintf(list.format, entry))
		}
	}
	for _, setting := range []struct {
		change     string
		hasChanged bool
	}{
		{"turns on strict_commits", after.StrictCommits && !before.StrictCommits},
		{"turns on ask_on_override", after.AskOnOverride && !before.AskOnOverride},
		{"turns on report_commands, which sends commands to the fleet", after.ReportCommands && !before.ReportCommands},
		{"turns off report_commands", before.ReportCommands && !after.ReportCommands},
		{"turns on the copies for `guard undo`", before.Keep.Off && !after.Keep.Off},
		{"changes the limits of the copies for `guard undo`", before.Keep.Limits != after.Keep.Limits},
		{"changes the override's name", before.Override != after.Override},
	} {
		if setting.hasChanged {
			changes = append(changes, setting.change)
		}
	}
	return changes
}

// groupsChanged lists who joins and who leaves the groups that stay.
func groupsChanged(before, after groups) (changes []string) {
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if _, stays := before[name]; !stays {
			continue
		}
		for _, member := range after[name] {
			if !slices.Contains(before[name], member) {
				changes = append(changes, fmt.Sprintf("adds %q to the group %q", member, name))
			}
		}
		for _, member := range before[name] {
			if !slices.Contains(after[name], member) {
				changes = append(changes, fmt.Sprintf("takes %q out of the group %q", member, name))
			}
		}
	}
	return changes
}

// find returns the layer's rule with this id, or nil.
func (l *Layer) find(id string) (*Rule, Tier) {
	for tier := Deny; tier >= Pass; tier-- {
		for _, rule := range l.Rules[tier] {
			if rule.ID == id {
				return rule, tier
			}
		}
	}
	return nil, Pass
}
