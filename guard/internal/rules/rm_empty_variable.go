package rules

import (
	"fmt"

	"guard/guard/internal/forecast"
	"guard/guard/internal/forecast/effects"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
)

func rmEmptyVariable() rule {
	return rule{
		described: policy.Rule{
			ID: "rm-empty-variable",
			Reason: "If a variable that the line does not set is empty, " +
				"this deletes the whole system or the home folder.",
		},
		stops:  []string{`rm -rf "$BUILD_DIR"/*`, "rm -rf ~/$NAME"},
		passes: []string{`rm -rf "${BUILD_DIR:?}"/*`, `rm -rf "$BUILD_DIR"`, `BUILD_DIR=out; rm -rf "$BUILD_DIR"/*`},
		check:  Check{Kind: plan.Delete, Find: findEmptyVariable},
	}
}

func findEmptyVariable(step *forecast.Step) *Finding {
	if step.Command.Name == "git" {
		return nil
	}
	return findIfEmpty(step, step.Files.Deletion, "deletes %s.")
}

// findIfEmpty finds the root or the home in what an empty variable would reach. harm is a format for either.
func findIfEmpty(step *forecast.Step, reach *effects.Deletion, harm string) *Finding {
	const reason = "Nothing on this line sets %s, and a variable rarely survives from one call to the next. " +
		"If it is empty, this %s"
	folders, variable := reach.FoldersTakenIfEmpty()
	for _, folder := range folders {
		what := rootOrHome(step, folder)
		if what != "" {
			return &Finding{
				Reason:  fmt.Sprintf(reason, variable, fmt.Sprintf(harm, what)),
				Instead: "name the folder, or " + fmt.Sprintf(wordsOf(step).requireVariable, variable),
				Files:   []string{folder},
			}
		}
	}
	return nil
}
