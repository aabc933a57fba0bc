package powershell

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/processes"
	"guard/guard/internal/shell"
)

// This file plans the cmdlets for processes as pgrep and kill, which do the same.

const processParameters = "name,processname= id,pid= inputobject= computername,cn= force passthru includeusername"

func getProcess(c *cmdletCall) shell.Result {
	names, isNamed := c.passed.take("name")
	if c.call.isPiped || c.passed.named["id"] != nil || c.passed.named["computername"] != nil {
		return giveUnknown(c)
	}
	if !isNamed {
		names = argv.Words("*")
	}
	listing := c.processesMatching(processes.FromWildcards(argv.Texts(names)...))
	if !isNamed {
		c.reader.allProcesses = joined(listing)
	}
	c.reader.emit(listing...)
	return c.mayFail()
}

// processesMatching returns the listing of the processes in whose names a regular expression is found.
func (c *cmdletCall) processesMatching(expression string) values {
	// With -a, the pgrep of macOS takes in its own ancestors, as PowerShell does.
	result := c.runsAs("pgrep", "-a", "-i", "--", expression)
	c.at = result.Next(c.at)
	return argv.Words(result.Output)
}

func stopProcess(c *cmdletCall) shell.Result {
	ids, _ := c.passed.take("id")
	ids = slices.Concat(ids, c.passed.named["inputobject"], c.call.input)
	if names, isNamed := c.passed.named["name"]; isNamed {
		ids = c.processesMatching(processes.FromWildcards(argv.Texts(names)...))
	}
	return c.reader.kill(ids, c.call.source, c.at)
}

func (r *reader) kill(ids values, source string, at shell.State) shell.Result {
	words := append(argv.Words("kill"), ids...)
	return r.planner.Run(at.Command(words, source, plan.Streams{Stdin: argv.Unknown}), at, nil)
}

// processesWhere reads a Where-Object that picks from all processes by their name alone.
func (c *cmdletCall) processesWhere(condition node) (listing values, isByName bool) {
	if c.reader.allProcesses == "" || joined(c.call.input) != c.reader.allProcesses {
		return nil, false
	}
	property, operator, wanted := c.comparisonOfArguments()
	if compared, isOperation := unwrapped(condition).(*operation); isOperation && len(compared.operands) == 2 {
		property, operator = propertyOfCurrentItem(compared.operands[0]), compared.operators[0]
		wanted = c.reader.evaluation(c.at).of(compared.operands[1])
	}
	switch {
	case property != "name" && property != "processname":
	case operator == "-eq" || operator == "-like" || operator == "-in":
		return c.processesMatching(processes.FromWildcards(argv.Texts(wanted)...)), true
	case operator == "-match":
		return c.processesMatching(strings.Join(argv.Texts(wanted), " ")), true
	}
	return nil, false
}
