//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// fleetServer is `guard fleet serve` on the team lead's workstation, which is also where releases are published.
type fleetServer struct {
	*workstation
	url  string
	kill func()
}

func newFleetServer(t *testing.T, flags string) *fleetServer {
	server := &fleetServer{workstation: newWorkstation(t), url: "http://127.0.0.1:0"}
	server.options = append(server.options, "--join-network")
	server.prelude += "cd; "
	server.must("mkdir channel")
	server.start(flags)
	t.Cleanup(func() { server.kill() })
	server.prelude += "export GUARD_FLEET=" + server.url + "; "
	server.prelude += "[ ! -e data/admin-token ] || export GUARD_ADMIN_TOKEN=$(cat data/admin-token); "
	return server
}

// start takes the same address again after a kill.
func (s *fleetServer) start(flags string) {
	_, address, _ := strings.Cut(s.url, "://")
	command := s.command("guard fleet serve --data data --listen " + address + " " + flags + " 2>&1 & exec >&-; read -r; kill -KILL $!; wait $!")
	stdin, _ := command.StdinPipe()
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		s.Fatal(err)
	}
	s.kill = func() {
		_, _ = io.WriteString(stdin, "\n")
		_ = command.Wait()
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if url, found := strings.CutPrefix(lines.Text(), "Listening on "); found {
			s.url = url
			return
		} else if strings.HasPrefix(lines.Text(), "guard:") {
			s.Fatal(lines.Text())
		}
	}
}

// join readies a workstation of that name, with the enrolment token in its environment.
func (s *fleetServer) join(w *workstation, name string) *workstation {
	w.options = append(w.options, "--join-network", "--host", name)
	w.prelude += "export GUARD_ENROLL_TOKEN=" + strings.TrimSpace(s.must("cat data/enroll-token")) + "; "
	return w
}

// expectStates compares the whole status, in its order, and its exit code.
func (s *fleetServer) expectStates(want ...string) {
	s.Helper()
	output, code := s.run("guard fleet status --json")
	var got []string
	for _, machine := range gjson.Get(output, "machines").Array() {
		got = append(got, strings.TrimSpace(fmt.Sprint(machine.Get("machine"), " ", machine.Get("state"), " ", machine.Get("guard_version"))))
	}
	if allWell := strings.Count(fmt.Sprint(want), " protected") == len(want); !slices.Equal(got, want) || allWell != (code == 0) {
		s.Fatalf("want %q, got exit %d and:\n%s", want, code, output)
	}
}

// scheduledSync has no more of an environment than cron gives.
const scheduledSync = "env -i HOME=$HOME PATH=/usr/bin:/bin ~/.local/bin/guard sync"

