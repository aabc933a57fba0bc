package plan

import (
	"fmt"
	"strings"

	"guard/guard/internal/plan/argv"
)

// Listing stands for the file names that a command such as find prints. Working them out costs a
// walk of the disk, so a plan only passes the listing along, as a note on an unknown value.
type Listing struct {
	// Command prints the names.
	Command *Command
	// Exec counts find's -exec actions from 1. It is 0 for what the command prints.
	Exec int
	// IsFiltered is set when only some of the names arrive, as after `| grep` or `| head`.
	IsFiltered bool
	// OfProcesses is set when it stands for processes, as those that pgrep prints, and not for files.
	OfProcesses bool
}

// A listing's note is one of these starts, and then its facts.
const (
	filesNote     = "l_"
	processesNote = "p_"
	listingFacts  = "%d_%d_%t"
)

// Text returns the unknown value that stands for the listing. Its command must be in a plan.
func (l Listing) Text() string { return l.textAt(l.Command.index) }

func (l Listing) textAt(index int) string {
	start := filesNote
	if l.OfProcesses {
		start = processesNote
	}
	return argv.Noted(start + fmt.Sprintf(listingFacts, index, l.Exec, l.IsFiltered))
}

// IsListing reports whether a text is one listing and nothing else.
func IsListing(text string) bool {
	before, note, after, _ := argv.CutNote(text)
	_, _, isListing := parseListing(note)
	return isListing && before == "" && after == ""
}

// Filtered returns the text of a listing after a filter, or argv.Unknown for any other text.
func Filtered(text string) string {
	if !IsListing(text) {
		return argv.Unknown
	}
	_, note, _, _ := argv.CutNote(text)
	index, listing, _ := parseListing(note)
	listing.IsFiltered = true
	return listing.textAt(index)
}

// IsProcessListing reports whether a text is one listing of processes and nothing else.
func IsProcessListing(text string) bool {
	_, note, _, _ := argv.CutNote(text)
	return strings.HasPrefix(note, processesNote) && IsListing(text)
}

// ProcessLister returns the command whose processes a text stands for, if it stands for all of them.
func (p *Plan) ProcessLister(text string) *Command {
	_, note, _, _ := argv.CutNote(text)
	index, listing, _ := parseListing(note)
	if !IsProcessListing(text) || listing.IsFiltered || index < 0 || index >= len(p.Actions) {
		return nil
	}
	return p.Actions[index].Command
}

// CutListing splits a word such as "backup/$file" around the listing of files in it.
func (p *Plan) CutListing(text string) (before string, listing Listing, after string, found bool) {
	before, note, after, _ := argv.CutNote(text)
	index, listing, found := parseListing(note)
	if !found || listing.OfProcesses || index < 0 || index >= len(p.Actions) {
		return "", Listing{}, "", false
	}
	listing.Command = p.Actions[index].Command
	return before, listing, after, true
}

func parseListing(note string) (index int, listing Listing, ok bool) {
	listing.OfProcesses = strings.HasPrefix(note, processesNote)
	if !listing.OfProcesses && !strings.HasPrefix(note, filesNote) {
		return 0, Listing{}, false
	}
	_, err := fmt.Sscanf(note[len(filesNote):], listingFacts, &index, &listing.Exec, &listing.IsFiltered)
	return index, listing, err == nil
}
