//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// allowPackages lets the real dpkg run as it does anywhere. The workstation's /usr is read-only,
// so writable folders are laid over the parts that the package fills, with links to what was there.
func (w *workstation) allowPackages() {
	w.must(`mkdir -p ~/root/{usr/bin,usr/share,var/lib/dpkg,var/log}; cd ~/root/usr
		(cd /usr/bin; printf '/opt/usr/bin/%s\0' *) | grep -zv '/guard$' | xargs -0 ln -st bin
		(cd /usr/share; printf '/opt/usr/share/%s\0' *) | grep -zvE '/(doc|bash-completion|fish|zsh)$' | xargs -0 ln -st share
		# Another package owns the shared folders, as on any system, so that a removal leaves them.
		cd ~/root/var/lib/dpkg; mkdir info; printf '%s\n' /. /usr /usr/bin /usr/share >info/base.list
		printf '%s\n' 'Package: base' 'Status: install ok installed' 'Version: 1' 'Architecture: all' \
			'Maintainer: none' 'Description: base' >status`)
	w.prelude = `[ -d /opt/usr ] || exec bwrap --dev-bind / / --ro-bind /usr /opt/usr --bind ~/root/usr/bin /usr/bin \
		--bind ~/root/usr/share /usr/share --bind ~/root/var /var bash -c "$BASH_EXECUTION_STRING"
		PATH=$PATH:/usr/sbin:/sbin; ` + w.prelude
}

// testPackageForAllUsers installs, upgrades and removes the deb of the channel at url.
func testPackageForAllUsers(t *testing.T, url string) {
	w := newColleague(t)
	w.allowPackages()
	const settings = "/etc/claude-code/managed-settings.json"
	const theirs = `{"permissions": {"deny": ["WebFetch"]}}`
	w.must("mkdir /etc/claude-code; echo '"+theirs+"' >"+settings, "--root")
	w.must("curl -fsSo ~/guard.deb " + url + "/guard_1.0.0_linux_" + runtime.GOARCH + ".deb")
	w.expectRuns("claude-code", "make friday", true)

	w.must("dpkg -i ~/guard.deb", "--root")
	w.expectRuns("claude-code", "make friday", false)
	w.expect(0, "guard doctor --live; cat /usr/share/doc/guard/notices.txt", "Protected: 1 agent", "mvdan.cc/sh/v3")

	// dpkg runs the same scripts for the same version as for an upgrade.
	w.must("dpkg -i ~/guard.deb", "--root")
	w.expectRuns("claude-code", "make friday", false)

	w.must("dpkg -r guard", "--root")
	w.expect(0, "[ ! -e /usr/bin/guard ]; cat "+settings, theirs)
	w.expect(1, "grep -rlsI /usr/bin/guard /etc/[b-z]*")
	w.expectRuns("claude-code", "make friday", true)
}

// The real build takes minutes for all systems, so a program that does nothing stands in for guard.
func TestGoreleaserWritesTheHomebrewAndScoopManifests(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := onHost("../..", `cp -r .goreleaser.yaml scripts/packages "$TOY"; cd "$TOY"
		mkdir -p scripts cmd/guard completions; mv packages scripts
		touch notices.txt completions/guard.{bash,zsh,fish}
		printf 'package main\nfunc main() {}\n' >cmd/guard/main.go; go mod init guard
		sed -i 's/goarch: .*/goarch: [amd64]/' .goreleaser.yaml
		goreleaser release --snapshot --skip before,sign`,
		"TOY="+dir, "GUARD_VERSION=1.2.3", "GUARD_DOWNLOADS=https://example.com/guard")
	if err != nil {
		t.Fatal(err)
	}
	for archive, manifest := range map[string]string{
		"darwin_amd64.zip":  "homebrew/Casks/guard.rb",
		"linux_amd64.zip":   "homebrew/Casks/guard.rb",
		"windows_amd64.zip": "scoop/guard.json",
	} {
		content, err := os.ReadFile(filepath.Join(dir, "dist", "guard_1.2.3_"+archive))
		if err != nil {
			t.Fatal(err)
		}
		written, _ := os.ReadFile(filepath.Join(dir, "dist", manifest))
		text := strings.ReplaceAll(string(written), "#{version}", "1.2.3")
		for _, want := range []string{"https://example.com/guard/guard_1.2.3_" + archive, fmt.Sprintf("%x", sha256.Sum256(content))} {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %s:\n%s", manifest, want, text)
			}
		}
	}
	cask, _ := os.ReadFile(filepath.Join(dir, "dist", "homebrew/Casks/guard.rb"))
	liftsQuarantine := regexp.MustCompile(`(?s)postflight_steps do.*quarantine", "\{\{staged_path\}\}/guard"`)
	if !liftsQuarantine.Match(cask) || strings.Contains(string(cask), "postflight do") {
		t.Errorf("the cask does not lift the quarantine as Homebrew wants it:\n%s", cask)
	}
}