func TestAFleetFromEnrolmentToUninstall(t *testing.T) {
	t.Parallel()
	server := newFleetServer(t, "--channel channel")
	const publish = "guard release publish --keys keys --to channel "
	server.must("guard release keygen --no-password keys; " + publish + "--url $GUARD_FLEET/channel --dist " + dist(t, "1.0.0"))
	server.must(`printf 'Team\tMachine\r\nWeb\tone\r\nWeb\ttwo\r\nData\tthree\r\n' | guard fleet roster -`)
	server.expectStates("one never seen", "three never seen", "two never seen")

	// Enrolment.
	install := "curl -fsSL " + server.url + "/channel/install.sh | sh -s -- --fleet " + server.url
	one := server.join(bareWorkstation(t, "claude-code"), "one")
	two := server.join(bareWorkstation(t, "claude-code"), "two")
	three := server.join(bareWorkstation(t, "codex"), "three")
	one.expect(1, "export GUARD_ENROLL_TOKEN=wrong; "+install, "the enrolment token is missing or wrong")
	for _, w := range []*workstation{one, one, two, three} {
		w.expect(0, install, "Enrolled in the fleet")
	}
	server.expectStates("one protected 1.0.0", "three protected 1.0.0", "two protected 1.0.0")

	// A dropped hook is repaired, and an agent that is installed later is covered.
	one.must("echo '{}' >~/.claude/settings.json")
	one.expectRuns("claude-code", "git add -A", true)
	one.addAgent("qwen-code")
	one.expect(0, scheduledSync, "added  claude-code", "added  qwen-code", "Reported to")
	one.expectRuns("claude-code", "git add -A", false)
	one.expectRuns("qwen-code", "git add -A", false)

	// The server gets what the dry run shows.
	previewed := one.must("guard sync >/dev/null; guard sync --dry-run")
	stored := gjson.Get(server.must("guard fleet show one --json"), "report").Raw
	const timeless = "[@keys,agents,findings,rules,machine,user,update,policy_hash]|@ugly"
	if want := gjson.Get(previewed, timeless).Raw; gjson.Get(stored, timeless).Raw != want || !strings.Contains(want, `"rule":"git-add-all","stops":2`) {
		t.Errorf("previewed %s, and stored %s", previewed, stored)
	}

	// An off switch is shown, and stays.
	two.must(patch("~/.claude/settings.json", "s.disableAllHooks = true"))
	two.expect(1, scheduledSync, "Reported to")
	server.expectStates("two unprotected 1.0.0", "one protected 1.0.0", "three protected 1.0.0")
	server.expect(1, "guard fleet status", "disableAllHooks switches the hook off (~/.claude/settings.json)", "fix: remove that setting")
	two.must("grep -q disableAllHooks ~/.claude/settings.json; " + patch("~/.claude/settings.json", "delete s.disableAllHooks") + scheduledSync)

	// A staged rollout. Each machine drew its place at random, so the test gives it one.
	for w, bucket := range map[*workstation]string{one: "5", two: "50", three: "95"} {
		w.must(patch("~/.local/state/guard/channel.json", "s.status.bucket = "+bucket) + scheduledSync)
	}
	server.must(publish + "--rollout 10 --dist " + dist(t, "1.1.0"))
	server.expectStates("one outdated 1.0.0", "three protected 1.0.0", "two protected 1.0.0")
	one.expect(0, scheduledSync, "from 1.0.0 to 1.1.0", "Reported to")
	two.expect(0, scheduledSync, "1.0.0 is up to date")
	server.expectStates("one protected 1.1.0", "three protected 1.0.0", "two protected 1.0.0")
	server.expect(0, "guard fleet status", "Rollout of 1.1.0 at 10%: offered to 1 machine, running on 1.")
	server.must(publish + "--rollout 100")
	two.must(scheduledSync)

	// What was acknowledged survives a kill, and the hook does not need the server.
	server.kill()
	three.expect(1, scheduledSync, "the update failed", "the report was not delivered", "Protected: 1 agent")
	server.start("--channel channel")
	server.expectStates("three outdated 1.0.0", "one protected 1.1.0", "two protected 1.1.0")

	// Uninstall, then silence: only the machine that said goodbye keeps its state.
	two.expect(0, "guard uninstall", "guard is uninstalled")
	server.kill()
	server.start("--channel channel --silent-after 1ns")
	server.expectStates("two unprotected 1.1.0", "one silent 1.1.0", "three silent 1.0.0")
	server.expect(0, "guard fleet show two", "guard was uninstalled", "outdated", "disableAllHooks")

	// A restored backup still knows each credential.
	server.must("guard fleet remove two; guard fleet revoke three; guard fleet backup copy.db")
	server.kill()
	server.must("mv copy.db data/fleet.db")
	server.start("--channel channel")
	three.expect(1, scheduledSync, "was revoked")
	three.must("guard install --fleet " + server.url)
	one.must(scheduledSync)
	server.expectStates("one protected 1.1.0", "three protected 1.1.0")
}

func TestATeamsLiveProofOverTLS(t *testing.T) {
	t.Parallel()
	server := newFleetServer(t, "")
	server.kill()
	certificate := server.must(`openssl req -config /dev/null -x509 -newkey ed25519 -nodes -keyout key.pem -subj /CN=fleet -addext subjectAltName=IP:127.0.0.1 2>/dev/null | tee cert.pem`)
	server.start("--live-proof --tls-cert cert.pem --tls-key key.pem")
	w := server.join(newWorkstation(t), "one")
	// The agent is in a folder that only the person's shell has on its PATH.
	agent := func(version, environment string) {
		w.must(fmt.Sprintf(`mkdir -p ~/tools; printf '#!/bin/sh\n[ "$1" = --version ] && echo %s && exit\nexec env %s %s/agents/node_modules/.bin/claude "$@"' >~/tools/claude
			chmod +x ~/tools/claude`, version, environment, os.Getenv("GUARD_TOOLS")))
	}
	agent("1", "")
	w.expect(1, "guard install --fleet "+server.url, "certificate", "SSL_CERT_FILE")
	w.must("echo '" + certificate + "' >~/ca.pem; cd; PATH=$PATH:~/tools SSL_CERT_FILE=ca.pem guard install --fleet " + server.url)
	w.expect(0, scheduledSync, "never  yes\n", "Reported to https://")
	w.expect(0, scheduledSync, "never  -\n")
	// The next version ignores hooks, which no settings file shows.
	agent("2", "CLAUDE_CODE_SIMPLE=1")
	for range 2 {
		w.expect(1, scheduledSync, "never  NO\n")
	}
	// A report that starts no agent does not take the failure back.
	w.expect(0, "cd /tmp; guard sync --dry-run; guard install --fleet "+server.url, "its last live proof failed")
	server.expect(1, "SSL_CERT_FILE=cert.pem guard fleet status --fleet "+server.url, "unprotected  dev@one")
	agent("2", "")
	w.expect(0, scheduledSync, "never  yes\n")
	w.expect(0, scheduledSync, "never  -\n")
	w.must("cd /tmp; guard uninstall")
	server.expect(1, "SSL_CERT_FILE=cert.pem guard fleet status --fleet "+server.url, "guard was uninstalled")
}

