package plan

import (
	"strconv"
	"strings"

	"guard/guard/internal/argv"
)

// Guess says what an unknown value may turn out to be. Like a Listing, it travels as a note on that value,
// and is worked out only if it reaches something that destroys files. It decides what is kept, and never a verdict.
type Guess struct {
	// OutputOf is set for what a command prints, and InputOf for what it is fed.
	OutputOf *Command
	InputOf  *Command

	// Otherwise the value is one of the texts that Words stand for in Dir.
	Words []argv.Word
	Dir   string
	// Change, if set, makes the value from such a text. It returns "" for one that is out of the question.
	Change func(text string) string
}

// A note has one of these, and then the index of a guess or of a command.
const (
	guessNote = "g_"
	inputNote = "i_"
)

// AddGuess returns the unknown value that stands for a guess.
func (p *Plan) AddGuess(guess Guess) string {
	p.guesses = append(p.guesses, guess)
	return argv.Noted(guessNote + strconv.Itoa(len(p.guesses)-1))
}

// InputOf returns the unknown value that stands for a name in a command's input. The command must be in a plan.
func InputOf(command *Command) string { return argv.Noted(inputNote + strconv.Itoa(command.index)) }

// CutGuess splits a text around its first note, if that stands for a guess.
func (p *Plan) CutGuess(text string) (before string, guess Guess, after string, found bool) {
	before, note, after, _ := argv.CutNote(text)
	if index, isGuess := indexIn(note, guessNote, len(p.guesses)); isGuess {
		return before, p.guesses[index], after, true
	}
	if index, isInput := indexIn(note, inputNote, len(p.Actions)); isInput {
		return before, Guess{InputOf: p.Actions[index].Command}, after, true
	}
	return "", Guess{}, "", false
}

func indexIn(note, prefix string, count int) (index int, isValid bool) {
	number, hasPrefix := strings.CutPrefix(note, prefix)
	if !hasPrefix {
		return 0, false
	}
	index, err := strconv.Atoi(number)
	return index, err == nil && 0 <= index && index < count
}
