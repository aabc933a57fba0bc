package agents

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"guard/guard"
	"guard/installer/internal/setup"
	"guard/installer/internal/shapes"
	"guard/internal/testshell"
)

var update = flag.Bool("update", false, "rewrite testdata/registered.txt")

// People's settings hold these entries, and some agents tie their trust to them, so a change must be deliberate.
func TestRegisteredEntriesStayAsTheyAre(t *testing.T) {
	testshell.NeedsUnix(t, "a Unix home for the entries of all three systems")
	const golden = "testdata/registered.txt"
	var got bytes.Buffer
	for _, known := range All() {
		for _, system := range []string{"linux", "darwin", "windows"} {
			writeEntries(t, &got, known.Setup, system)
		}
	}
	if *update {
		err := os.WriteFile(golden, got.Bytes(), 0o644)
		if err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if err != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("run with -update if this is intended: %v\n%s", err, diff.Diff(golden, want, "now", got.Bytes()))
	}
}

// writeEntries writes a line for each file that guard would create for an agent.
func writeEntries(t *testing.T, out io.Writer, known setup.Agent, system string) {
	here := guard.Workstation{Home: "/no/home"}
	site := known.DefaultProfile(here).Site(here, "/a b/guard")
	site.OS, site.Removing = system, true
	targets := known.User(site)
	if known.System != nil {
		site.Dir = ""
		targets = append(targets, known.System(site)...)
	}
	for i := 0; i < len(targets); i++ {
		target := targets[i]
		content, err := target.Shape.Add(nil, shapes.Memo{})
		if err != nil {
			t.Fatal(err)
		}
		if target.Then != nil {
			targets = append(targets, target.Then(nil, content))
		}
		text := strings.Join(strings.Fields(string(content)), " ")
		if strings.Contains(text, "spawnSync") {
			text = "(plugin)"
		}
		_, _ = fmt.Fprintf(out, "%s %s %s %o: %s\n", site.Agent.ID, system, target.File, target.Mode, text)
	}
}
