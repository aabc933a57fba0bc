//go:build unix

package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

const pipeline = "git status --short && npm test 2>&1 | tail -20"

// measureHook measures the calls that an agent makes all day.
func (b bench) measureHook(rounds int) error {
	home := filepath.Join(b.dir, "home")
	err := errors.Join(
		startRepository(filepath.Join(home, "plain")),
		startRepository(filepath.Join(home, "ruled")),
		writeFile(filepath.Join(home, "ruled", ".guard.toml"), hundredRules()),
		writeSite(filepath.Join(home, "site")),
		writeSite(filepath.Join(home, "edited")),
	)
	if err != nil {
		return err
	}
	subjects := []*subject{
		b.baselineSubject(),
		b.shell("ls -la", home, "plain", "ls -la"),
		b.shell("pipeline", home, "plain", pipeline),
		b.shell("pipeline, 100 rules", home, "ruled", pipeline),
		b.shell("pipeline, unchanged database", home, "site", pipeline).keeping("site/data/news.db"),
		b.fileTool("file tool, keeps 4 KB", home, "edited"),
	}
	return compare(subjects, rounds)
}

// writeSite makes a project with a database, and more folders than a call watches.
func writeSite(dir string) error {
	err := errors.Join(
		startRepository(dir),
		writeRandom(filepath.Join(dir, "data", "news.db"), 1<<20),
	)
	for n := range 20 {
		err = errors.Join(err, writeFile(filepath.Join(dir, "src", fmt.Sprint("part", n), "index.js"), "\n"))
	}
	return err
}

// fileTool overwrites a file that has new content each time, so that each call makes a copy.
func (b bench) fileTool(name, home, project string) *subject {
	file := filepath.Join(home, project, "notes.txt")
	measured := b.hook(name, home, project, "Write", fmt.Sprintf(`{"file_path":%q,"content":"new"}`, file))
	measured.prepare = func() error { return writeRandom(file, 4<<10) }
	return measured.keeping(project + "/notes.txt")
}

func hundredRules() string {
	var policy strings.Builder
	for n := range 100 {
		fmt.Fprintf(&policy, `[[deny_unless_ok]]
id      = "job-%[1]d"
command = ["npm run job%[1]d", "python scripts/job%[1]d.py"]
without = ["--limit"]
when    = { branch = ["main", "release/*"], dir = "jobs" }
reason  = "Without a limit, job %[1]d processes every record."
instead = "npm run job%[1]d -- --limit 20"
stops   = [{ command = "npm run job%[1]d", branch = "main", dir = "jobs" }]
passes  = ["npm run job%[1]d -- --limit=20"]

`, n)
	}
	return policy.String()
}
