// Package processes reads how programs such as pkill, ps and taskkill pick processes by name.
//
// Each function reads one program. It returns nil for a call that goes by anything else, such as a parent or an age,
// and for one whose words are not known.
package processes

import (
	"regexp"
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
	"guard/internal/process"
)

// Selection stands for the processes that a command picks. The zero value picks all.
type Selection struct {
	// User is the account whose processes it keeps to, as written, or "".
	User argv.Word
	// SparesAncestors is set when it leaves out the processes that started the command.
	SparesAncestors bool
	// OnWindows is set for the processes of Windows, which WSL can end but does not show.
	OnWindows bool

	tests []test
	// row is what the command prints of a process, for a later stage to search. It is nil for the id alone.
	row field
}

type (
	test  func(process.Info) bool
	field func(process.Info) string
)

// Picks reports whether a process is among them.
func (s Selection) Picks(candidate process.Info) bool {
	return !slices.ContainsFunc(s.tests, func(passes test) bool { return !passes(candidate) })
}

// where returns the selection narrowed by a test. Without a test, nothing is known of it.
func (s Selection) where(passes test) *Selection {
	if passes == nil {
		return nil
	}
	s.tests = append(slices.Clip(s.tests), passes)
	return &s
}

func name(of process.Info) string { return of.Name }

func commandLine(of process.Info) string {
	if len(of.Args) == 0 {
		return of.Name
	}
	return strings.Join(of.Args, " ")
}

// matching returns the test that an extended regular expression is found in a field, or nil if it can't be read.
func matching(in field, expression string, ignoresCase bool) test {
	if ignoresCase {
		expression = "(?i)" + expression
	}
	compiled, err := regexp.Compile(expression)
	if err != nil || strings.Contains(expression, argv.Unknown) {
		return nil
	}
	return func(candidate process.Info) bool { return compiled.MatchString(in(candidate)) }
}

func whole(expression string) string { return "^(" + expression + ")$" }

// FromWildcards returns the regular expression for a name that matches any of some patterns with * and ?.
func FromWildcards(patterns ...string) string {
	expressions := make([]string, len(patterns))
	for i, pattern := range patterns {
		expressions[i] = strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	}
	return whole(strings.Join(expressions, "|"))
}

// hasOnly reports whether a call has no options but some.
func hasOnly(parsed argv.Parsed, names ...string) bool {
	return !slices.ContainsFunc(parsed.Options, func(option argv.Option) bool {
		return !slices.Contains(names, option.Name)
	})
}
