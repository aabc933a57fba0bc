package guard

import (
	"fmt"
	"os"
	"slices"

	"guard/guard/internal/policy"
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
	j := newJudge("/home/person")
	return j.testTables(j.base.WithFile(policy.Team, file), "/project"), nil
}

func (j *judge) testTables(applies *policy.Policy, root string) TestReport {
	report := TestReport{Problems: texts(slices.Concat(applies.Problems, applies.Clashes)), Notices: texts(applies.Notices), Findings: []DocumentStop{}}
	for _, rule := range applies.Rules {
		if rule.DisabledBy != nil {
			continue
		}
		// A project's `passes` must really pass. Those of guard's own rules may be stopped by the project's.
		forStops, forPasses := applies.Isolating(rule), applies.UpTo(rule)
		if rule.Tier == policy.Pass {
			forStops = forPasses
		} else if rule.Layer.IsShipped() {
			forPasses = forStops
		}
		for n, example := range slices.Concat(rule.Rule.Stops, rule.Rule.Passes) {
			report.Examples++
			shouldStop := n < len(rule.Rule.Stops)
			if j.fixed = forPasses; shouldStop {
				j.fixed = forStops
			}
			if mistake := j.tryExample(rule.Rule.ID, example, root, shouldStop); mistake != "" {
				report.Problems = append(report.Problems, fmt.Sprintf("%s:%d: rule %s: `%s` %s", rule.Layer.File, rule.Rule.Line, rule.Rule.ID, example, mistake))
			}
		}
		// Only a notice: an instead may be prose that merely starts like the command.
		if j.fixed = forStops; rule.Rule.Instead != "" {
			if verdict, _ := j.line(rule.Rule.Instead, root, false); verdict.Stops() {
				report.Notices = append(report.Notices, fmt.Sprintf("%s:%d: rule %s stops its own instead, `%s`", rule.Layer.File, rule.Rule.Line, rule.Rule.ID, rule.Rule.Instead))
			}
		}
	}
	return report
}

func (j *judge) tryExample(id, example, root string, shouldStop bool) (mistake string) {
	verdict, err := j.line(example, root, false)
	watched := slices.ContainsFunc(verdict.Watched, func(hit Hit) bool { return hit.Rule == id })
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
