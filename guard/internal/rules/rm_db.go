package rules

import (
	"fmt"
	"os"
	"path"
	"slices"

	"guard/guard/internal/argv"
	"guard/guard/internal/policy"
)

func rmDB() rule {
	return rule{policy.Rule{
		ID: "rm-db", Reason: "This deletes a database file that git tracks or the policy names.",
		Passes: []string{"rm /tmp/test.db"},
	}, func(c *Case) *Finding {
		removal, deletes := c.deletion()
		if !deletes {
			return nil
		}
		for _, target := range c.paths(removal) {
			lost := slices.DeleteFunc(c.keptDatabases(target, removal.recursive), func(file string) bool { return !removal.search.takes(target, file) })
			if len(lost) > 0 {
				shown := c.allShown(lost)
				return &Finding{
					fmt.Sprintf("This deletes %s, with any records that no commit has.", listed(shown)),
					fmt.Sprintf("mv %s %s", argv.Quote(shown[0]), argv.Quote(shown[0]+".bak")),
				}
			}
		}
		return nil
	}}
}

// keptDatabases lists the protected files at or below target that git tracks or the policy names.
func (c *Case) keptDatabases(target string, recursive bool) []string {
	if c.Assume {
		if c.Policy.Names(target) {
			return []string{target}
		}
		return nil
	}
	if !recursive && !c.Policy.Protects(target) {
		return nil
	}
	if info, err := os.Lstat(target); err != nil || !info.IsDir() {
		if c.Policy.Protects(target) && c.holdsData(target) && c.isKept(target) {
			return []string{target}
		}
		return nil
	}
	if !recursive {
		return nil
	}
	var files []string
	// Only the enclosing repository counts: a clone that is deleted whole takes its own files along.
	root := c.placeOf(path.Dir(target)).root
	if target == c.place().root {
		root = target
	}
	if root != "" {
		tracked, _ := c.Git.Tracked(root, []string{":(literal)" + target})
		for _, file := range tracked {
			if file = path.Join(root, file); c.Policy.Protects(file) {
				files = append(files, file)
			}
		}
	}
	for _, named := range c.Policy.NamedPlaces(root) {
		if argv.Within(named, target) {
			named = target
		}
		if argv.Within(target, named) {
			files = append(files, slices.DeleteFunc(c.filesBelow(named), func(file string) bool { return !c.Policy.Names(file) })...)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !c.holdsData(file) })
}

// isKept reports whether the policy names a file or git tracks it. Without an answer from git, form decides.
func (c *Case) isKept(file string) bool {
	if c.Policy.Names(file) {
		return true
	}
	root := c.placeOf(path.Dir(file)).root
	if root == "" {
		return false
	}
	tracked, _ := c.Git.Tracked(root, []string{":(literal)" + file})
	return len(tracked) > 0 || c.Git.Trouble != nil
}
