package guard

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// diverged has a remote whose main has four commits that the local one lacks, and whose topic has two of its own.
const diverged = `git init -q --bare ../remote.git && git remote add origin ../remote.git
	save() { for subject; do git commit -q --allow-empty -m "$subject"; done; }
	git checkout -qb topic; save idea sketch; git checkout -qb twin; git checkout -qb spike main; save spike
	git checkout -q main; save one two three 'four "quoted"'
	git push -qu origin main other topic twin spike; git remote set-head origin main
	git reset -q --hard HEAD~4; save mine; git branch -qD twin spike; git branch -f topic topic~1; git branch new`

func TestLostCommitsAgainstRealGit(t *testing.T) {
	needsUnix(t, "pushes between repositories, which takes more of Unix than Wine has")
	here := newWorkstation(t)
	template := filepath.Dir(newRepository(t, filepath.Join(here.Home, "template"), diverged))
	counted := regexp.MustCompile(`(?:lose|has) (\d+) commit`)
	// Each command is given with the remote's branches on which the commits count as kept.
	for command, keptOn := range map[string]string{
		"git push -f": "main",
		"git push --force-with-lease origin main":             "main",
		"git push origin +HEAD":                               "main",
		"git push -f origin $(git branch --show-current)":     "main",
		"git push -f origin other:refs/heads/main":            "main",
		"git push origin +topic other":                        "topic",
		"git push -f origin main:other":                       "other",
		"git commit -q --allow-empty -m x src && git push -f": "main",
		"git push origin :spike":                              "--branches",
		"git push origin --delete main":                       "--branches",
		"git push origin --delete topic":                      "--branches",
		"git checkout -q other && git push -d origin twin":    "--branches",
		"git push --mirror":                                   "--branches",
	} {
		parent := filepath.Join(here.Home, "copy")
		if err := os.CopyFS(parent, os.DirFS(template)); err != nil {
			t.Fatal(err)
		}
		dir := filepath.Join(parent, "site")
		reason := mustCheck(t, here, command, dir).Reason
		const script = `remote='git -C ../remote.git'; before=$($remote rev-parse %[2]s)
			(%[1]s) >/dev/null 2>&1 && $remote log --format=%%h $before --not %[2]s --`
		output, err := bash(dir, fmt.Sprintf(script, command, keptOn))
		if err != nil {
			t.Fatalf("%s: %v: %s", command, err, output)
		}
		lost, count, named := strings.Fields(string(output)), 0, 0
		if match := counted.FindStringSubmatch(reason); match != nil {
			count, _ = strconv.Atoi(match[1])
		}
		for _, id := range lost {
			named += strings.Count(reason, id)
		}
		if count != len(lost) || named != min(3, len(lost)) || !strings.Contains(reason, "last fetch") {
			t.Errorf("%s loses %v, and guard says: %s", command, lost, reason)
		}
		_ = os.RemoveAll(parent)
	}
}

func TestAForcedPushSaysWhatItKnows(t *testing.T) {
	needsUnix(t, "pushes between repositories, which takes more of Unix than Wine has")
	here := newWorkstation(t)
	dir := newRepository(t, here.Home, diverged)
	const depends = "What origin/main would lose depends on the line's earlier commands"
	for command, wanted := range map[string]string{
		"git push -f":                                `"four \"quoted\"" by `,
		"git push -f origin other":                   "origin/other would lose no commit",
		"git push -f --all":                          "origin/topic would lose 1 commit:",
		"git push -f origin new":                     "no record of origin/new",
		"git push -d origin topic twin":              "origin/twin has 2 commits that no other branch there has",
		"git commit --amend -m x src && git push -f": depends,
		"git rebase origin/main; git push -f":        depends,
		"git reset --soft HEAD~ && git push -f":      depends,
		"git fetch && git push -f origin main":       depends,
		`git push -f origin "$BRANCH"`:               "",
		"git push -f --tags":                         "",
		"git push -f git@example.com:shop main":      "",
	} {
		verdict := mustCheck(t, here, command, dir)
		_, stake, _ := strings.Cut(verdict.Reason, "built on.")
		isRight := strings.Contains(stake, wanted) && (stake == "") == (wanted == "")
		if verdict.Rule != "git-force-push" || !isRight || verdict.Warnings != nil {
			t.Errorf("%s: want %q, got %q %v", command, wanted, verdict.Reason, verdict.Warnings)
		}
	}
}
