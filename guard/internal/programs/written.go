package programs

import (
	"path"
	"slices"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world"
)

// Content is what a file holds when a command finds it.
type Content struct {
	// OnDisk is the file that has it now: the same one, or the one that the line copies, moves or links there.
	OnDisk string
	// Written is what the line writes there, if OnDisk is "". It may be argv.Unknown.
	Written string
}

// ContentAfter returns what a file holds after some actions.
func ContentAfter(actions []*plan.Action, file string, disk world.World) Content {
	for i, action := range slices.Backward(actions) {
		if !changes(action, file) {
			continue
		}
		source := sourceOf(action, file)
		switch {
		case source != "" && action.Files.KeepsExisting && disk.Stat(file).Exists():
			// As in `cp -n .env.example .env`.
		case !actions[len(actions)-1].Follows(action):
			return Content{Written: argv.Unknown}
		case source != "":
			file = source
		default:
			return Content{Written: writtenBy(actions[:i+1], disk)}
		}
	}
	return Content{OnDisk: file}
}

// sourceOf returns the one file that an action copies, moves or links to a file's place, or "".
func sourceOf(action *plan.Action, file string) string {
	files, dir := action.Files, action.Command.Dir
	if len(files.Paths) != 1 || files.Paths[0].Glob || files.Destination.Text == "" {
		return ""
	}
	// A link's text starts from the link's own folder.
	if files.OnlyLinks && paths.Dir(file) != dir {
		return ""
	}
	source, destination := paths.Resolve(dir, files.Paths[0].Text), paths.Resolve(dir, files.Destination.Text)
	if destination != file && paths.Join(destination, path.Base(source)) != file {
		return ""
	}
	return source
}

// writtenBy returns all that the last of some actions puts in its file, or argv.Unknown.
func writtenBy(actions []*plan.Action, disk world.World) string {
	last := actions[len(actions)-1]
	command := last.Command
	if last.Files.FromInput && len(command.Args) == 1 {
		return command.Streams.Stdin
	}
	if last.Kind != plan.Run || len(actions) < 2 || len(command.Streams.Overwrites) != 1 {
		return argv.Unknown
	}
	// In `{ a; b; } >file`, b writes only a part.
	if opening := actions[len(actions)-2]; opening.Kind != plan.Write || opening.Command.Source != command.Source {
		return argv.Unknown
	}
	return Output(command, disk)
}

// changes reports whether an action may replace or remove a file.
func changes(action *plan.Action, file string) bool {
	command := action.Command
	holds := func(word argv.Word) bool {
		named := paths.Resolve(command.Dir, word.Text)
		return paths.Within(named, file) || word.Glob && argv.MatchesName(named, file)
	}
	isFile := func(word argv.Word) bool { return paths.Resolve(command.Dir, word.Text) == file }
	switch {
	case !command.Origin.IsLocal() || action.Kind == plan.Read:
		return false
	case action.Kind == plan.Run:
		return slices.Contains(command.Streams.Overwrites, file) ||
			writesItsArguments(command) && slices.ContainsFunc(command.Args, isFile)
	}
	destination := action.Files.Destination
	arrives := func(source argv.Word) bool {
		return destination.Text != "" && isFile(argv.Word{Text: paths.Join(destination.Text, path.Base(source.Text))})
	}
	sources := action.Files.Paths
	takesIt := action.Kind != plan.Copy && slices.ContainsFunc(sources, holds)
	return takesIt || isFile(destination) || slices.ContainsFunc(sources, arrives)
}

// writesItsArguments knows programs that may write a file which they name, though the plan has no action for that.
func writesItsArguments(command *plan.Command) bool {
	switch command.Name {
	case "patch":
		return true
	case "git":
		return len(command.Args) > 0 && (command.Args[0].Text == "checkout" || command.Args[0].Text == "restore")
	}
	return false
}
