package policy

import (
	"slices"
	"strings"

	"guard/guard/internal/programs"
)

// keeping returns a policy with only some of the rules. It is for judging: no layer may be added to it.
func (p *Policy) keeping(keep func(InForce) bool) *Policy {
	view := *p
	view.Rules = slices.DeleteFunc(slices.Clone(p.Rules), func(rule InForce) bool { return !keep(rule) })
	return &view
}

// Isolating returns the policy with one rule and the exemptions of its layer, for running its examples.
func (p *Policy) Isolating(rule InForce) *Policy {
	view := p.keeping(func(other InForce) bool {
		return other.Rule == rule.Rule || other.Tier == Pass && other.Layer == rule.Layer
	})
	for i := range view.Rules {
		view.Rules[i].DisabledInside = nil
	}
	return view
}

// Unconditional returns an exemption as if its conditions held and its arguments were given.
func (f InForce) Unconditional() InForce {
	rule := *f.Rule
	rule.conditions = nil
	rule.With = nil
	rule.expression = ""
	f.Rule = &rule
	return f
}

// Only returns the policy with just these rules.
func (p *Policy) Only(rules ...InForce) *Policy {
	view := *p
	view.Rules = rules
	return &view
}

// Without returns the policy with all rules but one.
func (p *Policy) Without(rule *Rule) *Policy {
	return p.keeping(func(other InForce) bool { return other.Rule != rule })
}

// UpTo returns the policy without the rules of the layers after a rule's own.
func (p *Policy) UpTo(rule InForce) *Policy {
	return p.keeping(func(other InForce) bool { return other.rank <= rule.rank })
}

// Mentions reports whether some rule is about a program of this name.
func (p *Policy) Mentions(program string) bool {
	for _, inForce := range p.Rules {
		for _, command := range inForce.Rule.Commands {
			if command == program || strings.HasPrefix(command, program+" ") {
				return true
			}
		}
	}
	return programs.HasOperations(program)
}
