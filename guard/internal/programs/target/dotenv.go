package target

import (
	"cmp"
	"os"
	"path"
	"regexp"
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

// tracedToFile returns a value of the line with the .env file from which `source` or grep has taken it, if one has.
func (c Call) tracedToFile(onLine value) value {
	name := onLine.variables[0]
	if sourced := c.fromEnvFiles(name, c.filesReadBy(isSource)); onLine.text != "" && sourced.text == onLine.text {
		return sourced
	}
	// As in DATABASE_URL=$(grep DATABASE_URL .env.production | cut -d= -f2-).
	picksIt := func(stage *plan.Command) bool {
		isGrep := strings.HasSuffix(stage.Name, "grep") && !stage.Parsed.Has("v", "invert-match")
		return isGrep && stage.Streams.Captured && !picksOthers(stage, name)
	}
	if onLine.text == argv.Unknown {
		if picked := c.fromEnvFiles(name, c.filesReadBy(picksIt)); picked.text != "" {
			return picked
		}
	}
	return onLine
}

// filesReadBy returns the .env files that some earlier commands of the line have read, the latest first.
func (c Call) filesReadBy(isReader func(*plan.Command) bool) (files []string) {
	for action := range c.earlier {
		reader := action.Command
		isHere := reader.Origin.IsLocal() && c.Command.Origin.IsLocal()
		if action.Kind != plan.Run || !isHere || !isReader(reader) {
			continue
		}
		for _, name := range append(argv.Texts(reader.Args), reader.Streams.Reads...) {
			if strings.HasPrefix(path.Base(name), ".env") {
				files = append(files, paths.Resolve(reader.Dir, name))
			}
		}
	}
	return files
}

func isSource(command *plan.Command) bool { return command.Name == "source" || command.Name == "." }

// filesExporting returns the .env files from which the line exports a variable, as by `export $(cat .env | xargs)`.
func (c Call) filesExporting(name string) []string {
	// The stages of a pipeline come last first, so a grep is seen before what it filters.
	var filtered *plan.Command
	return c.filesReadBy(func(stage *plan.Command) bool {
		if !stage.Streams.IsExported {
			return false
		}
		isDropped := stage == filtered || picksOthers(stage, name)
		if isDropped {
			filtered = stage.Streams.PipedFrom
		}
		return !isDropped
	})
}

// picksOthers recognises a grep for other variables. With -v, people only take out the comments.
func picksOthers(stage *plan.Command, name string) bool {
	parsed := stage.Parsed
	if !strings.HasSuffix(stage.Name, "grep") || parsed.Has("v", "invert-match") || len(parsed.Operands) == 0 {
		return false
	}
	isPicked, err := regexp.MatchString(parsed.Operands[0].Text, name+"=")
	return err == nil && !isPicked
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
