package undo

import (
	"io"
	"slices"
	"strings"

	"guard/internal/copies"
)

// isOrdinaryEdit reports whether a change looks like everyday work: an edit tool's, one that only added lines,
// or a log that was written anew.
func (h *History) isOrdinaryEdit(loss Loss) bool {
	if len(loss.Steps) == 0 || len(loss.Refs)+len(loss.Problems) > 0 || slices.ContainsFunc(loss.Steps, Step.isGone) {
		return false
	}
	losesWork := func(step Step) bool { return !step.isLog() && h.mayLoseLines(step) }
	return loss.Record.Call.Edit || !slices.ContainsFunc(loss.Steps, losesWork)
}

func (s Step) isLog() bool {
	return strings.HasSuffix(s.Path(), ".log") || strings.HasSuffix(s.Path(), ".out")
}

// isGone reports whether the path is missing, or a file that has lost all its content.
func (s Step) isGone() bool {
	return s.Present == nil || s.Present.Mode().IsRegular() && s.Present.Size() == 0
}

// mayLoseLines is false only for a small file that still has every line of its copy.
func (h *History) mayLoseLines(step Step) bool {
	const largest = 1 << 20
	entry := step.Entry
	isSmall := max(entry.Content.Size, step.Present.Size()) <= largest
	if entry.Kind != copies.File || !step.Present.Mode().IsRegular() || !isSmall {
		return true
	}
	var kept strings.Builder
	if h.store.Read(entry.Content, &kept) != nil {
		return true
	}
	file, _, err := copies.OpenRegular(step.Path())
	if err != nil {
		return true
	}
	defer file.Close()
	present, _ := io.ReadAll(io.LimitReader(file, largest)) // Lines that can't be read count as lost.
	counts := map[string]int{}
	for line := range strings.Lines(string(present)) {
		counts[line]++
	}
	for line := range strings.Lines(kept.String()) {
		counts[line]--
		if counts[line] < 0 {
			return true
		}
	}
	return false
}
