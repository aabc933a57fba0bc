// Package judge gives the verdict on a call: it has the call read into a plan, finds the policy that applies to each
// action, and holds that policy's rules against it. The hook, the replay and the tests of rules all go through it.
package judge

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
	"guard/guard/internal/reader"
	"guard/guard/internal/rules"
	"guard/guard/internal/world"
	"guard/internal/agent"
)

// DefaultTimeout is below every agent's timeout.
var DefaultTimeout = 6 * time.Second

// ErrInternal stands for a panic that was recovered.
var ErrInternal = errors.New("internal error")

// Judge gives the verdict on a call. It only reads: logging and remembering come after it.
type Judge struct {
	policies *Policies
	world    world.World
	// Timeout bounds the judging of one call.
	Timeout time.Duration
	// judgesAdvice is set for the judge of another's advice, whose own advice nobody reads.
	judgesAdvice bool
	// diagnostics become those of the Judgement.
	diagnostics policy.Diagnostics
}

// New returns a judge of calls that are made in a world.
func New(applying *Policies, in world.World) *Judge {
	return &Judge{policies: applying, world: in, Timeout: DefaultTimeout}
}

// Judgement is a verdict, and the forecast behind it.
type Judgement struct {
	Verdict Verdict
	// Forecast is nil for a call that was not planned, such as a canary.
	Forecast *forecast.Call
	// Policy is the one in force where the call starts.
	Policy   *policy.Policy
	Policies *Policies
	// Diagnostics are about exemptions that matched the call, and may not lift the rule that stops it.
	Diagnostics policy.Diagnostics
}

// Call judges the call of a shell or of another tool.
func (j *Judge) Call(call agent.Call) (Judgement, error) {
	if !call.IsToolCall() {
		return j.Lines(plan.Language(call.Shell), call.Commands...)
	}
	planned, err := reader.ReadTool(call, j.world)
	if err != nil {
		return Judgement{}, err
	}
	judged, err := j.plan(planned)
	judged.Verdict.dropCommandLine()
	return judged, err
}

// Lines judges the command lines of one call.
func (j *Judge) Lines(language plan.Language, lines ...string) (judged Judgement, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			judged = Judgement{}
			err = fmt.Errorf("%w: %v", ErrInternal, failure)
		}
	}()
	if canary, isCanary := Probe(lines[0]); isCanary && len(lines) == 1 {
		return Judgement{Verdict: canary}, nil
	}
	planned, err := reader.Read(lines, language, j.world)
	if err != nil {
		return Judgement{}, err
	}
	return j.plan(planned)
}

// plan holds each action against the rules that apply where it happens. The strictest finding wins.
func (j *Judge) plan(planned *plan.Plan) (Judgement, error) {
	j.diagnostics = nil
	start := j.world.Session().Dir
	judged := Judgement{Forecast: forecast.NewCall(planned, j.world)}
	inForce := candidateRules{words: policy.Words(planned.Actions)}
	// A mistake in the policy is reported even for a line that runs nothing.
	judged.Policy = j.policies.In(start)
	judged.Policies = j.policies
	inForce.of(judged.Policy)

	deadline := time.Now().Add(j.Timeout)
	for i, action := range planned.Actions {
		if i%64 == 63 && time.Now().After(deadline) {
			err := fmt.Errorf("the command could not be judged within %v; split it up", j.Timeout)
			return Judgement{}, err
		}
		// However long a script takes, half of the time is left for the line itself.
		if action.Command.Origin.Script != nil && time.Until(deadline) < j.Timeout/2 {
			continue
		}
		step := judged.Forecast.Step(action, j.policies.forAction(action, start))
		for _, rule := range inForce.of(step.Policy) {
			j.apply(rule, step, &judged.Verdict)
		}
		for _, applies := range j.policies.policiesOfFiles(step) {
			for _, rule := range inForce.of(applies) {
				if rule.Rule.IsAboutFiles() && rule.Layer.Name != policy.Team && rule.Layer.Name != policy.User {
					j.apply(rule, step.Under(applies), &judged.Verdict)
				}
			}
		}
		if judged.Verdict.Tier == policy.Deny {
			break
		}
		step.Record()
	}
	judged.Verdict.Warnings = append(warnings(inForce.policies, j.world.Trouble()), j.diagnostics.Texts()...)
	judged.Diagnostics = j.diagnostics
	return judged, nil
}

// StopUnkept holds the rules about failed copies against the actions whose required files got no copy.
// failed has the error of each, and diskIsFull says that there was no room to write them.
func (j *Judge) StopUnkept(judged *Judgement, failed map[string]error, diskIsFull bool) {
	if judged.Forecast == nil || len(failed) == 0 {
		return
	}
	words, told := policy.Words(judged.Forecast.Plan.Actions), len(j.diagnostics)
	for _, step := range judged.Forecast.NoteFailedCopies(failed, diskIsFull) {
		for _, rule := range step.Policy.Candidates(words) {
			if !rule.Rule.IsDeclared() && j.policies.checks[rule.Rule.ID].AfterFailedCopy {
				j.apply(rule, step, &judged.Verdict)
			}
		}
	}
	judged.Verdict.Warnings = append(judged.Verdict.Warnings, j.diagnostics[told:].Texts()...)
	if judged.Verdict.hasNoCommandLine {
		judged.Verdict.dropCommandLine()
	}
}

