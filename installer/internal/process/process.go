// Package process runs other programs under a deadline, and leaves none of their children behind.
package process

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Result is a finished program's output.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Command prepares a program that ends, with its children, when ctx does.
func Command(ctx context.Context, dir string, env []string, argv ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir, command.Env, command.WaitDelay = dir, append([]string{}, env...), 500*time.Millisecond
	isolate(command)
	command.Cancel = func() error { return KillAll(command) }
	return command
}

// Run fails only when the program could not start or ran out of time.
func Run(ctx context.Context, dir string, env []string, stdin []byte, argv ...string) (Result, error) {
	command := Command(ctx, dir, env, argv...)
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if stdin != nil {
		command.Stdin = bytes.NewReader(stdin)
	}
	if err := command.Start(); err != nil {
		return Result{}, err
	}
	_ = command.Wait() // The exit code and the context say all that it would.
	_ = KillAll(command)
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}, ctx.Err()
}

// Detach starts a program that outlives this one, and holds none of its streams.
func Detach(dir string, env []string, argv ...string) error {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.Env = dir, env
	isolate(command)
	if err := command.Start(); err != nil {
		return err
	}
	return command.Process.Release()
}

// Find looks for a program in a PATH, and returns "" when it is not there.
func Find(name, searchPath string) string {
	for _, dir := range filepath.SplitList(searchPath) {
		if filepath.IsAbs(dir) {
			if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return found
			}
		}
	}
	return ""
}

// MinimalEnv is what a hook can count on under an agent that a desktop has started.
func MinimalEnv(home string) []string {
	if runtime.GOOS == "windows" {
		root := os.Getenv("SystemRoot")
		return []string{"USERPROFILE=" + home, "SystemRoot=" + root, "PATH=" + filepath.Join(root, "System32")}
	}
	return []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
}

// Failure words a result for a message.
func (r Result) Failure() error {
	lines := strings.Split(strings.TrimSpace(r.Stdout+"\n"+r.Stderr), "\n")
	last := lines[len(lines)-1]
	if last == "" {
		last = "no output"
	}
	return errors.New(strings.ToValidUTF8(last[:min(len(last), 200)], ""))
}
