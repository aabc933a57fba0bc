package reader

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/world"
	"guard/guard/internal/world/staging"
)

var lineCount = flag.Int("lines", 300, "lines that TestPlansAgainstRealBash generates")

// A stand-in writes its folder and arguments in one piece, since the stages of a pipeline run at once.
const recordRun = `#!/bin/sh
record=$PWD
for word; do record="$record|$word"; done
printf '%s@' "$record" >>"$RUNS"
`

var standIns = map[string]string{
	"yes_":  recordRun,
	"no_":   recordRun + "exit 1",
	"twice": recordRun + `n=0; [ -e "$RUNS.$1" ] && read -r n <"$RUNS.$1"; echo $((n + 1)) >"$RUNS.$1"; [ $n -lt 2 ]`,
}

// run is one call of a stand-in. Its arguments each have a "|" in front.
type run struct{ dir, args string }

type sandbox struct{ home, programs string }

func newSandbox(t *testing.T) sandbox {
	version, err := exec.Command("bash", "-c", "echo ${BASH_VERSINFO[0]}").Output()
	if err != nil || runtime.GOOS == "windows" || strings.TrimSpace(string(version)) == "3" {
		t.Skip("needs bash 4 or later, and Unix paths")
	}
	root, _ := filepath.EvalSymlinks(t.TempDir())
	// The home lies deep, so that `cd ..` stays inside the test's folder.
	box := sandbox{home: filepath.Join(root, strings.Repeat("up/", 24), "home"), programs: filepath.Join(root, "bin")}
	files := map[string]string{}
	for _, name := range []string{"a.txt", "b.txt", "one/c.txt", "one/two/keep", "two/keep"} {
		files[filepath.Join(box.home, name)] = ""
	}
	for name, script := range standIns {
		files[filepath.Join(box.programs, name)] = script
	}
	for name, content := range files {
		_ = os.MkdirAll(filepath.Dir(name), 0o755)
		if err := os.WriteFile(name, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return box
}

func (b sandbox) run(t *testing.T, shell, line string) (runs []run) {
	log := filepath.Join(t.TempDir(), "runs")
	bash := exec.Command(shell, "-c", line)
	bash.Dir = b.home
	bash.Env = []string{"PATH=" + b.programs + ":" + os.Getenv("PATH"), "HOME=" + b.home, "RUNS=" + log, "LC_ALL=C.UTF-8"}
	output, _ := bash.CombinedOutput()
	if strings.Contains(string(output), "syntax error") {
		t.Fatalf("the generator wrote bad bash: %s\n%s", output, line)
	}
	recorded, _ := os.ReadFile(log)
	for record := range strings.SplitSeq(strings.TrimSuffix(string(recorded), "@"), "@") {
		if dir, args, found := strings.Cut(record, "|"); found {
			runs = append(runs, run{dir, "|" + args})
		}
	}
	return runs
}

// agrees reports whether a planned command can be this run. An unknown value, or a folder that is
// only assumed, stands for anything; exact says that no such allowance was needed.
func agrees(disk world.World, command *plan.Command, ran run) (agreed, exact bool) {
	knowsDir := command.Dir != "" && !command.DirAssumed
	if knowsDir && command.Dir != ran.dir {
		return false, false
	}
	pattern := ""
	for _, word := range command.Args {
		dependsOnDir := word.Glob || strings.Contains(word.Text, "/up/")
		switch {
		case !word.Known():
			// It may vanish, or be split.
			pieces := strings.Split(argv.WithoutNotes(word.Text), argv.Unknown)
			for i := range pieces {
				pieces[i] = regexp.QuoteMeta(pieces[i])
			}
			if word.Glob {
				pieces = []string{"", ""}
			}
			pattern += `\|?` + strings.Join(pieces, ".*")
		case dependsOnDir && !knowsDir:
			pattern += `\|.*`
		case word.Text == "":
			pattern += `\|`
		default:
			names := world.Expand(disk, command.Dir, []argv.Word{word})
			forms := []string{regexp.QuoteMeta(strings.Join(names, "|"))}
			// One action stands for all the rounds of a loop over a glob, and each round has one of its files.
			if word.Glob && !strings.Contains(command.Source, word.Text) {
				for _, name := range names {
					forms = append(forms, regexp.QuoteMeta(name))
				}
			}
			pattern += `\|(?:` + strings.Join(forms, "|") + ")"
		}
	}
	agreed = regexp.MustCompile(`(?s)\A` + pattern + `\z`).MatchString(ran.args)
	return agreed, agreed && command.Dir == ran.dir && argv.AllKnown(command.Args)
}

// Whatever bash ran is in the plan, with its arguments and folder. Whatever the plan calls certain, bash ran.
func TestPlansAgainstRealBash(t *testing.T) {
	box := newSandbox(t)
	var ran, exactlyKnown, certain int
	for seed := range *lineCount {
		line := (&generator{random: rand.New(rand.NewPCG(10, uint64(seed)))}).line()
		disk := world.NewLive(world.Session{Dir: box.home, Home: box.home, TempDirs: []string{"/tmp"}}, staging.Store{})
		planned, err := Read([]string{line}, plan.Bash, disk)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		actions := slices.DeleteFunc(planned.Actions, func(action *plan.Action) bool {
			return standIns[action.Command.Name] == ""
		})
		runs := box.run(t, "bash", line)

		for _, one := range runs {
			var agreed, exact bool
			for _, action := range actions {
				agreesWithThis, isExact := agrees(disk, action.Command, one)
				agreed, exact = agreed || agreesWithThis, exact || isExact
			}
			if !agreed {
				t.Errorf("seed %d: bash ran %q, which is not in the plan of:\n%s", seed, one, line)
				break
			}
			ran++
			if exact {
				exactlyKnown++
			}
		}
		for _, action := range actions {
			if action.When != plan.Certainly {
				continue
			}
			certain++
			didRun := slices.ContainsFunc(runs, func(one run) bool {
				agreed, _ := agrees(disk, action.Command, one)
				return agreed
			})
			if !didRun {
				t.Errorf("seed %d: the plan calls `%s` certain, and bash did not run it:\n%s", seed, action.Command.Source, line)
			}
		}
	}
	t.Logf("bash made %d calls; the plan knew %d exactly, and called %d certain", ran, exactlyKnown, certain)
	// A reader that knows nothing would agree with everything.
	if exactlyKnown < ran/2 || certain < ran/4 {
		t.Error("the plans are too vague")
	}
}

func TestTrimmingAgainstRealBash(t *testing.T) {
	box, random := newSandbox(t), rand.New(rand.NewPCG(11, 0))
	some := func(most int, pieces ...string) (text string) {
		for range 1 + random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	var lines []string
	for range 300 {
		value, pattern := some(8, "a", "é", "/", ".", "?"), some(3, "a", "é", "/", ".", "*", "*", "?", `\?`, "'a'")
		lines = append(lines, "v='"+value+"'; printf '%s\\n' \"${v"+some(1, "%", "%%", "#", "##")+pattern+`}"`)
	}
	bash := exec.Command("bash", "-c", strings.Join(lines, "\n"))
	bash.Env = []string{"LC_ALL=C.UTF-8"}
	output, err := bash.Output()
	if err != nil {
		t.Fatal(err)
	}
	printed, known := strings.Split(string(output), "\n"), 0
	for n, line := range lines {
		planned, _ := Read([]string{line}, plan.Bash, world.NewAssumed(box.home, box.home))
		if word := planned.Actions[0].Command.Args[1]; word.Known() {
			known++
			if word.Text != printed[n] {
				t.Errorf("%s: got %q, and bash %q", line, word.Text, printed[n])
			}
		}
	}
	if known < len(lines)*3/4 {
		t.Errorf("only %d were worked out", known)
	}
}
