package launch

import (
	"cmp"
	"slices"
	"strings"

	"guard/guard/internal/argv"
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
	if parsed.Has("arg-file") || len(stdin) > maxPipedText || !splitsAtBlanks && stdin != plan.ChangedFiles {
		return argv.UnknownWords()
	}
	return argv.Words(strings.Fields(stdin)...)
}

func findLaunches(command *plan.Command) []Launch {
	var started []Launch
	for args := command.Args; len(args) > 0; args = args[1:] {
		action := args[0].Text
		if action != "-exec" && action != "-execdir" {
			continue
		}
		end := slices.IndexFunc(args, func(word argv.Word) bool { return word.Text == ";" || word.Text == "+" })
		if end < 0 {
			break
		}
		dir := command.Dir
		if action == "-execdir" {
			dir = ""
		}
		started = append(started, starts(command, replaced(args[1:end], "{}", argv.Unknown), dir)...)
		args = args[end:]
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
