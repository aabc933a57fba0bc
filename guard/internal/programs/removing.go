package programs

import (
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/find"
)

// removers are the programs that delete files.
var removers = []program{
	{names: "rm grm unlink", options: rmOptions, abbreviated: true, changes: removed, complete: always},
	{names: "rmdir", options: rmOptions, abbreviated: true, changes: removedIfRecursive, complete: always},
	{names: "rimraf", changes: removedTrees},
	{
		names: "shred", options: "n,iterations= s,size= random-source=", changes: shredded, complete: always,
		does: erasesOperand,
	},
	{names: "find gfind", starts: findLaunches, lists: LikeFind, changes: foundAndDeleted, complete: isFindComplete},
}

const rmOptions = "r,R,recursive f,force d,dir v,verbose interactive? help version"

// change returns one action, or none if there are no files.
func change(kind plan.Kind, command *plan.Command, files plan.Files) []plan.Action {
	if len(files.Paths) == 0 {
		return nil
	}
	return []plan.Action{{Kind: kind, Command: command, Files: files}}
}

func removed(command *plan.Command) []plan.Action {
	files := plan.Files{Paths: operands(command), Recursive: command.Parsed.Has("recursive")}
	return change(plan.Delete, command, files)
}

// removedIfRecursive is for rmdir, which otherwise takes only empty folders. That is no loss.
func removedIfRecursive(command *plan.Command) []plan.Action {
	if !command.Parsed.Has("recursive") {
		return nil
	}
	return removed(command)
}

func removedTrees(command *plan.Command) []plan.Action {
	return change(plan.Delete, command, plan.Files{Paths: operands(command), Recursive: true})
}

func shredded(command *plan.Command) []plan.Action {
	return change(plan.Delete, command, plan.Files{Paths: operands(command), Shredded: true})
}

func foundAndDeleted(command *plan.Command) []plan.Action {
	if !hasWord(command, "-delete") {
		return nil
	}
	found := plan.Listing{Command: command, Exec: int(find.Delete)}
	return change(plan.Delete, command, plan.Files{Paths: argv.Words(found.Text())})
}

func isFindComplete(command *plan.Command) bool {
	_, isRead := find.Parse(command.Args)
	actsUnseen := hasWord(command, "-fprint", "-fprint0", "-fprintf", "-fls", "-ok", "-okdir")
	return !actsUnseen && (isRead || !hasWord(command, "-exec", "-execdir", "-delete"))
}
