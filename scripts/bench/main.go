//go:build unix

// Command bench measures the hook against a Go program that only reads stdin.
// The runs are interleaved, so that a busy machine slows all of them alike.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

type subject struct {
	name, command, project string
	argv                   []string
	cpu                    []time.Duration
	peakKiB                int64
}

func main() {
	rounds := flag.Int("rounds", 1000, "runs of each subject")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: bench [-rounds N] BASELINE GUARD")
	}
	if err := compare(flag.Arg(0), flag.Arg(1), *rounds); err != nil {
		log.Fatal(err)
	}
}

func compare(baseline, guard string, rounds int) error {
	home, err := os.MkdirTemp("", "guard-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	if err := writeProjects(home); err != nil {
		return err
	}
	const pipeline = "git status --short && npm test 2>&1 | tail -20"
	hook := []string{guard, "hook", "claude-code"}
	subjects := []*subject{
		{name: "baseline", command: pipeline, project: "plain", argv: []string{baseline}},
		{name: "hook, ls -la", command: "ls -la", project: "plain", argv: hook},
		{name: "hook, pipeline", command: pipeline, project: "plain", argv: hook},
		{name: "hook, pipeline, 100 rules", command: pipeline, project: "ruled", argv: hook},
	}
	for range rounds {
		for _, n := range rand.Perm(len(subjects)) {
			if err := subjects[n].run(home); err != nil {
				return err
			}
		}
	}
	fmt.Printf("%-26s %10s %6s %8s\n", "", "median CPU", "ratio", "peak MB")
	for _, measured := range subjects {
		ratio := float64(measured.median()) / float64(subjects[0].median())
		fmt.Printf("%-26s %10v %6.2f %8.1f\n", measured.name, measured.median(), ratio, float64(measured.peakKiB)/1024)
	}
	return nil
}

func writeProjects(home string) error {
	var policy strings.Builder
	for n := range 100 {
		fmt.Fprintf(&policy, `[[deny_unless_ok]]
id      = "job-%[1]d"
command = ["npm run job%[1]d", "python scripts/job%[1]d.py"]
without = ["--limit"]
reason  = "Without a limit, job %[1]d processes every record."
instead = "npm run job%[1]d -- --limit 20"
stops   = ["npm run job%[1]d"]
passes  = ["npm run job%[1]d -- --limit=20"]

`, n)
	}
	for _, project := range []string{"plain", "ruled"} {
		if err := os.MkdirAll(filepath.Join(home, project, ".git"), 0o755); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(home, "ruled", ".guard.toml"), []byte(policy.String()), 0o644)
}

func (s *subject) run(home string) error {
	command := exec.Command(s.argv[0], s.argv[1:]...)
	command.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	command.Stdin = strings.NewReader(fmt.Sprintf(
		`{"session_id":"s","transcript_path":"t","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%q}}`,
		filepath.Join(home, s.project), s.command))
	if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
		return errors.Join(fmt.Errorf("%s did not pass in silence: %s", s.name, output), err)
	}
	state := command.ProcessState
	s.cpu = append(s.cpu, state.UserTime()+state.SystemTime())
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	s.peakKiB = max(s.peakKiB, peak)
	return nil
}

func (s *subject) median() time.Duration {
	slices.Sort(s.cpu)
	return s.cpu[len(s.cpu)/2]
}
