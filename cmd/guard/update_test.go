//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestUpdateRefuses(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	p.copyDir("channel", "first")
	p.publish("")
	m := p.colleague()
	p.publish(p.dist("1.1.0", "") + p.policy("saturday"))
	p.release(0, "keygen --no-password strangers")
	p.copyDir("channel", "good")
	const manifest, keyList, ownBinary = "channel/manifest.json", "channel/keys.json", "current.binaries." + thisPlatform
	binary, policy, remembered := p.binaryFile(), p.policyFile(), m.read(channelState)
	change := func(name, old, with string) { p.write(name, strings.Replace(p.read(name), old, with, 1)) }
	endless := func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 4096))
		}
	}
	loginPage := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "\n<!doctype html><title>Sign in</title>") }
	for _, test := range []struct {
		name, cause string
		spoil       func()
	}{
		{"no signature", "manifest.json.minisig: it is missing", func() { p.remove(manifest + ".minisig") }},
		{"no signature on the key list", "keys.json.minisig: it is missing", func() { p.remove(keyList + ".minisig") }},
		{"an empty signature", "signature is damaged", func() { p.write(manifest+".minisig", "") }},
		{"a stranger's signature", "manifest.json: its signature is by a wrong or revoked key", func() { p.sign(manifest, "strangers/signing.key") }},
		{"the root's signature", "manifest.json: its signature is by a wrong or revoked key", func() { p.sign(manifest, "keys/root.key") }},
		{"a key list by the signing key", "keys.json: its signature is by a wrong", func() { p.sign(keyList, "keys/signing.key") }},
		{"a key list as the manifest", "not a guard manifest", func() { p.write(manifest, p.read(keyList)); p.sign(manifest, "keys/signing.key") }},
		{"a changed key list", "keys.json: its signature does not match", func() { p.editJSON(keyList, "sequence", 9) }},
		{"a changed manifest", "manifest.json: its signature does not match", func() { change(manifest, "1.1.0", "1.1.1") }},
		{"a changed binary", "hash is not the one in the signed manifest", func() { change(binary, "exec", "EXEC") }},
		{"a changed policy", ".toml: its SHA-256 hash is not", func() { change(policy, "Not today", "Not TODAY") }},
		{"another platform's binary", "another platform's binary", func() { p.signIn(ownBinary, "\x7fELF\nbuild\tGOOS=plan9\n") }},
		{"no binary for this platform", "no binary for this platform", func() { change(manifest, thisPlatform, "plan9/386"); p.sign(manifest, "keys/signing.key") }},
		{"a file outside the channel", "is not usable", func() { p.resign(ownBinary+".name", "../guard") }},
		{"another channel", `belongs to the channel "beta"`, func() { p.resign("channel", "beta") }},
		{"a newer format", "needs a newer guard", func() { p.resign("format", 2) }},
		{"a replay", "older than one already seen", func() { p.copyDir("first", "channel") }},
		{"a number used twice", "already seen", func() { p.resign("sequence", 2) }},
		{"an expired manifest", "manifest.json: it expired on 2001-02-03", func() { p.resign("expires", "2001-02-03T00:00:00Z") }},
		{"an expired key list", "keys.json: it expired on 2001-02-03", func() {
			p.editJSON(keyList, "expires", "2001-02-03T00:00:00Z")
			p.sign(keyList, "keys/root.key")
		}},
		{"a short file", "cut off", func() { p.write(binary, p.read(binary)[:20]) }},
		{"a dropped connection", "cut off after 2 bytes", func() {
			p.answer(binary, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", "50")
				fmt.Fprint(w, "#!")
			})
		}},
		{"an endless binary", "endless", func() { p.answer(binary, endless) }},
		{"an endless manifest", "endless", func() { p.answer(manifest, endless) }},
		{"endless redirects", "redirects without end", func() { p.answer(binary, http.RedirectHandler(filepath.Base(binary), http.StatusFound).ServeHTTP) }},
		{"a 404", "404 Not Found", func() { p.remove(binary) }},
		{"a 500", "500 Internal Server Error", func() { p.answer(policy, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(500) }) }},
		{"a login page for the key list", "login page", func() { p.answer(keyList, loginPage) }},
		{"a login page for the binary", "login page", func() { p.answer(binary, loginPage) }},
		{"an empty binary", "fails its self-test: it does not run", func() { p.signIn(ownBinary, "") }},
		{"a binary that never denies", "fails its self-test", func() { p.signIn(ownBinary, releaseScript(t, "1.1.0", neverDenies)) }},
		{"a binary of another version", "says that it is version 0.9.0", func() { p.signIn(ownBinary, releaseScript(t, "0.9.0", "")) }},
		{"a policy that does not parse", "can't read the policy", func() { p.signIn("current.policy", "[[deny") }},
		{"a binary that can't register", "1.1.0 was rolled back: it could not register its hooks: it crashed", func() {
			p.signIn(ownBinary, releaseScript(t, "1.1.0", cannotRegister))
		}},
	} {
		test.spoil()
		t.Run(test.name, func(t *testing.T) { colleague{sandbox{t, m.home, m.env}, m.binary}.refuses(test.cause) })
		p.intercept.Store(nil)
		p.copyDir("good", "channel")
		m.write(channelState, remembered)
	}
	m.has("1.0.0", "friday")
	m.expect(0, "update", "Updated guard from 1.0.0 to 1.1.0.\nUpdated the team's policy.")
	m.has("1.1.0", "saturday")
}