// candidateRules picks, once for each policy that a call meets, the rules that could match the call.
type candidateRules struct {
	words    string
	policies []*policy.Policy
	rules    [][]*policy.InForce
}

func (c *candidateRules) of(applies *policy.Policy) []*policy.InForce {
	position := slices.Index(c.policies, applies)
	if position < 0 {
		position = len(c.policies)
		c.policies = append(c.policies, applies)
		c.rules = append(c.rules, applies.Candidates(c.words))
	}
	return c.rules[position]
}

// apply holds one rule against one action, unless its finding could not change the verdict.
func (j *Judge) apply(rule *policy.InForce, step *forecast.Step, verdict *Verdict) {
	isOverridden := rule.Tier == policy.DenyUnlessOK && step.Command.Origin.Line.SetToOne[step.Policy.Override]
	switch {
	case step.Command.Origin.Script != nil && !appliesInScript(rule, step.Action):
	case rule.Tier == policy.Watch:
		verdict.Watched = j.withHit(verdict.Watched, rule, step)
	case isOverridden && step.Policy.AskOnOverride:
		j.askInstead(rule, step, verdict)
	case isOverridden:
		verdict.Overridden = j.withHit(verdict.Overridden, rule, step)
	case rule.Tier > verdict.Tier:
		finding := j.find(rule, step)
		if finding != nil {
			verdict.stop(rule, step, finding)
			j.checkAdvice(verdict, rule, step, finding)
		}
	}
}

// askInstead turns an override into a question to the person, for a team that does not take the agent's word.
func (j *Judge) askInstead(rule *policy.InForce, step *forecast.Step, verdict *Verdict) {
	if verdict.Stops() {
		return
	}
	finding := j.find(rule, step)
	if finding == nil {
		return
	}
	asked := *rule
	asked.Tier = policy.Ask
	verdict.stop(&asked, step, &rules.Finding{Reason: finding.Reason, Files: finding.Files})
	verdict.Reason += " The command has the override, which this policy leaves to the person."
}

// appliesInScript reports whether a rule is held against an action of a script.
func appliesInScript(rule *policy.InForce, action *plan.Action) bool {
	if action.Undecided || rule.Rule.SkipsScriptFiles && action.Command.Origin.InFile() {
		return false
	}
	return !policy.InRehearsal(action.Command)
}

// withHit notes a rule that matches without stopping the call, once for each rule.
func (j *Judge) withHit(hits []Hit, rule *policy.InForce, step *forecast.Step) []Hit {
	isNoted := slices.ContainsFunc(hits, func(hit Hit) bool { return hit.Rule == rule.Rule.ID })
	if isNoted || j.find(rule, step) == nil {
		return hits
	}
	return append(hits, Hit{Rule: rule.Rule.ID, Match: quoted(step.Command), Matched: writtenAs(step.Command)})
}

// find returns what a rule has to say about an action, or nil.
func (j *Judge) find(rule *policy.InForce, step *forecast.Step) *rules.Finding {
	var finding *rules.Finding
	if rule.Rule.IsDeclared() {
		files, applies := rule.Applies(step.Action, step)
		if applies {
			instead := rule.Rule.Instead
			finding = &rules.Finding{Reason: rule.Rule.Reason, Instead: instead, Advises: []string{instead}, Files: files}
		}
	} else if check := j.policies.checks[rule.Rule.ID]; check.LooksAt(step.Action) {
		finding = check.Find(step)
	}
	if finding == nil {
		return nil
	}
	isLifted, refused := step.Policy.Lifts(*rule, step.Action, step, finding.Files)
	if isLifted {
		return nil
	}
	for _, diagnostic := range refused {
		if !slices.Contains(j.diagnostics, diagnostic) {
			j.diagnostics = append(j.diagnostics, diagnostic)
		}
	}
	return finding
}

// warnings says what the verdict could not take into account.
func warnings(used []*policy.Policy, gitTrouble error) (texts []string) {
	add := func(text string) {
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	for _, applied := range used {
		// One mistake is enough to say why a file is skipped.
		reported := ""
		for _, diagnostic := range applied.Diagnostics {
			switch {
			case !diagnostic.SkipsFile():
				add(diagnostic.Error())
			case diagnostic.File != reported:
				add(diagnostic.Error() + " (this file is skipped; the other rules still apply)")
				reported = diagnostic.File
			}
		}
	}
	if gitTrouble != nil {
		add(gitTrouble.Error() + ", so the command was judged by its form alone")
	}
	return texts
}
