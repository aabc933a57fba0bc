package rules

import (
	"fmt"
	"path"
	"strings"

	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/policy"
	"guard/guard/internal/world"
	"guard/internal/agent"
	"guard/internal/places"
)

// loosening says how a file's new text protects less than its old one, or returns "".
type loosening func(oldText, newText string) string

// findLooseningEdit looks at the policies and agents' settings that an action changes. It opens no other file.
func findLooseningEdit(step *forecast.Step) *Finding {
	for _, file := range changedFiles(step) {
		compare := comparisonFor(file, step.World)
		if compare == nil || governsNoWork(step, file) || step.Files.Text.IsWrittenAgain(file) {
			continue
		}
		if finding := judgeEdit(step, file, compare); finding != nil {
			return finding
		}
	}
	return nil
}

// governsNoWork recognises a project's policy, or a new file of settings, that lies in a temporary folder
// or comes along with a copied project.
func governsNoWork(step *forecast.Step, file string) bool {
	project := step.World.Real(paths.Dir(file))
	if path.Base(file) != policy.ProjectFile {
		if step.MayExist(file) {
			return false
		}
		// Settings lie in a folder of their own, such as .claude.
		project = step.World.Real(paths.Dir(project))
	}
	isTransfer := step.Action.Kind == plan.Copy || step.Action.Kind == plan.Move
	comesAlong := isTransfer && step.Action.Files.Recursive && !step.MayExist(project)
	return comesAlong || world.IsTemporary(step.World, project)
}

// changedFiles returns what an action writes or removes, with guard's own files in a folder that goes whole.
func changedFiles(step *forecast.Step) (files []string) {
	home := step.World.Real(step.World.Session().Home)
	for _, use := range step.Writes() {
		files = append(files, use.Path)
		if use.Holds == nil || step.World.Lstat(use.Path).Kind != world.Folder {
			continue
		}
		// A project's own files go with their project, so only those of the home count in a folder.
		for _, belowHome := range append(agent.SettingsFiles(), userPolicy(), teamPolicy) {
			file := paths.Join(home, belowHome)
			if file != use.Path && paths.Within(use.Path, file) && use.Holds(file) {
				files = append(files, file)
			}
		}
	}
	return files
}

const teamPolicy = places.StateDir + "/" + places.TeamPolicyFile

func userPolicy() string { return places.Current().ConfigDir + "/guard/policy.toml" }

// comparisonFor returns nil for a file that has no say in what guard stops.
func comparisonFor(file string, in world.World) loosening {
	layer := layerOf(file, in)
	if layer != "" {
		return func(oldText, newText string) string {
			builtIn, _ := BuiltIn()
			return policy.New(builtIn).Loosening(layer, oldText, newText)
		}
	}
	settings, isSettings := agent.SettingsAt(file, in.Getenv)
	if !isSettings {
		return nil
	}
	return func(oldText, newText string) string { return settingsLoosening(settings, file, oldText, newText) }
}

func layerOf(file string, in world.World) string {
	isIn := func(dir, name string) bool {
		return path.Base(file) == path.Base(name) && dir != "" && in.Real(paths.Dir(file)) ==
			in.Real(paths.Dir(paths.Resolve(paths.Resolve("", dir), name)))
	}
	system, home := places.Current(), in.Session().Home
	switch {
	case path.Base(file) == policy.ProjectFile:
		return policy.Project
	case isIn(home, userPolicy()), isIn(in.Getenv(system.ConfigVariable), "guard/policy.toml"):
		return policy.User
	case isIn(home, teamPolicy), isIn(system.SystemStateDir, path.Base(teamPolicy)):
		return policy.Team
	}
	return ""
}

// judgeEdit compares a file's old text with its new one. If the call does not give the new one, a person has to look.
func judgeEdit(step *forecast.Step, file string, compare loosening) *Finding {
	before, isReadable := step.Files.Text.Before(file)
	if !isReadable {
		return nil
	}
	how, instead := "may loosen it, and guard can't work out the result", "write the whole file with a file tool"
	if after, known := step.Files.Text.After(file); known {
		how, instead = compare(before, after), ""
		for _, hidden := range hiddenPolicies(step.World, file) {
			text, _ := step.World.ReadFile(hidden, policy.MaxSize) // An unreadable one has no rules to lose.
			how = compare(text, after)
			if how != "" {
				how = fmt.Sprintf("takes the place of %s, and %s", step.Shown(hidden), how)
				break
			}
		}
	}
	if how == "" {
		return nil
	}
	reason := fmt.Sprintf("This change to %s %s. That is for a person to decide.", step.Shown(file), how)
	return &Finding{Reason: reason, Instead: instead, Files: []string{file}}
}

// hiddenPolicies returns those that stop applying once a repository's top has this new one, as policy.FindProjects
// finds them: the main work tree's, or else those above the repository.
func hiddenPolicies(in world.World, file string) (hidden []string) {
	dir := in.Real(paths.Dir(file))
	exists := func(file string) bool { return in.Lstat(file).Kind != world.Missing }
	if path.Base(file) != policy.ProjectFile || exists(file) || in.Root(dir) != dir {
		return nil
	}
	for {
		found := paths.Join(dir, policy.ProjectFile)
		isTop := in.Root(dir) == dir
		if isTop && !exists(found) {
			main, _, isLinked := strings.Cut(in.GitDir(dir), "/.git/worktrees/")
			if isLinked {
				found = paths.Join(main, policy.ProjectFile)
			}
		}
		if exists(found) {
			hidden = append(hidden, found)
		}
		if paths.Dir(dir) == dir || isTop && exists(found) {
			return hidden
		}
		dir = paths.Dir(dir)
	}
}
