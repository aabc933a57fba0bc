//go:build unix

package main

import (
	"errors"
	"fmt"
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

// subject is a program to run again and again, with what was measured.
type subject struct {
	name  string
	argv  []string
	home  string
	input string
	// prepare, if set, runs before each run, and is not measured.
	prepare func() error
	// kept is a file below the home of which the runs must leave a copy, or "".
	kept string

	cpu, elapsed []time.Duration
	peakKiB      int64
}

func (b bench) baselineSubject() *subject {
	measured := b.shell("baseline", b.dir, "", pipeline)
	measured.argv = []string{b.baseline}
	return measured
}

func (b bench) hook(name, home, project, tool, toolInput string) *subject {
	const payload = `{"session_id":"s","transcript_path":"t","cwd":%q,"hook_event_name":"PreToolUse",` +
		`"tool_name":%q,"tool_input":%s}`
	input := fmt.Sprintf(payload, filepath.Join(home, project), tool, toolInput)
	return &subject{name: name, argv: []string{b.guard, "hook", "claude-code"}, home: home, input: input}
}

func (b bench) shell(name, home, project, command string) *subject {
	return b.hook(name, home, project, "Bash", fmt.Sprintf(`{"command":%q}`, command))
}

func (s *subject) keeping(file string) *subject {
	s.kept = file
	return s
}

func (s *subject) run() error {
	if s.prepare != nil {
		err := s.prepare()
		if err != nil {
			return err
		}
	}
	command := exec.Command(s.argv[0], s.argv[1:]...)
	command.Env = []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH")}
	command.Stdin = strings.NewReader(s.input)
	start := time.Now()
	output, err := command.CombinedOutput()
	s.elapsed = append(s.elapsed, time.Since(start))
	if err != nil || len(output) > 0 {
		return errors.Join(fmt.Errorf("%s did not pass in silence: %s", s.name, output), err)
	}
	state := command.ProcessState
	s.cpu = append(s.cpu, state.UserTime()+state.SystemTime())
	s.peakKiB = max(s.peakKiB, peakKiB(state))
	return nil
}

func peakKiB(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	return peak
}

// checkKept makes sure that a hook was not fast because it kept nothing.
func (s *subject) checkKept() error {
	if s.kept == "" {
		return nil
	}
	entry := fmt.Sprintf(`"path":%q`, filepath.Join(s.home, s.kept))
	err := exec.Command("grep", "-rqF", entry, filepath.Join(storeIn(s.home), "v1", "records")).Run()
	if err != nil {
		return fmt.Errorf("%s kept no copy of %s: %w", s.name, s.kept, err)
	}
	return nil
}

func storeIn(home string) string { return filepath.Join(home, ".local", "state", "guard-copies") }

// compare runs the subjects in random order, and prints their medians as ratios to the first one's.
func compare(subjects []*subject, rounds int) (err error) {
	for range rounds {
		for _, n := range rand.Perm(len(subjects)) {
			err = subjects[n].run()
			if err != nil {
				return err
			}
		}
	}
	fmt.Printf("%-38s %9s %6s %10s %6s %10s %8s\n",
		"", "CPU ms", "ratio", "elapsed ms", "ratio", "slowest ms", "peak MB")
	first := subjects[0]
	for _, measured := range subjects {
		cpu, elapsed := median(measured.cpu), median(measured.elapsed)
		fmt.Printf("%-38s %9.2f %6.2f %10.2f %6.2f %10.1f %8.1f\n", measured.name,
			cpu, cpu/median(first.cpu), elapsed, elapsed/median(first.elapsed),
			milliseconds(slices.Max(measured.elapsed)), float64(measured.peakKiB)/1024)
		err = errors.Join(err, measured.checkKept())
	}
	fmt.Println()
	return err
}

// median is in milliseconds.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return milliseconds(times[len(times)/2])
}

func milliseconds(span time.Duration) float64 { return span.Seconds() * 1000 }
