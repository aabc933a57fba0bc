package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world/repo"
)

// Applies reports whether a declared rule is about an action, and returns the files that it is about.
// Its conditions are looked up last.
func (f InForce) Applies(action *plan.Action, situation Situation) (files []string, applies bool) {
	command := action.Command
	// A team's own rule may well say "run it in the container".
	if !command.Origin.IsLocal() && !f.Layer.IsShipped() && !f.Rule.inContainers {
		return nil, false
	}
	dir := f.Layer.Dir
	if !command.Origin.IsLocal() {
		// The project lies at another path there.
		dir = ""
	}
	if action.Kind == plan.Run && f.Rule.Matches(command, dir) {
		return nil, f.conditionsAllow(command, situation)
	}
	files, applies = f.matchFilesOrTool(action, situation)
	if len(files) > 0 && isInProjectsScript(command, situation) {
		return nil, false
	}
	return files, applies
}

// isInProjectsScript reports whether a command is written in one of the repository's own files.
// Such a script is the program that a rule about files leaves alone: `pnpm generate` may clear its output.
func isInProjectsScript(command *plan.Command, situation Situation) bool {
	return slices.ContainsFunc(command.Origin.Scripts(), func(script *plan.Script) bool {
		if script.File == "" {
			return false
		}
		dir, top := situation.Folders()
		return paths.Within(cmp.Or(top, dir), repo.Real(script.File))
	})
}

// matchFilesOrTool tests writes, reads and tool, with the conditions. A file has the branch of its own work tree.
func (f InForce) matchFilesOrTool(action *plan.Action, situation Situation) (files []string, matches bool) {
	rule := f.Rule
	if action.Kind == plan.CallTool {
		name := plainToolName(action.Command.Name)
		isNamed := func(glob string) bool { return argv.Wildcard(plainToolName(glob), name) }
		matches = slices.ContainsFunc(rule.tools, isNamed) && rule.isNarrowedTo(action.Command)
		return nil, matches && f.conditionsAllow(action.Command, situation)
	}
	if len(rule.writes) > 0 {
		files = f.filesMatching(rule.writes, situation.Writes())
	}
	if len(rule.reads) > 0 {
		files = append(files, f.filesMatching(rule.reads, situation.Reads())...)
	}
	if rule.HasConditions() {
		files = slices.DeleteFunc(files, func(file string) bool {
			return !f.conditionsAllow(action.Command, situation.At(file))
		})
	}
	return files, len(files) > 0
}

// plainToolName drops the differences that agents make in a name: its case, and what joins the server and the tool.
func plainToolName(name string) string {
	isSeparator := func(char rune) bool { return strings.ContainsRune("_-./: ", char) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "_")
}

// isInForeground is false for a command that runs beside the agent, or under a time limit.
func isInForeground(command *plan.Command) bool {
	return !command.Origin.InBackground && !command.Origin.HasTimeLimit
}

// Matches reports whether a declared rule is about this command. Help and dry runs match no rule.
// The rule's paths start from dir, or from any folder when dir is empty.
func (r *Rule) Matches(command *plan.Command, dir string) bool {
	for _, pattern := range r.compiledPatterns() {
		if pattern.matches(command, dir) && !isRehearsal(command, pattern) {
			return r.isNarrowedTo(command)
		}
	}
	return false
}

func (r *Rule) compiledPatterns() []pattern {
	if r.patterns == nil {
		for _, command := range r.Commands {
			r.patterns = append(r.patterns, parsePattern(command))
		}
	}
	return r.patterns
}

// isNarrowedTo tests the keys that narrow a rule: printed, foreground, with, without and matches.
func (r *Rule) isNarrowedTo(command *plan.Command) bool {
	isGiven := func(wanted string) bool { return isArgumentOrAssignment(command, wanted) }
	switch {
	case r.onlyPrinted && command.Streams.Captured:
		return false
	case r.onlyForeground && !isInForeground(command):
		return false
	case len(r.With) > 0 && !slices.ContainsFunc(r.With, isGiven):
		return false
	case slices.ContainsFunc(r.Without, isGiven):
		return false
	case len(r.Without) > 0 && mayHideOption(command.Args):
		// An argument of unknown value may be one of those in without, and in doubt a command passes.
		return false
	}
	return r.expression == "" || r.expressionMatches(command)
}

func isArgumentOrAssignment(command *plan.Command, wanted string) bool {
	if hasArgument(command, wanted) {
		return true
	}
	if variable, isVariable := strings.CutPrefix(wanted, "$"); isVariable {
		return usesVariable(command, strings.Trim(variable, "{}"))
	}
	if argv.IsOption(wanted) || !strings.Contains(wanted, "=") {
		return false
	}
	// `git -c KEY=VALUE` is an assignment too, and git takes its keys in any case.
	isSetting := func(setting argv.Word) bool {
		return argv.Wildcard(strings.ToLower(wanted), strings.ToLower(setting.Text))
	}
	return hasValue(argv.Words(command.Env...), wanted) ||
		slices.ContainsFunc(command.GitOptions.Values("c"), isSetting)
}

// usesVariable reports whether a command is given a variable from outside the line, under that name or through another.
func usesVariable(command *plan.Command, glob string) bool {
	var names []string
	for _, text := range slices.Concat(argv.Texts(command.Args), command.Env) {
		names = append(names, argv.InheritedIn(text)...)
	}
	// After `source .env`, or with ${NAME:?}, only the source text still has the name.
	if !argv.AllKnown(command.Args) {
		names = append(names, argv.VariablesIn(command.Source)...)
	}
	return slices.ContainsFunc(names, func(name string) bool { return argv.Wildcard(glob, name) })
}

func (r *Rule) expressionMatches(command *plan.Command) bool {
	if r.regexp == nil {
		r.regexp = regexp.MustCompile(r.expression) // It was checked when the layer was read.
	}
	return r.regexp.MatchString(command.Streams.Stdin) ||
		slices.ContainsFunc(command.Streams.Reads, r.regexp.MatchString) ||
		slices.ContainsFunc(argv.Texts(command.Args), r.regexp.MatchString)
}
