package rules

import (
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/policy"
)

func gitForcePush() rule {
	const reason = "This overwrites or deletes history on the remote, which other people may have built on."
	return rule{policy.Rule{
		ID: "git-force-push", Reason: reason,
		Stops:  []string{"git push --force", "git push origin +main", "git push origin :feature"},
		Passes: []string{"git push -u origin feature", "git push --force --dry-run"},
	}, func(c *Case) *Finding {
		call, acts := c.git("push")
		if acts && (call.Has("force", "force-with-lease", "mirror", "delete", "prune") || slices.ContainsFunc(call.Operands, forcesOrDeletes)) {
			return &Finding{Reason: reason}
		}
		return nil
	}}
}

func forcesOrDeletes(refspec argv.Word) bool {
	return len(refspec.Text) > 1 && (strings.HasPrefix(refspec.Text, "+") || strings.HasPrefix(refspec.Text, ":"))
}
