// Package policy reads the TOML layers that say which commands are stopped,
// adds them up, and matches declared rules against commands.
package policy

import (
	"fmt"
	"regexp"
)

// FormatVersion is the newest policy format that this guard reads.
const FormatVersion = 1

// Tier is what a rule does to a command. A greater tier is stricter.
type Tier int

// The tiers. Each is a section of a policy file.
const (
	Pass Tier = iota
	Watch
	Ask
	DenyUnlessOK
	Deny
	tierCount
)

func (t Tier) String() string {
	return [tierCount]string{"pass", "watch", "ask", "deny_unless_ok", "deny"}[t]
}

// The kinds of layer, in the order in which they add up. A pack follows the layer that enables it.
const (
	BuiltIn = "built-in"
	Team    = "team"
	User    = "user"
	Project = "project"
)

// Layer is one policy file.
type Layer struct {
	Name, File string
	// Dir is the folder that relative paths start from. Without one they match in any folder.
	Dir      string
	Override string
	// StrictCommits makes git-commit-unscoped go by form alone.
	StrictCommits                               bool
	Protect, Enable, Disable, Require, Intended []Entry
	// Rules are kept by tier: a rule's tier is its position.
	Rules [tierCount][]*Rule
}

func (l *Layer) size() (rules int) {
	for _, tier := range l.Rules {
		rules += len(tier)
	}
	return rules
}

// Entry is a string from a policy file.
type Entry struct {
	Text string
	Line int
}

// Rule is one declared rule, or the description of one that is written in Go.
type Rule struct {
	ID, Reason, Instead                    string
	Commands, With, Without, Stops, Passes []string
	Line                                   int
	// onlyPrinted limits the rule to commands whose output the agent would see.
	onlyPrinted bool
	// Commands and matches are compiled when a command first gets as far as needing them.
	patterns []pattern
	matches  string
	compiled *regexp.Regexp
}

// Problem is a mistake in a policy file. Its text names the fix.
type Problem struct {
	File string
	Line int
	Text string
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %s", p.File, p.Text)
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Text)
}
