package guard

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"guard/guard/internal/judge"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
	"guard/guard/internal/shell"
	"guard/guard/internal/world"
	"guard/internal/agent"
)

func filled(unit string, size int) string { return strings.Repeat(unit, (size-64)/len(unit)) }

// longLines are ordinary constructs, repeated. Each is to be followed by one more command.
var longLines = map[string]func(size int) string{
	"list":      func(size int) string { return filled("ls -l;", size) },
	"and":       func(size int) string { return filled("a&&", size) },
	"pipe":      func(size int) string { return filled("a|", size) },
	"arguments": func(size int) string { return "echo " + filled("a ", size) + ";" },
	"heredoc":   func(size int) string { return "cat <<E\n" + filled("some $text\n", size) + "E\n" },
	"variables": func(size int) string { return filled("a=1;(b=$a);", size) },
	"braces":    func(size int) string { return "echo " + filled("{1..16000} {a,b}{c,d} ", size) + ";" },
	"folders":   func(size int) string { return filled("cd a;", size) },
	"staging":   func(size int) string { return filled("git add a;", size) },
	"deleting":  func(size int) string { return filled("rm -rf a/*;", size) },
	"targets":   func(size int) string { return filled("pytest;psql -h a.b -f c;kubectl delete ns d;", size) },
	"doubling":  func(int) string { return "a=x;" + strings.Repeat("a=$a$a;", 100) },
	"loops": func(int) string {
		return strings.Repeat("for i in 1 2 3 4 5 6 7 8; do ", 30) + "ls" + strings.Repeat("; done", 30) + ";"
	},
	"nested": func(int) string { return strings.Repeat("echo $(", 90) + "ls" + strings.Repeat(")", 90) + ";" },
}

func TestLongLinesAreJudgedToTheEnd(t *testing.T) {
	here := newWorkstation(t)
	for name, line := range longLines {
		// The chains need the full size to be deep enough for a stack overflow.
		size := shell.MaxLength / 16
		if name == "and" || name == "pipe" || name == "heredoc" {
			size = shell.MaxLength
		}
		judging := judge.New(here.policies(), here.liveWorld(agent.Call{Dir: here.Home}))
		judging.Timeout = time.Hour
		judged, err := judging.Lines(plan.Bash, line(size)+"git add -A")
		if err != nil || judged.Verdict.Rule != "git-add-all" {
			t.Errorf("%s: got %q, %v", name, judged.Verdict.Rule, err)
		}
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	here := newWorkstation(t)
	bomb := "f0() { ls; };"
	for n := 1; n < 40; n++ {
		bomb += fmt.Sprintf("f%d() { f%d; f%d; };", n, n-1, n-1)
	}
	cases := map[string]error{strings.Repeat("a", shell.MaxLength+1): shell.ErrTooLong, bomb + "f39": shell.ErrTooComplex}
	for _, opener := range []string{"(", "$(", "$((", "${a:-", "{ ", "time ", "if a; then ", `"$(`} {
		cases[filled(opener, shell.MaxLength)] = shell.ErrTooDeep
	}
	cases["echo $(("+filled("1+", shell.MaxLength)+"1))"] = shell.ErrTooDeep
	cases[filled("eval ", shell.MaxLength)] = shell.ErrTooComplex
	cases[filled("sudo ", 8192)] = shell.ErrTooDeep
	for command, want := range cases {
		if _, err := here.Check("bash", command, here.Home); !errors.Is(err, want) {
			t.Errorf("%.20q: want %v, got %v", command, want, err)
		}
	}
}

// BenchmarkLongLines shows linear time: MB/s stays level from the small size to the large.
func BenchmarkLongLines(b *testing.B) {
	here := newWorkstation(b)
	for _, name := range []string{"list", "and", "pipe", "arguments", "heredoc", "variables", "braces", "folders", "staging", "deleting", "targets"} {
		for _, size := range []int{shell.MaxLength / 8, shell.MaxLength} {
			b.Run(fmt.Sprintf("%s/%dKiB", name, size>>10), func(b *testing.B) {
				line := longLines[name](size) + "ls"
				b.SetBytes(int64(len(line)))
				for b.Loop() {
					mustCheck(b, here, line, here.Home)
				}
			})
		}
	}
}

// FuzzCheck finds panics, which Check turns into errors, and verdicts that quoting should have prevented.
func FuzzCheck(f *testing.F) {
	for _, row := range readTables(f) {
		f.Add(row.command)
	}
	builtIn := judge.BuiltIn()
	layer := policy.Parse(policy.User, "policy.toml", []byte("enable = "+tomlList(policy.Packs())))
	judging := judge.New(builtIn.Only(builtIn.Base.With(layer)), world.NewAssumed("/home/dev/site", "/home/dev"))
	f.Fuzz(func(t *testing.T, command string) {
		// FuzzWindowsShells does the same for PowerShell and cmd.exe.
		if _, err := judging.Lines(plan.Bash, command); errors.Is(err, judge.ErrInternal) {
			t.Fatal(err)
		}
		quoted := "echo '" + strings.ReplaceAll(command, "'", `'\''`) + "'"
		if judged, _ := judging.Lines(plan.Bash, quoted); judged.Verdict.Stops() {
			t.Fatalf("quoted text was stopped by %s", judged.Verdict.Rule)
		}
	})
}

func tomlList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = policy.Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
