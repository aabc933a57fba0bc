package guard

import (
	"fmt"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/policy"
)

// Verdict is guard's answer about one command line.
type Verdict struct {
	// Tier is "deny", "deny_unless_ok", "ask" or "pass".
	Tier string `json:"tier"`
	Rule string `json:"rule"`
	// Match is the part of the line that the rule matched.
	Match   string `json:"match,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Instead string `json:"instead,omitempty"`
	// Override is the assignment that lifts a deny_unless_ok verdict.
	Override string `json:"override,omitempty"`
	// Overridden and Watched are rules that matched without stopping the line.
	Overridden []Hit `json:"overridden,omitempty"`
	Watched    []Hit `json:"watched,omitempty"`
	// Warnings say what guard could not take into account.
	Warnings []string `json:"warnings,omitempty"`
	tier     policy.Tier
}

// Hit is a rule and the part of the line that it matched.
type Hit struct {
	Rule  string `json:"rule"`
	Match string `json:"match"`
}

// Stops reports whether the command may not simply run.
func (v Verdict) Stops() bool { return v.tier >= policy.Ask }

// message is what the agent reads, and the person too when they are asked.
func (v Verdict) message(canAsk bool) string {
	opening, closing := "guard stopped", ""
	switch {
	case v.tier == policy.DenyUnlessOK:
		closing = fmt.Sprintf("If this exact command is needed, ask the person first; once they agree, run it with %s in front.", v.Override)
	case v.tier == policy.Ask && canAsk:
		opening = "guard needs the person's decision on"
	case v.tier == policy.Ask:
		closing = "This is the person's decision: ask them to run the command themselves."
	}
	lines := []string{fmt.Sprintf("%s `%s` (rule %s). %s", opening, v.Match, v.Rule, v.Reason)}
	if v.Instead != "" {
		lines = append(lines, "Instead: "+v.Instead)
	}
	return strings.TrimSpace(strings.Join(append(lines, closing), "\n"))
}

// excerpt shortens a command for a message.
func excerpt(source string) string {
	const limit = 300
	if len(source) > limit {
		source = strings.ToValidUTF8(source[:limit], "") + "…"
	}
	return strings.ReplaceAll(source, argv.Unknown, "…")
}
