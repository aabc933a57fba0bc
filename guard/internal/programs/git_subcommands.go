package programs

import (
	"strings"

	"guard/guard/internal/plan"
)

// gitSubcommand is to a subcommand of git what an entry is to a program.
type gitSubcommand struct {
	names string
	// options lists enough of them to find the operands and to tell abbreviations apart.
	options             string
	asks, makesNoFolder bool
	// complete must not hold for what may move a branch, the stash or the work tree, so that a checkpoint shows that.
	complete condition
}

const pathspecFile = " pathspec-from-file= pathspec-file-nul"

var gitSubcommands = []gitSubcommand{
	{names: "status log show", makesNoFolder: true, complete: writesNoOutput},
	{names: "diff diff-index diff-files grep rev-parse show-ref merge-base", asks: true, complete: writesNoOutput},
	{names: "ls-files ls-remote cat-file check-ignore", asks: true, complete: writesNoOutput},
	{names: "diff-tree range-diff blame shortlog describe cherry rev-list name-rev", complete: writesNoOutput},
	{
		names:    "show-branch for-each-ref ls-tree check-attr count-objects verify-commit verify-tag",
		complete: writesNoOutput,
	},
	{names: "var version help", complete: always},
	{names: "fetch", makesNoFolder: true, complete: always},
	{names: "tag", options: "sort= format=", complete: listsRefs},
	{names: "reflog", options: "n,dry-run expire= expire-unreachable= all", complete: showsReflog},
	{names: "filter-repo", options: filterRepoOptions},
	{names: "config", complete: readsConfig},
	{names: "symbolic-ref", asks: true, complete: readsSymbolicRef},
	{
		names: "add stage", makesNoFolder: true, complete: always,
		options: "n,dry-run v,verbose i,interactive p,patch e,edit f,force u,update renormalize N,intent-to-add " +
			"A,no-ignore-removal,all ignore-removal refresh ignore-errors ignore-missing sparse chmod=" + pathspecFile,
	},
	{
		names: "commit",
		options: "a,all m,message= F,file= author= date= c,reedit-message= C,reuse-message= fixup= squash= " +
			"reset-author trailer= s,signoff t,template= e,edit cleanup= status S,gpg-sign? i,include interactive " +
			"p,patch o,only n,no-verify dry-run short branch porcelain long z,null amend u,untracked-files? " +
			"allow-empty allow-empty-message q,quiet v,verbose" + pathspecFile,
	},
	{
		names: "checkout",
		options: "b= B= l guess overlay q,quiet recurse-submodules? progress m,merge conflict= d,detach t,track? " +
			"f,force orphan= overwrite-ignore ignore-other-worktrees 2,ours 3,theirs p,patch " +
			"ignore-skip-worktree-bits" + pathspecFile,
	},
	{
		names: "switch",
		options: "c,create= C,force-create= guess discard-changes q,quiet recurse-submodules? progress m,merge " +
			"conflict= d,detach t,track? f,force orphan= overwrite-ignore ignore-other-worktrees",
	},
	{
		names: "restore",
		options: "s,source= S,staged W,worktree ignore-unmerged overlay q,quiet recurse-submodules? progress m,merge " +
			"conflict= 2,ours 3,theirs p,patch ignore-skip-worktree-bits" + pathspecFile,
	},
	{
		names: "reset",
		options: "q,quiet mixed soft hard merge keep recurse-submodules? p,patch N,intent-to-add refresh" +
			pathspecFile,
	},
	{
		names: "stash", complete: showsStash,
		options: "k,keep-index S,staged p,patch q,quiet u,include-untracked a,all m,message=" + pathspecFile,
	},
	{names: "clean", options: "q,quiet n,dry-run f,force i,interactive d e,exclude= x X"},
	{
		names: "push", complete: always,
		options: "v,verbose q,quiet repo= all mirror d,delete tags n,dry-run porcelain f,force force-with-lease? " +
			"force-if-includes recurse-submodules= thin receive-pack= exec= u,set-upstream progress prune " +
			"no-verify follow-tags signed? atomic o,push-option=",
	},
	{
		names: "rm mv", complete: always,
		options: "n,dry-run q,quiet cached f,force r ignore-unmatch sparse" + pathspecFile,
	},
	{names: "checkout-index", options: "a,all f,force u,index q,quiet n,no-create prefix= temp stdin stage="},
	{names: "read-tree", options: "n,dry-run reset u m prefix= recurse-submodules?"},
	{
		names:   "pull rebase merge",
		options: "autostash m,message= s,strategy= X,strategy-option= x,exec= onto= abort squash no-commit ff-only",
	},
	{names: "cherry-pick revert", options: "n,no-commit m,mainline= abort"},
	{
		names: "submodule", complete: onlyShows,
		options: "q,quiet f,force all recursive init remote checkout rebase merge j,jobs= depth= reference= filter=",
	},
	{names: "init", options: "b,initial-branch= template= separate-git-dir= object-format= ref-format= shared? bare"},
	{
		names: "clone",
		options: "b,branch= o,origin= c,config= depth= j,jobs= u,upload-pack= template= reference= filter= " +
			"separate-git-dir= shallow-since= shallow-exclude= revision= bare mirror",
	},
	{names: "branch", makesNoFolder: true, complete: listsRefs, options: "d,delete D f,force r,remotes sort= format="},
	{names: "worktree", complete: listsWorktrees, options: "f,force"},
	{names: "remote", complete: onlyShows, options: "t= m="},
}

// subcommandOf returns the zero value for one that is not in the table.
func subcommandOf(git *plan.Command) gitSubcommand {
	for _, subcommand := range gitSubcommands {
		for name := range strings.SplitSeq(subcommand.names, " ") {
			if hasSubcommand(git, name) {
				return subcommand
			}
		}
	}
	return gitSubcommand{}
}

func gitAsks(git *plan.Command) bool { return subcommandOf(git).asks }

func gitMakesNoFolder(git *plan.Command) bool { return subcommandOf(git).makesNoFolder }

func isGitComplete(git *plan.Command) bool {
	return len(git.Args) == 0 || subcommandOf(git).complete.holds(git)
}

func writesNoOutput(git *plan.Command) bool { return !git.Parsed.Has("output") }

func onlyShows(git *plan.Command) bool {
	return len(operands(git)) == 0 || hasVerb(git, "status", "show", "get-url")
}

func listsWorktrees(git *plan.Command) bool { return hasVerb(git, "list") }

func showsStash(git *plan.Command) bool { return hasVerb(git, "list", "show") && writesNoOutput(git) }

func showsReflog(git *plan.Command) bool {
	return !hasVerb(git, "expire", "delete", "drop") && writesNoOutput(git)
}

func listsRefs(git *plan.Command) bool {
	lists := git.Parsed.Has("l", "list", "contains", "no-contains", "merged", "no-merged", "points-at")
	return len(operands(git)) == 0 || lists && !git.Parsed.Has("d", "D", "delete")
}

func readsConfig(git *plan.Command) bool {
	namesOneKey := len(operands(git)) == 1 && strings.Contains(operands(git)[0].Text, ".")
	return git.Parsed.Has("l", "list", "get", "get-all", "get-regexp") || hasVerb(git, "get", "list") ||
		namesOneKey && !git.Parsed.Has("unset", "unset-all", "remove-section")
}

func readsSymbolicRef(git *plan.Command) bool {
	return len(operands(git)) == 1 && !git.Parsed.Has("d", "delete")
}
