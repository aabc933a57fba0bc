package rules

import (
	"fmt"

	"guard/guard/internal/forecast"
	"guard/guard/internal/policy"
	"guard/internal/units"
)

func tooBigToKeep() rule {
	return rule{
		described: policy.Rule{
			ID:     "too-big-to-keep",
			Reason: "This deletes or overwrites more than guard can keep a copy of, so `guard undo` could not bring it back.",
			Passes: []string{"rm -rf node_modules"},
		},
		check: Check{EveryKind: true, Find: findTooBig},
	}
}

func findTooBig(step *forecast.Step) *Finding {
	const reason = "This destroys %s%s (%s) that neither git nor a build can bring back. " +
		"guard keeps up to %s and %s for a call, so `guard undo` could not either. The largest: %s."
	lost, largest, isTooBig := step.TooBig()
	if !isTooBig {
		return nil
	}
	atLeast := ""
	if step.Call.RanOutOfTime() {
		atLeast = "at least "
	}
	limits := step.Policy.Keep
	return &Finding{
		Reason: fmt.Sprintf(reason, atLeast, units.Files(lost.Files), units.Size(lost.Bytes),
			units.Files(limits.CallFiles), policy.SizeText(limits.CallBytes), step.Shown(largest[0])),
		Instead: "move it aside with " + wordsOf(step).move + ", which loses nothing. " +
			"If one command rebuilds it, ask the person to add its folder to `rebuildable` in .guard.toml",
		Files: largest,
	}
}
