package rules

import (
	"fmt"
	"slices"
	"strings"

	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/policy"
	"guard/guard/internal/programs"
)

func chmodRoot() rule {
	return rule{
		described: policy.Rule{
			ID:     "chmod-root",
			Reason: "This changes the modes or owners of the whole system, the home folder or a system folder.",
		},
		stops:  []string{"chmod -R 777 ~", "sudo chown -R dev /usr", `sudo chown -R dev "$APP_DIR"/*`},
		passes: []string{"chmod -R u+w .", "chmod -R 700 ~/.ssh", "sudo chown -R dev /usr/local/lib/node_modules"},
		check:  Check{Kind: plan.Run, Find: findRootPermissions},
	}
}

func findRootPermissions(step *forecast.Step) *Finding {
	const changes = "changes the modes or owners of all files in %s. Nothing records the old ones, " +
		"and programs such as ssh and sudo refuse to work with wrong ones."
	files := programs.PermissionsChanged(step.Command)
	isListed := func(word argv.Word) bool { return plan.IsListing(word.Text) }
	if !files.Recursive && !slices.ContainsFunc(files.Paths, isListed) {
		return nil
	}
	reach := step.Files.Deletion.Of(files)
	for _, folder := range reach.FoldersTaken() {
		what := rootOrHome(step, folder)
		if what == "" && paths.IsSystemFolder(folder) && !isHandedOver(folder) {
			what = "a system folder"
		}
		if what != "" {
			return &Finding{
				Reason:  "This " + fmt.Sprintf(changes, what+" ("+folder+")"),
				Instead: "name the files or folders in it that you mean",
				Files:   []string{folder},
			}
		}
	}
	return findIfEmpty(step, reach, changes)
}

// isHandedOver recognises the system folders that manuals tell people to give to a web server or to themselves.
func isHandedOver(folder string) bool {
	handedOver := []string{"/var/www", "/srv", "/mnt", "/usr/local", "/usr/local/bin", "/opt/homebrew"}
	return slices.Contains(handedOver, strings.TrimPrefix(folder, paths.Volume(folder)))
}
