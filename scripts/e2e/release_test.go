//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const teamPolicy = `[[deny]]
id = "no-friday"
command = "make friday"
reason = "Nothing ships on a Friday."
stops = ["make friday"]
`

// newPublisher returns a workstation with the folder ~/channel, and the address on loopback that serves it.
func newPublisher(t *testing.T) (*workstation, string) {
	publisher := newWorkstation(t)
	publisher.prelude += "cd; "
	home := filepath.Join(publisher.state, "home")
	if err := os.WriteFile(filepath.Join(home, "team.toml"), []byte(teamPolicy), 0o644); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(home, "channel"))))
	t.Cleanup(server.Close)
	return publisher, server.URL
}

func newColleague(t *testing.T) *workstation {
	colleague := bareWorkstation(t, "claude-code")
	colleague.options = append(colleague.options, "--join-network")
	return colleague
}

func TestAPublishedRuleReachesClaudeCode(t *testing.T) {
	t.Parallel()
	publisher, url := newPublisher(t)
	const publish = "guard release publish --keys keys --to channel "
	publisher.expect(0, "guard release keygen --no-password keys; "+publish+"--url "+url+" --dist "+dist(t, "1.0.0"), "curl -fsSL "+url+"/install.sh | sh")
	colleague := newColleague(t)
	colleague.expect(0, "curl -fsSL "+url+"/install.sh | sh; guard --version", "Joined the channel", "guard version 1.0.0")
	colleague.expectRuns("claude-code", "make friday", true)

	publisher.must(publish + "--policy team.toml --dist " + dist(t, "1.1.0"))
	colleague.expect(0, "guard update; guard --version; guard doctor", "from 1.0.0 to 1.1.0", "Updated the team's policy", "guard version 1.1.0")
	colleague.expectRuns("claude-code", "make friday", false)
	colleague.expectRuns("claude-code", "make monday", true)

	publisher.expect(0, `minisign -V -p keys/root.pub -m channel/keys.json; minisign -V -p keys/signing.pub -m channel/manifest.json`,
		"Trusted comment: guard keys.json", "Trusted comment: guard manifest.json")
}

// joinedAtTheFirstOfTwoReleases returns a colleague who has 1.0.0, while the channel offers 1.1.0 and a policy.
func joinedAtTheFirstOfTwoReleases(t *testing.T) (publisher, colleague *workstation) {
	publisher, url := newPublisher(t)
	publisher.must("guard release keygen --no-password keys; guard release publish --keys keys --to channel --dist " + dist(t, "1.0.0"))
	colleague = newColleague(t)
	colleague.must("curl -fsSL " + url + "/install.sh | sh -s -- " + url)
	publisher.must("guard release publish --keys keys --to channel --policy team.toml --dist " + dist(t, "1.1.0"))
	return publisher, colleague
}

func TestUpdateOnAFullDisk(t *testing.T) {
	t.Parallel()
	_, colleague := joinedAtTheFirstOfTwoReleases(t)
	// No room at all, none for the new binary, and none for keeping the old one.
	for _, room := range []string{"0", "size / 2", "size * 3 / 2"} {
		colleague.expect(0, `size=$(stat -c %s ~/.local/bin/guard); cp -a ~/.local /tmp/local
			bwrap --dev-bind / / --size $((size * 4)) --tmpfs ~/.local bash -c "
				cp -a /tmp/local/. ~/.local; head -c $((`+room+`)) /dev/zero >~/.local/room; cat /dev/zero >~/.local/filler 2>/dev/null; rm ~/.local/room
				guard update; echo exit \$?; guard --version; ls -A ~/.local/bin; guard check 'make friday' >/dev/null && echo same rules"`,
			"no space left on device", "exit 1\nguard version 1.0.0\nguard\nsame rules\n")
	}
}