func TestCheckOnlyReports(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	m := p.colleague()
	m.expect(0, "update --check", "guard 1.0.0 is up to date.")
	p.publish(p.dist("1.1.0", "") + p.policy("saturday"))
	remembered := m.read(channelState)
	m.expect(0, "update --check", "guard 1.1.0 is available, and this is 1.0.0", "A new team policy is available.")
	if m.has("1.0.0", "friday"); m.read(channelState) != remembered {
		t.Error("--check wrote the state")
	}
	p.remove("channel/manifest.json.minisig")
	m.expect(1, "update --check", "missing")
}

func TestRollbackHoldsUntilTheNextRelease(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	m := p.colleague()
	p.publish(p.dist("1.1.0", "") + p.policy("saturday"))
	m.expect(0, "update")
	m.expect(0, "update --rollback", "Went back from 1.1.0 to 1.0.0")
	m.has("1.0.0", "saturday")
	m.expect(1, "update --rollback", "no previous binary")

	p.publish(p.policy("sunday"))
	m.expect(0, "update", "1.0.0 stays: 1.1.0 was rolled back")
	m.has("1.0.0", "sunday")
	p.publish(p.dist("1.2.0", ""))
	m.expect(0, "update", "from 1.0.0 to 1.2.0")

	// What is held is the release that was running, and not one that has merely been offered.
	p.publish(p.dist("1.3.0", ""))
	p.answer(p.binaryFile(), http.NotFound)
	m.refuses("404")
	m.expect(0, "update --rollback", "from 1.2.0 to 1.0.0")
	p.intercept.Store(nil)
	m.expect(0, "update", "from 1.0.0 to 1.3.0")
}

func TestRollbackBringsBackAPolicyThatTheOldBinaryReads(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, predatesWeekend)
	m := p.colleague()
	p.publish(p.dist("1.1.0", "") + p.policy("saturday"))
	m.expect(0, "update")
	m.expect(0, "update --rollback", "the one before is back too")
	m.has("1.0.0", "friday")
	if report, _ := m.installed("doctor").CombinedOutput(); strings.Contains(string(report), "was changed on this machine") {
		t.Errorf("%s", report)
	}
	m.refuses("can't read the policy", "1.1.0, which was rolled back on this machine")
	if offered := p.manifest("current.policy.sha256"); !strings.Contains(m.read(channelState), `"policy_hash": "`+offered) {
		t.Error("the fleet would not learn that this machine lacks the offered policy")
	}
}

func TestAChannelsEmptiedPolicyIsTold(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	m := p.colleague()
	p.write("empty.toml", "")
	p.publish("--policy empty.toml", "drops the deny rule")
	m.expect(0, "sync", "It is empty now")
	m.expect(0, "doctor", "policy: built-in, team (empty)")
}

func TestAKeyThatIsTooNewCostsOneRuleAndNoUpdate(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	m := p.colleague()
	p.publish(p.dist("1.1.0", "") + p.policy("saturday"))
	p.signIn("current.policy", p.read("saturday.toml")+"[[deny]]\nid = 'new'\ncommand = 'ls'\nmoon = 'full'\n")
	m.expect(0, "update", "Updated guard from 1.0.0 to 1.1.0.\nUpdated the team's policy.")
	m.expect(0, "rules", "saturday", `unknown key "moon"`)
}

func TestASettingsFileThatWasBrokenAlreadyHoldsNoReleaseBack(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	m := p.colleague()
	m.write(".codex/config.toml", "[[broken")
	m.expect(1, "register-hooks", "config.toml")
	p.publish(p.dist("1.1.0", ""))
	m.expect(0, "update")
	m.has("1.1.0", "friday")
}

