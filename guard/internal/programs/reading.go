package programs

import (
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/plan"
)

// FilesRead returns the files whose content a program reads because its arguments name them, and whether
// it prints that content. What a program opens of its own accord, such as its configuration, is not known.
func FilesRead(command *plan.Command) (files []argv.Word, prints bool) {
	parse := func(options string) argv.Parsed { return argv.Syntax{Options: options}.Parse(command.Args) }
	switch strings.ToLower(command.Name) {
	case "cat", "bat", "less", "more", "nl", "tac", "strings", "xxd", "od", "hexdump", "base64", "sort", "uniq", "diff",
		"paste", "column", "rev", "fold", "type":
		return parse("").Operands, true
	case "head", "tail":
		return parse("n,lines= c,bytes=").Operands, true
	case "get-content":
		return parse("").Operands, true
	case "grep", "egrep", "fgrep", "rg", "ag", "select-string":
		parsed := parse("e,regexp,script= f,file,script= A= B= C= m= g,glob= t,type= include= exclude= " +
			"q,quiet,silent,c,count,l,files-with-matches,L,o,only-matching,hidesLines")
		return afterScript(parsed), !parsed.Has("hidesLines")
	case "sed", "gsed":
		parsed := parse("i,in-place? e,expression,script= f,file,script=")
		return afterScript(parsed), !parsed.Has("in-place")
	case "awk", "gawk", "jq", "yq":
		// These mostly print a chosen part, such as the names in .env.
		return afterScript(parse("F= v= f,script=")), false
	case "cut", "wc", "cmp", "sha256sum", "md5sum":
		return parse("d= f=").Operands, false
	case "source", ".":
		return command.Args[:min(1, len(command.Args))], false
	case "dd":
		input := slices.IndexFunc(command.Args, func(word argv.Word) bool { return strings.HasPrefix(word.Text, "if=") })
		if input >= 0 {
			return argv.Words(command.Args[input].Text[len("if="):]), false
		}
	}
	return nil, false
}

// afterScript returns the operands that are files, for a program whose first one is a pattern unless an option gives that.
func afterScript(parsed argv.Parsed) []argv.Word {
	if parsed.Has("script") || len(parsed.Operands) == 0 {
		return parsed.Operands
	}
	return parsed.Operands[1:]
}
