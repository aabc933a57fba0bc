package authoring

import (
	"guard/guard/internal/policy"
	"guard/internal/places"
)

// TeamPolicyChanges has a line for each thing that a new team policy adds, drops, changes or loosens.
func TeamPolicyChanges(oldText, newText []byte) []string {
	return policy.Changes(policy.Team, oldText, newText)
}

// TeamPolicyDoubts has a line for each part of a valid team policy that may not mean what its author does.
func TeamPolicyDoubts(text []byte) (doubts []string) {
	for _, rule := range policy.New(policy.Parse(policy.Team, places.TeamPolicyFile, text)).Rules {
		doubts = append(doubts, rule.MistakenNames().Texts()...)
	}
	return doubts
}
