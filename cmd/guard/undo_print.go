package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"guard/internal/changes"
	"guard/internal/copies"
	"guard/internal/textfmt"
	"guard/internal/undo"
)

func (r *undoRun) printPlan(plan undo.Plan) {
	if len(plan.Calls) == 0 {
		fmt.Println(r.whyNothing())
	}
	for _, call := range plan.Calls {
		printHeading(call.Record)
		r.printSteps(call)
		r.printProblems(call.Problems)
		fmt.Println()
	}
	r.printDiffs(plan.Steps())
	r.printHints(plan)
}

func printHeading(record copies.Record) {
	when := fmt.Sprintf("%s (%s)", timeCell(record.Time).text, textfmt.Ago(record.Time, time.Now()))
	if record.Source == copies.BetweenCalls {
		fmt.Printf("Changed between calls, about %s:\n\n", when)
		return
	}
	fmt.Printf("Call %s, %s, by %s:\n  %s\n\n", record.ID, when, plain(callerOf(record)), plain(record.Call.Summary))
}

// printHints says what the plan leaves alone, and how to get at it.
func (r *undoRun) printHints(plan undo.Plan) {
	const mostOffers = 5
	if len(plan.Created) > 0 {
		fmt.Printf("Left in place, as new: %s.\n", plain(r.some(plan.Created)))
	}
	for _, offer := range plan.Offers[:min(len(plan.Offers), mostOffers)] {
		fmt.Printf("%s has changed too, but maybe not by call %s. To take that back: %s\n",
			plain(r.history.Shown(offer.Path)), offer.ID, plain(r.commandFor(offer.Path)))
	}
	if others := len(plan.Offers) - mostOffers; others > 0 {
		fmt.Printf("The same holds for %s. `guard undo ID` takes back all that changed around a call.\n",
			textfmt.Count(others, "more file"))
	}
	if plan.PassedOver > 0 {
		fmt.Printf("Passed over: %s that lost nothing. `guard undo --list` shows every call.\n",
			textfmt.Count(plan.PassedOver, "later call"))
	}
	for _, database := range plan.Databases {
		fmt.Printf("%s has changed since a copy was made. If that was a loss: %s\n",
			plain(r.history.Shown(database)), plain(r.commandFor(database)))
	}
	if other := plan.Elsewhere; other != nil {
		fmt.Printf("In another conversation, `%s` %s. To take that back: guard undo %s\n",
			plain(other.Call.Summary), plain(changes.Losses(*other, r.history.Dir())), other.ID)
	}
}

func (r *undoRun) whyNothing() string {
	switch {
	case len(r.selection.Arguments) > 0:
		return "Nothing to undo: no earlier copy differs from what is there now."
	case r.selection.Caller != nil:
		return "Nothing to undo in this conversation. `guard undo --list` shows all calls in this project."
	}
	return "Nothing to undo in this project. " +
		"`guard undo --list` shows the calls, and `guard undo PATH` looks in all projects."
}

func callerOf(record copies.Record) string {
	if record.Source == copies.ByUndo {
		return "guard"
	}
	return cmp.Or(record.Call.Agent, "an agent")
}

func (r *undoRun) commandFor(file copies.Name) string {
	name := r.history.Shown(file)
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	quoted, _ := syntax.Quote(name, syntax.LangBash) // It fails only on a NUL, which no path has.
	return "guard undo " + quoted
}

// some names the first few of some files, and counts the others.
func (r *undoRun) some(files []copies.Name) string {
	const mostNamed = 3
	var names []string
	for _, file := range files[:min(len(files), mostNamed)] {
		names = append(names, r.history.Shown(file))
	}
	if others := len(files) - len(names); others > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), others)
	}
	return strings.Join(names, ", ")
}

func actionOf(step undo.Step) string {
	switch {
	case !step.Goal().Exists():
		return "remove"
	case step.Present.Exists():
		return "replace"
	}
	return "restore"
}

// shownSteps leaves out the place that a moved file leaves, so that a move counts once.
func shownSteps(call undo.Reversal) []undo.Step {
	return slices.DeleteFunc(slices.Clone(call.Steps), func(step undo.Step) bool {
		return step.LeavesTo() != "" && !step.Goal().Exists()
	})
}