func TestAMachineKeepsItsRecordWhenTheServersAddressChanges(t *testing.T) {
	t.Parallel()
	server := newFleetServer(t, "")
	w := server.join(newWorkstation(t, "claude-code"), "one")
	w.must("guard install --fleet " + server.url)
	w.must("guard install --fleet " + strings.Replace(server.url, "127.0.0.1", "localhost", 1))
	server.expect(0, "guard fleet status", "1 machine: 1 protected")
	server.must("guard fleet revoke one")
	w.expect(0, "guard sync || guard doctor", "fix   set GUARD_ENROLL_TOKEN, and run `guard install --fleet http://localhost:")
}

func TestAHomeThatMovesToANewMachineEnrolsAfresh(t *testing.T) {
	t.Parallel()
	server := newFleetServer(t, "")
	w, install := server.join(newWorkstation(t, "claude-code"), "old"), "guard install --fleet "+server.url
	w.expect(0, install, "as dev@old")
	w.options = append(w.options, "--host", "new")
	w.expect(0, "unset GUARD_ENROLL_TOKEN; "+install, "as dev@old")
	server.expect(0, "guard fleet status", "its last report came from dev@new")
	w.expect(0, install, "as dev@new")
	server.expect(0, "guard fleet status", "2 machines")
}

func TestSyncAndUninstallWaitForEachOtherAndForAnUpdate(t *testing.T) {
	t.Parallel()
	w := newWorkstation(t, "claude-code")
	w.must("guard install")
	const hold = "exec 9>~/.local/state/guard/%s.lock; flock 9; "
	w.expect(124, fmt.Sprintf(hold, "sync")+"timeout -k 20 1 guard sync 9>&-", "interrupted")
	w.expect(0, fmt.Sprintf(hold, "sync")+`guard sync 9>&- & sleep 3
		mv ~/.local/bin/guard ~/guard; printf '#!/bin/sh\necho the new one runs $1' >~/.local/bin/guard; chmod +x ~/.local/bin/guard
		exec 9>&-; wait $!; mv ~/guard ~/.local/bin`, "the new one runs sync")
	w.expect(0, fmt.Sprintf(hold, "update")+"guard uninstall 9>&- & sleep 3; test -e ~/.local/bin/guard; exec 9>&-; wait $!", "guard is uninstalled")
}

func TestAnAgentsStartRunsSyncOnceAnHour(t *testing.T) {
	t.Parallel()
	w := newWorkstation(t, "claude-code")
	w.must("guard install")
	const startAndAwaitRepair = `mkdir -p ~/.qwen; echo '{}' >~/.qwen/settings.json; drive claude-code ls
		for _ in $(seq %d); do grep -q guard ~/.qwen/settings.json && exit; sleep 1; done; exit 1`
	w.expect(0, fmt.Sprintf(startAndAwaitRepair, 60))
	w.expect(1, fmt.Sprintf(startAndAwaitRepair, 6))
	w.must("touch -d '61 minutes ago' ~/.local/state/guard/sync.stamp")
	w.expect(0, fmt.Sprintf(startAndAwaitRepair, 60))
}

func TestTheReminderSpeaksOnlyWithoutGuard(t *testing.T) {
	t.Parallel()
	w := newWorkstation(t, "claude-code", "copilot-cli")
	w.must(`guard init --reminder-text 'see the team'\''s "$wiki" $(touch ~/injected)'; ` + patch("~/.copilot/config.json", `s.trustedFolders = ["/home/dev/site"]`))
	// Claude Code shows its start-up hooks' output before it finds that it has no model.
	const start = `ANTHROPIC_BASE_URL=http://127.0.0.1:1 ANTHROPIC_API_KEY=dummy CLAUDE_CODE_MAX_RETRIES=0 \
		claude -p go --output-format stream-json --verbose </dev/null 2>/dev/null | grep '"hook_response"'; test ! -e ~/injected`
	message := gjson.Get(gjson.Get(w.must(start), "stdout").Str, "systemMessage").Str
	if !strings.HasSuffix(message, `is not installed here. To install it: see the team's "$wiki" $(touch ~/injected)`) {
		t.Errorf("the message is %q", message)
	}
	for _, agent := range []string{"claude-code", "copilot-cli"} {
		w.expectRuns(agent, "git status", true)
	}
	w.must("guard install; guard doctor")
	if output := w.must(start); strings.Contains(output, "systemMessage") {
		t.Error(output)
	}
	w.expectRuns("copilot-cli", "git add -A", false)
}
