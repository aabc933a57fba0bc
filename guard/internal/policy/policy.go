package policy

import (
	"fmt"
	"maps"
	"slices"
)

// DefaultOverride is the variable that lifts a deny_unless_ok rule.
const DefaultOverride = "GUARD_OK"

// InForce is a rule with its place in the policy.
type InForce struct {
	Rule  *Rule
	Tier  Tier
	Layer *Layer
	// Required rules can't be lifted by a layer after the team's.
	Required bool
	// RequiredByUser rules can't be lifted by a project.
	RequiredByUser bool
	// DisabledInside is a project that has disabled the rule, and may do so only for its own files.
	DisabledInside *Layer
	// DisabledBy is the layer that switched the rule off, if one did.
	DisabledBy *Layer
	// rank is greater for a later layer. A pack shares the rank of the layer that enables it.
	rank int
	// teamGroups are those that the rule may name, beside its own file's.
	teamGroups groups
}

// Policy is the sum of its layers.
type Policy struct {
	Override      string
	StrictCommits bool
	AskOnOverride bool
	// ReportCommands is the team's setting alone.
	ReportCommands bool
	Keep           Keep
	// Rebuildable holds the patterns behind IsRebuildable, as they were written.
	Rebuildable []string
	// NeverKeep holds those behind NeverKeeps.
	NeverKeep []string
	// Home is what ~ stands for in those patterns of layers that are yet to be added.
	Home   string
	Layers []*Layer
	// Rules holds the disabled ones too.
	Rules []InForce
	// Diagnostics are those of all layers, the skipped ones too.
	Diagnostics Diagnostics

	protected   []pathGlob
	rebuildable []pathGlob
	neverKept   []pathGlob
	teamGroups  groups
	// positions finds a rule in Rules by its id.
	positions map[string]int
}

// New returns a policy of one layer, which must have no mistake.
func New(base *Layer) *Policy {
	empty := Policy{Override: DefaultOverride, Keep: defaultKeep(), positions: map[string]int{}}
	return empty.With(base)
}

// With returns the policy with one more layer. A layer with a FileError is skipped as a whole.
func (p *Policy) With(layer *Layer) *Policy {
	next := p.clone()
	next.Diagnostics = append(next.Diagnostics, layer.Diagnostics...)
	if !layer.Diagnostics.Has(FileError) {
		next.add(layer)
	}
	if fatal := next.Diagnostics[len(p.Diagnostics):].AtLeast(FileError); len(fatal) > 0 {
		return p.noting(fatal...)
	}
	return next
}

// noting returns the same policy with more diagnostics.
func (p *Policy) noting(more ...Diagnostic) *Policy {
	next := *p
	next.Diagnostics = slices.Concat(p.Diagnostics, more)
	return &next
}

// note records a diagnostic about the layer that is being added.
func (p *Policy) note(severity Severity, layer *Layer, line int, format string, args ...any) {
	p.Diagnostics = append(p.Diagnostics, layer.diagnostic(severity, line, format, args...))
}

// clone returns a copy that can be added to without changing p, which other folders still use.
func (p *Policy) clone() *Policy {
	next := *p
	next.Rules = slices.Clone(p.Rules)
	next.positions = maps.Clone(p.positions)
	// These lists only grow, and appending to a clipped slice copies it.
	next.Layers = slices.Clip(p.Layers)
	next.Diagnostics = slices.Clip(p.Diagnostics)
	next.protected = slices.Clip(p.protected)
	next.rebuildable = slices.Clip(p.rebuildable)
	next.Rebuildable = slices.Clip(p.Rebuildable)
	next.neverKept = slices.Clip(p.neverKept)
	next.NeverKeep = slices.Clip(p.NeverKeep)
	return &next
}

func (p *Policy) add(layer *Layer) {
	rank := len(p.Layers)
	if layer.Name == Team {
		p.teamGroups = layer.groups
		p.ReportCommands = layer.ReportCommands
	}
	for _, entry := range layer.Enable {
		p.enable(layer, entry, rank)
	}
	p.addRules(layer, rank)
	for _, entry := range layer.Disable {
		p.disable(layer, entry)
	}
	p.checkLifts(layer)
	for _, entry := range layer.Require {
		p.require(layer, entry)
	}
	for _, entry := range layer.Protect {
		p.protected = append(p.protected, newPathGlob(layer.Dir, entry.Text))
	}
	p.addUnkept(layer)
	p.Keep = p.Keep.with(layer.Keep)
	if layer.Override != "" {
		p.Override = layer.Override
	}
	p.StrictCommits = p.StrictCommits || layer.StrictCommits
	p.AskOnOverride = p.AskOnOverride || layer.AskOnOverride
}

