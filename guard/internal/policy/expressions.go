package policy

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
)

// maxComparisonSteps bounds the comparison of two expressions. Past it, they count as different.
const maxComparisonSteps = 100_000

// endOfText stands for the character before a text's first, and after its last.
const endOfText rune = -1

// expressionCovers reports whether wide finds a match in every text in which narrow does.
// It runs both automata side by side over all texts, in search of one that only narrow matches.
func expressionCovers(wide, narrow string) bool {
	if wide == "" || wide == narrow {
		return true
	}
	wideProgram, narrowProgram := compileExpression(wide), compileExpression(narrow)
	if wideProgram == nil || narrowProgram == nil {
		return false
	}
	type position struct {
		wide, narrow     []uint32
		previous         rune
		narrowHasMatched bool
	}
	alphabet := distinctCharacters(wideProgram, narrowProgram)
	queue := []position{{previous: endOfText}}
	seen := map[string]bool{}
	for i := 0; i < len(queue); i++ {
		if i*len(alphabet) > maxComparisonSteps {
			return false
		}
		at := queue[i]
		for _, char := range alphabet {
			wideStates, wideMatches := advance(wideProgram, at.wide, at.previous, char)
			if wideMatches {
				continue
			}
			narrowStates, narrowMatches := advance(narrowProgram, at.narrow, at.previous, char)
			next := position{wideStates, narrowStates, kindOf(char), at.narrowHasMatched || narrowMatches}
			if char == endOfText && next.narrowHasMatched {
				return false
			}
			key := fmt.Sprint(next)
			if char != endOfText && !seen[key] {
				seen[key] = true
				queue = append(queue, next)
			}
		}
	}
	return true
}

func compileExpression(expression string) *syntax.Prog {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil
	}
	program, _ := syntax.Compile(parsed.Simplify()) // What parses also compiles.
	return program
}

// advance feeds an automaton one character. matches says that a match ends just before that character.
func advance(program *syntax.Prog, states []uint32, previous, char rune) (next []uint32, matches bool) {
	// A match can start anywhere.
	pending := append(slices.Clone(states), uint32(program.Start))
	isVisited := make([]bool, len(program.Inst))
	for i := 0; i < len(pending); i++ {
		if isVisited[pending[i]] {
			continue
		}
		isVisited[pending[i]] = true
		switch instruction := &program.Inst[pending[i]]; instruction.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, instruction.Out, instruction.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, instruction.Out)
		case syntax.InstEmptyWidth:
			if instruction.MatchEmptyWidth(previous, char) {
				pending = append(pending, instruction.Out)
			}
		default:
			if instruction.MatchRune(char) {
				next = append(next, instruction.Out)
			}
		}
	}
	slices.Sort(next)
	return slices.Compact(next), false
}

// distinctCharacters returns a character from each range within which the programs can't tell two apart.
func distinctCharacters(programs ...*syntax.Prog) []rune {
	starts := []rune{endOfText, 0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	for _, program := range programs {
		for _, instruction := range program.Inst {
			for _, char := range instruction.Rune {
				starts = append(starts, char, min(char+1, unicode.MaxRune))
				for other := unicode.SimpleFold(char); other != char; other = unicode.SimpleFold(other) {
					starts = append(starts, other, other+1)
				}
			}
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// kindOf keeps of a character only what ^ and \b ask about.
func kindOf(char rune) rune {
	switch {
	case char == '\n':
		return char
	case syntax.IsWordChar(char):
		return 'a'
	}
	return ' '
}
