package policy

import (
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/shell"
)

// This file holds all that the package takes from the reader of command lines.

// Command is one program that a line would run.
type Command = shell.Command

// The names under which the reader reports a package.json script and a make target.
const (
	packageScript = shell.PackageScript
	makeTarget    = shell.MakeTarget
)

// parsePattern reads one of a rule's commands as the reader would read it on a line,
// so that "npx wrangler deploy" in a rule also finds `pnpm exec wrangler deploy`.
func parsePattern(text string) pattern {
	program, file, args := shell.Innermost(argv.Words(strings.Fields(text)...))
	return pattern{program: program, file: file, args: argv.Texts(args)}
}
