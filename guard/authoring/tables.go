package authoring

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"guard/guard/internal/judge"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/policy"
	"guard/guard/internal/world"
	"guard/internal/agent"
)

// TestReport is the outcome of `guard test`.
type TestReport struct {
	// Examples counts the rules' stops and passes, and Commands those in the documents.
	Examples int `json:"examples"`
	Commands int `json:"commands"`
	// Problems are mistakes in a policy and examples that got the wrong verdict. Notices fail nothing.
	Problems []string       `json:"problems"`
	Notices  []string       `json:"notices"`
	Findings []DocumentStop `json:"findings"`
	// Unenforced are the commands that a document forbids and nothing stops. They fail nothing.
	Unenforced []Prohibition `json:"unenforced,omitempty"`
	// PartlyKnown is set when a team's policy loads, but has keys or ids that this guard does not know.
	PartlyKnown bool `json:"partly_known,omitempty"`
	// PolicyFile is the project's policy. Recorded is its content with the findings declared intended.
	PolicyFile string `json:"-"`
	Recorded   []byte `json:"-"`
}

// OK reports whether nothing needs mending.
func (r TestReport) OK() bool {
	return len(r.Problems) == 0 && !slices.ContainsFunc(r.Findings, func(found DocumentStop) bool {
		return found.Status == unintended || found.Status == nowPasses
	})
}

// TestTeamPolicy reads a file as the team's layer over the built-in rules alone, and runs the tables.
func TestTeamPolicy(file string) (TestReport, error) {
	if _, err := os.Stat(file); err != nil {
		return TestReport{}, err
	}
	test := tableTest{policies: judge.BuiltIn(), root: "/project", home: "/home/person"}
	applies := test.policies.Base.WithFile(policy.Team, file)
	report := test.run(applies)
	for _, layer := range applies.Layers {
		report.Problems = append(report.Problems, layer.UnstatedFormat().Texts()...)
	}
	report.PartlyKnown = applies.Diagnostics.Has(policy.Warning) && !applies.Diagnostics.Has(policy.RuleError)
	return report, nil
}

// beforeAnyEnd is the date of an example that states none. Machines refuse a policy that fails its tests,
// so a test's outcome must not change with the day on which it runs.
const beforeAnyEnd = "0000-01-01"

// tableTest runs the stops and passes of rules in an assumed work tree.
type tableTest struct {
	policies   *judge.Policies
	root, home string
}

func (t tableTest) run(applies *policy.Policy) TestReport {
	report := TestReport{
		Problems: applies.Diagnostics.AtLeast(policy.Warning).Texts(),
		Notices:  applies.Diagnostics.Below(policy.Warning).Texts(),
		Findings: []DocumentStop{},
	}
	for _, rule := range applies.Rules {
		if rule.DisabledBy == nil {
			t.runRule(applies, rule, &report)
			report.Notices = append(report.Notices, rule.MistakenNames().Texts()...)
		}
	}
	_, diagnostics := t.lifts(applies)
	report.Notices = append(report.Notices, diagnostics.Texts()...)
	return report
}

func (t tableTest) runRule(applies *policy.Policy, inForce policy.InForce, report *TestReport) {
	rule := inForce.Rule
	// A project's `passes` must really pass. Those of guard's own rules may be stopped by the project's.
	forStops := applies.Isolating(inForce)
	forPasses := applies.UpTo(inForce)
	if inForce.Tier == policy.Pass {
		forStops = forPasses
	} else if inForce.Layer.IsShipped() {
		forPasses = forStops
	}

	place := fmt.Sprintf("%s:%d: rule %s", inForce.Layer.File, rule.Line, rule.ID)
	for _, example := range rule.Examples {
		report.Examples++
		under := forPasses
		if example.MustStop {
			under = forStops
		}
		judged, err := t.judgeExample(under, inForce.Layer, example)
		if mistake := mistakeIn(judged.Verdict, err, rule, example.MustStop); mistake != "" {
			report.Problems = append(report.Problems, fmt.Sprintf("%s: `%s` %s", place, example, mistake))
		}
	}

	// Only a notice: an instead may be prose that merely starts like the command.
	judged, _ := t.judgeExample(forStops, inForce.Layer, policy.Example{Command: rule.Instead})
	if judged.Verdict.Stops() {
		report.Notices = append(report.Notices, fmt.Sprintf("%s stops its own instead, `%s`", place, rule.Instead))
	}
}

// judgeExample judges an example of a layer, which starts in that layer's folder.
func (t tableTest) judgeExample(
	under *policy.Policy, layer *policy.Layer, example policy.Example,
) (judge.Judgement, error) {
	top := t.root
	if projects := under.Projects(); len(projects) > 0 {
		top = projects[0].Dir
	}
	assumed := world.NewAssumed(top, t.home)
	session := assumed.Session()
	session.Dir = paths.Resolve(cmp.Or(layer.Dir, top), cmp.Or(example.Dir, "."))
	session.Account = func() string { return example.Who }
	session.Assumed = world.Context{
		Branch:      example.Branch,
		Remote:      example.Remote,
		KubeContext: example.KubeContext,
		Date:        cmp.Or(example.Date, beforeAnyEnd),
		FilesAreNew: example.IsNew,
	}
	call := agent.Call{Commands: []string{example.Command}, Shell: agent.Bash}
	switch {
	case example.Write != "":
		call = agent.Call{Tool: "Write", Changes: []agent.FileChange{{Kind: agent.WriteTool, Path: example.Write}}}
	case example.Read != "":
		call = agent.Call{Tool: "Read", Reads: []string{example.Read}}
	case example.Tool != "":
		call = agent.Call{MCP: agent.MCPCall{Name: example.Tool, Input: example.Input}}
	}
	return judge.New(t.policies.Only(under), assumed).Call(call)
}

// mistakeIn says what is wrong with the verdict on one of a rule's examples, or returns "".
func mistakeIn(verdict judge.Verdict, err error, rule *policy.Rule, shouldStop bool) string {
	watched := slices.ContainsFunc(verdict.Watched, func(hit judge.Hit) bool { return hit.Rule == rule.ID })
	switch {
	case err != nil:
		return "can't be judged: " + err.Error()
	case shouldStop && !verdict.Stops() && !watched && rule.HasConditions():
		return `is in stops, but passes; state the context that it assumes, as in { command = "…", branch = "main" }, ` +
			"or correct the rule"
	case shouldStop && !verdict.Stops() && !watched:
		return "is in stops, but passes; correct the example, or the rule's command, with or without"
	case !shouldStop && verdict.Stops():
		return fmt.Sprintf("is in passes, but is stopped by %s; correct the example, or narrow that rule", verdict.Rule)
	case !shouldStop && watched:
		return "is in passes, but is watched; correct the example, or narrow the rule"
	}
	return ""
}
