package programs

import (
	"cmp"
	"slices"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/target"
	"guard/guard/internal/world"
	"guard/internal/textfmt"
)

// Effect is what a command does to its target, of which guard can't keep a copy.
type Effect int

// The effects. Which of them is stopped where is for the rules to say.
const (
	// Reads also stands for a draft, a preview and whatever else does no harm.
	Reads Effect = iota
	// Changes is for a migration, a schema push, a seed or a test run.
	Changes
	// Resets is for a tool that erases its project's database, to build it again.
	Resets
	// Destroys is for deleting or overwriting data: a table, a bucket's tree, a backup, a repository.
	Destroys
	Deploys
	TearsDown
	Publishes
	DropsVolumes
	ErasesDevice
)

// Operation is what one command does, and where.
type Operation struct {
	Does Effect
	// What names the data that it destroys, such as "a table".
	What   string
	Target target.Target
}

// operation is a row in a program's entry. The first row that matches a command is what it does.
type operation struct {
	does Effect
	// forms lists the commands that the row matches, with ", " between them. Without any, it matches all.
	// A form has the leading operands, and then the options that must all be given, as the entry names them:
	//
	//	s3 rm --recursive   both operands, in this order, and the option
	//	db reset|drop       either word
	//	db:seed*            * is any text
	//	** db:drop          ** is any number of operands
	//	apps delete         also destroy, rm, del and remove
	forms string
	// what names the data that the command destroys.
	what string
	// finds replaces what, where that depends on the operands. If it returns "", the row does not match.
	finds func(target.Call) string
	// sends is for a client whose statements say what it destroys.
	sends *statements
	// at replaces the entry's pointsAt.
	at target.Locator
}

// Kinds of data that many tools can destroy, for a row's what.
const (
	aDatabase   = "a database"
	aBucket     = "a bucket's files"
	aMachine    = "a machine or its disk"
	aCluster    = "a cluster"
	aProject    = "an app or a project with its data"
	aBackup     = "a backup"
	aRepository = "a repository"
	aSecret     = "a secret or a key"
	byRestore   = "a database's present data"
)

// Operations returns what an action does where its command points. Nothing is looked up before a form has matched.
//
// The agent's environment is not surely that of its shell, and must never loosen a verdict. So where it has a say,
// there are two operations: one with it, and one without.
func Operations(action *plan.Action, in *plan.Plan, disk world.World) []Operation {
	command := action.Command
	if action.Kind == plan.CallTool {
		return toolOperations(callAt(action, in, disk))
	}
	entry := entryOf(command.Name)
	if action.Kind != plan.Run || entry.does == nil {
		return nil
	}
	call := callAt(action, in, disk)
	hasSay := false
	call.Inherited = func(name string) string {
		value := disk.Getenv(name)
		hasSay = hasSay || value != ""
		return value
	}
	found := []Operation{entry.operationOf(call)}
	if hasSay {
		call.Inherited = emptyEnvironment
		found = append(found, entry.operationOf(call))
	}
	return found
}

// HasOperations reports whether the default rules are about a program, such as terraform or manage.py.
func HasOperations(name string) bool { return entryOf(name).does != nil }

func emptyEnvironment(string) string { return "" }

// RunsOn returns the machine or the cluster on which an action happens.
// As in Operations, the agent's environment counts only if it leads elsewhere.
func RunsOn(action *plan.Action, in *plan.Plan, disk world.World) target.Target {
	call := callAt(action, in, disk)
	if machine := call.RunsOn(); machine.IsElsewhere() {
		return machine
	}
	call.Inherited = emptyEnvironment
	return call.RunsOn()
}

// KubeContext returns the context that a tool for Kubernetes surely uses at an action, or "".
func KubeContext(action *plan.Action, in *plan.Plan, disk world.World) string {
	return target.KubeContext(callAt(action, in, disk))
}

// maxLookBack bounds the search for what an earlier action has set up, such as a context.
const maxLookBack = 256

func callAt(action *plan.Action, in *plan.Plan, disk world.World) target.Call {
	next := len(in.Before(action)) + 1
	soFar := in.Actions[max(0, next-maxLookBack):next]
	// Many variables are looked for in the same few files, so each is read once. A file named "" is an unknown one.
	texts := map[string]string{"": argv.Unknown}
	text := func(file string) string {
		if _, isRead := texts[file]; !isRead {
			content := ContentAfter(soFar, file, disk)
			texts[file] = content.Written
			if content.OnDisk != "" {
				texts[file] = textfmt.Clean(disk.ReadStart(content.OnDisk, maxFileSize))
			}
		}
		return texts[file]
	}
	return target.Call{
		Command: action.Command, Actions: soFar, Later: in.Actions[next:], World: disk, Content: text,
		OnDisk: func(file string) string { return ContentAfter(soFar, file, disk).OnDisk },
		OnLine: VariableOnLine, Inherited: disk.Getenv, ContextAfter: kubeContextAfter,
	}
}

// operationOf returns what a command does, according to the first row that matches it.
func (p *program) operationOf(call target.Call) Operation {
	for _, row := range p.does {
		var matches bool
		if call.Operands, matches = p.match(row.forms, call.Command); !matches {
			continue
		}
		if row.finds != nil {
			if row.what = row.finds(call); row.what == "" {
				continue
			}
		}
		found := row.of(call, cmp.Or(row.at, p.pointsAt))
		found.Target = call.Vetted(found.Target)
		return found
	}
	return Operation{}
}

func (row operation) of(call target.Call, locator target.Locator) Operation {
	found := Operation{Does: row.does, What: row.what}
	switch {
	case row.sends != nil:
		return row.sends.operation(call, locator)
	case row.does == Changes:
		return changeBy(call, locator)
	case row.does != Reads && locator != nil:
		found.Target = locator.Locate(call)
	case row.does == Destroys:
		// The tool serves one platform, and knows its address.
		found.Target.Place = target.Remote
	}
	if row.what == aDatabase && found.Target.Database == "" {
		found.Target.Database = call.Text("--name --db-instance-identifier --db-cluster-identifier #0")
	}
	return found
}

// changeBy returns the operation of a migration or a test run. A script that is named like one may well pick its own
// database, as `dotenv -e .env.test jest` does, so it points where the last command in it does.
func changeBy(call target.Call, locator target.Locator) Operation {
	runner, isRead := call.Command, false
	for _, action := range call.Later[:min(len(call.Later), maxLookBack)] {
		if !isRunBy(action, runner) {
			break
		}
		isRead = true
		if action.Kind == plan.Run && !IsUnderstood(action.Command) {
			call.Command = action.Command
		}
	}
	// A command with rows of its own is judged when its turn comes. Left with the runner, the script starts no program.
	if isRead && HasOperations(call.Command.Name) {
		return Operation{}
	}
	return Operation{Does: Changes, Target: locator.Locate(call)}
}

// isRunBy reports whether an action is part of a script that a command runs.
func isRunBy(action *plan.Action, runner *plan.Command) bool {
	isIts := func(script *plan.Script) bool { return script.RunBy == runner }
	return slices.ContainsFunc(action.Command.Origin.Scripts(), isIts)
}
