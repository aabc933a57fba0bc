package launch

import (
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/plan"
)

// maxMakeWords bounds the copies that one command with very many targets makes.
const maxMakeWords = 256

// makeTargets returns one command for each target, with the options and variables that all of them get.
func makeTargets(command *plan.Command) []Launch {
	const options = "C,directory= f,file,makefile= I,include-dir= o,old-file= W,what-if= j,jobs? l,load-average? O? " +
		"n,just-print,dry-run,recon,q,question,t,touch,h,help,v,version,inert"
	parsed := argv.Syntax{Options: options, Abbreviated: true}.Parse(command.Args)
	if parsed.Has("inert") || len(command.Args) > maxMakeWords {
		return nil
	}
	var targets, settings []argv.Word
	for _, word := range parsed.Operands {
		if strings.Contains(word.Text, "=") || !word.Known() {
			settings = append(settings, word)
		} else {
			targets = append(targets, word)
		}
	}
	for _, word := range command.Args {
		if strings.HasPrefix(word.Text, "-") {
			settings = append(settings, word)
		}
	}
	dir := movedBy(parsed, "directory", command.Dir)
	started := make([]Launch, len(targets))
	for i, target := range targets {
		args := append([]argv.Word{target}, settings...)
		started[i] = Launch{Command: task(plan.MakeTarget, args, dir, command), Dir: dir}
	}
	return started
}
