//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestACloudSandboxInstallsGuardForItsFirstCommand(t *testing.T) {
	t.Parallel()
	publisher, url := newPublisher(t)
	publisher.must("guard release keygen --no-password keys; "+
		"guard release publish --keys keys --to channel --policy team.toml --dist "+dist(t, "1.0.0")+
		"; cd site; guard register-hooks --project --channel "+url+" --root-key ~/keys/root.pub"+
		"; git add .; git commit -qm hooks", "--join-network")
	origin := filepath.Join(publisher.state, "home", "site")
	for agent, signs := range map[string]string{
		"claude-code": "CLAUDE_CODE_REMOTE=true",
		// The cloud agent reads .github/hooks alone, and asks nobody for trust. Its variables are those
		// that GitHub documents, of which the CLI hides COPILOT_AGENT_PROMPT from its hooks.
		"copilot-cli": "COPILOT_AGENT_PROMPT=go GITHUB_COPILOT_GIT_TOKEN=stand-in " +
			"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true; rm -rf .claude",
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			cloud := bareWorkstation(t, agent)
			cloud.options = append(cloud.options, "--join-network")
			cloud.must("cd; rm -rf site; git clone -q "+origin+" site", "--show", origin)
			cloud.prelude += "export " + signs + "; "
			if ran, result := cloud.attempts(agent, "make friday"); ran || !strings.Contains(result, "no-friday") {
				t.Fatalf("ran is %v: %s\n%s", ran, result, cloud.must("cat ~/.local/state/guard-download/log || true"))
			}
			// The install has added a personal entry. Both answer, and the call is logged and kept once.
			cloud.expectRuns(agent, "git add -A", false)
			cloud.must("echo draft >notes.txt")
			cloud.expectRuns(agent, "rm notes.txt", true)
			cloud.expect(0, "echo logged $(grep -c git-add-all ~/.local/state/guard/log.jsonl).", "logged 1.")
			cloud.expect(0, "echo kept $(guard undo --list | grep -c 'rm notes').", "kept 1.")
		})
	}
}

// approveInCodex records the trust that a person gives the project's hook under /hooks.
const approveInCodex = `node -e '
	const {matcher, hooks: [{command, timeout, type}]} = require("./.codex/hooks.json").hooks.PreToolUse[0]
	const hook = {event_name: "pre_tool_use", hooks: [{async: false, command, timeout, type}], matcher}
	const hash = require("crypto").createHash("sha256").update(JSON.stringify(hook)).digest("hex")
	const key = "/home/dev/site/.codex/hooks.json:pre_tool_use:0:0"
	console.log("[hooks.state.%j]\ntrusted_hash = %j", key, "sha256:" + hash)
' >>~/.codex/config.toml`

func TestCommittedEntriesAloneStopTheAgents(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"codex", "gemini-cli", "qwen-code", "opencode", "pi"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			w := newWorkstation(t, agent)
			w.must("guard register-hooks --project --agent " + agent)
			if agent == "codex" {
				w.must(`mkdir ~/.codex
					printf '[projects."/home/dev/site"]\ntrust_level = "trusted"\n' >~/.codex/config.toml`)
				w.expect(1, "guard doctor", "not trusted")
				w.must(approveInCodex)
			}
			if agent == "pi" {
				w.expect(1, "guard doctor")
				w.must(`echo '{"/home/dev": true}' >~/.pi/agent/trust.json`)
			}
			w.expectRuns(agent, "git add -A", false)
			w.expect(0, "guard doctor", "Protected: 1 agent")
		})
	}
}

func TestAHostAndAContainerShareAHome(t *testing.T) {
	t.Parallel()
	host := newWorkstation(t, "claude-code", "codex")
	container := newWorkstation(t, "claude-code", "codex")
	host.must("guard install --no-schedule")
	// The container's home is another path, and only the agents' folders are the host's.
	hostHome := filepath.Join(host.state, "home")
	container.options = append(container.options, "--share", hostHome+"/.claude", "--share", hostHome+"/.codex")
	container.must("mkdir ~/container && cd ~/container && ln -s " + hostHome + "/.claude " + hostHome + "/.codex .")
	container.prelude += "export HOME=/home/dev/container; "

	container.must("guard install --no-schedule; guard sync")
	host.expect(0, "guard sync; guard doctor --live", "Protected: 2 agents")
	container.expect(0, "guard doctor --live", "Protected: 2 agents")

	container.must("guard uninstall")
	host.expect(0, "guard doctor", "Protected: 2 agents")
	settings, err := os.ReadFile(hostHome + "/.claude/settings.json")
	if err != nil || strings.Contains(string(settings), "container") {
		t.Errorf("%v: %s", err, settings)
	}
}
