package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
)

// Loosening says how a new text of a policy file stops less than the old one, or returns "".
// name is the kind of layer, and p holds the rules whose ids the file may not take.
func (p *Policy) Loosening(name, oldText, newText string) string {
	before, skippedBefore := p.try(name, oldText)
	after, skipped := p.try(name, newText)
	wasInForce := !skippedBefore.Has(FileError) && tighteningLost(before, &Layer{}) != ""
	switch {
	case wasInForce && skipped.Has(FileError):
		return "has a mistake for which the whole file would be skipped: " + skipped[0].Text
	case skipped.Has(FileError):
		return ""
	case wasInForce && len(skipped) > len(skippedBefore):
		return "has a part that would be skipped: " + skipped[len(skipped)-1].Text
	case wasInForce && tighteningLost(before, after) != "":
		return tighteningLost(before, after)
	}
	return cmp.Or(liftsGained(before, after)...)
}

// try reads a text as one more layer, and returns the diagnostics for which a part of it, or all, would be skipped.
func (p *Policy) try(name, text string) (*Layer, Diagnostics) {
	layer := Parse(name, "", []byte(text))
	return layer, p.With(layer).Diagnostics[len(p.Diagnostics):].AtLeast(UnknownKey)
}

func tighteningLost(before, after *Layer) string {
	for tier := Deny; tier > Pass; tier-- {
		asStrict := slices.Concat(after.Rules[tier:]...)
		for _, rule := range before.Rules[tier] {
			if !slices.ContainsFunc(asStrict, rule.isCoveredBy) {
				return fmt.Sprintf("removes, narrows or softens the rule %q", rule.ID)
			}
		}
	}
	return cmp.Or(settingsLost(before, after)...)
}

func settingsLost(before, after *Layer) (lost []string) {
	for _, list := range []struct {
		key           string
		before, after []Entry
	}{
		{"protect", before.Protect, after.Protect},
		{"enable", before.Enable, after.Enable},
		{"require", before.Require, after.Require},
	} {
		for _, entry := range missing(list.before, list.after) {
			lost = append(lost, fmt.Sprintf("takes %q out of %s", entry, list.key))
		}
	}
	if before.StrictCommits && !after.StrictCommits {
		lost = append(lost, "turns off strict_commits")
	}
	if before.AskOnOverride && !after.AskOnOverride {
		lost = append(lost, "turns off ask_on_override")
	}
	return lost
}

func liftsGained(before, after *Layer) (gained []string) {
	for _, id := range missing(after.Disable, before.Disable) {
		gained = append(gained, fmt.Sprintf("disables %q", id))
	}
	for _, glob := range missing(after.Rebuildable, before.Rebuildable) {
		gained = append(gained, fmt.Sprintf("adds %q to rebuildable", glob))
	}
	for _, glob := range missing(after.NeverKeep, before.NeverKeep) {
		gained = append(gained, fmt.Sprintf("adds %q to never_keep", glob))
	}
	if after.Keep.Off && !before.Keep.Off {
		gained = append(gained, "turns off the copies for `guard undo`")
	}
	for _, exemption := range after.Rules[Pass] {
		if !slices.ContainsFunc(before.Rules[Pass], exemption.isCoveredBy) {
			gained = append(gained, fmt.Sprintf("adds or widens the [[pass]] %q", exemption.ID))
		}
	}
	return append(gained, whoLoosened(before, after)...)
}

// whoLoosened finds a change of a group that frees someone from a rule, or puts someone into an exemption.
func whoLoosened(before, after *Layer) (changes []string) {
	for tier, rules := range before.Rules {
		for _, rule := range rules {
			when, unless := rule.Who()
			for i, entry := range slices.Concat(when, unless) {
				name, isNegated := strings.CutPrefix(strings.ToLower(entry), "!")
				membersAreBound := (i < len(when)) != isNegated != (Tier(tier) == Pass)
				was, is := before.groups.spelledOut(name), after.groups.spelledOut(name)
				if membersAreBound && !holdsAll(is, was) || !membersAreBound && !holdsAll(was, is) {
					change := fmt.Sprintf("changes the group %q, so that %q stops less", name, rule.ID)
					changes = append(changes, change)
				}
			}
		}
	}
	return changes
}

