package programs

import (
	"path"
	"slices"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world"
)

// Written returns a file's content after some actions, if one of them changes it. The content may be argv.Unknown.
func Written(actions []*plan.Action, file string, disk world.World) (content string, isChanged bool) {
	for i, action := range slices.Backward(actions) {
		if !changes(action, file) {
			continue
		}
		if !actions[len(actions)-1].Follows(action) {
			return argv.Unknown, true
		}
		return writtenBy(actions[:i+1], disk), true
	}
	return "", false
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