func (p *Policy) enable(layer *Layer, entry Entry, rank int) {
	name := entry.Text
	if !slices.Contains(Packs(), name) {
		p.note(Warning, layer, entry.Line, "unknown pack %q; %s", name, suggest(name, Packs(), keysAreListed))
		return
	}
	isEnabled := slices.ContainsFunc(p.Layers, func(added *Layer) bool { return added.Name == packLayerName(name) })
	if isEnabled {
		return
	}
	added := pack(name)
	p.addRules(added, rank)
	// Enabling a pack outranks what earlier layers have lifted of the default rule that belongs to it.
	if rule := p.Find(defaultRuleOf(name)); rule != nil && rule.Layer.Name == BuiltIn {
		rule.Layer, rule.rank = added, rank
		rule.DisabledBy, rule.DisabledInside = nil, nil
	}
}

func (p *Policy) addRules(layer *Layer, rank int) {
	p.Layers = append(p.Layers, layer)
	for tier := Deny; tier >= Pass; tier-- {
		for _, rule := range layer.Rules[tier] {
			required := layer.Name == Team && tier != Pass
			added := InForce{Rule: rule, Tier: tier, Layer: layer, Required: required, rank: rank}
			added.teamGroups = p.teamGroups
			earlier := p.Find(rule.ID)
			switch {
			case earlier == nil:
				p.positions[rule.ID] = len(p.Rules)
			case earlier.sharesID():
				// Both rules apply, and in disable and require the id means the one that someone wrote.
				p.positions[rule.ID] = len(p.Rules)
			case earlier.rank == rank || earlier.Layer.Name == BuiltIn:
				p.noteDuplicateID(RuleError, rule, layer, earlier)
				continue
			case earlier.Layer.Name == User && layer.Name == User:
				// A person's policy may have been copied from one config folder to another.
			default:
				// Someone else's file took the id, perhaps later, and must not cost this layer its rule.
				p.noteDuplicateID(Warning, rule, layer, earlier)
			}
			p.Rules = append(p.Rules, added)
		}
	}
}

// sharesID reports whether a later layer may have a rule with this one's id.
func (f InForce) sharesID() bool { return f.Layer.Name == BuiltIn && !f.Rule.ReservedID }

// Find returns the rule that an id stands for, or nil.
func (p *Policy) Find(id string) *InForce {
	position, known := p.positions[id]
	if !known {
		return nil
	}
	return &p.Rules[position]
}

func (p *Policy) noteDuplicateID(severity Severity, rule *Rule, layer *Layer, other *InForce) {
	line := rule.Line
	where := "the " + other.Layer.Name + " layer"
	if other.Layer == layer {
		// Rules are added by tier, so the other one may be further down in the file.
		line = max(rule.Line, other.Rule.Line)
		where = fmt.Sprint("line ", min(rule.Line, other.Rule.Line))
	}
	skipped := ""
	if severity == RuleError {
		skipped = fmt.Sprintf(" (the rule at line %d is skipped)", rule.Line)
	}
	p.note(severity, layer, line, "duplicate id %q, already used by %s; choose another%s", rule.ID, where, skipped)
}

// reportUnknownRule decides whether it is a mistake to lift an id that no rule in force has.
func (p *Policy) reportUnknownRule(layer *Layer, entry Entry) {
	id := entry.Text
	switch {
	case p.Diagnostics.Has(UnknownKey):
		// The rule may be one that was skipped.
	case slices.Contains(Packs(), id):
		const mistake = "%q is a pack; remove it from enable, or disable its rules by id"
		p.note(Warning, layer, entry.Line, mistake, id)
	case slices.ContainsFunc(shippedRules(), func(rule *Rule) bool { return rule.ID == id }):
		// The rule's pack is off here, but a colleague may have it on.
	default:
		p.noteUnknownID(layer, entry)
	}
}

// checkLifts reports an id in lifts that no rule has, since the exemption would then do nothing in silence.
func (p *Policy) checkLifts(layer *Layer) {
	for _, exemption := range layer.Rules[Pass] {
		for _, id := range exemption.Lifts {
			if p.Find(id) == nil {
				p.reportUnknownRule(layer, Entry{Text: id, Line: exemption.Line})
			}
		}
	}
}

func (p *Policy) require(layer *Layer, entry Entry) {
	rule := p.Find(entry.Text)
	switch {
	case rule == nil:
		p.noteUnknownID(layer, entry)
	case rule.DisabledBy == layer:
		p.note(FileError, layer, entry.Line, "%q is both required and disabled; keep one", entry.Text)
	case layer.Name == Team:
		rule.Required = true
	default:
		rule.RequiredByUser = true
		rule.DisabledBy = nil
	}
}

func (p *Policy) noteUnknownID(layer *Layer, entry Entry) {
	known := slices.Sorted(maps.Keys(p.positions))
	p.note(Warning, layer, entry.Line, "unknown rule id %q; %s", entry.Text, suggest(entry.Text, known, rulesAreListed))
}
