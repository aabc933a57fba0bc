//go:build unix

package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"aead.dev/minisign"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// A release in these tests is a shell script that runs the test binary under another version.
func init() {
	version = cmp.Or(os.Getenv("GUARD_TEST_VERSION"), version)
	_ = os.Unsetenv("GUARD_TEST_VERSION")
}

// Faults that a release can have. Each is a line of its script.
const (
	neverDenies     = `[ "$1" != hook ] || exit 0`
	cannotRegister  = `[ "$1" != register-hooks ] || { echo "it crashed" >&2; exit 1; }`
	predatesWeekend = `[ "$1" != test ] || ! grep -q saturday "$3" || { echo "unknown key"; exit 1; }`
)

const thisPlatform = runtime.GOOS + "/" + runtime.GOARCH

func releaseScript(t *testing.T, version, fault string) string {
	standIn, err := exec.LookPath("guard")
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("#!/bin/sh\n%s\nGUARD_TEST_VERSION=%s exec '%s' \"$@\"\n", fault, version, standIn)
}

func (s sandbox) path(name string) string { return filepath.Join(s.home, name) }

func (s sandbox) read(name string) string {
	content, _ := os.ReadFile(s.path(name))
	return string(content)
}

func (s sandbox) write(name, content string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o755), os.WriteFile(s.path(name), []byte(content), 0o644)); err != nil {
		s.Fatal(err)
	}
}

func (s sandbox) remove(name string) {
	if err := os.RemoveAll(s.path(name)); err != nil {
		s.Fatal(err)
	}
}

func (s sandbox) copyDir(from, to string) {
	s.remove(to)
	if err := os.CopyFS(s.path(to), os.DirFS(s.path(from))); err != nil {
		s.Fatal(err)
	}
}

func (s sandbox) editJSON(name, path string, value any) {
	edited, err := sjson.Set(s.read(name), path, value)
	if err != nil {
		s.Fatal(err)
	}
	s.write(name, edited)
}

// outcome checks a command's exit code, and that its output holds each text.
func (s sandbox) outcome(command *exec.Cmd, exitCode int, texts ...string) string {
	s.Helper()
	output, _ := command.CombinedOutput()
	for _, text := range append(texts, "") {
		if code := command.ProcessState.ExitCode(); code != exitCode || !strings.Contains(string(output), text) {
			s.Fatalf("%s\nwant exit %d and %q, got exit %d:\n%s", command.Args, exitCode, text, code, output)
		}
	}
	return string(output)
}

// publisher has the folders keys and channel, and serves the latter on loopback.
type publisher struct {
	sandbox
	url string
	// intercept, when it is set, sees each request first and reports whether it has answered.
	intercept *atomic.Pointer[interceptor]
}

type interceptor func(http.ResponseWriter, *http.Request) bool

// newPublisher has published 1.0.0, with a policy that stops `make friday`.
func newPublisher(t *testing.T, fault string) publisher {
	p := publisher{sandbox: newSandbox(t), intercept: new(atomic.Pointer[interceptor])}
	files := http.FileServer(http.Dir(p.path("channel")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := p.intercept.Load(); intercept == nil || !(*intercept)(w, r) {
			files.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	p.release(0, "keygen --no-password keys")
	p.publish("--url " + p.url + p.dist("1.0.0", fault) + p.policy("friday"))
	return p
}

func (p publisher) release(exitCode int, args string, texts ...string) string {
	p.Helper()
	return p.outcome(p.guard(strings.Fields("release "+args)...), exitCode, texts...)
}

func (p publisher) publish(options string, texts ...string) {
	p.Helper()
	p.release(0, "publish --keys keys --to channel "+options, texts...)
}

func (p publisher) cannotPublish(options string, texts ...string) {
	p.Helper()
	before := p.read("channel/manifest.json")
	if p.release(1, "publish --keys keys --to channel "+options, texts...); p.read("channel/manifest.json") != before {
		p.Error("the manifest changed")
	}
}

// dist writes a folder as goreleaser would, and returns the option that names it.
func (p publisher) dist(version, fault string) string {
	p.write(version+"/build/guard", releaseScript(p.T, version, fault))
	p.write(version+"/metadata.json", fmt.Sprintf(`{"version": %q}`, version))
	p.write(version+"/artifacts.json", fmt.Sprintf(`[{"type": "Binary", "path": "dist/build/guard", "goos": %q, "goarch": %q}]`, runtime.GOOS, runtime.GOARCH))
	return " --dist " + version
}

// policy writes one that stops `make DAY`, and returns the option that names it.
func (p publisher) policy(day string) string {
	p.write(day+".toml", fmt.Sprintf("[[deny]]\nid = %q\ncommand = \"make %[1]s\"\nreason = \"Not today.\"\nstops = [\"make %[1]s\"]\n", day))
	return " --policy " + day + ".toml"
}

func (p publisher) manifest(path string) string {
	return gjson.Get(p.read("channel/manifest.json"), path).String()
}

func (p publisher) binaryFile() string {
	return "channel/" + p.manifest("current.binaries."+thisPlatform+".name")
}

func (p publisher) policyFile() string { return "channel/" + p.manifest("current.policy.name") }

// sign signs a file as it is, which `guard release publish` would refuse to.
func (p publisher) sign(name, keyFile string) {
	var key minisign.PrivateKey
	if err := key.UnmarshalText([]byte(p.read(keyFile))); err != nil {
		p.Fatal(err)
	}
	p.write(name+".minisig", string(minisign.Sign(key, []byte(p.read(name)))))
}

func (p publisher) resign(path string, value any) {
	p.editJSON("channel/manifest.json", path, value)
	p.sign("channel/manifest.json", "keys/signing.key")
}

// signIn puts any content in place of the file at a path of the manifest.
func (p publisher) signIn(path, content string) {
	p.write("channel/forced", content)
	p.resign(path, map[string]any{"name": "forced", "size": len(content), "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(content)))})
}

// answer replaces the server's answer for one file.
func (p publisher) answer(name string, handler http.HandlerFunc) {
	p.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/"+filepath.Base(name) {
			return false
		}
		handler(w, r)
		return true
	})))
}

