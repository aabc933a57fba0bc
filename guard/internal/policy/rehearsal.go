package policy

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs"
)

// dryRunVariable is the convention by which a project's own scripts are told to change nothing.
const dryRunVariable = "DRY_RUN"

// isRehearsal reports whether a command that matches a pattern only asks for help or a dry run.
func isRehearsal(command *plan.Command, matched pattern) bool {
	if asksForHelp(command.Args) {
		return true
	}
	isDry, isGiven := dryRunFlag(command.Args)
	if isGiven {
		return isDry
	}
	// To these, -n is --dry-run.
	if isGit(command, "push", "add", "clean", "rm", "mv") {
		_, acts := programs.GitCall(command, command.Args[0].Text)
		return !acts
	}
	// An installed tool never reads the variable, so there it would be an override that leaves no trace.
	return isSwitchedOn(dryRunValue(command)) && (programs.RunsRecipe(command) || matched.namesOwnScript())
}

// AsksForRehearsal reports whether an installed tool or a project's task is asked for help or a dry run.
func AsksForRehearsal(command *plan.Command) bool { return isRehearsal(command, pattern{}) }

// InRehearsal reports whether a command is in a script that was asked for help or a dry run.
func InRehearsal(command *plan.Command) bool {
	return slices.ContainsFunc(command.Origin.Scripts(), func(script *plan.Script) bool {
		isDry, isGiven := dryRunFlag(script.RunBy.Args)
		if !isGiven {
			isDry = isSwitchedOn(dryRunValue(script.RunBy))
		}
		return script.File != "" && (isDry || asksForHelp(script.RunBy.Args))
	})
}

func isHelpFlag(name string) bool { return name == "--help" || name == "-help" }

func isDryRunFlag(name string) bool {
	switch name {
	case "--dry-run", "-dry-run", "--dryrun", "--dry_run", "--dry", "--what-if", "--pretend":
		return true
	}
	return false
}

func isSwitchedOn(value string) bool {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "", "0", "false", "f", "no", "n", "off", "none", "never", "disabled", "$false":
		return false
	}
	return true
}

// flagIsOn reads --flag, --flag=VALUE and --flag VALUE.
func flagIsOn(args []argv.Word, position int) bool {
	value, isGiven := optionValue(args, position)
	return !isGiven || isSwitchedOn(value)
}

func asksForHelp(args []argv.Word) bool {
	for i, arg := range args {
		name, _, _ := strings.Cut(arg.Text, "=")
		if isHelpFlag(name) && flagIsOn(args, i) {
			return true
		}
		// With a value, -h names a host and --version a release.
		hasNoValue := i+1 == len(args) || argv.IsOption(args[i+1].Text)
		if hasNoValue && (arg.Text == "-h" || arg.Text == "--version") {
			return true
		}
	}
	return false
}

// dryRunFlag reads the last such flag, which is the one that programs obey.
func dryRunFlag(args []argv.Word) (isDry, isGiven bool) {
	for i, arg := range slices.Backward(args) {
		name, _, _ := strings.Cut(arg.Text, "=")
		if name == "--no-dry-run" {
			return false, true
		}
		if isDryRunFlag(name) {
			return flagIsOn(args, i), true
		}
	}
	return false, false
}

// dryRunValue returns the variable as the command would see it, or "".
func dryRunValue(command *plan.Command) string {
	value, _ := programs.VariableOnLine(command, dryRunVariable)
	return value
}

// namesOwnScript tells a rule about a script, such as "scripts/deploy" or "deploy.sh", from one about a
// tool. It looks at the rule, because a command can reach a tool by a path too: ./bin/terraform.
func (p pattern) namesOwnScript() bool {
	isProjectFile := p.file != "" && !path.IsAbs(p.file) && !strings.Contains(p.file, "node_modules/")
	if !isProjectFile && !hasScriptExtension(p.program) {
		return false
	}
	return !isWellKnownTool(p.program)
}

func hasScriptExtension(name string) bool {
	switch path.Ext(name) {
	case ".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".ps1":
		return true
	}
	return false
}

// isWellKnownTool reports whether one of guard's own rules is about a program, such as terraform or manage.py.
func isWellKnownTool(name string) bool {
	if programs.HasOperations(name) {
		return true
	}
	for _, rule := range shippedRules() {
		for _, command := range rule.Commands {
			program, _, _ := strings.Cut(command, " ")
			if argv.Wildcard(program, name) {
				return true
			}
		}
	}
	return false
}
