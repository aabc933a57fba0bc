package bash

import (
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/plan/argv"
	"guard/guard/internal/shell"
)

// answer is what a test says, as far as its words are known.
type answer int

// The order makes "and" the smaller of two answers, and "or" the greater.
const (
	no answer = iota
	undecided
	yes
)

func answerOf(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

func (a answer) negated() answer { return yes - a }

func (a answer) result(at shell.State) shell.Result {
	switch a {
	case yes:
		return shell.Succeeds(at)
	case no:
		return shell.Succeeds(at).Negated()
	default:
		return shell.Asks(at)
	}
}

// isLiteral is false for text with a glob in it too, which may stand for a file's name in a loop.
func isLiteral(word argv.Word) bool { return word.Known() && !argv.HasGlob(word.Text) }

// testOfWords answers `test` and `[`, without the closing bracket.
func testOfWords(words []argv.Word) answer {
	for _, word := range words {
		if !isLiteral(word) {
			return undecided
		}
	}
	switch {
	case len(words) == 0:
		return no
	case len(words) == 1:
		return unaryTest("-n", words[0])
	case len(words) == 3 && words[0].Text != "!":
		return binaryTest(words[0], words[1].Text, words[2])
	case len(words) <= 4 && words[0].Text == "!":
		return testOfWords(words[1:]).negated()
	case len(words) == 2:
		return unaryTest(words[0].Text, words[1])
	}
	return undecided
}

func unaryTest(operator string, word argv.Word) answer {
	if !isLiteral(word) || operator != "-z" && operator != "-n" {
		return undecided
	}
	return answerOf((word.Text == "") == (operator == "-z"))
}

func binaryTest(left argv.Word, operator string, right argv.Word) answer {
	switch operator {
	case "=", "==":
		return matches(right, left)
	case "!=":
		return matches(right, left).negated()
	}
	a, leftErr := strconv.Atoi(left.Text)
	b, rightErr := strconv.Atoi(right.Text)
	outcomes := map[string]bool{"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b, "-ge": a >= b}
	holds, compares := outcomes[operator]
	if leftErr != nil || rightErr != nil || !compares {
		return undecided
	}
	return answerOf(holds)
}

// matches holds a word against a pattern of `case` or `[[ … ]]`, in which * matches a slash too.
func matches(pattern, word argv.Word) answer {
	switch {
	case pattern.Glob && pattern.Text == "*":
		return yes
	case !isLiteral(word) || !pattern.Known():
		return undecided
	case isLiteral(pattern):
		return answerOf(pattern.Text == word.Text)
	case !pattern.Glob || strings.Contains(pattern.Text, `\`) || strings.Contains(pattern.Text, "[:"):
		return undecided
	}
	return matchesWithSlashes(strings.ReplaceAll(pattern.Text, "[!", "[^"), word.Text)
}

func matchesWithSlashes(pattern, text string) answer {
	matched, err := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
	if err != nil {
		return undecided
	}
	return answerOf(matched)
}

// test answers the expression of `[[ … ]]`. The parser nests all that follows a !, && or || below it,
// so the terms are read from left to right, and given bash's precedence here.
func (e *expansion) test(rest syntax.TestExpr) answer {
	defer e.reader.planner.Leave()
	if !e.reader.planner.Enter() {
		return undecided
	}
	e.isTest = true
	before := e.at.Point.When
	defer func() { e.at.Point.When = before }()
	earlier, current := no, yes
	for {
		isNegated := false
		for not, isUnary := rest.(*syntax.UnaryTest); isUnary && not.Op == syntax.TsNot; {
			isNegated = !isNegated
			rest = not.X
			not, isUnary = rest.(*syntax.UnaryTest)
		}
		term := rest
		link, isBinary := rest.(*syntax.BinaryTest)
		goesOn := isBinary && (link.Op == syntax.AndTest || link.Op == syntax.OrTest)
		if goesOn {
			term = link.X
		}
		answered := e.term(term, isNegated)
		if isNegated {
			answered = answered.negated()
		}
		current = min(current, answered)
		if !goesOn {
			return max(earlier, current)
		}
		if link.Op == syntax.OrTest {
			earlier, current = max(earlier, current), yes
		}
		rest = link.Y
		// The later terms may never be expanded.
		e.at = e.at.Unsure()
	}
}

func (e *expansion) term(expression syntax.TestExpr, isNegated bool) answer {
	switch test := expression.(type) {
	case *syntax.Word:
		return unaryTest("-n", e.join(test))
	case *syntax.ParenTest:
		return e.test(test.X)
	case *syntax.UnaryTest:
		if word, isWord := test.X.(*syntax.Word); isWord {
			operand := e.join(word)
			if asksForPath(test.Op.String()) {
				e.fileTests = append(e.fileTests, fileTest{file: operand.Text, isNegated: isNegated})
			}
			return unaryTest(test.Op.String(), operand)
		}
	case *syntax.BinaryTest:
		left, leftIsWord := test.X.(*syntax.Word)
		right, rightIsWord := test.Y.(*syntax.Word)
		if leftIsWord && rightIsWord {
			return binaryTest(e.join(left), test.Op.String(), e.join(right))
		}
	}
	e.substitutionsIn(expression)
	return undecided
}
