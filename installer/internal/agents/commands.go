package agents

import (
	"strings"

	"guard/installer/internal/shapes"
)

func needsQuotes(path string) bool {
	return strings.ContainsFunc(path, func(char rune) bool {
		return char < 0x80 && !strings.ContainsRune("/._-+:", char) && (char < '0' || char > '9') && (char|0x20 < 'a' || char|0x20 > 'z')
	})
}

// ShellQuote makes a path one word for a POSIX shell. Closing the quotes after
// each $ also hides it from the agents that replace $NAME before any shell runs.
func ShellQuote(path string) string {
	if !needsQuotes(path) {
		return path
	}
	return "'" + strings.NewReplacer("'", `'\''`, "$", "$''").Replace(path) + "'"
}

// slashed is the binary's path in the form that every Windows shell leaves alone.
func (s Site) slashed() string {
	if s.OS == "windows" {
		return strings.ReplaceAll(s.Binary, `\`, "/")
	}
	return s.Binary
}

func (s Site) posix(agent string) string { return ShellQuote(s.slashed()) + " hook " + agent }

// powerShell passes the exit code on, and lets the command run when the binary is missing.
func (s Site) powerShell(agent string) string {
	return "try { & '" + strings.ReplaceAll(s.slashed(), "'", "''") + "' hook " + agent + " } catch { exit 0 }; exit $LASTEXITCODE"
}

// command is for an agent that uses sh, or cmd.exe on Windows, and runs the command when a hook is missing.
func (s Site) command(agent string) string {
	if s.OS == "windows" && needsQuotes(s.slashed()) {
		return `"` + s.slashed() + `" hook ` + agent
	}
	return s.posix(agent)
}

// failingOpen is for an agent that blocks every call when a hook is missing, and uses PowerShell on Windows.
func (s Site) failingOpen(agent string) string {
	if s.OS == "windows" {
		return s.powerShell(agent)
	}
	return s.posix(agent) + " || true"
}

func (s Site) argv(agent string) shapes.Launch {
	return shapes.Launch{Argv: []string{s.Binary, "hook", agent}}
}

func commandHandler(command string, more ...any) string {
	return shapes.Object(append([]any{"type", "command", "command", command}, more...)...)
}

// grouped is an entry under "hooks", in the layout that most agents share.
func grouped(event, matcher, handler string) shapes.Entry {
	return shapes.Entry{Path: []string{"hooks", event}, Grouped: true, Matcher: matcher, Handler: handler}
}

// withStartUp adds the hook that warns of a degraded guard and starts the periodic job.
func withStartUp(entry shapes.Entry) []shapes.Entry {
	return []shapes.Entry{entry, grouped("SessionStart", "", entry.Handler)}
}
