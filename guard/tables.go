package guard

import (
	"fmt"
	"os"
	"slices"

	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
	"guard/guard/internal/world"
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
	test := tableTest{policies: builtInPolicies(), root: "/project", home: "/home/person"}
	return test.run(test.policies.base.WithFile(policy.Team, file)), nil
}

// tableTest runs the stops and passes of rules in an assumed work tree.
type tableTest struct {
	policies   *policies
	root, home string
}

func (t tableTest) run(applies *policy.Policy) TestReport {
	report := TestReport{
		Problems: texts(slices.Concat(applies.Problems, applies.Clashes)),
		Notices:  texts(applies.Notices),
		Findings: []DocumentStop{},
	}
	for _, rule := range applies.Rules {
		if rule.DisabledBy == nil {
			t.runRule(applies, rule, &report)
		}
	}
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
	try := func(examples []string, under *policy.Policy, shouldStop bool) {
		for _, example := range examples {
			report.Examples++
			verdict, err := t.judge(under, example)
			if mistake := mistakeIn(verdict, err, rule.ID, shouldStop); mistake != "" {
				report.Problems = append(report.Problems, fmt.Sprintf("%s: `%s` %s", place, example, mistake))
			}
		}
	}
	try(rule.Stops, forStops, true)
	try(rule.Passes, forPasses, false)

	// Only a notice: an instead may be prose that merely starts like the command.
	verdict, _ := t.judge(forStops, rule.Instead)
	if verdict.Stops() {
		report.Notices = append(report.Notices, fmt.Sprintf("%s stops its own instead, `%s`", place, rule.Instead))
	}
}

func (t tableTest) judge(under *policy.Policy, command string) (Verdict, error) {
	judged, err := newJudge(t.policies.only(under), world.NewAssumed(t.root, t.home)).call(plan.Bash, command)
	return judged.verdict, err
}

// mistakeIn says what is wrong with the verdict on one of a rule's examples, or returns "".
func mistakeIn(verdict Verdict, err error, ruleID string, shouldStop bool) string {
	watched := slices.ContainsFunc(verdict.Watched, func(hit Hit) bool { return hit.Rule == ruleID })
	switch {
	case err != nil:
		return "can't be judged: " + err.Error()
	case shouldStop && !verdict.Stops() && !watched:
		return "is in stops, but passes; correct the example, or the rule's command, with or without"
	case !shouldStop && verdict.Stops():
		return fmt.Sprintf("is in passes, but is stopped by %s; correct the example, or narrow that rule", verdict.Rule)
	case !shouldStop && watched:
		return "is in passes, but is watched; correct the example, or narrow the rule"
	}
	return ""
}