// printSteps shortens a long list of missing files, but never hides a file that would be replaced or removed.
func (r *undoRun) printSteps(call undo.Reversal) {
	const mostShown = 20
	var rows table
	hidden := 0
	for i, step := range shownSteps(call) {
		if i >= mostShown && !step.Present.Exists() && !r.dryRun {
			hidden++
			continue
		}
		name := r.history.Shown(step.Path)
		if step.Goal().Kind == copies.Folder || step.Present.Kind == copies.Folder && !step.Goal().Exists() {
			name += "/"
		}
		action := cell{actionOf(step), green}
		if step.Present.Exists() {
			action.colour = yellow
		}
		if step.IsMerge() {
			action.text = "merge"
		}
		rows.add(action, name, r.noteOn(step))
	}
	for _, step := range call.Refs {
		rows.add(cell{"restore", green}, step.String())
	}
	rows.print("  ")
	if hidden > 0 {
		fmt.Printf("  and %d more, which --dry-run lists\n", hidden)
	}
}

func (r *undoRun) noteOn(step undo.Step) string {
	var notes []string
	goal := step.Goal()
	switch {
	case step.IsMerge():
		notes = append(notes, "later edits stay")
	case step.MovesFrom() != "" && step.MovesFrom() != step.Path:
		notes = append(notes, "moved back from "+r.history.Shown(step.MovesFrom()))
	case step.Present.Kind == copies.File:
		notes = append(notes, "last changed "+textfmt.Ago(time.Unix(0, step.Present.Stamp.Modified), time.Now()))
	}
	if step.IsLive && goal.Content.Hash != "" && len(goal.Sidecars) == 0 {
		notes = append(notes, textfmt.Size(step.Present.Size())+" now, "+textfmt.Size(goal.Content.Size)+" in the copy")
	}
	if goal.Outdated {
		notes = append(notes, "the copy is from some time before the call")
	}
	return strings.Join(notes, "; ")
}

func (r *undoRun) printDiffs(steps []undo.Step) {
	for _, step := range steps {
		diff := r.diffs[step.Path]
		for line := range strings.Lines(diff) {
			line = strings.TrimRight(line, "\r\n")
			parts := strings.Split(line, "\t")
			for i := range parts {
				parts[i] = textfmt.EscapeLine(parts[i])
			}
			tint := map[string]colour{"+": green, "-": red, "@": faint}[line[:min(1, len(line))]]
			fmt.Println(tint.paint(strings.Join(parts, "\t")))
		}
		if diff != "" {
			fmt.Println()
		}
	}
}

func (r *undoRun) printProblems(problems []undo.Problem) {
	for _, problem := range problems {
		file, reason := copies.Name(problem.Name), problem.Err.Error()
		if errors.Is(problem.Err, undo.ErrNotNamed) || errors.Is(problem.Err, undo.ErrConflict) {
			reason += "; to replace it with the copy, name it: " + r.commandFor(file)
		}
		fmt.Printf("  %s %s: %s\n", red.paint("can't undo"), plain(r.history.Shown(file)), plain(reason))
	}
}

func (r *undoRun) printResult(planned undo.Plan, result undo.Result) {
	for i, call := range result.Done.Calls {
		r.printProblems(call.Problems[len(planned.Calls[i].Problems):])
	}
	restored := restoredCount(result.Done)
	if missing := len(result.Done.Problems()); missing > 0 {
		fmt.Printf("The undo is incomplete: %d of %d came back.\n", restored, restored+missing)
	} else {
		fmt.Printf("Restored %s.\n", textfmt.Count(restored, "item"))
	}
	if result.ReplacedID != "" {
		fmt.Printf("What was replaced is kept: `guard undo %s` brings it back.\n", result.ReplacedID)
	}
}

// printForgetting names each file once, since the same content may go under a name that nobody has given.
func (r *undoRun) printForgetting(forgetting undo.Forgetting) {
	const mostShown = 40
	if len(forgetting.Records) == 0 {
		fmt.Println("No copies were kept for this project.")
		return
	}
	counts := map[string]int{}
	var names []string
	add := func(name string) {
		if counts[name]++; counts[name] == 1 {
			names = append(names, name)
		}
	}
	for _, record := range forgetting.Records {
		for _, change := range record.Changes {
			add(r.history.Shown(change.Path))
		}
		for _, ref := range record.Refs {
			add(ref.String())
		}
	}
	var rows table
	for i, name := range names {
		if i < mostShown || r.dryRun {
			rows.add(cell{"forget", red}, name, textfmt.Count(counts[name], "version"))
		}
	}
	rows.print("")
	if len(names) > mostShown && !r.dryRun {
		fmt.Printf("and %d more, which --dry-run lists\n", len(names)-mostShown)
	}
}