const (
	installedGuard = ".local/bin/guard"
	teamPolicyFile = ".local/state/guard/team.toml"
	channelState   = ".local/state/guard/channel.json"
)

// colleague is a workstation with Claude Code's settings.
type colleague struct {
	sandbox
	binary string
}

func newColleague(t *testing.T) colleague {
	s := newSandbox(t)
	s.writeSettings("{}")
	return colleague{s, s.path(installedGuard)}
}

func (p publisher) joinOptions() []string {
	return []string{"install", "--channel", p.url, "--root-key", p.path("keys/root.pub")}
}

// colleague returns a workstation that has joined, and runs what the channel offers.
func (p publisher) colleague() colleague {
	m := newColleague(p.T)
	m.outcome(m.guard(p.joinOptions()...), 0, "Joined the channel")
	m.expect(0, "update")
	return m
}

func (m colleague) installed(args string) *exec.Cmd {
	command := exec.Command(m.binary, strings.Fields(args)...)
	command.Env, command.Dir = m.env, m.home
	return command
}

func (m colleague) expect(exitCode int, args string, texts ...string) {
	m.Helper()
	m.outcome(m.installed(args), exitCode, texts...)
}

// hookDenies calls the hook as Claude Code's settings have it.
func (m colleague) hookDenies(command string) bool {
	entry := gjson.Get(m.settings(), "hooks.PreToolUse.0.hooks.0")
	hook := exec.Command("sh", "-c", entry.Get("command").String())
	if entry.Get("args").Exists() {
		hook = exec.Command(entry.Get("command").String())
		for _, arg := range entry.Get("args").Array() {
			hook.Args = append(hook.Args, arg.String())
		}
	}
	payload, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": m.home, "tool_input": map[string]string{"command": command}})
	hook.Env, hook.Dir, hook.Stdin = m.env, m.home, strings.NewReader(string(payload))
	output, _ := hook.Output()
	return gjson.GetBytes(output, "hookSpecificOutput.permissionDecision").String() == "deny"
}

// has checks the installed version, and that the hook enforces that day's policy.
func (m colleague) has(version, day string) {
	m.Helper()
	m.expect(0, "--version", "guard version "+version+"\n")
	if !m.hookDenies("make " + day) {
		m.Fatalf("the hook passes `make %s`; the policy is:\n%s", day, m.read(teamPolicyFile))
	}
}

// refuses checks that an update fails for this cause, and changes nothing that protects the machine.
func (m colleague) refuses(causes ...string) {
	m.Helper()
	state := func() string { return m.read(installedGuard) + m.read(teamPolicyFile) + m.settings() }
	before := state()
	if m.expect(1, "update", append(causes, "the update failed")...); state() != before {
		m.Fatal("the binary, the policy or the settings changed")
	}
	if _, err := os.Stat(m.path(".local/bin/.guard.new")); err == nil {
		m.Error("the staged binary was left behind")
	}
}
