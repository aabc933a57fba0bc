package programs

import (
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/patch"
	"guard/guard/internal/plan"
)

// FileChanges returns what a program does to the files that its arguments name.
func FileChanges(command *plan.Command) []plan.Action {
	switch command.Name {
	case "rm", "grm", "unlink", "rimraf":
		return removed(command)
	case "shred":
		parsed := argv.Syntax{Options: "n,iterations= s,size= random-source="}.Parse(command.Args)
		return change(plan.Delete, command, parsed, plan.Files{Paths: parsed.Operands})
	case "git":
		return removedByGit(command)
	case "find":
		return foundAndDeleted(command)
	case "apply_patch", "applypatch":
		return patch.AppliedBy(command)
	case "mv":
		return moved(command)
	}
	if strings.EqualFold(command.Name, "Remove-Item") {
		return removedItem(command)
	}
	return nil
}

// change returns one action, or none for a program that only shows its help.
func change(kind plan.Kind, command *plan.Command, parsed argv.Parsed, files plan.Files) []plan.Action {
	if parsed.Has("help", "version") || len(files.Paths) == 0 {
		return nil
	}
	return []plan.Action{{Kind: kind, Command: command, Files: files}}
}

func removed(command *plan.Command) []plan.Action {
	syntax := argv.Syntax{Options: "r,R,recursive f,force d,dir v,verbose interactive? help version", Abbreviated: true}
	parsed := syntax.Parse(command.Args)
	recursive := parsed.Has("recursive") || command.Name == "rimraf"
	return change(plan.Delete, command, parsed, plan.Files{Paths: parsed.Operands, Recursive: recursive})
}

func removedByGit(command *plan.Command) []plan.Action {
	call, acts := GitCall(command, "rm")
	if !acts || call.Options.Has("cached") {
		return nil
	}
	files := plan.Files{Paths: call.Options.Operands, Recursive: call.Options.Has("r")}
	return change(plan.Delete, command, call.Options, files)
}

func removedItem(command *plan.Command) []plan.Action {
	var files plan.Files
	for _, word := range command.Args {
		switch option := strings.ToLower(word.Text); {
		case option == "-whatif" || option == "-filter" || option == "-include":
			return nil
		case len(option) > 1 && strings.HasPrefix("-recurse", option):
			files.Recursive = true
		case !strings.HasPrefix(option, "-"):
			files.Paths = append(files.Paths, word)
		}
	}
	return change(plan.Delete, command, argv.Parsed{}, files)
}

func moved(command *plan.Command) []plan.Action {
	parsed := argv.Syntax{Options: "t,target-directory= S,suffix="}.Parse(command.Args)
	files := plan.Files{Paths: parsed.Operands, Recursive: true}
	if folder, given := parsed.Value("target-directory"); given {
		files.Destination = folder
	} else if last := len(files.Paths) - 1; last >= 0 {
		files.Destination = files.Paths[last]
		files.Paths = files.Paths[:last]
	}
	return change(plan.Move, command, parsed, files)
}
