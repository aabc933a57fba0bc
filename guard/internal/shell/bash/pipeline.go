package bash

import (
	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs"
	"guard/guard/internal/shell"
)

// pipeline reads `a | b | …`. Every stage runs in a subshell, and is fed the output of the one before.
func (r *Reader) pipeline(last *syntax.BinaryCmd, at shell.State, outer plan.Streams) shell.Result {
	links := chain(last)
	stages := []*syntax.Stmt{links[0].X}
	for _, link := range links {
		stages = append(stages, link.Y)
	}
	// From this stage on, the output reaches the end of the pipeline whole.
	firstShown := len(stages) - 1
	for firstShown > 0 && onlyShows(stages[firstShown]) {
		firstShown--
	}

	var result shell.Result
	start := at
	for i, stage := range stages {
		streams := plan.Streams{Stdin: outer.Stdin, Reads: outer.Reads, Captured: outer.Captured || i < firstShown}
		if i > 0 {
			start = result.Next(at)
			if at.Variables.Text(pipefail) == "on" {
				// The pipeline succeeds only if every stage does.
				start.Point = start.Point.ProvenAs(result.OK.Point)
			}
			streams.Stdin = result.Output
			streams.Reads = nil
			streams.PipedFrom = r.planner.LastCommand()
		}
		if i == len(stages)-1 {
			streams.Overwrites = outer.Overwrites
		}
		result = r.planner.Subshell(start, func() shell.Result { return r.statement(stage, start, streams) })
	}
	// With pipefail, the failure may be that of any stage.
	failed := shell.Either(result.Failed, shell.MayFail(at, at).Failed)
	result.Failed = failed
	return result
}

// onlyShows recognises a stage of a pipeline that prints whole lines of its input.
func onlyShows(stage *syntax.Stmt) bool {
	call, isCall := stage.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 || len(stage.Redirs) > 0 {
		return false
	}
	words := make([]argv.Word, len(call.Args))
	for i, word := range call.Args {
		words[i].Text = word.Lit()
	}
	return programs.IsFilter(programs.NewCommand(words, "", &plan.Command{}))
}
