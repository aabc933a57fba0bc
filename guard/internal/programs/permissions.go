package programs

import (
	"slices"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
)

// permissionTools are the programs that change the modes or owners of files.
var permissionTools = []program{
	{names: "chmod chown chgrp", options: "R,recursive reference= from=", permits: afterModeOrOwner},
	{names: "icacls", permits: changedByIcacls},
	{names: "takeown", permits: takenOver},
}

// PermissionsChanged returns the files whose modes or owners a command changes.
func PermissionsChanged(command *plan.Command) plan.Files {
	permits := entryOf(command.Name).permits
	if permits == nil || command.Parsed.Has("help", "version") {
		return plan.Files{}
	}
	return permits(command)
}

func afterModeOrOwner(command *plan.Command) plan.Files {
	// With --from, it takes only the files of one owner.
	if command.Parsed.Has("from") {
		return plan.Files{}
	}
	files := operands(command)
	// A mode such as -x has been read as an option.
	if len(files) > 1 && !command.Parsed.Has("reference") {
		files = files[1:]
	}
	return plan.Files{Paths: files, Recursive: command.Parsed.Has("recursive")}
}

func changedByIcacls(command *plan.Command) plan.Files {
	if !hasSwitch(command, "grant", "deny", "remove", "reset", "setowner", "inheritance", "setintegritylevel") {
		return plan.Files{}
	}
	return plan.Files{Paths: withWildcards(command.Args[0]), Recursive: hasSwitch(command, "t")}
}

func takenOver(command *plan.Command) plan.Files {
	option := slices.IndexFunc(command.Args, func(word argv.Word) bool { return windowsSwitch(word) == "f" })
	// /S names another machine.
	if option < 0 || option+1 == len(command.Args) || hasSwitch(command, "s", "?") {
		return plan.Files{}
	}
	return plan.Files{Paths: withWildcards(command.Args[option+1]), Recursive: hasSwitch(command, "r")}
}

// withWildcards is for the programs of Windows, which expand a path themselves, whether it is quoted or not.
func withWildcards(file argv.Word) []argv.Word {
	return []argv.Word{{Text: file.Text, Glob: argv.HasGlob(file.Text)}}
}

func hasSwitch(command *plan.Command, names ...string) bool {
	return slices.ContainsFunc(command.Args, func(word argv.Word) bool {
		return slices.Contains(names, windowsSwitch(word))
	})
}
