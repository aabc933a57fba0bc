package rules

import (
	"guard/guard/internal/argv"
	"guard/guard/internal/policy"
)

const yourFiles = "<the files you changed>"

func gitAddAll() rule {
	const reason = "Staging everything also takes files that you did not touch: other people's work, data and secrets."
	return rule{policy.Rule{
		ID: "git-add-all", Reason: reason,
		Stops:  []string{"git add -A", "git add .", "git commit -am update"},
		Passes: []string{"git add src/app.js", "git add -A src/"},
	}, func(c *Case) *Finding {
		call, acts := c.git("add", "stage", "commit")
		if !acts || call.Has("patch", "interactive", "edit", "intent-to-add", "refresh", "pathspec-from-file") && call.subcommand != "commit" {
			return nil
		}
		if call.subcommand == "commit" {
			if onlyShowsStatus(call) || !call.Has("all") && !c.coversTree(call.Operands) {
				return nil
			}
			return &Finding{reason, commitWith(call, yourFiles)}
		}
		if len(call.Operands) == 0 && call.Has("all", "update") || c.coversTree(call.Operands) {
			return &Finding{reason, "git add " + spelled(c.committedPaths(), yourFiles)}
		}
		return nil
	}}
}

// committedPaths returns the paths that a commit on the same line names.
func (c *Case) committedPaths() []argv.Word {
	for _, command := range c.Commands {
		other := Case{c.Line, command, c.Policy}
		if call, acts := other.git("commit"); acts && command.Dir == c.Dir && !other.coversTree(call.Operands) {
			return call.Operands
		}
	}
	return nil
}
