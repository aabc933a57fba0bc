// Package rules holds the built-in rules that need code, because they read a
// program's options closely or ask what the work tree holds.
//
// A rule looks at one action of a plan. It asks package forecast what the action
// would do, and returns a finding with the paths at risk. It changes nothing.
package rules

import (
	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
)

// Finding is what a rule has to tell the agent.
type Finding struct {
	Reason  string
	Instead string
	// Advises holds the commands that Instead names. If the policy denies one, the agent is not told Instead.
	Advises []string
	// Files are the absolute paths at risk, where the rule knows them.
	Files []string
}

// advising returns a finding whose Instead is one command and nothing else.
func advising(reason, command string, files ...string) *Finding {
	return &Finding{Reason: reason, Instead: command, Advises: []string{command}, Files: files}
}

// Check is the code of a rule.
type Check struct {
	// Kind is the kind of action that the rule looks at.
	Kind plan.Kind
	// EveryKind is set for a rule that looks at all actions.
	EveryKind bool
	// OnAnyMachine is set for a rule that also applies in containers and on other hosts.
	// The others are about this machine's files.
	OnAnyMachine bool
	// AfterFailedCopy is set for a rule that is held against an action again when a copy that it needs has failed.
	AfterFailedCopy bool
	// Find returns a finding when the rule stops the action.
	Find func(*forecast.Step) *Finding
}

// LooksAt reports whether the rule is to be held against an action.
func (c Check) LooksAt(action *plan.Action) bool {
	return (c.EveryKind || c.Kind == action.Kind) && (c.OnAnyMachine || action.Command.Origin.IsLocal())
}

// rule is the declaration of a rule in Go. It has a file of its own, and a place in byTier.
type rule struct {
	described policy.Rule
	// stops and passes are its examples, which `guard test` runs.
	stops, passes []string
	check         Check
}

// byTier lists the rules. A rule's tier is the list that it is in.
func byTier() map[policy.Tier][]rule {
	return map[policy.Tier][]rule{
		policy.Deny: {gitAddAll(), gitDiscardDB(), rmRoot()},
		policy.DenyUnlessOK: {
			gitCommitUnscoped(), gitDiscardWork(), guardUndo(), rmDB(), rmPrecious(), rmEmptyVariable(), tooBigToKeep(),
			dockerVolumeLoss(), formatDisk(),
			gitRewriteHistory(), killByName(), chmodRoot(),
		},
		policy.Ask: {
			gitForcePush(), hostedDataLoss(), remoteRm(), guardOff(), deploy(), publish(), dbReset(),
			productionDatabase(),
		},
	}
}

// BuiltIn returns the built-in layer, and by id the code behind those of its rules that have some.
func BuiltIn() (*policy.Layer, map[string]Check) {
	layer := policy.Shipped()
	checks := map[string]Check{}
	for tier, rules := range byTier() {
		described := make([]*policy.Rule, len(rules))
		for i := range rules {
			described[i] = &rules[i].described
			described[i].Examples = policy.Examples(rules[i].stops, rules[i].passes)
			checks[described[i].ID] = rules[i].check
		}
		layer.Rules[tier] = append(described, layer.Rules[tier]...)
	}
	return layer, checks
}
