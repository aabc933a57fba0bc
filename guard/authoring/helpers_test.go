package authoring

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/guard/internal/judge"
	"guard/guard/internal/plan"
	"guard/guard/internal/world"
	"guard/internal/testshell"
)

func TestMain(m *testing.M) {
	os.Exit(testshell.RunInEmptyHome(m))
}

var write = testshell.WriteFile

// newSources returns the policy files of an empty home.
func newSources(t testing.TB) judge.Sources {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return judge.Sources{
		Home: home, Team: filepath.Join(home, "team.toml"), User: []string{filepath.Join(home, "guard", "policy.toml")},
	}
}

type layers struct{ user, project string }

// setUp writes the policies, and returns the project's folder.
func (l layers) setUp(t *testing.T) (judge.Sources, string) {
	here := newSources(t)
	dir := filepath.Join(here.Home, "site")
	for file, text := range map[string]string{here.User[0]: l.user, filepath.Join(dir, ".guard.toml"): l.project} {
		if text != "" {
			write(t, file, text)
		}
	}
	return here, dir
}

func rule(section, id, command string, more ...string) string {
	const text = "[[%s]]\nid = %q\ncommand = %q\nreason = \"Why.\"\n%s\n"
	return fmt.Sprintf(text, section, id, command, strings.Join(more, "\n"))
}

// expectRules holds each command against the id of the rule that stops it, or "".
func expectRules(t *testing.T, here judge.Sources, dir string, want map[string]string) {
	t.Helper()
	assumed := world.NewAssumed(filepath.ToSlash(dir), filepath.ToSlash(here.Home))
	for command, id := range want {
		judged, err := judge.New(judge.Load(here), assumed).Lines(plan.Bash, command)
		if err != nil || judged.Verdict.Rule != id {
			t.Errorf("%q: want %q, got %+v, %v", command, id, judged.Verdict, err)
		}
	}
}
