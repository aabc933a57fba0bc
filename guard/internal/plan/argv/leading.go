package argv

import (
	"slices"
	"strings"
)

// AnyWords, among the words that are looked for, stands for any number of operands.
const AnyWords = "**"

// Reader finds a subcommand such as "s3 rb" in the arguments of a program whose options are only partly known.
type Reader struct {
	// TakesValue knows some of the options that are followed by a value. After any other, a word may be either.
	TakesValue func(option string) bool
	// Same compares a word that is looked for with an argument.
	Same func(wanted, given string) bool
}

// CutLeading reports whether the operands begin with some words, and returns the arguments after the last of them.
//
// There can be several readings of a command: in `tool -v sync`, sync may be an operand or the
// value of -v, and ** may stand for more or fewer words. All readings are followed side by side,
// so that a long command costs no backtracking. matched[n] says that one has matched n words.
func (r Reader) CutLeading(args []Word, leading []string) (rest []Word, found bool) {
	matched := make([]bool, len(leading)+1)
	matched[0] = true
	next := make([]bool, len(matched))

	for i, arg := range args {
		if matched[len(leading)] || !slices.Contains(matched, true) {
			return args[i:], matched[len(leading)]
		}
		role := r.roleOf(args, i)
		if role == noOperand {
			continue
		}
		clear(next)
		if role == operandOrValue {
			// As an option's value, the word leaves every reading where it is.
			copy(next, matched)
		}
		for n, wanted := range leading {
			switch {
			case !matched[n]:
			case wanted == AnyWords:
				matched[n+1] = true // ** ends before this word, which is compared with the next wanted one.
				next[n+1] = true    // ** ends with this word.
				next[n] = true      // ** goes on.
			case r.Same(wanted, arg.Text):
				next[n+1] = true
			}
		}
		matched, next = next, matched
	}
	return nil, matched[len(leading)]
}

// role is what an argument can be.
type role int

const (
	operand role = iota
	operandOrValue
	noOperand
)

func (r Reader) roleOf(args []Word, position int) role {
	word := args[position].Text
	// A word such as +stable picks a toolchain.
	if IsOption(word) || strings.HasPrefix(word, "+") {
		return noOperand
	}
	if position == 0 {
		return operand
	}
	previous := args[position-1].Text
	switch {
	case !IsOption(previous) || previous == "--" || strings.Contains(previous, "="):
		return operand
	case r.TakesValue(previous):
		return noOperand
	}
	return operandOrValue
}

// IsOption reports whether an argument is written as an option.
func IsOption(text string) bool { return len(text) > 1 && text[0] == '-' }

// Wildcard matches text against a pattern in which * is any run of characters.
func Wildcard(pattern, text string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == text
	}
	pieces := strings.Split(pattern, "*")
	last := len(pieces) - 1
	text, found := strings.CutPrefix(text, pieces[0])
	if !found {
		return false
	}
	for _, piece := range pieces[1:last] {
		_, text, found = strings.Cut(text, piece)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(text, pieces[last])
}