// missing returns those of some entries that others lack.
func missing(entries, others []Entry) (texts []string) {
	for _, entry := range entries {
		if !slices.ContainsFunc(others, func(other Entry) bool { return other.Text == entry.Text }) {
			texts = append(texts, entry.Text)
		}
	}
	return texts
}

// isCoveredBy reports whether another rule surely matches all that this one does. Ids, words and examples don't count.
func (r *Rule) isCoveredBy(wide *Rule) bool {
	coversSubjects := globsCover(wide.Commands, r.Commands) && globsCover(wide.tools, r.tools) &&
		globsCover(wide.writes, r.writes) && globsCover(wide.reads, r.reads)
	coversArguments := limitCovers(wide.With, r.With) && holdsAll(r.Without, wide.Without)
	gainsLimit := wide.onlyExisting && !r.onlyExisting || wide.onlyAdded && !r.onlyAdded ||
		wide.onlyForeground && !r.onlyForeground || wide.onlyPrinted && !r.onlyPrinted ||
		r.inContainers && !wide.inContainers
	return coversSubjects && coversArguments && !gainsLimit && wide.outlasts(r) &&
		limitCovers(wide.Lifts, r.Lifts) && conditionsCover(wide.conditions, r.conditions) &&
		(wide.expression == "" || wide.expression == r.expression)
}

func holdsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(text string) bool { return !slices.Contains(list, text) })
}

// limitCovers compares lists that limit a rule only when they are not empty.
func limitCovers(wide, narrow []string) bool {
	return len(wide) == 0 || len(narrow) > 0 && holdsAll(wide, narrow)
}

// globsCover compares lists of commands, paths or names. An entry that starts with "!" is an exception.
func globsCover(wide, narrow []string) bool {
	for _, glob := range wide {
		if strings.HasPrefix(glob, "!") && !slices.Contains(narrow, glob) {
			return false
		}
	}
	for _, entry := range narrow {
		covers := func(glob string) bool {
			// One star does not reach into folders, as two do.
			isDeeper := !strings.Contains(glob, "**") &&
				(strings.Contains(entry, "**") || strings.Count(entry, "/") != strings.Count(glob, "/"))
			return glob == entry || strings.HasPrefix(entry, glob+" ") || !isDeeper && argv.Wildcard(glob, entry)
		}
		if !strings.HasPrefix(entry, "!") && !slices.ContainsFunc(wide, covers) {
			return false
		}
	}
	return true
}

// conditionsCover holds if each when of the wide rule follows from the narrow one's, and the reverse for unless.
func conditionsCover(wide, narrow []condition) bool {
	isUnless := func(c condition) bool { return c.isUnless }
	hasUnless := slices.ContainsFunc(wide, isUnless)
	if hasUnless && !slices.ContainsFunc(narrow, isUnless) {
		return false
	}
	for _, wanted := range wide {
		if !wanted.isUnless && !slices.ContainsFunc(narrow, wanted.followsFrom) {
			return false
		}
	}
	for _, wanted := range narrow {
		if hasUnless && wanted.isUnless && !slices.ContainsFunc(wide, wanted.followsFrom) {
			return false
		}
	}
	return true
}

func (c condition) followsFrom(other condition) bool {
	isSameKey := c.key == other.key && c.variable == other.variable && c.isUnless == other.isUnless
	return isSameKey && globsCover(c.spelledOut(), other.spelledOut())
}

func (c condition) spelledOut() []string {
	if c.hasOnlyExceptions() {
		return append([]string{"**"}, c.globs...)
	}
	return c.globs
}
