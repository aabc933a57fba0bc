package rules

import (
	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
	"guard/guard/internal/programs"
)

func gitRewriteHistory() rule {
	return rule{
		described: policy.Rule{
			ID:         "git-rewrite-history",
			Reason:     "This empties the reflog, git's only way back to amended, reset and rewritten commits.",
			Attributes: policy.Attributes{ProjectMayLift: true},
		},
		stops:  []string{"git filter-repo --force --invert-paths --path data", "git reflog expire --expire=now --all"},
		passes: []string{"git filter-repo --analyze", "git gc --prune=now", "git rebase -i HEAD~3"},
		check:  Check{Kind: plan.Run, Find: findHistoryRewrite},
	}
}

func findHistoryRewrite(step *forecast.Step) *Finding {
	if !programs.EmptiesReflog(step.Command) || step.Repo.InScratchRepository() {
		return nil
	}
	if _, isReflog := programs.GitCall(step.Command, "reflog"); isReflog {
		return &Finding{
			Reason: "This empties the reflog, which is git's only way back to commits that were amended, reset " +
				"or rebased away. The next gc can delete them for good.",
			Instead: "leave the reflog to expire by itself; it is never pushed",
		}
	}
	return &Finding{
		Reason: "With --force, filter-repo rewrites a repository that is no fresh clone. It then discards " +
			"uncommitted changes, empties the reflog and deletes the old commits.",
		Instead: "run it without --force in a fresh clone, made with git clone --no-local",
	}
}