func TestDoctorSaysHowStaleTheRulesAre(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	m := p.colleague()
	diagnoses := func(text string) {
		t.Helper()
		if report, _ := m.installed("doctor --json").Output(); !strings.Contains(string(report), text) {
			t.Fatalf("want %q in:\n%s", text, report)
		}
	}
	p.answer("keys.json", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	m.editJSON(channelState, "status.checked", time.Now().Add(-100*time.Hour))
	m.refuses("can't be reached")
	diagnoses("updates are not arriving")
	diagnoses("4 days ago")
	m.editJSON(channelState, "status.expires", "2001-02-03T12:00:00Z")
	diagnoses("channel expired on 2001-02-0")
	m.has("1.0.0", "friday")

	m.remove(teamPolicyFile)
	diagnoses("policy is missing or was changed")
	p.intercept.Store(nil)
	m.expect(0, "update", "Updated the team's policy")
	m.has("1.0.0", "friday")
}

func TestAPackageManagersBinaryIsLeftAlone(t *testing.T) {
	t.Parallel()
	p, m := newPublisher(t, ""), newColleague(t)
	const cellar = "brew/Cellar/guard/0.0.0/bin/guard"
	standIn, _ := exec.LookPath("guard")
	content, _ := os.ReadFile(standIn)
	m.binary = m.path(cellar)
	// A file that this process wrote may be held open by another test's child, and then can't be run.
	m.outcome(exec.Command("sh", "-c", `mkdir -p "${1%/*}" && cp "$0" "$1" && chmod +x "$1"`, standIn, m.binary), 0)
	m.expect(0, strings.Join(p.joinOptions(), " "), "belongs to Homebrew")
	p.publish(p.dist("1.1.0", "") + p.policy("saturday"))
	m.expect(0, "update", "guard 1.1.0 is available", "run `brew upgrade guard`", "Updated the team's policy")
	m.has(version, "saturday")
	p.signIn("current.policy", "version = 99")
	p.resign("sequence", 9)
	m.refuses("can't read the policy", "run `brew upgrade guard`")
	if m.read(cellar) != string(content) {
		t.Error("the binary changed")
	}
}

func TestJoining(t *testing.T) {
	t.Parallel()
	p, m := newPublisher(t, ""), newColleague(t)
	p.release(0, "keygen --no-password strangers")
	join := func(channel, key string) *exec.Cmd {
		return m.guard("install", "--channel", channel, "--root-key", p.path(key))
	}
	m.outcome(join(p.url, "strangers/root.pub"), 1, "has not joined", "wrong or revoked key")
	m.outcome(join(p.url, "keys/root.key"), 1, "not a minisign public key")
	m.expect(1, "update", "this machine has no channel")

	// Joining again forgets nothing that has been seen.
	p.copyDir("channel", "first")
	p.publish("")
	m.outcome(join(p.path("channel"), "keys/root.pub"), 0, "Fetched the team's policy")
	m.has(version, "friday")
	p.copyDir("first", "channel")
	m.outcome(join(p.path("channel"), "keys/root.pub"), 1, "already seen")

	// A new root key takes a new channel, and the old one's policy goes.
	p.release(1, "publish --keys strangers --to channel --dist 1.0.0", "another root key")
	p.release(0, "publish --keys strangers --to second --dist 1.0.0")
	if m.outcome(join(p.path("second"), "strangers/root.pub"), 0); m.hookDenies("make friday") {
		t.Error("the old channel's policy still applies")
	}
}

func TestInstallScript(t *testing.T) {
	t.Parallel()
	p, m := newPublisher(t, ""), newColleague(t)
	tools := filepath.Join(m.home, "..", "tools")
	for _, name := range strings.Fields("uname tr grep cut mktemp rm cp chmod dirname sha256sum shasum") {
		if path, err := exec.LookPath(name); err == nil {
			_ = os.Symlink(path, filepath.Join(tools, name))
		}
	}
	script := func(channel string) *exec.Cmd {
		command := exec.Command("sh", p.path("channel/install.sh"), channel)
		command.Env = m.env
		return command
	}
	p.copyDir("channel", "changed")
	p.write("changed/"+filepath.Base(p.binaryFile()), "#!/bin/sh\necho it ran")
	m.outcome(script(p.path("changed")), 1, "does not have the SHA-256 hash")
	m.outcome(script(p.path("nowhere")), 1, "could not be fetched")
	// This PATH has no curl, so nothing could be sent.
	m.outcome(script("http://channel.invalid"), 1, "plain HTTP is for loopback only")
	m.outcome(script(p.path("channel")), 0, "Joined the channel")
	if !m.hookDenies("make friday") {
		t.Error("the policy does not apply")
	}
}

func TestAPrivateChannel(t *testing.T) {
	t.Parallel()
	p, m := newPublisher(t, ""), newColleague(t)
	var token atomic.Value
	var redirected atomic.Int64
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if redirected.Add(1); r.Header.Get("Authorization") != "" {
			t.Error("the token followed a redirect to another server")
		}
		http.ServeFile(w, r, p.path("channel"+r.URL.Path))
	}))
	defer storage.Close()
	p.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer ", token.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			http.Redirect(w, r, storage.URL+r.URL.Path, http.StatusFound)
		}
		return true
	})))
	with := func(value string, command *exec.Cmd) *exec.Cmd {
		command.Env = append([]string{"GUARD_CHANNEL_TOKEN=" + value}, command.Env...)
		return command
	}
	token.Store("first-secret")
	m.outcome(m.guard(p.joinOptions()...), 1, "401", "GUARD_CHANNEL_TOKEN")
	m.outcome(with("first-secret", m.guard(p.joinOptions()...)), 0)
	m.expect(0, "update", "to 1.0.0")
	if info, err := os.Stat(m.path(".local/state/guard/channel-token")); err != nil || info.Mode().Perm() != 0o600 || strings.Contains(m.read(channelState), "secret") {
		t.Errorf("the token is not private: %v, %v", info, err)
	}

	// A token that works replaces the stored one, and one that fails does not.
	token.Store("second-secret")
	m.refuses("401")
	m.expect(0, "doctor", "set GUARD_CHANNEL_TOKEN and run `guard sync`")
	m.expect(0, "init --reminder", `"Authorization: Bearer $GUARD_CHANNEL_TOKEN" | curl -fsSL -H @-`)
	m.outcome(with("second-secret", m.installed("update")), 0)
	m.outcome(with("typo", m.installed("update")), 1, "401")
	if m.expect(0, "update"); redirected.Load() == 0 {
		t.Error("nothing was redirected")
	}
}

