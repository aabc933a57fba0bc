package policy

import (
	"slices"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/paths"
)

// This file decides which layer may lift which rule, with disable or with [[pass]].

// guardsMachine reports whether a project may lift a rule only for the files inside itself.
func (f InForce) guardsMachine() bool {
	return f.Layer.IsShipped() && f.Tier != Pass && !f.Rule.ProjectMayLift
}

// heldAgainst says why a layer may not lift a rule for some files, or returns "".
func (p *Policy) heldAgainst(layer *Layer, rule InForce, files []string) string {
	switch {
	case rule.Required && layer.Name != Team:
		return "is required by the team's policy"
	case layer.Name != Project:
		return ""
	case rule.RequiredByUser:
		return "is required by your own policy"
	case rule.guardsMachine() && !p.isInside(layer, files):
		return "protects what lies outside this project"
	}
	return ""
}

func (p *Policy) isInside(project *Layer, files []string) bool {
	isOutside := func(file string) bool { return !paths.Within(project.Dir, file) }
	holdsHome := paths.Within(project.Dir, paths.Resolve("", p.Home))
	return len(files) > 0 && !holdsHome && !slices.ContainsFunc(files, isOutside)
}

func (p *Policy) disable(layer *Layer, entry Entry) {
	rule := p.Find(entry.Text)
	if rule == nil {
		p.reportUnknownRule(layer, entry)
		return
	}
	held := p.heldAgainst(layer, *rule, nil)
	if held == "" {
		rule.DisabledBy = layer
		return
	}
	if !rule.Required && !rule.RequiredByUser {
		rule.DisabledInside = layer
		if rule.Rule.RarelyOutside {
			// Nearly all that it stops is inside, so the project gets what it has asked for.
			return
		}
	}
	p.note(Notice, layer, entry.Line, "%q %s and stays in force; remove it from disable", entry.Text, held)
}

// Lifts reports whether an exemption lifts a rule for an action that puts some files at risk.
// If one matches but may not lift it, the second result says so.
func (p *Policy) Lifts(
	rule InForce, action *plan.Action, situation Situation, files []string,
) (bool, Diagnostics) {
	if rule.DisabledInside != nil && p.isInside(rule.DisabledInside, files) {
		return true, nil
	}
	var refused Diagnostics
	for _, exemption := range p.Rules {
		if !exemption.reaches(rule) || !exemption.exempts(action, situation) {
			continue
		}
		held := p.heldAgainst(exemption.Layer, rule, files)
		if held == "" {
			return true, nil
		}
		const notice = "the [[pass]] %q has no effect on %q, which %s; narrow it with lifts, or remove it"
		line := exemption.Rule.Line
		refused = Diagnostics{exemption.Layer.diagnostic(Notice, line, notice, exemption.Rule.ID, rule.Rule.ID, held)}
	}
	return false, refused
}

// reaches reports whether an exemption is meant for a rule: one of its own or an earlier layer.
func (f InForce) reaches(rule InForce) bool {
	switch {
	case f.Tier != Pass || f.DisabledBy != nil:
		return false
	case len(f.Rule.Lifts) > 0 && !slices.Contains(f.Rule.Lifts, rule.Rule.ID):
		return false
	case f.Layer.IsShipped():
		// guard's own exemptions must not weaken a rule that someone wrote.
		return f.Layer == rule.Layer
	}
	return f.rank >= rule.rank
}

// exempts is Applies for an exemption. It holds for a dry run as well, and may
// name the command itself, or a wrapper, runner or script that starts it.
func (f InForce) exempts(action *plan.Action, situation Situation) bool {
	command := action.Command
	for named := command; named != nil && action.Kind != plan.CallTool; named = named.Via {
		matches := func(p pattern) bool { return p.matches(named, f.Layer.Dir) }
		if slices.ContainsFunc(f.Rule.compiledPatterns(), matches) && f.Rule.isNarrowedTo(named) {
			return f.conditionsAllow(command, situation)
		}
	}
	_, matches := f.matchFilesOrTool(action, situation)
	return matches
}

// Exemptions returns the [[pass]] rules that someone wrote, and that are meant for a rule.
func (p *Policy) Exemptions(rule InForce) (found []InForce) {
	for _, exemption := range p.Rules {
		if !exemption.Layer.IsShipped() && exemption.reaches(rule) {
			found = append(found, exemption)
		}
	}
	return found
}
