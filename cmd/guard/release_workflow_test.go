//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// workflow runs scripts/release-github with stand-ins for gh and for the build.
type workflow struct{ publisher }

func newWorkflow(t *testing.T) workflow {
	w := workflow{newPublisher(t, "")}
	w.addTools("jq mktemp rm mkdir cp cmp grep sort tail dirname")
	for name, source := range map[string]string{"gh": "testdata/gh-stand-in.sh", "release-github": "../../scripts/release-github"} {
		script, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		w.addScript(name, string(script))
	}
	w.addScript("release", `#!/bin/sh
		version=${1#v} keys=$2 to=$3 && shift 3
		guard release publish --keys "$keys" --to "$to" --dist "$version" --url "$GUARD_CHANNEL" "$@" &&
		echo package >"$to/guard_${version}_linux_amd64.deb"`)
	// The workflow has no ledger, so a release is all that it knows of earlier manifests.
	w.remove("keys/published.txt")
	return w
}

func (w workflow) run(exitCode int, args string, texts ...string) {
	w.Helper()
	command := exec.Command(w.path("../tools/release-github"), strings.Fields("keys "+args)...)
	command.Env, command.Dir = append([]string{"GUARD_CHANNEL=github://127.0.0.1:1/acme/guard"}, w.env...), w.home
	w.outcome(command, exitCode, texts...)
	w.remove("keys/published.txt")
}

func (w workflow) commitPolicy(day string) {
	w.policy(day)
	w.write("team.toml", w.read(day+".toml"))
}

// delivers checks what a machine gets from one published release alone.
func (w workflow) delivers(release, version, day string) {
	w.Helper()
	if _, err := os.Stat(w.path("releases/" + release + "/.draft")); err == nil {
		w.Fatal(release, "is a draft")
	}
	m := newColleague(w.T)
	m.outcome(m.guard("install", "--channel", w.path("releases/"+release), "--root-key", w.path("keys/root.pub")), 0)
	m.expect(0, "update")
	m.has(version, day)
}

func TestTheWorkflowRecoversFromAFailureAtEachStep(t *testing.T) {
	t.Parallel()
	w := newWorkflow(t)
	w.write("releases/channel/.empty-and-immutable", "")
	w.run(0, "", "Nothing new")
	w.commitPolicy("friday")
	for _, step := range []string{"list --limit", "create channel-1", "upload channel-1", "edit channel-1"} {
		w.write("fail-at", step)
		w.run(1, "v1.0.0", "HTTP 502")
	}
	w.run(0, "v1.0.0", "Published manifest 1")
	w.delivers("channel-1", "1.0.0", "friday")
	w.commitPolicy("saturday")
	w.write("fail-at", "download channel-1")
	w.run(1, "", "HTTP 502")
	w.run(0, "", "Published manifest 2")
	w.delivers("channel-2", "1.0.0", "saturday")
	w.dist("1.1.0", "")
	w.run(0, "v1.1.0")
	w.run(0, "--back-to 1.0.0")
	w.delivers("channel-4", "1.0.0", "saturday")
	if w.read("releases/channel-4/guard_1.0.0_linux_amd64.deb") == "" {
		t.Error("the package was dropped")
	}
}

func TestTheWorkflowRenewsAndWarns(t *testing.T) {
	t.Parallel()
	w := newWorkflow(t)
	w.commitPolicy("friday")
	w.run(0, "", "Published manifest 1")
	w.run(0, "", "Nothing new")
	w.run(0, "--expires 59d", "Published manifest 2")
	w.write("team.toml", "[[broken")
	w.run(1, "", "Published manifest 3", "guard refused the change")
	w.delivers("channel-3", version, "friday")
	w.commitPolicy("friday")
	w.run(0, "", "Nothing new")
	for _, test := range []struct {
		days, exitCode int
		level          string
	}{{80, 0, "warning"}, {20, 1, "error"}} {
		w.editJSON("keys/keys.json", "expires", time.Now().UTC().AddDate(0, 0, test.days).Format(time.RFC3339))
		w.sign("keys/keys.json", "keys/root.key")
		w.run(test.exitCode, "", "Published manifest", fmt.Sprintf("::%s::the list of signing keys expires", test.level))
	}
	w.release(0, "rotate --keys keys")
	w.run(1, "", "--adopt")
	w.run(0, "--adopt", "Published manifest 6")
	w.delivers("channel-6", version, "friday")
}

func TestTheWorkflowKeepsTheReleaseNamedChannelCurrent(t *testing.T) {
	t.Parallel()
	w := newWorkflow(t)
	w.publish("--url " + w.url + "/releases/download/channel")
	w.copyDir("channel", "releases/channel")
	w.write("releases/channel/.mutable", "")
	w.commitPolicy("saturday")
	w.write("fail-at", "upload channel")
	w.run(1, "", "Published manifest 3", "run this again")
	w.run(0, "", "Nothing new")
	w.delivers("channel", "1.0.0", "saturday")
	w.remove("releases/channel/.mutable")
	w.commitPolicy("sunday")
	w.run(1, "", "If it is immutable")
	w.run(0, "--url github://127.0.0.1:1/acme/guard")
	w.delivers("channel-5", "1.0.0", "sunday")
}

func TestNoWaitingRunOfTheWorkflowIsCancelled(t *testing.T) {
	text, err := os.ReadFile("../../.github/workflows/release.yml")
	if err != nil || !strings.Contains(string(text), "concurrency:\n  group: release\n  queue: max ") {
		t.Errorf("the workflow does not queue its runs: %v", err)
	}
}
