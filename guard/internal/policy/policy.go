package policy

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard/guard/internal/shell"
)

// DefaultOverride is the variable that lifts a deny_unless_ok rule.
const DefaultOverride = "GUARD_OK"

//go:embed builtin.toml packs/*.toml
var shipped embed.FS

// Shipped returns the built-in rules that need no code.
func Shipped() *Layer { return mustParse(BuiltIn, "builtin.toml") }

// mustParse reads an embedded layer, which the tests have shown to be right.
func mustParse(name, file string) *Layer {
	data, err := shipped.ReadFile(file)
	layer, problems := Parse(name, file, data)
	if err != nil || len(problems) > 0 {
		panic(fmt.Sprint(file, err, problems))
	}
	return layer
}

// Packs lists the optional packs.
func Packs() []string {
	files, _ := shipped.ReadDir("packs")
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".toml")
	}
	return names
}

func pack(name string) *Layer { return mustParse("pack "+name, "packs/"+name+".toml") }

// InForce is a rule with its place in the policy.
type InForce struct {
	*Rule
	Tier  Tier
	Layer *Layer
	// Required rules can't be lifted by a layer after the team's.
	Required bool
	// DisabledBy is the layer that switched the rule off, if one did.
	DisabledBy *Layer
	// rank is the position of the layer that brought the rule in.
	rank int
}

// Policy is the sum of its layers.
type Policy struct {
	Override      string
	StrictCommits bool
	Layers        []*Layer
	// Rules holds the disabled ones too.
	Rules []InForce
	// Problems are why layers were skipped. Notices are parts of a layer that had no effect.
	Problems, Notices []Problem
	// Clashes are ids that an earlier layer has too. Both rules apply.
	Clashes   []Problem
	protected []protectedGlob
	// positions finds a rule in Rules by its id.
	positions map[string]int
}

// New returns a policy of one layer, which must be free of problems.
func New(base *Layer) *Policy {
	return (&Policy{Override: DefaultOverride}).With(base)
}

// With returns the policy with one more layer. A layer with a mistake is skipped as a whole.
func (p *Policy) With(layer *Layer, problems ...Problem) *Policy {
	if len(problems) == 0 {
		next := *p
		room := len(p.Rules) + layer.size()
		next.Rules, next.positions = append(make([]InForce, 0, room), p.Rules...), make(map[string]int, room)
		maps.Copy(next.positions, p.positions)
		next.Layers, next.protected = slices.Clip(p.Layers), slices.Clip(p.protected)
		next.Notices, next.Clashes = slices.Clip(p.Notices), slices.Clip(p.Clashes)
		if problems = next.add(layer); len(problems) == 0 {
			return &next
		}
	}
	unchanged := *p
	unchanged.Problems = slices.Concat(p.Problems, problems)
	return &unchanged
}

func (p *Policy) add(layer *Layer) (problems []Problem) {
	rank := len(p.Layers)
	for _, entry := range layer.Enable {
		if !slices.Contains(Packs(), entry.Text) {
			problems = append(problems, Problem{layer.File, entry.Line, fmt.Sprintf("unknown pack %q; %s", entry.Text, suggest(entry.Text, Packs()))})
		} else if !slices.ContainsFunc(p.Layers, func(added *Layer) bool { return added.Name == "pack "+entry.Text }) {
			for _, clash := range p.addRules(pack(entry.Text), rank) {
				problems = append(problems, Problem{layer.File, entry.Line, clash.Text})
			}
		}
	}
	problems = append(problems, p.addRules(layer, rank)...)
	for _, entry := range layer.Disable {
		switch position, known := p.positions[entry.Text]; {
		case !known:
			problems = append(problems, p.unknownID(layer, entry)...)
		case p.Rules[position].Required && layer.Name != Team:
			p.Notices = append(p.Notices, Problem{layer.File, entry.Line,
				fmt.Sprintf("%q is required by the team's policy and stays in force; remove it from disable", entry.Text)})
		default:
			p.Rules[position].DisabledBy = layer
		}
	}
	for _, entry := range layer.Require {
		switch position, known := p.positions[entry.Text]; {
		case !known:
			problems = append(problems, p.notAnID(layer, entry))
		case p.Rules[position].DisabledBy != nil:
			problems = append(problems, Problem{layer.File, entry.Line, fmt.Sprintf("%q is both required and disabled; keep one", entry.Text)})
		default:
			p.Rules[position].Required = true
		}
	}
	for _, entry := range layer.Protect {
		p.protected = append(p.protected, newProtectedGlob(layer.Dir, entry.Text))
	}
	if layer.Override != "" {
		p.Override = layer.Override
	}
	p.StrictCommits = p.StrictCommits || layer.StrictCommits
	return problems
}

