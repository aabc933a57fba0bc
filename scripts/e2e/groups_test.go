//go:build e2e

package e2e

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// groupsPolicy stops one group, and exempts one member until a day.
const groupsPolicy = `version = 2
groups = { infra = ["ann"] }

[[deny]]
id = "infra-plans-first"
command = ["make apply", "make destroy"]
when.who = "infra"
reason = "Plan first."

[[pass]]
id = "ann-migrates"
command = "make destroy"
when.who = "ann@workstation"
until = %s
`

func writeGroupsPolicy(daysLeft int) string {
	until := time.Now().UTC().AddDate(0, 0, daysLeft).Format(time.DateOnly)
	return "cat >~/team.toml <<'END'\n" + fmt.Sprintf(groupsPolicy, until) + "END\n"
}

// advanceGuardsClock lets days pass for the installed guard. A workstation shares its host's clock, and Go
// reads that without libc, so this changes the constant by which time.Now converts from the Unix epoch.
func (w *workstation) advanceGuardsClock(days uint32) {
	if runtime.GOARCH != "amd64" {
		w.Skip("only amd64's instructions hold the constant in one piece")
	}
	const secondsFrom1885To1970, day = 2_682_288_000, 24 * 60 * 60
	file := filepath.Join(w.state, "home", ".local", "bin", "guard")
	program, err := os.ReadFile(file)
	if err != nil {
		w.Fatal(err)
	}
	present := binary.LittleEndian.AppendUint32(nil, secondsFrom1885To1970)
	later := binary.LittleEndian.AppendUint32(nil, secondsFrom1885To1970+days*day)
	if !bytes.Contains(program, present) {
		w.Fatal("this Go's time.Now has no such constant")
	}
	err = os.WriteFile(file, bytes.ReplaceAll(program, present, later), 0o755)
	if err != nil {
		w.Fatal(err)
	}
}

func TestAGroupsRuleStopsClaudeCodeForOneAccount(t *testing.T) {
	t.Parallel()
	const push = "cp ~/team.toml ~/rules; git -C ~/rules add team.toml; git -C ~/rules commit -qm Rules; "
	join := func(t *testing.T, login, claimed string) *workstation {
		w := newWorkstation(t, "claude-code")
		w.prelude += fmt.Sprintf("export USER=%[1]s LOGNAME=%[1]s; ", claimed)
		w.must("sed -i s/^dev:/" + login + ":/ /etc/passwd; git init -q -b main ~/rules")
		w.must(writeGroupsPolicy(1) + push + "guard install --policy ~/rules")
		return w
	}
	t.Run("outside the group", func(t *testing.T) {
		t.Parallel()
		w := join(t, "bob", "ann")
		w.expectRuns("claude-code", "make apply", true)
		w.expect(0, "guard rules", "for infra (not you)")
	})
	t.Run("in the group", func(t *testing.T) {
		t.Parallel()
		w := join(t, "ann", "bob")
		w.expectRuns("claude-code", "make apply", false)
		w.expectRuns("claude-code", "make destroy", true)
		w.expect(0, "guard doctor", "ann-migrates", "(applies to you)", "until 2")

		w.advanceGuardsClock(2)
		w.expectRuns("claude-code", "make destroy", false)
		w.expect(0, "~/.local/bin/guard rules", "ann-migrates", "ended after 2")
		w.expect(0, writeGroupsPolicy(0)+push+"~/.local/bin/guard update", "Updated the team's policy")
	})
}

func TestTheReleasedBinaryKeepsItsRulesWhenTheTeamTakesUpGroups(t *testing.T) {
	t.Parallel()
	oldGuard, _ := released(t)
	w := newWorkstation(t, "claude-code")
	w.must("cp $(command -v guard) ~/new-guard; cat >~/team.toml <<'END'\n" + teamPolicy + "END")
	const publish = "~/new-guard release publish --keys ~/keys --to ~/channel --policy ~/team.toml"
	w.must("~/new-guard release keygen --no-password ~/keys; " + publish)
	w.must(oldGuard + " install --channel ~/channel --root-key ~/keys/root.pub")

	w.expect(1, writeGroupsPolicy(1)+"sed -i /^version/d ~/team.toml; "+publish, "need `version = 2`")
	w.must(writeGroupsPolicy(1) + publish)
	w.expect(1, "guard update", "needs a newer guard")
	w.expectRuns("claude-code", "make friday", false)
}
