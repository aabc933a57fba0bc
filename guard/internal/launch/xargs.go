package launch

import (
	"cmp"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/find"
	"guard/guard/internal/plan"
)

// Input past these lengths is unknown, so that filling it in can't multiply the line.
const (
	maxPipedText   = 4096
	maxReplacement = 256
)

func xargsLaunches(command *plan.Command) []Launch {
	const options = "0,null a,arg-file= d,delimiter= E= e,eof? I= J= i,replace? L,max-lines= l? n,max-args= " +
		"P,max-procs= R= S= s,max-chars= p,interactive r,no-run-if-empty"
	parsed := argv.Syntax{Options: options, Leading: true, Abbreviated: true}.Parse(command.Args)
	if len(parsed.Operands) == 0 || parsed.Has("help", "version") {
		return nil
	}
	input := xargsInput(parsed, command.Streams.Stdin)
	option := parsed.Last("I", "J", "replace")
	if option == "" {
		return starts(command, slices.Concat(parsed.Operands, input), command.Dir)
	}
	if len(input) != 1 || len(input[0].Text) > maxReplacement {
		input = argv.UnknownWords()
	}
	placeholder, _ := parsed.Value(option)
	return starts(command, replaced(parsed.Operands, cmp.Or(placeholder.Text, "{}"), input[0].Text), command.Dir)
}

// xargsInput returns the words that xargs reads, where they follow from the line.
func xargsInput(parsed argv.Parsed, stdin string) []argv.Word {
	splitsAtBlanks := !parsed.Has("null", "delimiter") && !strings.ContainsAny(stdin, `'"\`)
	if parsed.Has("arg-file") || len(stdin) > maxPipedText || !splitsAtBlanks && !plan.IsListing(stdin) {
		return argv.UnknownWords()
	}
	return argv.Words(strings.Fields(stdin)...)
}

// findLaunches gives each -exec the listing of the files that reach it.
func findLaunches(command *plan.Command) []Launch {
	search, isRead := find.Parse(command.Args)
	if !isRead {
		return nil
	}
	var started []Launch
	for i, exec := range search.Execs {
		found := plan.Listing{Command: command, Exec: i + 1}.Text()
		dir := command.Dir
		// A command that gets nothing but the file acts on it wherever it runs.
		if exec.InFilesFolder && len(exec.Words) > 0 &&
			!slices.Contains([]string{"rm", "sed", "truncate"}, ProgramName(exec.Words[0].Text)) {
			found = argv.Unknown
			dir = ""
		}
		started = append(started, starts(command, replaced(exec.Words, "{}", found), dir)...)
	}
	return started
}

func replaced(words []argv.Word, placeholder, value string) []argv.Word {
	words = slices.Clone(words)
	for i := range words {
		if len(words[i].Text) > maxPipedText {
			value = argv.Unknown
		}
		words[i].Text = strings.ReplaceAll(words[i].Text, placeholder, value)
	}
	return words
}
