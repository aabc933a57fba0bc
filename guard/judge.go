package guard

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"guard/guard/internal/argv"
	"guard/guard/internal/policy"
	"guard/guard/internal/repo"
	"guard/guard/internal/rules"
	"guard/guard/internal/shell"
)

// patience bounds the judging of one line, however slow the disk is. It is below every agent's timeout.
const patience = 6 * time.Second

// judge holds the policies that were read for one run.
type judge struct {
	home   string
	checks map[string]rules.Check
	// base holds the layers that apply in every folder.
	base          *policy.Policy
	byDir, byFile map[string]*policy.Policy
	// fixed, when set, replaces both the search for a project's policy and the state of the disk.
	fixed    *policy.Policy
	patience time.Duration
}

// newJudge starts from the built-in rules alone.
func newJudge(home string) *judge {
	layer, checks := rules.BuiltIn()
	return &judge{
		home: filepath.ToSlash(home), checks: checks, base: policy.New(layer), patience: patience,
		byDir: map[string]*policy.Policy{}, byFile: map[string]*policy.Policy{},
	}
}

func (w Workstation) judge() *judge {
	j := newJudge(w.Home)
	j.base = w.withUserPolicy(j.base.WithFile(policy.Team, w.teamPolicyFile()))
	return j
}

// Check judges a command line that would run in dir. It fails on input past a limit.
func (w Workstation) Check(command, dir string) (Verdict, error) {
	return w.judge().line(command, dir, false)
}

func (j *judge) policyIn(dir string) *policy.Policy {
	if j.fixed != nil {
		return j.fixed
	}
	if j.byDir[dir] == nil {
		file := policy.FindProject(dir)
		if j.byFile[file] == nil {
			j.byFile[file] = j.base.WithFile(policy.Project, file)
		}
		j.byDir[dir] = j.byFile[file]
	}
	return j.byDir[dir]
}

// policyFor returns the policy where the command runs, or, outside any project, that of the script it runs.
func (j *judge) policyFor(command *shell.Command, start string) *policy.Policy {
	applies := j.policyIn(cmp.Or(command.Dir, start))
	if script := argv.Resolve(command.Dir, command.File); applies == j.base && script != "" {
		return j.policyIn(path.Dir(script))
	}
	return applies
}

func (j *judge) line(source, dir string, powerShell bool) (verdict Verdict, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			verdict, err = Verdict{}, fmt.Errorf("internal error: %v", failure)
		}
		verdict.Tier = verdict.tier.String()
	}()
	if canary, isCanary := canaryVerdict(source); isCanary {
		return canary, nil
	}
	dir = argv.Resolve("", filepath.ToSlash(dir))
	line, err := shell.Analyze(source, shell.Setting{Dir: dir, Home: j.home, PowerShell: powerShell, OnDisk: j.fixed == nil})
	if err != nil {
		return Verdict{}, err
	}
	facts := &rules.Line{Commands: line.Commands, Start: dir, Home: j.home, Assume: j.fixed != nil}
	used, words := []*policy.Policy{j.policyIn(dir)}, policy.Words(line.Commands)
	candidates := [][]*policy.InForce{used[0].Candidates(words)}
	deadline := time.Now().Add(j.patience)
	for i, command := range line.Commands {
		if i%64 == 63 && time.Now().After(deadline) {
			return Verdict{}, fmt.Errorf("the command could not be judged within %v; split it up", j.patience)
		}
		subject := &rules.Case{Line: facts, Command: command, Policy: j.policyFor(command, dir)}
		if !slices.Contains(used, subject.Policy) {
			used, candidates = append(used, subject.Policy), append(candidates, subject.Policy.Candidates(words))
		}
		if j.command(subject, candidates[slices.Index(used, subject.Policy)], line.SetToOne[subject.Policy.Override], &verdict); verdict.tier == policy.Deny {
			break
		}
		subject.Record()
	}
	verdict.Warnings = warnings(used, facts.Git.Trouble)
	return verdict, nil
}

// command raises the verdict to the strictest rule that stops this command.
func (j *judge) command(subject *rules.Case, candidates []*policy.InForce, overridden bool, verdict *Verdict) {
	for _, rule := range candidates {
		var noted *[]Hit
		switch {
		case subject.InContainer && (len(rule.Rule.Commands) == 0 || !rule.Layer.IsShipped()):
			// The coded rules are about this machine's files, and a team's rule may well say "run it in the container".
			continue
		case rule.Tier == policy.Watch:
			noted = &verdict.Watched
		case rule.Tier == policy.DenyUnlessOK && overridden:
			noted = &verdict.Overridden
		case rule.Tier <= verdict.tier:
			continue
		}
		if noted != nil && slices.ContainsFunc(*noted, func(hit Hit) bool { return hit.Rule == rule.Rule.ID }) {
			continue
		}
		finding := j.finding(rule, subject)
		if finding == nil {
			continue
		}
		if noted != nil {
			*noted = append(*noted, Hit{rule.Rule.ID, excerpt(subject.Source)})
			continue
		}
		verdict.tier, verdict.Rule, verdict.Match = rule.Tier, rule.Rule.ID, excerpt(subject.Source)
		verdict.Reason, verdict.Instead, verdict.Override = finding.Reason, finding.Instead, ""
		if rule.Tier == policy.DenyUnlessOK {
			verdict.Override = subject.Policy.Override + "=1"
		}
	}
}

func (j *judge) finding(rule *policy.InForce, subject *rules.Case) (finding *rules.Finding) {
	if len(rule.Rule.Commands) == 0 {
		finding = j.checks[rule.Rule.ID](subject)
	} else if rule.Rule.Matches(subject.Command, rule.Layer.Dir) {
		finding = &rules.Finding{Reason: rule.Rule.Reason, Instead: rule.Rule.Instead}
	}
	if finding != nil && subject.Policy.Exempts(*rule, subject.Command) {
		return nil
	}
	return finding
}

func warnings(used []*policy.Policy, gitTrouble error) (texts []string) {
	add := func(text string) {
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	for _, applied := range used {
		reported := ""
		for _, problem := range applied.Problems {
			if problem.File != reported {
				add(problem.Error() + " (this file is skipped; the other rules still apply)")
			}
			reported = problem.File
		}
		for _, notice := range slices.Concat(applied.Notices, applied.Clashes) {
			add(notice.Error())
		}
	}
	if gitTrouble != nil {
		add(gitTrouble.Error() + ", so the command was judged by its form alone")
	}
	return texts
}

// projectDir returns the top of the project that holds dir: its policy's folder, its repository, or itself.
func projectDir(dir string) string {
	dir = repo.Real(filepath.ToSlash(dir))
	return cmp.Or(repo.FindUp(dir, policy.ProjectFile), repo.Root(dir), dir)
}
