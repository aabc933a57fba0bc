package target

import (
	"slices"
	"strconv"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/world"
)

// Call is one command, with all that a Locator may look at.
type Call struct {
	Command *plan.Command
	// Operands are those after its subcommand.
	Operands []argv.Word
	// Actions end with the one at which it runs, and Later follow that.
	Actions, Later []*plan.Action
	World          world.World
	// Content returns the start of a file as the command finds it. It is argv.Unknown if the line hides that.
	Content func(file string) string
	// OnDisk returns the file that has that content now, such as one that the line copies there. It is "" for none.
	OnDisk func(file string) string
	// OnLine returns the value that the line gives a command's variable.
	OnLine func(command *plan.Command, name string) (value string, isGiven bool)
	// Inherited looks into the agent's environment.
	Inherited func(name string) string
	// ContextAfter returns the context of Kubernetes to which another command switches, or "".
	ContextAfter func(*plan.Command) string

	// envFiles are those that the program loads by itself, the one that wins first.
	envFiles []string
}

// value is what one source holds. Its text is "" if the source has none.
type value struct {
	text string
	// source is as in Target.
	source string
	// file is the .env file that holds it.
	file string
	// variables names those that it was taken from, which is the only hint to an unknown value.
	variables []string
}

// Text returns the first value among some sources, or "".
func (c Call) Text(sources string) string { return c.first(sources).text }

func (c Call) first(sources string) value {
	for source := range strings.FieldsSeq(sources) {
		if found := c.read(source); found.text != "" {
			return c.expanded(found)
		}
	}
	return value{}
}

func (c Call) read(source string) value {
	switch source[0] {
	case '-':
		word, _ := c.Command.Parsed.Value(strings.TrimLeft(source, "-"))
		return value{text: word.Text}
	case '$':
		return c.variable(source[1:])
	case '#':
		position, _ := strconv.Atoi(source[1:]) // A source is a constant of the table of programs.
		if position < len(c.Operands) {
			return value{text: c.Operands[position].Text}
		}
		return value{}
	}
	for _, word := range c.Command.Parsed.Operands {
		if argv.Wildcard(source, word.Text) {
			return value{text: word.Text}
		}
	}
	return value{}
}

// variable returns a variable as the command would see it.
// A * in its name stands for the subcommand, as in AWS_ENDPOINT_URL_S3 for both `aws s3` and `aws s3api`.
func (c Call) variable(name string) value {
	if operands := c.Command.Parsed.Operands; strings.Contains(name, "*") && len(operands) > 0 {
		name = strings.Replace(name, "*", strings.ToUpper(strings.TrimSuffix(operands[0].Text, "api")), 1)
	}
	text, isOnLine := c.OnLine(c.Command, name)
	switch {
	case text == "" && slices.Contains(c.Command.Unset, name):
		c.Inherited = func(string) string { return "" }
	case isOnLine:
		return c.tracedToFile(value{text: text, variables: []string{name}})
	}
	return c.outsideLine(name)
}

// outsideLine looks up a variable that the line does not spell out: in a file that the line exports, in the agent's
// environment, and then in the .env files that a program loads, which never replace one.
func (c Call) outsideLine(name string) value {
	if exported := c.fromEnvFiles(name, c.filesExporting(name)); exported.text != "" {
		return exported
	}
	origin := c.Command.Origin
	if origin.Supply.HidesVariables() {
		return value{}
	}
	if origin.IsLocal() {
		if text := c.Inherited(name); text != "" {
			return value{text: text, source: "the agent's " + name, variables: []string{name}}
		}
	}
	return c.fromEnvFiles(name, slices.Concat(origin.Supply.EnvFiles(), c.envFiles))
}

// expanded fills in the variables that the line uses and does not set, as in `psql "$DATABASE_URL"`.
func (c Call) expanded(found value) value {
	if file, isPicked := plan.EnvFileIn(found.text); isPicked {
		picked := c.pickedFrom(file)
		picked.variables = append(picked.variables, found.variables...)
		return picked
	}
	found.text = argv.WithInherited(found.text, func(name string) string {
		// The shell fills these in, and it also has what a sourced file does not export.
		shell := c
		shell.envFiles = append(c.sourcedFiles(), c.envFiles...)
		inner := shell.outsideLine(name)
		found.variables = append(found.variables, name)
		if inner.text != "" {
			found.source, found.file = inner.source, inner.file
		}
		return inner.text
	})
	return found
}

// Vetted keeps a target's names out of messages if one of them may be a credential. That happens when the entry does
// not list an option, so that the value in --api-key "$KEY" is read as an operand, and then as a name.
func (c Call) Vetted(found Target) Target {
	for _, operand := range c.Operands {
		text := c.expanded(value{text: operand.Text}).text
		isTaken := func(name string) bool {
			return name != "" && !strings.Contains(text, "://") && strings.HasPrefix(text, name) &&
				!strings.Contains(c.Command.Quotable(), name)
		}
		found.isNameless = found.isNameless || isTaken(found.Server) || isTaken(found.Database)
	}
	return found
}

// WithOptions returns the call with its command read by other options than those of its entry.
func (c Call) WithOptions(syntax argv.Syntax) Call {
	own := *c.Command
	own.Parsed = syntax.Parse(own.Args)
	c.Command = &own
	return c
}

// earlier yields the actions that come before the command, the nearest first.
func (c Call) earlier(yield func(*plan.Action) bool) {
	for _, action := range slices.Backward(c.Actions[:len(c.Actions)-1]) {
		if !yield(action) {
			return
		}
	}
}

// RunsOn returns the machine or the cluster on which the command itself runs.
func (c Call) RunsOn() Target {
	origin := c.Command.Origin
	if origin.Container != nil {
		launcher := c
		launcher.Command, launcher.envFiles = origin.Container, nil
		if IsKubectl(launcher.Command) {
			return Cluster(launcher)
		}
		return Engine(launcher)
	}
	if origin.Host != "" {
		return Host(origin.Host)
	}
	return Target{Place: ThisMachine}
}

// Host returns a machine as ssh names it. On loopback it is a virtual machine or a tunnel, and so another one.
func Host(name string) Target { return Target{Place: Remote, Server: hostName(name)} }

// byDefault returns where a client connects without an address: to what a platform gives it, or to its own machine.
func (c Call) byDefault() Target {
	if supply := c.Command.Origin.Supply; supply != nil && supply.Platform != "" {
		if supply.Name == "" {
			// The project's folder is linked to one of the platform's own.
			platform, _, _ := strings.Cut(supply.Platform, " ")
			return Target{Place: Remote, Server: platform}
		}
		return Target{Place: Remote, Noun: supply.Platform, Server: supply.Name}
	}
	return c.RunsOn()
}

// IsKubectl reports whether a command is kubectl, or OpenShift's oc, which takes the same words.
func IsKubectl(command *plan.Command) bool { return command.Name == "kubectl" || command.Name == "oc" }
