//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sharedFolders are in the host's home, and mounted in the container's.
const sharedFolders = ".claude .codex .gemini .qwen .copilot .config .cursor .kimi-code .augment Documents"

// handOver moves the shared folders to another machine, and hides the first one's home, as a container does.
func handOver(from, to sandbox) {
	_ = os.Rename(to.home+".hidden", to.home) // At first it is not hidden.
	for folder := range strings.FieldsSeq(sharedFolders) {
		if err := os.Rename(from.path(folder), to.path(folder)); err != nil {
			from.Fatal(err)
		}
	}
	if err := os.Rename(from.home, from.home+".hidden"); err != nil {
		from.Fatal(err)
	}
}

func TestAHostAndAContainerShareProfiles(t *testing.T) {
	t.Parallel()
	host, container := newSandbox(t), newSandbox(t)
	for folder := range strings.FieldsSeq(sharedFolders + " .config/opencode .config/crush Documents/Cline") {
		if err := os.MkdirAll(host.path(folder), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	expectSettled := func(machine sandbox) {
		t.Helper()
		machine.outcome(machine.guard("doctor"), 0, "Protected: 11 agents")
		output := machine.outcome(machine.guard("register-hooks"), 0)
		if strings.Contains(output, "updated") || strings.Contains(output, "added") {
			t.Errorf("the entries were rewritten:\n%s", output)
		}
	}
	host.mustRun("install")
	alone := host.read(claudeSettings)
	handOver(host, container)
	container.mustRun("install")
	expectSettled(container)
	handOver(container, host)
	expectSettled(host)

	handOver(host, container)
	container.outcome(container.guard("uninstall"), 0, "kept for another machine")
	handOver(container, host)
	expectSettled(host)
	if got := host.read(claudeSettings); got != alone {
		t.Errorf("the host's entry is not as it was:\n%s", got)
	}
	host.mustRun("uninstall")
	if left, _ := filepath.Glob(host.path(".[ac]*/*.*")); len(left) > 0 {
		t.Errorf("left behind: %v\n%q", left, host.read(".codex/config.toml"))
	}
}
