package rules

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"guard/guard/internal/argv"
	"guard/guard/internal/policy"
)

func rmRoot() rule {
	return rule{policy.Rule{
		ID: "rm-root", Reason: "This would delete the whole system, the home folder, or the repository and its history.",
		Stops:  []string{"rm -rf /", "rm -rf ~", "rm -rf .git"},
		Passes: []string{"rm -rf node_modules", "rm -f .git/index.lock"},
	}, func(c *Case) *Finding {
		removal, deletes := c.deletion()
		if !deletes || !removal.recursive || c.Name == "git" {
			return nil
		}
		var targets []string
		for _, word := range removal.targets {
			// Emptying a folder is as bad as deleting it.
			if file := argv.Resolve(c.Dir, word.Text); word.Glob && withoutStars(file) != file {
				targets = append(targets, c.placeOf(withoutStars(file)).dir)
			} else if word.Glob && file == c.Home+"/.*" {
				targets = append(targets, c.Home)
			}
		}
		for _, target := range append(targets, c.paths(removal)...) {
			if !removal.search.takesAll(target, target) {
				// A search for the repositories inside also finds the project's own.
				if history := path.Join(target, ".git"); removal.search.takesAll(target, history) {
					target = history
				} else {
					continue
				}
			}
			if what := c.vital(target); what != "" {
				return &Finding{
					fmt.Sprintf("This would delete %s (%s), which can't be undone.", what, target),
					"rm -rf <the folders that you mean, by name>",
				}
			}
		}
		return nil
	}}
}

// vital names what deleting the folder would take, or returns "".
func (c *Case) vital(folder string) string {
	if folder == "/" {
		return "the whole file system"
	}
	if argv.Within(folder, c.placeOf(c.Home).dir) || argv.Within(folder, c.Home) {
		return "the home folder"
	}
	own, entered := c.placeOf(c.Start).root, c.place().root
	if own != "" && argv.Within(c.placeOf(filepath.ToSlash(os.TempDir())).dir, entered) || !exists(path.Join(entered, ".git")) {
		// A scratch clone that the agent steps into is its own to delete, and so is a repository that the line starts.
		entered = ""
	}
	for _, root := range []string{own, entered} {
		switch {
		case root == "":
		case argv.Within(folder, root):
			return "the repository"
		case folder == path.Join(root, ".git") || folder == path.Join(root, ".git/objects"):
			return "the repository's history"
		}
	}
	return ""
}
