// Package rules holds the built-in rules that need code, because they read a
// program's options closely or ask what the work tree holds.
package rules

import (
	"fmt"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/policy"
)

// Finding is what a rule has to tell the agent.
type Finding struct{ Reason, Instead string }

// Check returns a finding when its rule stops the command.
type Check func(*Case) *Finding

type rule struct {
	policy.Rule
	check Check
}

func byTier() map[policy.Tier][]rule {
	return map[policy.Tier][]rule{
		policy.Deny:         {gitAddAll(), gitDiscardDB(), rmRoot()},
		policy.DenyUnlessOK: {gitCommitUnscoped(), gitDiscardWork(), rmDB()},
		policy.Ask:          {gitForcePush()},
	}
}

// BuiltIn returns the built-in layer, and the code behind those of its rules that have some.
func BuiltIn() (*policy.Layer, map[string]Check) {
	layer, checks := policy.Shipped(), map[string]Check{}
	for tier, rules := range byTier() {
		described := make([]*policy.Rule, len(rules))
		for i := range rules {
			described[i], checks[rules[i].ID] = &rules[i].Rule, rules[i].check
		}
		layer.Rules[tier] = append(described, layer.Rules[tier]...)
	}
	return layer, checks
}

const maxListed = 5

// listed names a few files in prose.
func listed(files []string) string {
	if len(files) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(files[:maxListed], ", "), len(files)-maxListed)
	}
	return strings.Join(files, ", ")
}

// spelled returns paths as they would be typed, or the placeholder when they are unknown or many.
func spelled(paths []argv.Word, placeholder string) string {
	if len(paths) == 0 || len(paths) > 4*maxListed || !argv.AllKnown(paths) {
		return placeholder
	}
	texts := argv.Texts(paths)
	for i, word := range paths {
		if !word.Glob {
			texts[i] = argv.Quote(word.Text)
		}
	}
	return strings.Join(texts, " ")
}
