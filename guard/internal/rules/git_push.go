package rules

import (
	"errors"
	"fmt"
	"slices"

	"guard/guard/internal/forecast"
	"guard/guard/internal/forecast/gitstate"
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/policy"
	"guard/guard/internal/programs"
	"guard/internal/git"
	"guard/internal/textfmt"
)

const forcePushReason = "This overwrites or deletes history on the remote, which other people may have built on."

func gitForcePush() rule {
	return rule{
		described: policy.Rule{
			ID:         "git-force-push",
			Reason:     forcePushReason,
			Attributes: policy.Attributes{ProjectMayLift: true, ReservedID: true},
		},
		stops:  []string{"git push --force", "git push origin +main", "git push origin :feature"},
		passes: []string{"git push -u origin feature", "git push --force --dry-run"},
		check:  Check{Kind: plan.Run, Find: findForcePush},
	}
}

func findForcePush(step *forecast.Step) *Finding {
	push, acts := programs.GitCall(step.Command, "push")
	if !acts {
		return nil
	}
	byOption := push.Options.Has("force", "force-with-lease", "mirror", "delete", "prune")
	byRefspec := slices.ContainsFunc(push.Options.Operands, forcesOrDeletes)
	if !byOption && !byRefspec || step.Repo.PushesOnlyToScratch(push) {
		return nil
	}
	reason := forcePushReason
	for _, loss := range step.Head.RemoteLosses(push) {
		reason += commitsAtStake(loss)
	}
	return &Finding{Reason: reason}
}

// commitsAtStake returns a sentence on what the remote would lose, or "" if git gave no answer.
func commitsAtStake(loss gitstate.RemoteLoss) string {
	branch, commits := textfmt.EscapeLine(loss.Branch), loss.Commits
	switch {
	case errors.Is(loss.Err, git.ErrRejected):
		return fmt.Sprintf(" This repository has no record of %s to compare with.", branch)
	case loss.Err != nil:
		return ""
	case loss.IsOutdated:
		const format = " What %s would lose depends on the line's earlier commands. At the last fetch it ended with %s."
		return fmt.Sprintf(format, branch, commitList(commits.Newest[:min(1, len(commits.Newest))], 1))
	case commits.Count == 0 && loss.IsDeleted:
		return fmt.Sprintf(" As of the last fetch, other branches there have every commit of %s.", branch)
	case commits.Count == 0:
		return fmt.Sprintf(" As of the last fetch, %s would lose no commit, but someone may have pushed since.", branch)
	}
	count, list := textfmt.Count(commits.Count, "commit"), commitList(commits.Newest, commits.Count)
	if loss.IsDeleted {
		return fmt.Sprintf(" As of the last fetch, %s has %s that no other branch there has: %s.", branch, count, list)
	}
	return fmt.Sprintf(" As of the last fetch, %s would lose %s: %s.", branch, count, list)
}

// commitList names the first of a number of commits. Other people wrote their texts, so those are short and escaped.
func commitList(first []git.Commit, count int) string {
	names := make([]string, len(first))
	for i, commit := range first {
		names[i] = textfmt.EscapeLine(fmt.Sprintf("%s %.72q by %.40s", commit.ID, commit.Subject, commit.Author))
	}
	return andMore(names, count)
}

func forcesOrDeletes(refspec argv.Word) bool {
	return len(refspec.Text) > 1 && (refspec.Text[0] == '+' || refspec.Text[0] == ':')
}
