package gitstate

import (
	"cmp"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs"
	"guard/internal/git"
)

// RemoteLoss is what a push takes from a branch of a remote, going by the remote-tracking branches.
type RemoteLoss struct {
	// Branch is such as origin/main. For a mirror it is the remote alone.
	Branch    string
	IsDeleted bool
	// Commits are those that it loses. Those of a deleted branch count if no other branch of the remote has them.
	Commits git.Commits
	// IsOutdated is set when the line changes either side first. Commits are then all that the branch has.
	IsOutdated bool
	// Err is git.ErrRejected for a branch that the repository does not know.
	Err error
}

// update is what a push does to one branch of the remote. Without a source it deletes that.
type update struct {
	source, branch string
	isForced       bool
}

// maxUpdates bounds the branches about which git is asked.
const maxUpdates = 8

// RemoteLosses returns an entry for each branch that a push forces or deletes, or none if those are not known.
func (h *Head) RemoteLosses(push programs.Git) (losses []RemoteLoss) {
	repository, canAsk := h.repo.Open(h.repo.WorkTree())
	remote := h.remoteOf(push)
	if !canAsk || strings.ContainsAny(remote, ":"+argv.Unknown) {
		return nil
	}
	remoteMoves := h.follows(programs.MovesRemoteBranches)
	// The commit that concludes a merge brings the other side's commits along.
	localMoves := h.follows(programs.MayMoveBranch) || h.repo.IsConcluding()
	if push.Options.Has("mirror") {
		if remoteMoves || localMoves {
			return nil
		}
		commits, err := repository.OnlyOnRemote(remote)
		return []RemoteLoss{{Branch: remote, Commits: commits, Err: err}}
	}

	updates := slices.DeleteFunc(h.updates(push, remote), func(one update) bool { return !one.isForced })
	if len(updates) > maxUpdates {
		return nil
	}
	var deleted []string
	for _, one := range updates {
		if one.source == "" {
			deleted = append(deleted, one.branch)
		}
	}
	for _, one := range updates {
		loss := RemoteLoss{Branch: remote + "/" + one.branch, IsDeleted: one.source == ""}
		loss.IsOutdated = remoteMoves || localMoves && !loss.IsDeleted
		switch {
		case loss.IsOutdated:
			loss.Commits, loss.Err = repository.Overwritten(loss.Branch, "")
		case loss.IsDeleted:
			loss.Commits, loss.Err = repository.Orphaned(remote, one.branch, deleted)
		default:
			loss.Commits, loss.Err = repository.Overwritten(loss.Branch, one.source)
		}
		losses = append(losses, loss)
	}
	return losses
}

// follows reports whether the line may have run a command of some kind before this one.
func (h *Head) follows(isOfKind func(*plan.Command) bool) bool {
	return slices.ContainsFunc(h.step.Earlier(), func(earlier *plan.Action) bool {
		return earlier.Kind == plan.Run && earlier.Command.Origin.IsLocal() && isOfKind(earlier.Command)
	})
}

// remoteOf returns the name or address to which a push goes.
func (h *Head) remoteOf(push programs.Git) string {
	if operands := push.Options.Operands; len(operands) > 0 {
		return operands[0].Text
	}
	if named, isGiven := push.Options.Value("repo"); isGiven {
		return named.Text
	}
	section := "branch." + strings.Join(h.currentBranch(), "")
	setting := h.repo.Setting
	return cmp.Or(setting(section+".pushRemote"), setting("remote.pushDefault"), setting(section+".remote"), "origin")
}

// updates returns what a push does to the remote's branches, or nil unless all of that is known.
func (h *Head) updates(push programs.Git, remote string) (updates []update) {
	options := push.Options
	refspecs := argv.Texts(options.Operands[min(1, len(options.Operands)):])
	switch {
	case options.Has("prune"):
		return nil
	case options.Has("all", "branches"):
		refspecs = slices.Compact(slices.Sorted(slices.Values(h.localBranches())))
	case len(refspecs) > 0:
	case options.Has("tags") || h.repo.Setting("push.default") == "matching":
		return nil
	case h.repo.Setting("remote."+remote+".push") != "":
		return nil
	default:
		refspecs = []string{"HEAD:" + strings.Join(h.upstreamOrCurrent(), "")}
	}
	for _, refspec := range refspecs {
		source, branches := h.sidesOf(refspec)
		if len(branches) != 1 || branches[0] == "" || strings.ContainsAny(source+branches[0], "*"+argv.Unknown) {
			return nil
		}
		if options.Has("delete") {
			source = ""
		}
		isForced := source == "" || refspec[0] == '+' || options.Has("force", "force-with-lease")
		updates = append(updates, update{source: source, branch: branches[0], isForced: isForced})
	}
	return updates
}

// sidesOf returns what a refspec pushes, and the branch that it goes to. That is none for a tag.
func (h *Head) sidesOf(refspec string) (source string, branch []string) {
	source, destination, hasBoth := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
	if !hasBoth {
		destination = source
	}
	if programs.IsPrintedBranch(source) {
		source = cmp.Or(strings.Join(h.printedBranch(), ""), argv.Unknown)
	}
	switch {
	case strings.HasPrefix(destination, "refs/tags/"):
		return source, nil
	case destination == "HEAD" || destination == "@":
		return source, orUnknown(h.currentBranch())
	case programs.IsPrintedBranch(destination):
		return source, orUnknown(h.printedBranch())
	}
	return source, []string{strings.TrimPrefix(destination, "refs/heads/")}
}