func TestHooksNeverMissDuringUpdates(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	m := p.colleague()
	var watchers sync.WaitGroup
	var finished atomic.Bool
	defer func() { finished.Store(true); watchers.Wait() }()
	watchers.Go(func() {
		for !finished.Load() {
			if !m.hookDenies("make friday") {
				t.Error("the hook missed")
			}
		}
	})
	// A gap between two renames is too short for a hook call to find reliably.
	watchers.Go(func() {
		for !finished.Load() {
			if info, err := os.Stat(m.binary); err != nil || info.Mode().Perm() != 0o755 {
				t.Errorf("the binary is not there to run: %v", err)
				return
			}
		}
	})
	for round := 1; round <= 6; round++ {
		next := fmt.Sprintf("1.%d.0", round)
		options := p.dist(next, "") + p.policy("friday")
		p.write("friday.toml", p.read("friday.toml")+"# "+next)
		p.publish(options)
		var updates sync.WaitGroup
		var swaps atomic.Int64
		for range 3 {
			updates.Go(func() {
				output, err := m.installed("update").CombinedOutput()
				if swaps.Add(int64(strings.Count(string(output), "Updated guard"))); err != nil {
					t.Errorf("%v: %s", err, output)
				}
			})
		}
		if updates.Wait(); swaps.Load() != 1 {
			t.Errorf("%d updaters replaced the binary", swaps.Load())
		}
		m.has(next, "friday")
	}
}

func TestAKilledUpdateLeavesAWorkingGuard(t *testing.T) {
	t.Parallel()
	p, random := newPublisher(t, ""), rand.New(rand.NewPCG(6, 6))
	m := p.colleague()
	var span time.Duration
	const rounds = 16
	for round := range rounds + 1 {
		next := fmt.Sprintf("2.%d.0", round)
		options := p.dist(next, "") + p.policy("friday")
		p.write("friday.toml", p.read("friday.toml")+"# "+next)
		p.publish(options)
		update, start := m.installed("update"), time.Now()
		update.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		update.Env = append([]string{"TMPDIR=" + m.home}, m.env...)
		wait := startFamily(t, update)
		// The first round measures an update, and each later one is killed in its own slice of that time.
		if round > 0 {
			time.Sleep(time.Duration((float64(round-1) + random.Float64()) / rounds * float64(span)))
			_ = syscall.Kill(-update.Process.Pid, syscall.SIGKILL)
		}
		if wait(); round == 0 {
			span = time.Since(start)
		}
		if !m.hookDenies("make friday") {
			t.Fatalf("the hook misses after round %d", round)
		}
	}
	// The point that matters most is not left to chance: swapped in, but not yet registered.
	p.publish(p.dist("3.0.0", `[ "$1" != register-hooks ] || { kill -9 $PPID; exit; }`) + p.policy("saturday"))
	m.expect(-1, "update")
	m.has("3.0.0", "friday")
	m.expect(0, "update")
	m.has("3.0.0", "saturday")
}
