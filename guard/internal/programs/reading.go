package programs

import (
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/processes"
)

// readers are the programs that read or examine files.
var readers = []program{
	{
		names: "cat", reads: operands, shows: always, filters: always, prints: inputUnlessGivenFiles,
		makesNoFolder: always, complete: always,
	},
	{
		names: "head tail", options: "n,lines= c,bytes=", reads: operands, shows: always, filters: always,
		prints: someNames, makesNoFolder: always, complete: always,
	},
	{names: "less more nl", reads: operands, shows: always, filters: always, complete: always},
	{names: "tac rev paste column fold od hexdump strings", reads: operands, shows: always, complete: always},
	{names: "xxd", options: "s= l= g=", reads: operands, shows: always, complete: hasNoOutputOperand},
	{names: "bat Get-Content get-content", reads: operands, shows: always},
	// type is a question in bash, and cmd.exe's cat.
	{names: "diff type", reads: operands, shows: always, asks: always, complete: always},
	{names: "cmp", reads: operands, asks: always, complete: always},
	{names: "wc", reads: operands, makesNoFolder: always, complete: always},
	{names: "md5sum sha1sum sha256sum shasum", reads: operands, complete: always},
	{
		names: "cut", options: "d,delimiter= f,fields= c= b=", reads: operands, shows: cutsValues,
		narrows: processes.Columns, complete: always,
	},
	{names: "jq", options: "f,script=", reads: afterScript, shows: selectsAll, complete: always},
	{
		names: "grep egrep fgrep", options: grepOptions, reads: afterScript, shows: showsLines, filters: showsLines,
		prints: someNames, narrows: processes.Grep, asks: always, complete: always,
	},
	{
		names: "rg", options: grepOptions, reads: afterScript, shows: showsLines, narrows: processes.Grep,
		asks: always, complete: always,
	},
	{
		names: "ag Select-String select-string", options: grepOptions, reads: afterScript, shows: showsLines,
		complete: always,
	},
	{names: "ls", options: "I,ignore= hide=", lists: LikeLs, asks: always, looksUp: true, complete: always},
	{names: "stat", options: "c,format= printf=", asks: always, looksUp: true, complete: always},
	{names: "tr", narrows: processes.Columns, complete: always},
	{names: "comm objdump nm file du df", complete: always},
}

const grepOptions = "e,regexp,script= f,file,script= A= B= C= m= g,glob= t,type= include= exclude= " +
	"q,quiet,silent,c,count,l,files-with-matches,L,o,only-matching,hidesLines"

func showsLines(command *plan.Command) bool { return !command.Parsed.Has("hidesLines") }

func hasNoOutputOperand(command *plan.Command) bool { return len(operands(command)) < 2 }

// selectsAll is for jq and yq, which mostly print a chosen part.
func selectsAll(command *plan.Command) bool { return hasWord(command, ".") }

// cutsValues is false for the first field alone, which in a .env file holds the names.
func cutsValues(command *plan.Command) bool {
	fields, _ := command.Parsed.Value("fields")
	return fields.Text != "" && fields.Text != "1"
}

// afterScript returns the operands that are files, where the first is a script unless an option gives that.
func afterScript(command *plan.Command) []argv.Word {
	words := operands(command)
	if command.Parsed.Has("script") || len(words) == 0 {
		return words
	}
	return words[1:]
}
