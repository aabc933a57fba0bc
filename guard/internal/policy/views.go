package policy

import (
	"slices"
	"strings"

	"guard/guard/internal/shell"
)

// Candidates returns the rules that could stop or watch a line with these words,
// the ones written in Go included. Only they are ever compiled.
func (p *Policy) Candidates(words string) (found []*InForce) {
	for i := range p.Rules {
		rule := &p.Rules[i]
		mentioned := func(command string) bool { return strings.Contains(words, shell.Stem(command)) }
		if rule.Tier != Pass && rule.DisabledBy == nil && (rule.Commands == nil || slices.ContainsFunc(rule.Commands, mentioned)) {
			found = append(found, rule)
		}
	}
	return found
}

func (p *Policy) keeping(keep func(InForce) bool) *Policy {
	view := *p
	view.Rules = slices.DeleteFunc(slices.Clone(p.Rules), func(rule InForce) bool { return !keep(rule) })
	return &view
}

// Isolating returns the policy with one rule and the exemptions of its layer, for running its table.
func (p *Policy) Isolating(rule InForce) *Policy {
	return p.keeping(func(other InForce) bool {
		return other.Rule == rule.Rule || other.Tier == Pass && other.Layer == rule.Layer
	})
}

// UpTo returns the policy without the rules of the layers after a rule's own.
func (p *Policy) UpTo(rule InForce) *Policy {
	return p.keeping(func(other InForce) bool { return other.rank <= rule.rank })
}

// Mentions reports whether some rule is about a program of this name.
func (p *Policy) Mentions(program string) bool {
	return slices.ContainsFunc(p.Rules, func(rule InForce) bool {
		return slices.ContainsFunc(rule.Commands, func(command string) bool { return strings.HasPrefix(command+" ", program+" ") })
	})
}

// IsShipped reports whether a layer comes with guard.
func (l *Layer) IsShipped() bool { return l.Name != Team && l.Name != User && l.Name != Project }
