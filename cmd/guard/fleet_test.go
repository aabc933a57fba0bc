//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"guard/internal/places"
)

func newFleetMember(t *testing.T) (s sandbox, url string) {
	s = newSandbox(t)
	s.env = append(s.env, "GUARD_ENROLL_TOKEN=the-enrolment-token-of-this-test")
	url = s.serveFleet()
	return s, url
}

// expectFleet compares the status, in its order, as "user state, …", and returns it.
func (s sandbox) expectFleet(want string) string {
	s.Helper()
	status, _ := s.guard("fleet", "status", "--json").Output() // It exits 1 unless all are protected.
	var got []string
	for _, machine := range gjson.GetBytes(status, "machines").Array() {
		got = append(got, machine.Get("user").Str+" "+machine.Get("state").Str)
	}
	if strings.Join(got, ", ") != want {
		s.Fatalf("want %s, got %s", want, status)
	}
	return string(status)
}

// expectEvents compares one field of the history's events of a kind, the oldest first.
func (s sandbox) expectEvents(kind, field string, want ...string) {
	s.Helper()
	history := s.outcome(s.guard("fleet", "events", "--kind", kind, "--json"), 0)
	var got []string
	for line := range strings.Lines(history) {
		got = append(got, gjson.Get(line, field).String())
	}
	if !slices.Equal(got, want) {
		s.Fatalf("want %q, got %s", want, history)
	}
}

// hookFor returns the hook, with a command of Claude Code's on its input.
func (s sandbox) hookFor(command string) *exec.Cmd {
	const call = `{"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": "/", "tool_input": {"command": %q}}`
	hook := s.guard("hook", "claude-code")
	hook.Stdin = strings.NewReader(fmt.Sprintf(call, command))
	return hook
}

func TestOnlyCommandsThatRanUnderReportCommandsAreSent(t *testing.T) {
	s, url := newFleetMember(t)
	s.writeSettings("{}")
	s.mustRun("install", "--no-schedule")
	const key = "report_commands = true\n"
	s.write(".config/guard/policy.toml", key)
	s.outcome(s.hookFor("git add -A"), 0, "git-add-all")
	s.write(teamPolicyFile, key)
	s.outcome(s.hookFor("git add --all"), 0, "git-add-all")
	s.mustRun("install", "--no-schedule", "--fleet", url)
	s.mustRun("sync")
	s.outcome(s.guard("doctor"), 0, "sends the fleet each command")
	s.expectEvents("stop", "command", "", "git add --all")

	s.outcome(s.hookFor("git add --all"), 0, "git-add-all")
	s.write(teamPolicyFile, stopsMake("monday"))
	s.mustRun("sync")
	s.expectEvents("stop", "command", "", "git add --all", "")
}

func TestEachAccountIsExaminedWithItsOwnRights(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can take on another account's rights")
	}
	s, url := newFleetMember(t)
	work := filepath.Dir(s.home)
	homes := filepath.Join(work, "system", "home")
	err := errors.Join(os.Chmod(filepath.Dir(work), 0o755), os.MkdirAll(filepath.Join(homes, "no-agent"), 0o755))
	for n, name := range []string{"ann", "bob", "jailed"} {
		id, home := 61_000+n, filepath.Join(homes, name)
		profile := filepath.Join(home, ".claude")
		err = errors.Join(err, os.MkdirAll(profile, 0o755), os.Chown(profile, id, id))
		if name != "jailed" {
			err = errors.Join(err, os.Chown(home, id, id))
		}
		if name != "ann" {
			// Root could read these settings, and would find nothing wrong.
			err = errors.Join(err, os.WriteFile(filepath.Join(home, claudeSettings), []byte("{}"), 0o600))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	s.mustRun("install", "--system", "--fleet", url)
	s.mustRun("sync", "--system")
	status := s.expectFleet("bob unprotected, jailed unprotected, ann protected, root protected")
	if strings.Contains(status, "could not examine") {
		t.Error(status)
	}
}

func TestEachAccountsEventsArriveOnce(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can take on another account's rights")
	}
	s, url := newFleetMember(t)
	work := filepath.Dir(s.home)
	if err := os.Chmod(filepath.Dir(work), 0o755); err != nil {
		t.Fatal(err)
	}
	s.mustRun("install", "--system", "--fleet", url)
	ids := map[string]int{"ann": 61_000, "bob": 61_001}
	override := func(name string) {
		id, home := ids[name], filepath.Join(work, "system", "home", name)
		profile := filepath.Join(home, ".claude")
		err := errors.Join(os.MkdirAll(profile, 0o755), os.Chown(profile, id, id), os.Chown(home, id, id))
		if err != nil {
			t.Fatal(err)
		}
		hook := s.hookFor("GUARD_OK=1 git stash clear")
		// The test's own binary is in a folder that only root can enter.
		hook.Path = gjson.Get(s.read("../system/etc/guard/install.json"), "binary").Str
		hook.Dir = home
		hook.Env = append(slices.Clone(s.env), "HOME="+home)
		hook.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}}
		s.outcome(hook, 0)
	}
	override("ann")
	override("bob")
	s.mustRun("sync", "--system")
	s.mustRun("sync", "--system")
	s.expectEvents("override", "user", "ann", "bob")

	// The new row has no note of the last event, so it gets the whole log again.
	host, _ := os.Hostname()
	s.mustRun("fleet", "remove", "ann@"+host)
	override("ann")
	s.mustRun("sync", "--system")
	s.expectEvents("override", "user", "ann", "bob", "ann")

	// Root could read this log, but bob can't.
	override("ann")
	logOf := func(name string) string {
		return places.State{Home: filepath.Join(work, "system", "home", name)}.File(places.LogFile)
	}
	if err := errors.Join(os.Remove(logOf("bob")), os.Symlink(logOf("ann"), logOf("bob"))); err != nil {
		t.Fatal(err)
	}
	s.mustRun("sync", "--system")
	s.expectEvents("override", "user", "ann", "bob", "ann", "ann")

	override("ann")
	s.mustRun("uninstall", "--system")
	s.expectEvents("override", "user", "ann", "bob", "ann", "ann", "ann")
}

func TestAnEmptiedPolicyIsInTheHistory(t *testing.T) {
	r := newPolicyRepository(t)
	s, url := newFleetMember(t)
	s.writeSettings("{}")
	s.mustRun("install", "--no-schedule", "--policy", r.url, "--fleet", url)
	s.mustRun("sync")
	r.push("")
	s.mustRun("sync")
	s.outcome(s.guard("fleet", "events", "--kind", "update"), 0, "is empty, so no rule of the team's is in force")
}

func TestACopiedStateFolderBecomesAMachineOfItsOwn(t *testing.T) {
	s, url := newFleetMember(t)
	s.writeSettings("{}")
	s.mustRun("install", "--no-schedule", "--fleet", url)
	membership := filepath.Join(s.home, fleetState)
	image, err := os.ReadFile(membership)
	if err != nil {
		t.Fatal(err)
	}
	s.mustRun("sync")
	s.writeSettings(`{"disableAllHooks": true}`)
	_ = s.guard("sync").Run() // It exits 1 on an unprotected machine.
	user := gjson.GetBytes(image, "enrolled.user").Str
	s.expectFleet(user + " unprotected")

	s.writeSettings("{}")
	err = os.WriteFile(membership, image, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	s.mustRun("sync")
	s.mustRun("sync")
	s.expectFleet(user + " unprotected, " + user + " protected")
}
