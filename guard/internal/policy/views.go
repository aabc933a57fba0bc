package policy

import (
	"path"
	"slices"

	"guard/guard/internal/shell"
)

// Candidates returns the rules that could stop or watch a command, the ones written in Go included.
func (p *Policy) Candidates(command *shell.Command) []*InForce {
	key := [2]string{command.Name, path.Base(command.File)}
	found, known := p.candidates[key]
	if known {
		return found
	}
	for i := range p.Rules {
		rule := &p.Rules[i]
		if rule.Tier != Pass && rule.DisabledBy == nil && (rule.patterns == nil || slices.ContainsFunc(rule.patterns, func(entry pattern) bool {
			return wildcard(entry.program, key[0]) || entry.file != "" && wildcard(path.Base(entry.file), key[1])
		})) {
			found = append(found, rule)
		}
	}
	if p.candidates == nil {
		p.candidates = map[[2]string][]*InForce{}
	}
	p.candidates[key] = found
	return found
}

func (p *Policy) keeping(keep func(InForce) bool) *Policy {
	view := *p
	view.candidates = nil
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
	return slices.ContainsFunc(p.Candidates(&shell.Command{Name: program}), func(rule *InForce) bool { return rule.patterns != nil })
}

// IsShipped reports whether a layer comes with guard.
func (l *Layer) IsShipped() bool { return l.Name != Team && l.Name != User && l.Name != Project }
