package guard

import (
	"cmp"
	"path/filepath"

	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
	"guard/guard/internal/repo"
	"guard/guard/internal/rules"
)

// policies finds the policy that applies in a folder. It reads each file once.
type policies struct {
	// base holds the layers that apply in every folder.
	base *policy.Policy
	// checks holds the code of the built-in rules, by id.
	checks map[string]rules.Check
	// isFixed turns off the search for a project's policy.
	isFixed bool
	byDir   map[string]*policy.Policy
	byFile  map[string]*policy.Policy
}

// builtInPolicies starts from the built-in rules alone.
func builtInPolicies() *policies {
	layer, checks := rules.BuiltIn()
	return &policies{
		base:   policy.New(layer),
		checks: checks,
		byDir:  map[string]*policy.Policy{},
		byFile: map[string]*policy.Policy{},
	}
}

// policies adds the team's and the person's layers to the built-in rules.
func (w Workstation) policies() *policies {
	found := builtInPolicies()
	found.base.Home = w.Home
	found.base = w.withUserPolicy(found.base.WithFile(policy.Team, w.teamPolicyFile()))
	return found
}

// only returns policies of which one applies in every folder.
func (p *policies) only(applies *policy.Policy) *policies {
	return &policies{base: applies, checks: p.checks, isFixed: true}
}

// in returns the policy that applies in a folder.
func (p *policies) in(dir string) *policy.Policy {
	if p.isFixed {
		return p.base
	}
	if p.byDir[dir] == nil {
		file := projectFileFor(dir)
		if p.byFile[file] == nil {
			p.byFile[file] = p.base.WithFile(policy.Project, file)
		}
		p.byDir[dir] = p.byFile[file]
	}
	return p.byDir[dir]
}

// projectFileFor follows a link into a project. A link that leads out of one keeps that project's rules.
func projectFileFor(dir string) string {
	real := repo.Real(dir)
	file := policy.FindProject(real)
	if file == "" && real != dir {
		return policy.FindProject(dir)
	}
	return file
}

// forCommand returns the policy where a command runs, or, outside any project, that of the script which it runs.
func (p *policies) forCommand(command *plan.Command, start string) *policy.Policy {
	if !command.Origin.IsLocal() {
		// Its folder is not one of this machine's.
		return p.in(start)
	}
	applies := p.in(cmp.Or(command.Dir, start))
	script := paths.Resolve(command.Dir, command.File)
	if applies == p.base && script != "" {
		return p.in(paths.Dir(script))
	}
	return applies
}

// projectDir returns the top of the project that holds dir: its policy's folder, its repository, or itself.
func projectDir(dir string) string {
	dir = repo.Real(filepath.ToSlash(dir))
	return cmp.Or(repo.FindUp(dir, policy.ProjectFile), repo.Root(dir), dir)
}
