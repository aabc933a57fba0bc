package target

import (
	"cmp"
	"os"
	"path"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
)

// fromEnvFiles returns a variable from the first of some files that has it.
func (c Call) fromEnvFiles(name string, files []string) value {
	for _, file := range files {
		content := c.Content(file)
		if argv.WithoutNotes(content) == argv.Unknown {
			return value{text: argv.Unknown}
		}
		if text := assigned(content, name); text != "" {
			// After `cp .env.production .env`, the first name is the one that says what the address is.
			file = cmp.Or(c.OnDisk(file), file)
			return value{text: text, source: path.Base(file), file: file, variables: []string{name}}
		}
	}
	return value{}
}

// tracedToFile returns a value of the line with the .env file from which `source` has taken it, if one has.
func (c Call) tracedToFile(onLine value) value {
	sourced := c.fromEnvFiles(onLine.variables[0], c.sourcedFiles())
	if onLine.text != "" && sourced.text == onLine.text {
		return sourced
	}
	return onLine
}

// sourcedFiles returns the .env files that the line may have sourced so far, the latest first.
func (c Call) sourcedFiles() (files []string) {
	for action := range c.earlier {
		reader := action.Command
		isSource := action.Kind == plan.Run && (reader.Name == "source" || reader.Name == ".")
		isHere := reader.Origin.IsLocal() && c.Command.Origin.IsLocal()
		if isSource && isHere && len(reader.Args) > 0 && plan.IsEnvFile(reader.Args[0].Text) {
			files = append(files, paths.Resolve(reader.Dir, reader.Args[0].Text))
		}
	}
	return files
}

// filesExporting returns the .env files from which the line exports a variable.
func (c Call) filesExporting(name string) (files []string) {
	for _, file := range c.Command.EnvFiles {
		if file.Passes(name) {
			files = append(files, file.Path)
		}
	}
	return files
}

// pickedFrom returns the value that a filter takes out of a file, as in $(grep DATABASE_URL .env | cut -d= -f2-).
func (c Call) pickedFrom(file plan.EnvFile) value {
	if len(file.Picked) == 1 {
		if found := c.fromEnvFiles(file.Picked[0], []string{file.Path}); found.text != "" {
			return found
		}
	}
	return value{text: argv.Unknown, variables: file.Picked}
}

// assigned returns the last value that a .env file gives a variable, with the file's other variables filled in.
func assigned(content, name string) string {
	// An address is often put together from its host and its database, and seldom in more steps.
	return os.Expand(written(content, name), func(part string) string {
		part, fallback, _ := strings.Cut(part, ":-")
		if text := written(content, part); text != "" && !strings.Contains(text, "$") {
			return text
		}
		if fallback != "" {
			return fallback
		}
		return argv.Unknown
	})
}

func written(content, name string) (text string) {
	if !strings.Contains(content, name) {
		return ""
	}
	for line := range strings.Lines(content) {
		key, rest, isAssignment := strings.Cut(line, "=")
		if !isAssignment || strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(key), "export ")) != name {
			continue
		}
		rest = strings.TrimSpace(rest)
		if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
			text, _, _ = strings.Cut(rest[1:], rest[:1])
		} else {
			text, _, _ = strings.Cut(" "+rest, " #")
		}
	}
	return strings.TrimSpace(text)
}
