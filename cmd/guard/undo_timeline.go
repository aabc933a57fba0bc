package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"guard/internal/changes"
	"guard/internal/copies"
	"guard/internal/textfmt"
	"guard/internal/undo"
)

// mostOrdinary is how many calls in a row without a loss are shown before the rest of them is only counted.
const mostOrdinary = 4

// printTimeline shows the records by conversation and turn, the newest first. Losses are never left out.
func (r *undoRun) printTimeline(records []copies.Record) {
	records = slices.DeleteFunc(slices.Clone(records), func(record copies.Record) bool {
		return r.whatItDid(record) == ""
	})
	if len(records) == 0 {
		fmt.Println("No call has changed anything here. `guard undo --list /` looks in all projects.")
		return
	}
	// Whoever has narrowed the list down wants all of it.
	showsAll := len(r.selection.Arguments) > 0 || r.selection.Turn || r.selection.Conversation != "" ||
		!r.selection.Since.IsZero()
	isShortened := false
	for i, group := range byConversation(records) {
		if i > 0 {
			fmt.Println()
		}
		fmt.Println(plain(groupHeading(group[len(group)-1])))
		var rows table
		isShortened = r.addRows(&rows, group, showsAll) || isShortened
		rows.print("  ")
	}
	if isShortened {
		fmt.Println("\nWith --since, --conversation or a path, the list leaves nothing out.")
	}
}

// byConversation groups records in the order of each conversation's latest.
func byConversation(records []copies.Record) (groups [][]copies.Record) {
	positions := map[string]int{}
	for _, record := range records {
		heading := record.Call.Conversation
		if record.Source != copies.ByCall && heading == "" {
			heading = "\x00" + string(record.Source)
		}
		if _, isKnown := positions[heading]; !isKnown {
			positions[heading] = len(groups)
			groups = append(groups, nil)
		}
		groups[positions[heading]] = append(groups[positions[heading]], record)
	}
	return groups
}

func groupHeading(record copies.Record) string {
	const shownOfID = 18
	id := []rune(record.Call.Conversation)
	switch {
	case record.Source == copies.BetweenCalls:
		return "Between calls"
	case len(id) == 0 && record.Source == copies.ByUndo:
		return "Undos"
	}
	return fmt.Sprintf("Conversation %s, with %s", string(id[:min(len(id), shownOfID)]), callerOf(record))
}

// addRows adds one conversation's calls, and reports whether it has left some out.
func (r *undoRun) addRows(rows *table, group []copies.Record, showsAll bool) (isShortened bool) {
	turns := numberTurns(group)
	ordinary, shownTurn := 0, ""
	flush := func() {
		if left := ordinary - mostOrdinary; left > 0 {
			rows.add("", "", "", "", cell{"… " + textfmt.Count(left, "more call") + " without a loss", faint})
			isShortened = true
		}
		ordinary = 0
	}
	for _, record := range group {
		mark := r.markOf(record)
		if mark.text != "" || showsAll {
			flush()
		} else if ordinary++; ordinary > mostOrdinary {
			continue
		}
		turn := ""
		if number := turns[record.Call.Turn]; number > 0 && record.Call.Turn != shownTurn {
			turn, shownTurn = fmt.Sprint("turn ", number), record.Call.Turn
		}
		rows.add(cell{turn, faint}, record.ID, shortTime(record.Time), mark, shortSummary(record)+r.whatItDid(record))
	}
	flush()
	return isShortened
}

// numberTurns counts the turns that have changed something, from the oldest.
func numberTurns(newestFirst []copies.Record) map[string]int {
	numbers := map[string]int{}
	for _, record := range slices.Backward(newestFirst) {
		if turn := record.Call.Turn; turn != "" && numbers[turn] == 0 {
			numbers[turn] = len(numbers) + 1
		}
	}
	return numbers
}

// markOf makes a loss stand out, for as long as some of it has not come back.
func (r *undoRun) markOf(record copies.Record) cell {
	if !record.HasLoss() {
		return cell{}
	}
	isLost := slices.ContainsFunc(record.Changes, func(change copies.Change) bool {
		if !change.Loss || r.history.IsUndone(record.ID, change.Path) {
			return false
		}
		_, isAsBefore := r.history.Now(change)
		return !isAsBefore
	})
	if isLost || slices.ContainsFunc(record.Refs, func(ref copies.Ref) bool { return ref.Loss && undo.IsLost(ref) }) {
		return cell{"LOST", red}
	}
	return cell{"back", green}
}

// whatItDid words a record's losses, or else its changes. It is "" for a call that was not seen to do anything.
func (r *undoRun) whatItDid(record copies.Record) string {
	if record.Source == copies.ByUndo && len(record.Changes) > 0 {
		var files []copies.Name
		for _, change := range record.Changes {
			files = append(files, change.Path)
		}
		return "took back " + r.some(files)
	}
	if record.HasLoss() {
		return changes.Losses(record, r.history.Dir())
	}
	byVerb := map[string][]copies.Name{}
	arrivals := map[copies.Name]bool{}
	for _, change := range record.Changes {
		arrivals[change.MovedTo] = true
	}
	for _, change := range record.Changes {
		verb := changes.Verb(change)
		if change.Unsure {
			verb = "may have changed"
		}
		isFolder := change.Before.Kind == copies.Folder || change.After.Kind == copies.Folder
		if !change.After.Equals(change.Before) && !arrivals[change.Path] && (!isFolder || len(record.Changes) == 1) {
			byVerb[verb] = append(byVerb[verb], change.Path)
		}
	}
	var parts []string
	for _, verb := range []string{"deleted", "emptied", "changed", "moved", "created", "may have changed"} {
		if files := byVerb[verb]; len(files) > 0 {
			parts = append(parts, verb+" "+r.some(files))
		}
	}
	for _, ref := range record.Refs {
		parts = append(parts, "dropped "+ref.String())
	}
	return strings.Join(parts, "; ")
}

func shortTime(moment time.Time) cell {
	if moment.Local().Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return cell{moment.Local().Format("15:04"), faint}
	}
	return timeCell(moment)
}

// shortSummary is the start of a row's text.
func shortSummary(record copies.Record) string {
	const longest = 50
	summary := []rune(record.Call.Summary)
	switch {
	case len(summary) == 0:
		return ""
	case len(summary) > longest:
		return string(summary[:longest]) + "…: "
	}
	return string(summary) + ": "
}
