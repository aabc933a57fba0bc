//go:build e2e

package e2e

import (
	"fmt"
	"testing"
)

func TestReplayReadsWhatEachAgentRecorded(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"claude-code", "codex", "gemini-cli", "qwen-code", "copilot-cli"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			w := newWorkstation(t, agent)
			how := overwrites()[agent]
			w.must(fmt.Sprintf(`echo draft >notes.md
				drive %[1]s 'git add notes.md' 'git commit -m notes' 'git add -A' 'cat notes.md'
				MODEL=%[2]s drive %[1]s %[3]s`, agent, how.model, how.steps))
			w.expect(0, "guard replay --json", `"transcripts": 2,`, "\n  \"stops\": 1,", `"rule": "git-add-all"`,
				`"agent": "`+agent, `"broken_lines": 0`, `"unknown_records": 0`, `"unjudged_calls": 0`,
				`"repeated_calls": 0`)

			// The policy of the recorded folder applies, wherever replay is run.
			w.must(`printf '[[deny]]\nid = "no-cat"\ncommand = "cat"\nreason = "No."\n' >.guard.toml`)
			w.expect(0, "cd; guard replay", "2 stops", "cat notes.md")

			w.must(`printf '[[deny]]\nid = "notes"\nwrites = "notes.md"\nreason = "No."\n' >~/files.toml`)
			w.expect(0, "guard replay --policy ~/files.toml", "1 new stop, 1 lifted")
			if agent != "gemini-cli" {
				w.must(`printf '[[deny]]\nid = "main"\ncommand = "git commit"\nwhen.branch = "main"\nreason = "No."\n' >~/main.toml`)
				w.expect(0, "guard replay --policy ~/main.toml", "1 new stop, 1 lifted")
			}
		})
	}
}

// OpenCode's conversations are rows of a SQLite database. If this fails, it has begun to write files that could be read.
func TestOpenCodeLeavesNoTranscript(t *testing.T) {
	t.Parallel()
	w := newWorkstation(t, "opencode")
	w.must("drive opencode 'git add -A'")
	w.expect(0, "cd ~/.local/share/opencode; head -c 15 opencode.db; echo [$(find . -name '*.json*')]", "SQLite format 3[]")
	w.expect(0, "guard replay", "Found no transcript")
}
