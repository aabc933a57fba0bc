// Package programs knows what common programs do, whichever shell runs them: what they start, read, change and print.
//
// All that is known of a program is in its entry, a value of type program. The entries are in tables by family,
// each at the top of the file that holds the functions of its irregular members.
package programs

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/inline"
	"guard/guard/internal/programs/processes"
	"guard/guard/internal/programs/target"
	"guard/guard/internal/world"
)

// program is one entry. Only names is required, and a program without an entry is the zero value:
// it starts, reads and changes nothing that guard knows of, and may do anything.
//
// Go takes a function that is in an entry and also calls entryOf for an initialization cycle.
// So such a function leaves what it starts unparsed, for Launches and Inside to finish.
type program struct {
	// names lists the spellings, with spaces between.
	names string

	// options, leading and abbreviated are its argv.Syntax, which gives a command its Parsed.
	options              string
	leading, abbreviated bool
	// hasOneDashOptions is set when -name is a long option, as it often is in programs of Go and Java.
	hasOneDashOptions bool
	// normalize rewrites a parsed command into the form that rules know.
	normalize func(*plan.Command)

	// wraps is for a program that runs the rest of its arguments. starts is for any other that starts something.
	wraps  *wrapper
	starts func(*plan.Command, world.World) []Launch
	// supplies is for one that gives variables to what it starts.
	supplies *supplier
	// isRunner is set when it is only one of several ways to start the same thing, as npx and python are.
	isRunner bool
	// isShell is set when the bash reader takes its scripts.
	isShell bool
	// code returns the inline code that it is given, and steps what it runs from a file such as a Makefile.
	code  func(*plan.Command) (inline.Language, string)
	steps func(*plan.Command, world.World) []Step
	// runsRecipe holds when it runs a task that the project defines. With takesVariables, NAME=value is an argument.
	runsRecipe     condition
	takesVariables bool

	// reads returns the files whose content it reads, and shows holds when it prints that content.
	reads func(*plan.Command) []argv.Word
	shows condition
	// filters holds when it prints whole lines of its input.
	filters condition
	// prints returns its output where that follows from the line, and otherwise argv.Unknown.
	prints func(*plan.Command, world.World) string
	// lists is set when it prints names of files.
	lists Lister
	// asks holds when its failure is an answer. With looksUp, the question is whether its operand exists.
	asks    condition
	looksUp bool

	// changes returns what it writes, copies, moves or deletes.
	changes func(*plan.Command) []plan.Action
	// creates is set when it makes its operands if they are missing, and leaves them alone otherwise.
	creates world.Kind
	// link returns the symbolic link that it makes, and mirror the folders of which it makes one like the other.
	link   func(*plan.Command, world.World) (link, target string)
	mirror func(*plan.Command) Mirror
	// makesNoFolder holds when a missing folder is surely still missing after it. That goes for all that ask.
	makesNoFolder condition
	// complete holds when it writes nothing but what the entry shows.
	// A wrong yes hides a change from guard, and a wrong no costs a checkpoint.
	complete condition

	// permits returns the files whose modes or owners it changes.
	permits func(*plan.Command) plan.Files
	// picks returns the processes that it lists or ends by name, and narrows those of its input that it passes on.
	picks   func(*plan.Command) *processes.Selection
	narrows func(*plan.Command, processes.Selection) *processes.Selection
	// kills holds when it ends the processes that it picks or is given.
	kills condition
	// emptiesReflog holds when it takes away git's way back to old commits.
	emptiesReflog condition

	// switchesBranch holds when it has git check out a branch that the line does not name.
	switchesBranch condition
	// does lists what it does to a database, a service or a device, and pointsAt finds that. Without, it is unknown.
	does     []operation
	pointsAt target.Locator
	// tracks are words that may precede a subcommand and change nothing, as "alpha|beta" for gcloud.
	tracks string
	// dumpDrops holds when it prints SQL that drops the tables before it fills them.
	dumpDrops condition
	// sql returns the database file that it opens for writing, and the SQL that the line gives it.
	sql func(*plan.Command) (file argv.Word, sql string, opens bool)
	// kubeContext returns the context of Kubernetes to which it switches, or "".
	kubeContext func(*plan.Command) string
}

// condition is a fact about a program that may depend on its arguments. nil is never.
type condition func(*plan.Command) bool

func (c condition) holds(command *plan.Command) bool { return c != nil && c(command) }

func always(*plan.Command) bool { return true }

// families returns all the tables. They are static data, and cost nothing at start-up.
func families() [][]program {
	return [][]program{
		builtins, readers, printers, removers, copiers, writers, editors, developerTools,
		permissionTools, processTools,
		wrappers, shells, runners, taskRunners, remoteRunners,
		databases, hostedDatabases, migrators, clouds, platforms, bucketTools, kubernetes,
		deployers, publishers, diskTools,
	}
}

// entries indexes the tables by name, when the first command is read.
var entries struct {
	once    sync.Once
	byName  map[string]*program
	unknown program
}

func entryOf(name string) *program {
	entries.once.Do(func() {
		entries.byName = make(map[string]*program, 600)
		for _, family := range families() {
			for i := range family {
				for _, name := range family[i].spellings() {
					entries.byName[name] = &family[i]
				}
			}
		}
	})
	entry := entries.byName[name]
	// A family of names, such as mkfs.ext4 and mkfs.xfs, is listed as mkfs.*.
	if end := strings.IndexAny(name, "._"); entry == nil && end > 0 {
		entry = entries.byName[name[:end+1]+"*"]
	}
	return cmp.Or(entry, &entries.unknown)
}

// spellings returns the names. That of a task, such as "npm run", has a space in it.
func (p *program) spellings() []string {
	if p.names == plan.PackageScript || p.names == plan.MakeTarget {
		return []string{p.names}
	}
	return strings.Fields(p.names)
}

// parse reads a new command's arguments, once for all who ask about it.
func parse(command *plan.Command) {
	entry := entryOf(command.Name)
	syntax := argv.Syntax{Options: entry.options, Leading: entry.leading, Abbreviated: entry.abbreviated}
	if entry.wraps != nil {
		syntax = entry.wraps.syntax(entry.options)
	}
	command.Parsed = syntax.Parse(command.Args)
	if entry.hasOneDashOptions {
		command.Parsed = syntax.Parse(withTwoDashes(command.Args))
	}
	if entry.normalize != nil {
		entry.normalize(command)
	}
}

func operands(command *plan.Command) []argv.Word { return command.Parsed.Operands }

func firstOperand(command *plan.Command) []argv.Word {
	return operands(command)[:min(1, len(operands(command)))]
}

func hasSubcommand(command *plan.Command, subcommands ...string) bool {
	return len(command.Args) > 0 && slices.Contains(subcommands, command.Args[0].Text)
}

// hasVerb reports whether the first operand is one of some words.
func hasVerb(command *plan.Command, verbs ...string) bool {
	return len(operands(command)) > 0 && slices.Contains(verbs, operands(command)[0].Text)
}

func hasWord(command *plan.Command, words ...string) bool {
	return slices.ContainsFunc(command.Args, func(arg argv.Word) bool { return slices.Contains(words, arg.Text) })
}
