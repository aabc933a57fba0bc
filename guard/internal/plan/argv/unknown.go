package argv

import (
	"cmp"
	"strings"
)

// Unknown stands in for text that only exists at run time. It is a Unicode
// noncharacter, so it survives being parsed again inside `sh -c` or `eval`.
const Unknown = "\uFDD0"

// An unknown value may carry a note on where it comes from, between two more noncharacters.
// A note has only letters, digits and underscores, which mean nothing to a shell.
const (
	noteStart = Unknown + "\uFDD1"
	noteEnd   = "\uFDD2"
)

// The notes on a variable that the line does not set start with one of these.
const (
	quotedVariable   = "q_"
	unquotedVariable = "u_"
	loadedVariable   = "v_"
)

// UnknownWords is a list of arguments of which nothing is known, not even their number.
func UnknownWords() []Word { return []Word{{Text: Unknown}} }

// Noted returns an unknown value that carries a note.
func Noted(note string) string { return noteStart + note + noteEnd }

// CutNote splits text around its first unknown value with a note.
func CutNote(text string) (before, note, after string, found bool) {
	before, rest, found := strings.Cut(text, noteStart)
	note, after, _ = strings.Cut(rest, noteEnd)
	return before, note, after, found
}

// WithoutNotes returns text in which every unknown value is plain Unknown.
func WithoutNotes(text string) string {
	var plain strings.Builder
	for {
		before, _, after, found := CutNote(text)
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		plain.WriteString(Unknown)
		text = after
	}
}

// Inherited is the value of a variable that the line does not set. It may well be empty:
// most agents start a new shell for each call, so what an earlier call has set is gone.
func Inherited(name string, isQuoted bool) string {
	if isQuoted {
		return Noted(quotedVariable + name)
	}
	return Noted(unquotedVariable + name)
}

// Loaded is the value of an inherited variable that is not taken for empty, as after `export $(cat .env)`.
func Loaded(name string) string { return Noted(loadedVariable + name) }

// IfEmpty returns text as it is when its inherited variables are empty, and the name of the first.
func IfEmpty(text string) (emptied, variable string) {
	var result strings.Builder
	for {
		before, note, after, found := CutNote(text)
		result.WriteString(before)
		if !found {
			return result.String(), variable
		}
		if !strings.HasPrefix(note, quotedVariable) && !strings.HasPrefix(note, unquotedVariable) {
			result.WriteString(Unknown)
		} else if variable == "" {
			variable = note[len(quotedVariable):]
		}
		text = after
	}
}

// VanishesIfEmpty reports whether a word is one unquoted, inherited variable. Empty, it is no argument at all.
func (w Word) VanishesIfEmpty() bool {
	before, note, after, _ := CutNote(w.Text)
	return before == "" && after == "" && strings.HasPrefix(note, unquotedVariable)
}

// InheritedIn returns the names of the inherited variables whose values are part of a text.
func InheritedIn(text string) (names []string) {
	WithInherited(text, func(name string) string {
		names = append(names, name)
		return ""
	})
	return names
}

// WithInherited returns text with the values of its inherited variables. One that has none stays unknown.
func WithInherited(text string, valueOf func(name string) string) string {
	var result strings.Builder
	for {
		before, note, after, found := CutNote(text)
		result.WriteString(before)
		if !found {
			return result.String()
		}
		value := ""
		for _, start := range []string{quotedVariable, unquotedVariable, loadedVariable} {
			if name, isVariable := strings.CutPrefix(note, start); isVariable {
				value = valueOf(name)
			}
		}
		result.WriteString(cmp.Or(value, Noted(note)))
		text = after
	}
}
