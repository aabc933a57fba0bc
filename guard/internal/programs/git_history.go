package programs

import "guard/guard/internal/plan"

// This file knows which commands of git take away the way back to old commits, and which move a branch.

const filterRepoOptions = "f,force h,help analyze dry-run partial refs"

// EmptiesReflog reports whether a command expires the reflog up to this moment.
func EmptiesReflog(command *plan.Command) bool {
	return entryOf(command.Name).emptiesReflog.holds(command)
}

func gitEmptiesReflog(git *plan.Command) bool {
	return hasSubcommand(git, "reflog") && expiresNow(git) || hasSubcommand(git, "filter-repo") && forcesFilter(git)
}

// forcesFilter is false without --force, since filter-repo then refuses all but a fresh clone.
// A partial rewrite leaves the reflog alone, and --refs makes it one.
func forcesFilter(command *plan.Command) bool {
	parsed := command.Parsed
	onlyLooks := parsed.Has("help", "version", "analyze", "dry-run")
	return parsed.Has("force") && !onlyLooks && !parsed.Has("partial", "refs")
}

func expiresNow(git *plan.Command) bool {
	parsed := git.Parsed
	isNow := func(option string) bool {
		when, _ := parsed.Value(option)
		return when.Text == "now" || when.Text == "all" || when.Text == "0"
	}
	namesReflog := parsed.Has("all") || len(operands(git)) > 1
	acts := hasVerb(git, "expire") && namesReflog && !parsed.Has("h", "help", "dry-run")
	return acts && (isNow("expire") || isNow("expire-unreachable"))
}

// MovesRemoteBranches recognises the commands after which the repository knows its remotes differently.
func MovesRemoteBranches(command *plan.Command) bool {
	_, acts := GitCall(command, "fetch", "pull", "push", "remote")
	onlyLists := hasSubcommand(command, "remote") && onlyShows(command)
	return acts && !onlyLists
}

// MayMoveBranch is false for the commands of git that leave every local branch with the commits that it has.
func MayMoveBranch(command *plan.Command) bool {
	if command.Name != "git" {
		return EmptiesReflog(command) || SwitchesBranch(command)
	}
	onlyAdds := hasSubcommand(command, "commit") && !command.Parsed.Has("amend")
	return !onlyAdds && !isGitComplete(command)
}
