package programs

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/programs/target"
)

// developerTools are the tools for source code.
var developerTools = []program{
	{
		names: "git", options: gitOptions, leading: true, normalize: followGitOptions, starts: gitLaunches,
		prints: gitOutput, asks: gitAsks, changes: changedByGit, makesNoFolder: gitMakesNoFolder,
		emptiesReflog: gitEmptiesReflog, complete: isGitComplete,
	},
	{names: "git-filter-repo", options: filterRepoOptions, abbreviated: true, emptiesReflog: forcesFilter},
	{
		names: "gh", options: "R,repo= d,draft t= n= X,method=", switchesBranch: checksOut, complete: isGhComplete,
		does: gitHubOperations,
	},
	{names: "guard", complete: isGuardComplete},
	// Go's tests run in their package's folder, and load no .env file.
	{names: "go", complete: isGoComplete, does: []operation{{does: Changes, forms: "test", at: &target.App{}}}},
	{names: "gofmt", complete: isGofmtComplete},
}

// GuardSubcommand returns the subcommand with which a command runs guard itself, or "".
func GuardSubcommand(command *plan.Command) string {
	if command.Name != "guard" || len(operands(command)) == 0 {
		return ""
	}
	return operands(command)[0].Text
}

func isGuardComplete(command *plan.Command) bool {
	return len(operands(command)) == 0 || hasVerb(command, "undo", "check", "log", "rules", "test", "help")
}

func isGoComplete(command *plan.Command) bool {
	return hasSubcommand(command, "env", "version", "doc", "list", "vet") && !hasWord(command, "-w", "-u", "-mod=mod")
}

func isGofmtComplete(command *plan.Command) bool {
	return argv.AllKnown(command.Args) && !command.Parsed.Has("w")
}

func checksOut(command *plan.Command) bool { return hasWord(command, "checkout") }

// isGhComplete is false for what downloads files or moves a local branch, and for aliases and extensions.
func isGhComplete(command *plan.Command) bool {
	words := argv.Texts(operands(command))
	if len(words) == 0 {
		return true
	}
	switch words[0] {
	case "api", "search", "auth", "status", "label", "workflow", "secret", "variable", "cache", "project", "help":
		return true
	case "pr", "issue", "run", "release", "gist":
		changesTree := []string{"checkout", "co", "merge", "close", "develop", "download", "clone"}
		return len(words) == 1 || !slices.Contains(changesTree, words[1])
	case "repo":
		return len(words) == 1 || words[1] == "view" || words[1] == "list"
	}
	return false
}

func followChdir(command *plan.Command) {
	if len(command.Args) > 0 && strings.HasPrefix(command.Args[0].Text, "-chdir=") {
		command.Dir = paths.Resolve(command.Dir, strings.TrimPrefix(command.Args[0].Text, "-chdir="))
	}
}
