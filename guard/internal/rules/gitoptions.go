package rules

import (
	"slices"

	"guard/guard/internal/argv"
)

const pathspecFile = " pathspec-from-file= pathspec-file-nul"

// gitOptions lists enough of each subcommand's options to find its operands and to tell abbreviations apart.
func gitOptions(subcommand string) string {
	switch subcommand {
	case "add", "stage":
		return "n,dry-run v,verbose i,interactive p,patch e,edit f,force u,update renormalize N,intent-to-add " +
			"A,no-ignore-removal,all ignore-removal refresh ignore-errors ignore-missing sparse chmod=" + pathspecFile
	case "commit":
		return "a,all m,message= F,file= author= date= c,reedit-message= C,reuse-message= fixup= squash= reset-author trailer= " +
			"s,signoff t,template= e,edit cleanup= status S,gpg-sign? i,include interactive p,patch o,only n,no-verify " +
			"dry-run short branch porcelain long z,null amend u,untracked-files? allow-empty allow-empty-message q,quiet v,verbose" + pathspecFile
	case "checkout":
		return "b= B= l guess overlay q,quiet recurse-submodules? progress m,merge conflict= d,detach t,track? f,force orphan= " +
			"overwrite-ignore ignore-other-worktrees 2,ours 3,theirs p,patch ignore-skip-worktree-bits" + pathspecFile
	case "switch":
		return "c,create= C,force-create= guess discard-changes q,quiet recurse-submodules? progress m,merge conflict= " +
			"d,detach t,track? f,force orphan= overwrite-ignore ignore-other-worktrees"
	case "restore":
		return "s,source= S,staged W,worktree ignore-unmerged overlay q,quiet recurse-submodules? progress m,merge conflict= " +
			"2,ours 3,theirs p,patch ignore-skip-worktree-bits" + pathspecFile
	case "reset":
		return "q,quiet mixed soft hard merge keep recurse-submodules? p,patch N,intent-to-add refresh" + pathspecFile
	case "stash":
		return "k,keep-index S,staged p,patch q,quiet u,include-untracked a,all m,message=" + pathspecFile
	case "clean":
		return "q,quiet n,dry-run f,force i,interactive d e,exclude= x X"
	case "push":
		return "v,verbose q,quiet repo= all mirror d,delete tags n,dry-run porcelain f,force force-with-lease? force-if-includes " +
			"recurse-submodules= thin receive-pack= exec= u,set-upstream progress prune no-verify follow-tags signed? atomic o,push-option="
	case "rm", "mv":
		return "n,dry-run q,quiet cached f,force r ignore-unmatch sparse" + pathspecFile
	case "checkout-index":
		return "a,all f,force u,index q,quiet n,no-create prefix= temp stdin stage="
	case "read-tree":
		return "n,dry-run reset u m prefix="
	case "pull", "rebase", "merge":
		return "autostash m,message= s,strategy= X,strategy-option= x,exec= onto= abort squash no-commit ff-only"
	case "cherry-pick", "revert":
		return "n,no-commit m,mainline= abort"
	}
	return ""
}

// gitCall is a git subcommand that would really act: not help, and not a dry run.
type gitCall struct {
	subcommand string
	argv.Parsed
}

func (call gitCall) resetMode() string { return call.Last("mixed", "soft", "hard", "merge", "keep") }

func (c *Case) git(subcommands ...string) (gitCall, bool) {
	if c.Name != "git" || len(c.Args) == 0 || !slices.Contains(subcommands, c.Args[0].Text) {
		return gitCall{}, false
	}
	subcommand := c.Args[0].Text
	parsed := argv.Syntax{Options: gitOptions(subcommand), Abbreviated: true}.Parse(c.Args[1:])
	return gitCall{subcommand, parsed}, !parsed.Has("h", "help", "dry-run")
}
