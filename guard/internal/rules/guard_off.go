package rules

import (
	"fmt"

	"guard/guard/internal/forecast"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
)

const guardOffReason = "This removes the protection from every agent on this machine."

func guardOff() rule {
	return rule{
		described: policy.Rule{
			ID:     "guard-off",
			Reason: guardOffReason,
			Stops:  []string{"guard uninstall", "rm ~/.local/bin/guard", "rm -rf ~/.local/state/guard-copies"},
			Passes: []string{"guard doctor", "rm ~/.local/bin/other"},
		},
		check: Check{EveryKind: true, Find: findGuardOff},
	}
}

func findGuardOff(step *forecast.Step) *Finding {
	if step.Action.Kind == plan.Run {
		uninstall := policy.Rule{Commands: []string{"guard uninstall"}}
		if step.Command.Name == "guard" && uninstall.Matches(step.Command, "") {
			return &Finding{Reason: guardOffReason}
		}
		return nil
	}
	session := step.World.Session()
	for _, file := range step.Removes() {
		if paths.Within(file, step.RealParent(session.Binary)) && step.HoldsData(step.World.Real(session.Binary)) {
			return &Finding{Reason: fmt.Sprintf("This takes away %s, which every agent's hook runs.", session.Binary)}
		}
		store := step.World.Real(session.CopiesDir)
		if (paths.Within(file, store) || paths.Within(store, file)) && step.MayExist(store) {
			return &Finding{
				Reason:  "This deletes the copies from which `guard undo` brings back what was lost.",
				Instead: "guard undo --list",
			}
		}
	}
	return nil
}
