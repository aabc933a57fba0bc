package policy

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestAnExpressionCoversOneThatMatchesLess(t *testing.T) {
	for _, row := range []struct {
		wide, narrow string
		covers       bool
	}{
		{`truncate|drop`, `drop`, true},
		{`(?i)\b(drop|alter|truncate)\s`, `\b(truncate|drop)\s+table`, true},
		{`/pulls/[^/]+/merge`, `/pulls/\d+/merge\b`, true},
		{`prod`, `^prod$`, true},
		{``, `prod`, true},
		{`prod`, ``, false},
		{`^prod`, `prod`, false},
		{`drop\b`, `drop`, false},
		{`drop`, `(?i)drop`, false},
		{`a.b`, `(?s)a.b`, false},
		{`a\|b`, `a\|b|c`, false},
		{`a[ab]{40}c`, `a[ab]{40}c|a[ab]{40}cc`, false}, // True, but past the limit.
	} {
		if expressionCovers(row.wide, row.narrow) != row.covers {
			t.Errorf("%+v", row)
		}
	}
}

func TestNoTextMatchesOnlyTheCoveredExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "A", " ", ".", "a*", "(a|b)", "[^a]", "b?", "^", "$", `\b`, "(?i)", "|"}
	expression := func() (text string) {
		for range 1 + random.IntN(3) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	texts := []string{""}
	for i := 0; len(texts[i]) < 4; i++ {
		for _, char := range "abAB \n" {
			texts = append(texts, texts[i]+string(char))
		}
	}
	for range 300 {
		wide, narrow := regexp.MustCompile(expression()), regexp.MustCompile(expression())
		want := true
		for _, text := range texts {
			want = want && (wide.MatchString(text) || !narrow.MatchString(text))
		}
		if expressionCovers(wide.String(), narrow.String()) != want {
			t.Errorf("%q covers %q: want %t", wide, narrow, want)
		}
	}
}
