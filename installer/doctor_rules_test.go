package installer

import (
	"slices"
	"testing"

	"guard/guard"
	"guard/internal/agent"
)

func TestDoctorNamesTheRulesThatAnAgentCannotEnforce(t *testing.T) {
	rules := []guard.Rule{
		{ID: "c", About: "command"}, {ID: "w", About: "command,writes"}, {ID: "r", About: "reads"},
		{ID: "t", About: "tool"}, {ID: "lifted", About: "tool", Tier: "pass"},
	}
	for id, want := range map[string][]string{
		"claude-code": nil, "codex": nil, "pi": nil, "cursor": {"r", "t"}, "devin": {"w", "r", "t"},
	} {
		var got []string
		for _, finding := range unenforcedRules(agent.MustFind(id), rules) {
			got = append(got, finding.Detail)
		}
		if !slices.Equal(got, want) || unenforcedRules(agent.MustFind(id), rules[:1]) != nil {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}
