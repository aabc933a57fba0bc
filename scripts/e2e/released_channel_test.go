//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestTheReleasedBinaryFollowsAChannelThatThisBuildPublishes(t *testing.T) {
	t.Parallel()
	oldGuard, _ := released(t)
	w := newWorkstation(t, "claude-code")
	w.must("cp $(command -v guard) ~/new-guard; cat >~/team.toml <<'END'\n" + teamPolicy + "END")
	w.must("~/new-guard release keygen --no-password ~/keys")
	const publish = "~/new-guard release publish --keys ~/keys --to ~/channel --policy ~/team.toml"
	w.must(publish)
	w.expect(0, oldGuard+" install --channel ~/channel --root-key ~/keys/root.pub", "Fetched the team's policy")

	w.must("sed -i s/friday/sunday/ ~/team.toml; " + publish)
	w.expect(0, "guard update; guard --version", "Updated the team's policy", "0.9.0")
	w.expectRuns("claude-code", "make sunday", false)

	w.must(publish + " --dist " + dist(t, "1.1.0"))
	w.expect(0, "guard update", "from 0.9.0 to 1.1.0")
	w.expectRuns("claude-code", "make sunday", false)
}

// format2Policy is in a format that the released binary refuses.
const format2Policy = "version = 2\ngroups = { infra = [\"dev\"] }\n" + teamPolicy

func TestTheReleasedBinaryComesBackUnderANewerPolicy(t *testing.T) {
	t.Parallel()
	oldGuard, oldDist := released(t)
	const publish = "guard release publish --keys keys --to channel "
	const commit = "git -C ~/rules add team.toml; git -C ~/rules commit -qm rules; "
	write := func(file, policy string) string { return "cat >" + file + " <<'END'\n" + policy + "END\n" }
	for _, test := range []struct {
		name           string
		hadPolicy      bool
		fromRepository bool
	}{
		{"a channel's", true, false},
		{"a channel's first", false, false},
		{"a repository's", true, true},
		{"a repository's first", false, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			server := newFleetServer(t, "--channel channel")
			w := server.join(bareWorkstation(t, "claude-code"), "one")
			deliver := func(policy string) {
				if test.fromRepository {
					w.must("git init -q ~/rules; " + write("~/rules/team.toml", policy) + commit +
						"guard install --policy ~/rules")
					return
				}
				server.must(write("team.toml", policy) + publish + "--policy team.toml")
				w.must("guard update")
			}
			server.must(oldGuard + " release keygen --no-password keys")
			server.must(publish + "--url $GUARD_FLEET/channel --dist " + oldDist)
			w.must("curl -fsSL " + server.url + "/channel/install.sh | sh -s -- --fleet " + server.url)
			if test.hadPolicy {
				deliver(teamPolicy)
			}
			server.must(publish + "--dist " + dist(t, "1.1.0"))
			w.expect(0, scheduledSync, "from 0.9.0 to 1.1.0")
			deliver(format2Policy)
			w.must(scheduledSync)
			server.expectStates("one protected 1.1.0")

			// The publisher can't take the rules away by going back.
			if test.fromRepository {
				server.must(publish + "--back-to 0.9.0")
				w.expect(1, "guard update", "guard 0.9.0 can't read the policy")
				server.must(publish + "--back-to 1.1.0")
			} else {
				server.expect(1, publish+"--back-to 0.9.0", "guard 0.9.0 can't read the policy")
			}

			w.expect(0, "guard update --rollback", "Went back from 1.1.0 to 0.9.0")
			w.expect(1, scheduledSync, "Reported to")
			w.expectRuns("claude-code", "make friday", !test.hadPolicy)
			if test.hadPolicy {
				server.expectStates("one outdated 0.9.0")
			} else {
				server.expectStates("one unprotected 0.9.0")
			}
		})
	}
}

func TestTheReleasedBinaryServesAMachineOfThisBuild(t *testing.T) {
	t.Parallel()
	oldGuard, _ := released(t)
	server := newFleetServer(t, "")
	server.kill()
	newPrelude := server.prelude
	server.prelude += "export PATH=" + filepath.Dir(oldGuard) + ":$PATH; "
	server.must("rm data/fleet.db")
	server.start("")

	w := server.join(newWorkstation(t, "claude-code"), "one")
	w.expect(0, "guard install --fleet "+server.url, "Enrolled in the fleet")
	w.expectRuns("claude-code", "git add -A", false)
	w.expectRuns("claude-code", "GUARD_OK=1 git stash clear", true)
	w.must("echo '{}' >~/.claude/settings.json")
	w.expectRuns("claude-code", "git status", true)
	for range 2 {
		w.expect(0, scheduledSync, "Reported to")
	}
	server.expect(0, "guard --version; guard fleet status", "0.9.0", "1 machine: 1 protected")

	// What happened meanwhile arrives once the server is upgraded.
	server.kill()
	server.prelude = newPrelude
	server.start("")
	for range 2 {
		w.expect(0, scheduledSync, "Reported to")
	}
	for _, kind := range []string{"stop", "override", "gap", "repair"} {
		events := server.must("guard fleet events --json --kind " + kind)
		if strings.Count(events, "\n") != 1 {
			t.Errorf("want one %s, got:\n%s", kind, events)
		}
	}
}