func (p *Policy) addRules(layer *Layer, rank int) (problems []Problem) {
	p.Layers = append(p.Layers, layer)
	for tier, rules := range slices.Backward(layer.Rules[:]) {
		for _, rule := range rules {
			switch position, taken := p.positions[rule.ID]; {
			case !taken:
				p.positions[rule.ID] = len(p.Rules)
			case p.Rules[position].rank == rank || p.Rules[position].Layer.Name == BuiltIn:
				problems = append(problems, duplicateID(rule, layer, p.Rules[position]))
				continue
			default:
				// Someone else's file took the id, perhaps later, and must not cost this layer all of its rules.
				p.Clashes = append(p.Clashes, duplicateID(rule, layer, p.Rules[position]))
			}
			required := layer.Name == Team && Tier(tier) != Pass
			p.Rules = append(p.Rules, InForce{Rule: rule, Tier: Tier(tier), Layer: layer, Required: required, rank: rank})
		}
	}
	return problems
}

func duplicateID(rule *Rule, layer *Layer, other InForce) Problem {
	line, where := rule.Line, "the "+other.Layer.Name+" layer"
	if other.Layer == layer {
		line, where = max(rule.Line, other.Line), fmt.Sprint("line ", min(rule.Line, other.Line))
	}
	return Problem{layer.File, line, fmt.Sprintf("duplicate id %q, already used by %s; choose another", rule.ID, where)}
}

// unknownID accepts the id of a pack that is off here, since a colleague may
// have it on, and any id while an earlier layer is skipped, since it may be from there.
func (p *Policy) unknownID(layer *Layer, entry Entry) []Problem {
	if len(p.Problems) > 0 {
		return nil
	}
	if slices.Contains(Packs(), entry.Text) {
		return []Problem{{layer.File, entry.Line, fmt.Sprintf("%q is a pack; remove it from enable, or disable its rules by id", entry.Text)}}
	}
	for _, name := range Packs() {
		if _, inPack := New(pack(name)).positions[entry.Text]; inPack {
			return nil
		}
	}
	return []Problem{p.notAnID(layer, entry)}
}

func (p *Policy) notAnID(layer *Layer, entry Entry) Problem {
	return Problem{layer.File, entry.Line, fmt.Sprintf("unknown rule id %q; %s", entry.Text, suggest(entry.Text, slices.Sorted(maps.Keys(p.positions))))}
}

// Exempts reports whether a [[pass]] rule lifts a rule for this command. It
// reaches rules of its own and earlier layers, but not required ones from outside the team's.
// Those that come with guard reach only their own file.
func (p *Policy) Exempts(rule InForce, command *shell.Command) bool {
	return slices.ContainsFunc(p.Rules, func(exemption InForce) bool {
		if exemption.Tier != Pass || exemption.DisabledBy != nil || exemption.rank < rule.rank ||
			exemption.Layer.IsShipped() && exemption.Layer != rule.Layer {
			return false
		}
		if rule.Required && (exemption.Layer.Name == User || exemption.Layer.Name == Project) {
			return false
		}
		for form := command; form != nil; form = form.Via {
			if exemption.Matches(form, exemption.Layer.Dir) {
				return true
			}
		}
		return false
	})
}
