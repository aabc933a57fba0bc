//go:build unix

package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// script runs a shell script in the sandbox, with more variables.
func (s sandbox) script(file string, env []string, args ...string) *exec.Cmd {
	command := exec.Command("sh", append([]string{file}, args...)...)
	command.Env = slices.Concat(s.env, env)
	return command
}

func TestARecipeRunsNothingFromPlainHTTP(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.addTools("sh mktemp rm sed")
	s.addScript("curl", "#!/bin/sh\necho curl was run; exit 9\n")
	env := []string{"CHANNEL=http://example.invalid", "GUARD_CHANNEL=http://example.invalid"}
	for _, recipe := range []string{"github-action/install.sh", "devcontainer-feature/install.sh", "managed-device.sh"} {
		s.outcome(s.script("../../scripts/recipes/"+recipe, env), 1, "must be an https://")
	}
}

func TestTheActionJoinsAGitHubChannel(t *testing.T) {
	t.Parallel()
	g, m := newGitHub(newPublisher(t, "")), newColleague(t)
	m.addTools("sh mktemp rm uname tr cp cut chmod mkdir sed awk grep cat sha256sum")
	// The arguments are: release download --repo REPOSITORY --dir DIR.
	m.addScript("gh", `#!/bin/sh
		[ "$GH_TOKEN $4" = "`+gitHubToken+" "+strings.TrimPrefix(g.location, "github://")+`" ] &&
			cp "`+g.path("channel")+`"/* "$6"`)
	const action = "../../scripts/recipes/github-action/install.sh"
	env := []string{"GUARD_CHANNEL=" + g.location, "GITHUB_PATH=" + m.path("path")}
	m.outcome(withChannelToken(gitHubToken, m.script(action, env)), 0, "Joined the channel at "+g.location)
	m.stopsOnly("friday")
}

func TestThePackageReadsItsSettingsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.addTools("sh sed tr grep")
	s.addScript("packaged", "#!/bin/sh\necho \"ran [$*] [$GUARD_ENROLL_TOKEN]\"\n")
	script, err := os.ReadFile("../../scripts/packages/after-install")
	if err != nil {
		t.Fatal(err)
	}
	inSandbox := strings.NewReplacer("/etc/", s.path("etc")+"/", "/usr/bin/guard", s.path("../tools/packaged"))
	s.write("after-install", inSandbox.Replace(string(script)))
	const clean = "GUARD_INSTALL_OPTIONS=\"--fleet URL\"\nGUARD_ENROLL_TOKEN=secret\n"
	const installed, refused = "ran [install --system --fleet URL] [secret]", "nothing was set up"
	for settings, want := range map[string]string{
		clean: installed,
		"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"): installed,
		"GUARD_INSTALL_OPTIONS=--fleet URL\n" + clean:      refused,
		"GUARD_ENROLL_TOKEN=\"secret\n":                    refused,
	} {
		s.write("etc/default/guard", settings)
		s.outcome(s.script(s.path("after-install"), nil, "configure"), 0, want)
	}
}
