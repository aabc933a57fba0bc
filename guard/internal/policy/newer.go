package policy

import (
	"slices"
	"strings"
)

// A policy is shared by people with different releases of guard. This file deals with both
// directions: keys that this release does not know, and keys that the first release does not.

// ignore notes a key that this release does not know, and says what is left out because of it.
func (d *decoder) ignore(f field, leftOut string, known []string) {
	const text = "unknown key %q; %s (%s is skipped; if the key is new, run `guard update`)"
	if len(d.layer.ignored) >= maxProblems {
		return
	}
	name, _, _ := strings.Cut(f.key, ".")
	advice := suggest(name, known)
	if strings.Contains(advice, "guard rules") {
		advice = "docs/policy-rules.md lists the keys"
	}
	d.layer.ignored = append(d.layer.ignored, d.layer.problem(d.lineAt(f.offset), text, f.key, advice, leftOut))
}

// skipRule leaves out the rule that is being read: without the key, it could stop far more than it is meant to.
func (d *decoder) skipRule(f field, known []string) {
	d.ignore(f, "this rule", known)
	d.hasUnknownKey = true
}

// noteNewer remembers the first use of something that guard's first release does not know.
func (d *decoder) noteNewer(f field) {
	if d.layer.firstNewer.Text == "" {
		d.layer.firstNewer = Entry{Text: f.key, Line: d.lineAt(f.offset)}
	}
}

// noteContext is noteNewer for stops or passes that hold a table.
func (d *decoder) noteContext(examples field) {
	d.noteNewer(field{key: "an example with its context", offset: examples.offset})
}

// isInFirstRelease reports whether guard's first release knows a key.
func isInFirstRelease(key string) bool {
	switch key {
	case "version", "override", "protect", "enable", "disable", "require", "strict_commits", "intended",
		"id", "command", "with", "without", "matches", "printed", "reason", "instead", "stops", "passes":
		return true
	}
	return false
}

// HasNewerKey reports whether a layer has a key that guard's first release does not know.
func (l *Layer) HasNewerKey() bool { return l.firstNewer.Text != "" }

// NeedsNewerGuard says, for each file that guard's first release would skip whole, why it would.
func (p *Policy) NeedsNewerGuard() (notes []Problem) {
	const text = "guard's first release does not know %s, and skips this whole file; " +
		"everyone who uses it needs a newer guard (`guard update`)"
	for _, layer := range p.Layers {
		if layer.IsShipped() {
			continue
		}
		newer := layer.firstNewer
		for _, entry := range slices.Concat(layer.Disable, layer.Require) {
			if newer.Text == "" && p.isNewerID(entry.Text) {
				newer = Entry{Text: "the rule " + entry.Text, Line: entry.Line}
			}
		}
		if newer.Text != "" {
			name, _, _ := strings.Cut(newer.Text, ".")
			notes = append(notes, layer.problem(newer.Line, text, name))
		}
	}
	if projects := p.Projects(); len(projects) > 1 {
		const nested = "guard's first release applies only this file here, and not the policies above it"
		notes = append(notes, Problem{File: projects[len(projects)-1].File, Text: nested})
	}
	return notes
}

// isNewerID reports whether an id is that of a default rule which the first release has in no form.
func (p *Policy) isNewerID(id string) bool {
	rule := p.find(id)
	return rule != nil && rule.givesWay() && id != "docker-volume-loss" && id != "format-disk"
}