func TestARunningBinaryIsReplacedWithoutAGap(t *testing.T) {
	t.Parallel()
	publisher, colleague := joinedAtTheFirstOfTwoReleases(t)
	colleague.expect(0, `script -qec "guard update" /dev/null`, "Downloading:", "Updated guard from 1.0.0 to 1.1.0")
	publisher.must("guard release publish --keys keys --to channel --back-to 1.0.0")
	colleague.expect(0, `payload='{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make friday"}}'
		(until [ -e /tmp/done ]; do guard hook claude-code <<<"$payload" | grep -q no-friday || exit 1; done) & hooks=$!
		guard update & other=$!
		guard update; wait $other; guard update --rollback; touch /tmp/done; wait $hooks`,
		"Updated guard from 1.1.0 to 1.0.0", "guard 1.0.0 is up to date", "Went back from 1.0.0 to 1.1.0")
}

func TestFromATagToAnInstalledPackage(t *testing.T) {
	t.Parallel()
	source, err := sourceRepository()
	if err != nil {
		t.Fatal(err)
	}
	publisher, url := newPublisher(t)
	home := filepath.Join(publisher.state, "home")
	publisher.must("GUARD_KEY_PASSWORD='two words' guard release keygen keys")
	release := func(password string) (string, error) {
		return onHost(home, source+"/scripts/release v1.0.0 keys channel --policy team.toml", "GUARD_KEY_PASSWORD="+password)
	}
	if output, _ := release(""); !strings.Contains(output, "type the right password") {
		t.Fatal(output)
	}
	publisher.must("cp team.toml good.toml; echo 'typo = 1' >>team.toml")
	if output, _ := release("two words"); !strings.Contains(output, `unknown key "typo"`) || strings.Contains(output, "building") {
		t.Fatal(output)
	}
	// goreleaser has the minisign program open our key, and the address comes from the channel's last manifest.
	publisher.must("mv good.toml team.toml; echo two words | guard release publish --keys keys --to channel --url " + url + " --dist " + dist(t, "1.1.0"))
	if _, err := release("two words"); err != nil {
		t.Fatal(err)
	}
	publisher.expect(0, "cd channel; minisign -V -p ../keys/signing.pub -m guard_1.0.0_checksums.txt; sha256sum -c guard_1.0.0_checksums.txt", ".rpm: OK", "notices.txt: OK")
	publisher.expect(0, "cat channel/guard_1.0.0_manifest.rb", `url "`+url+"/guard_")

	colleague := newColleague(t)
	colleague.allowPackages()
	colleague.must("cd; curl -fsSo guard.deb " + url + "/guard_1.0.0_linux_" + runtime.GOARCH + ".deb")
	t.Run("for all users", func(t *testing.T) { testPackageForAllUsers(t, url) })

	colleague.must("cd; mkdir /etc/default; echo GUARD_PROTECT=no >/etc/default/guard; dpkg -i guard.deb", "--root")
	colleague.must("grep -q __start_guard /usr/share/bash-completion/completions/guard; [ ! -e /etc/guard ]")
	colleague.expect(0, "guard install", "/usr/bin/guard, which belongs to dpkg", "Joined the channel at "+url)
	colleague.expectRuns("claude-code", "git add -A", false)
	colleague.expectRuns("claude-code", "make friday", false)

	publisher.must("sed -i s/friday/monday/ team.toml; echo two words | guard release publish --keys keys --to channel --policy team.toml --dist " + dist(t, "1.1.0"))
	colleague.expect(0, "guard update; guard --version", "belongs to a package manager", "apt", "Updated the team's policy", "guard version 1.0.0")
	colleague.expectRuns("claude-code", "make monday", false)
}

func TestInstalledFromAClone(t *testing.T) {
	t.Parallel()
	source, err := sourceRepository()
	if err != nil {
		t.Fatal(err)
	}
	output, err := onHost(source, "go env GOROOT GOMODCACHE GOCACHE")
	if err != nil {
		t.Fatal(err)
	}
	folders := strings.Split(output, "\n")
	w := bareWorkstation(t, "claude-code")
	// The flags are the release's, so that its compiled packages are used again.
	w.must(`cd; git clone -q file://`+source+` clone; cd clone
		GOMODCACHE=`+folders[1]+` GOCACHE=`+folders[2]+` GOPROXY=off GOFLAGS=-trimpath CGO_ENABLED=0 go run ./cmd/guard install; rm -rf ~/clone`,
		"--show", folders[0], "--show", source, "--show", folders[1], "--share", folders[2])
	w.expectRuns("claude-code", "git add -A", false)
	w.expectRuns("claude-code", "git status", true)
}
