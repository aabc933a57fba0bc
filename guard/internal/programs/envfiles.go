package programs

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
)

// envFilePrinted returns the .env file whose lines or values a command passes on, from its input or from the disk.
func envFilePrinted(command *plan.Command) (file plan.EnvFile, found bool) {
	switch command.Name {
	case "cat", "grep", "egrep", "rg", "sed", "awk", "cut", "tr", "head", "tail", "xargs":
	default:
		return plan.EnvFile{}, false
	}
	read := command.Streams.Reads
	if reads := entryOf(command.Name).reads; reads != nil && len(reads(command)) > 0 {
		read = argv.Texts(reads(command))
	}
	switch {
	case len(read) == 0:
		file, found = plan.EnvFileIn(command.Streams.Stdin)
	case len(read) == 1 && plan.IsEnvFile(read[0]) && command.Origin.IsLocal():
		file.Path = paths.Resolve(command.Dir, read[0])
		found = file.Path != ""
	}
	// With -v, people only take out the comments.
	if found && len(file.Picked) == 0 && !command.Parsed.Has("v", "invert-match") {
		isRead := func(arg string) bool { return slices.Contains(read, arg) }
		file.Picked = variableNames(slices.DeleteFunc(argv.Texts(command.Args), isRead))
	}
	return file, found
}

// variableNames returns the words in capitals, such as the one in the pattern "^DATABASE_URL=".
func variableNames(patterns []string) []string {
	const shortest = 3
	isOther := func(char rune) bool { return char != '_' && (char < 'A' || char > 'Z') && (char < '0' || char > '9') }
	words := strings.FieldsFunc(argv.WithoutNotes(strings.Join(patterns, " ")), isOther)
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < shortest })
}
