package policy

import (
	"regexp"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/plan"
)

// Matches reports whether a declared rule is about this command. Help and dry runs match no rule.
// The rule's paths start from dir, or from any folder when dir is empty.
func (r *Rule) Matches(command *plan.Command, dir string) bool {
	for _, pattern := range r.compiledPatterns() {
		if pattern.matches(command, dir) && !isRehearsal(command, pattern) {
			return r.conditionsHold(command)
		}
	}
	return false
}

func (r *Rule) compiledPatterns() []pattern {
	if r.patterns == nil {
		for _, command := range r.Commands {
			r.patterns = append(r.patterns, parsePattern(command))
		}
	}
	return r.patterns
}

// conditionsHold tests the keys that narrow a rule: printed, with, without and matches.
func (r *Rule) conditionsHold(command *plan.Command) bool {
	isGiven := func(wanted string) bool { return isArgumentOrAssignment(command, wanted) }
	switch {
	case r.onlyPrinted && command.Streams.Captured:
		return false
	case len(r.With) > 0 && !slices.ContainsFunc(r.With, isGiven):
		return false
	case slices.ContainsFunc(r.Without, isGiven):
		return false
	case len(r.Without) > 0 && slices.ContainsFunc(command.Args, argv.Word.Opaque):
		// An argument of unknown value may be one of those in without, and in doubt a command passes.
		return false
	}
	return r.expression == "" || r.expressionMatches(command)
}

func isArgumentOrAssignment(command *plan.Command, wanted string) bool {
	if hasArgument(command.Args, wanted) {
		return true
	}
	isAssignment := !isOption(wanted) && strings.Contains(wanted, "=")
	return isAssignment && hasArgument(argv.Words(command.Env...), wanted)
}

func (r *Rule) expressionMatches(command *plan.Command) bool {
	if r.regexp == nil {
		r.regexp = regexp.MustCompile(r.expression) // It was checked when the layer was read.
	}
	return r.regexp.MatchString(command.Streams.Stdin) ||
		slices.ContainsFunc(command.Streams.Reads, r.regexp.MatchString) ||
		slices.ContainsFunc(argv.Texts(command.Args), r.regexp.MatchString)
}

// Exempts reports whether a [[pass]] rule lifts a rule for this command.
func (p *Policy) Exempts(rule InForce, command *plan.Command) bool {
	for _, exemption := range p.Rules {
		if !exemption.canLift(rule) {
			continue
		}
		// The exemption may name the command itself, or a wrapper or runner that starts it.
		for named := command; named != nil; named = named.Via {
			// That a script's name only looks like a deployment says nothing of what it does to files.
			if exemption.Layer.IsShipped() && len(rule.Rule.Commands) == 0 && named.Origin.Script != command.Origin.Script {
				break
			}
			if exemption.Rule.describes(named, exemption.Layer.Dir) {
				return true
			}
		}
	}
	return false
}

// describes is Matches for an exemption, which holds for a dry run as well.
func (r *Rule) describes(command *plan.Command, dir string) bool {
	matches := func(p pattern) bool { return p.matches(command, dir) }
	return slices.ContainsFunc(r.compiledPatterns(), matches) && r.conditionsHold(command)
}

func (f InForce) canLift(rule InForce) bool {
	switch {
	case f.Tier != Pass || f.DisabledBy != nil:
		return false
	case f.Layer.IsShipped():
		// guard's own exemptions must not weaken a rule that someone wrote.
		return f.Layer == rule.Layer
	case rule.Required && f.Layer.Name != Team:
		return false
	}
	return f.rank >= rule.rank
}
