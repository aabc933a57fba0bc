package programs

import (
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/plan"
)

// IsFilter recognises the programs that print parts of their input, or of the files that they are given.
func IsFilter(command *plan.Command) bool {
	switch command.Name {
	case "cat", "tac", "head", "tail", "sort", "uniq", "shuf", "comm", "tee", "grep", "egrep", "fgrep", "rg",
		"cut", "tr", "awk", "gawk", "sed", "gsed", "jq", "yq":
		return true
	}
	return false
}

// MayPrintNames recognises the programs for whose output a forecast can make a guess.
func MayPrintNames(command *plan.Command) bool {
	switch command.Name {
	case "basename", "dirname", "realpath", "printf", "du", "wc", "file", "stat", "md5sum", "sha1sum", "sha256sum":
		return true
	case "git":
		return hasSubcommand(command, "status", "branch", "for-each-ref")
	}
	return IsFilter(command)
}

// FilteredFiles returns the files that a filter reads in place of its input.
func FilteredFiles(command *plan.Command) []argv.Word {
	if command.Name == "shuf" || command.Name == "comm" {
		return argv.Syntax{Options: "n="}.Parse(command.Args).Operands
	}
	files, _ := FilesRead(command)
	return files
}

// XargsSyntax is how xargs reads its options.
func XargsSyntax() argv.Syntax {
	const options = "0,null a,arg-file= d,delimiter= E= e,eof? I= J= i,replace? L,max-lines= l? n,max-args= " +
		"P,max-procs= R= S= s,max-chars= p,interactive r,no-run-if-empty"
	return argv.Syntax{Options: options, Leading: true, Abbreviated: true}
}

// ArgumentFile returns the file that xargs reads in place of its input, or "".
func ArgumentFile(command *plan.Command) string {
	if command.Name != "xargs" {
		return ""
	}
	file, _ := XargsSyntax().Parse(command.Args).Value("arg-file")
	return file.Text
}

// EditedBySed returns what sed prints for some lines. It is nil for another program, or an unknown script.
func EditedBySed(command *plan.Command, lines []string) []string {
	parsed := argv.Syntax{Options: "e,expression,script="}.Parse(command.Args)
	hasScript := parsed.Has("script") || len(parsed.Operands) > 0
	if command.Name != "sed" && command.Name != "gsed" || !hasScript {
		return nil
	}
	edited, isKnown := sedRewrite(parsed, strings.Join(lines, "\n"))
	if !isKnown {
		return nil
	}
	return strings.Split(edited, "\n")
}
