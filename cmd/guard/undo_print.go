package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"guard/internal/ago"
	"guard/internal/copies"
	"guard/internal/undo"
	"guard/internal/units"
)

func (r *undoRun) printPlan(plan undo.Plan) {
	if len(plan.Losses) == 0 {
		fmt.Println(r.whyNothing())
	}
	for _, loss := range plan.Losses {
		record := loss.Record
		fmt.Printf("Call %s, %s (%s), by %s:\n", record.ID, timeCell(record.Time).text,
			ago.Text(record.Time, time.Now()), plain(callerOf(record)))
		fmt.Printf("  %s\n\n", plain(record.Call.Summary))
		r.printSteps(loss)
		r.printProblems(loss.Problems)
		fmt.Println()
	}
	if len(plan.LeftAlone) > 0 {
		files := plain(r.shown(plan.LeftAlone[0]))
		if others := len(plan.LeftAlone) - 1; others > 0 {
			files += fmt.Sprintf(" and %d more", others)
		}
		fmt.Printf("Left alone, as changed by later work: %s. Name a file or the call's id to restore it too.\n", files)
	}
	if plan.LaterEdits > 0 {
		fmt.Printf("Passed over: %s. `guard undo --list` shows every call.\n", counted(plan.LaterEdits, "later edit"))
	}
	for _, database := range plan.Databases {
		fmt.Printf("%s has changed since a copy was made. If that was a loss: %s\n",
			plain(r.shown(database)), plain(r.commandFor(database)))
	}
}

func (r *undoRun) whyNothing() string {
	if len(r.arguments) > 0 {
		return "Nothing to undo: no earlier copy differs from what is there now."
	}
	return "Nothing to undo in this project. " +
		"`guard undo --list` shows the copies, and `guard undo PATH` looks in all projects."
}

func callerOf(record copies.Record) string {
	if len(record.Undoes) > 0 {
		return "guard"
	}
	return cmp.Or(record.Call.Agent, "an agent")
}

func (r *undoRun) commandFor(file string) string {
	name := r.shown(file)
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	quoted, _ := syntax.Quote(name, syntax.LangBash) // It fails only on a NUL, which no path has.
	return "guard undo " + quoted
}

func actionOf(step undo.Step) string {
	if step.Present == nil {
		return "restore"
	}
	return "replace"
}

// printSteps shortens a long list of missing files, but never hides a file that would be replaced.
func (r *undoRun) printSteps(loss undo.Loss) {
	const mostShown = 20
	var rows table
	hidden := 0
	steps := slices.SortedFunc(slices.Values(loss.Steps), func(a, b undo.Step) int {
		return cmp.Compare(a.Path(), b.Path())
	})
	for i, step := range steps {
		if i >= mostShown && step.Present == nil && !r.dryRun {
			hidden++
			continue
		}
		name, note := r.shown(step.Path()), ""
		if step.Entry.Kind == copies.Folder {
			name += "/"
		}
		action := cell{actionOf(step), green}
		if step.Present != nil {
			action.colour = yellow
			note = "last changed " + ago.Text(step.Present.ModTime(), time.Now())
		}
		if step.IsLive && len(step.Entry.Sidecars) == 0 {
			note += fmt.Sprintf("; %s now, %s in the copy",
				units.Size(step.Present.Size()), units.Size(step.Entry.Content.Size))
		}
		rows.add(action, name, note)
	}
	for _, step := range loss.Refs {
		rows.add(cell{"restore", green}, step.String())
	}
	rows.print("  ")
	if hidden > 0 {
		fmt.Printf("  and %d more, which --dry-run lists\n", hidden)
	}
}

func (r *undoRun) printProblems(problems []undo.Problem) {
	for _, problem := range problems {
		reason := problem.Err.Error()
		if errors.Is(problem.Err, undo.ErrNotNamed) {
			reason += "; to replace it, name it: " + r.commandFor(problem.Name)
		}
		fmt.Printf("  %s %s: %s\n", red.paint("can't restore"), plain(r.shown(problem.Name)), plain(reason))
	}
}

func (r *undoRun) printResult(planned undo.Plan, result undo.Result) {
	for i, loss := range result.Done.Losses {
		r.printProblems(loss.Problems[len(planned.Losses[i].Problems):])
	}
	restored := restoredCount(result.Done)
	if missing := len(result.Done.Problems()); missing > 0 {
		fmt.Printf("The undo is incomplete: %d of %d came back.\n", restored, restored+missing)
	} else {
		fmt.Printf("Restored %s.\n", counted(restored, "item"))
	}
	if result.ReplacedID != "" {
		fmt.Printf("What was replaced is kept: `guard undo %s` brings it back.\n", result.ReplacedID)
	}
}

func (r *undoRun) printList(losses []undo.Loss) {
	if len(losses) == 0 {
		fmt.Println("No copies were kept for this project. `guard undo --list /` looks in all projects.")
		return
	}
	var rows table
	rows.add("ID", "TIME", "AGENT", "KEPT", "NOW", "CALL")
	for _, loss := range losses {
		record := loss.Record
		state := cell{"unchanged", faint}
		if !loss.IsEmpty() {
			state = cell{fmt.Sprintf("%d changed", len(loss.Steps)+len(loss.Refs)+len(loss.Problems)), yellow}
		}
		rows.add(record.ID, timeCell(record.Time), callerOf(record), r.keptText(record), state, shortSummary(record))
	}
	rows.print("")
}

func (r *undoRun) printForgetting(forgetting undo.Forgetting) {
	if len(forgetting.Records) == 0 {
		fmt.Println("No copies were kept for this project.")
		return
	}
	var rows table
	for _, record := range forgetting.Records {
		rows.add(cell{"forget", red}, record.ID, timeCell(record.Time), r.keptText(record), shortSummary(record))
	}
	rows.print("")
}

// keptText names the first thing that a record holds, and counts the others.
func (r *undoRun) keptText(record copies.Record) string {
	var first string
	switch {
	case len(record.Refs) > 0:
		first = undo.RefStep{Ref: record.Refs[0], Name: string(record.Refs[0].Name)}.String()
	case len(record.Entries) > 0:
		first = r.shown(string(record.Entries[0].Path))
	default:
		return "nothing"
	}
	if others := len(record.Refs) + len(record.Entries) - 1; others > 0 {
		return fmt.Sprintf("%s and %d more", first, others)
	}
	return first
}

func shortSummary(record copies.Record) string {
	const longest = 60
	summary := []rune(record.Call.Summary)
	if len(summary) > longest {
		return string(summary[:longest]) + "…"
	}
	return string(summary)
}

// progressLine shows long work on standard error: on a terminal as one line that changes, elsewhere as a few.
type progressLine struct {
	next    time.Time
	isShown bool
}

func newProgressLine() *progressLine { return &progressLine{next: time.Now().Add(time.Second)} }

func (p *progressLine) show(doing string, done, total int) {
	if time.Now().Before(p.next) {
		return
	}
	text := fmt.Sprintf("%s: %d of %d", doing, done, total)
	if !isTerminal(os.Stderr) {
		fmt.Fprintln(os.Stderr, text)
		p.next = time.Now().Add(5 * time.Second)
		return
	}
	fmt.Fprint(os.Stderr, "\r\x1b[K", text)
	p.next = time.Now().Add(100 * time.Millisecond)
	p.isShown = true
}

func (p *progressLine) clear() {
	if p.isShown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	p.isShown = false
}
