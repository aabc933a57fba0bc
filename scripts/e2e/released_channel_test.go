//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"
)

// releasedWorkstation has the released binary as $old, keys, and a policy in ~/team.toml.
func releasedWorkstation(t *testing.T) *workstation {
	oldGuard, _ := released(t)
	w := newWorkstation(t, "claude-code")
	w.prelude += "old=" + oldGuard + "; new=" + filepath.Join(oldGuard, "../../../bin/guard") + "; "
	w.must("cat >~/team.toml <<'END'\n" + teamPolicy + "END\n$new release keygen --no-password ~/keys")
	return w
}

func TestTheReleasedBinaryIsNotHarmedByAPolicyAlone(t *testing.T) {
	t.Parallel()
	w := releasedWorkstation(t)
	const publish = "$new release publish --keys ~/keys --to ~/channel --policy ~/team.toml"
	w.must(publish)
	w.expect(0, "$old install --channel ~/channel --root-key ~/keys/root.pub", "Fetched the team's policy")
	w.must("sed -i s/friday/sunday/ ~/team.toml; " + publish)
	w.expect(1, "guard update", "has no binary for this platform")
	w.expect(0, "guard doctor", "updates are not arriving")
	w.expect(0, "cmp $old ~/.local/bin/guard")
	w.expectRuns("claude-code", "make friday", false)
	w.expect(0, "$new install && guard update", "Updated the team's policy")
	w.expectRuns("claude-code", "make sunday", false)
}

func TestAGitHubChannelRollsBackToTheReleasedBinary(t *testing.T) {
	t.Parallel()
	w := releasedWorkstation(t)
	w.must("$new release publish --keys ~/keys --to ~/channel --policy ~/team.toml --dist " + dist(t, "1.1.0"))
	w.must("$old install --channel ~/channel --root-key ~/keys/root.pub && guard update")
	// This is the state that a join with --gh-login stores. The workstation has no network.
	w.must(patch("~/.local/state/guard/channel.json", `s.location = "github://127.0.0.1:1/acme/guard"; s.gh_login = true`))
	w.expect(0, "guard update --rollback", "Went back from 1.1.0 to 0.9.0")
	w.expect(1, "guard update", "is not an address")
	w.expect(0, "guard doctor", "updates are not arriving")
	w.expectRuns("claude-code", "make friday", false)
}
