// Package reader turns the text of a call into a plan, by handing each script to the reader of its language.
package reader

import (
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs"
	"guard/guard/internal/shell"
	"guard/guard/internal/shell/bash"
	"guard/guard/internal/shell/cmdexe"
	"guard/guard/internal/shell/powershell"
	"guard/guard/internal/world"
)

// Read plans command lines, each of which gets a shell of its own in the session's folder.
// It fails only on input past a limit.
func Read(lines []string, language plan.Language, in world.World) (*plan.Plan, error) {
	building := &shell.Planner{World: in}
	bashReader := bash.NewReader(building)
	building.Read = func(script programs.Script, at shell.State, streams plan.Streams) shell.Result {
		if script.Language == plan.PowerShell {
			return powershell.Read(building, script.Source, at, streams)
		}
		if script.Language == plan.Cmd {
			return cmdexe.Read(building, script.Source, at, streams)
		}
		return bashReader.Shell(script.Source, at, streams)
	}

	length := 0
	for _, line := range lines {
		length += len(line)
		if length > shell.MaxLength {
			return nil, shell.ErrTooLong
		}
		start := startOf(language, in.Session())
		building.Subshell(start, func() shell.Result {
			script := programs.Script{Language: language, Source: line}
			return building.Read(script, start, plan.Streams{Stdin: argv.Unknown})
		})
	}
	return &building.Plan, building.Err()
}

// startOf returns the state of the shell in which an agent runs a line.
func startOf(language plan.Language, session *world.Session) shell.State {
	line := &plan.Line{Language: language, SetToOne: map[string]bool{}}
	start := shell.State{Dir: session.Dir, Origin: &plan.Origin{Line: line, InBackground: session.InBackground}}
	if session.Home != "" {
		start.Variables = start.Variables.Set("HOME", argv.Word{Text: session.Home})
	}
	// An agent's shell has no arguments, so $1 is empty. A line in a document may be part of a script.
	if !session.FromDocument {
		start.Variables = start.Variables.Set(shell.Arguments)
	}
	return start
}
