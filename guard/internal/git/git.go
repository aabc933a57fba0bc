// Package git asks git about a work tree without changing it and without
// running any program that the repository has configured.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Timeout is how long all the questions about one call may take together. Only tests change it.
var Timeout = 3 * time.Second

// ErrRejected means that git ran and rejected the question, as it would reject the command.
// Any other error means that there is no answer.
var ErrRejected = errors.New("git rejected the question")

// Client asks questions under one deadline and remembers the answers.
type Client struct {
	deadline time.Time
	answers  map[string]answer
	// unavailable is set once git could not be started or ran out of time. No further question is asked.
	unavailable error
	trouble     error
}

type answer struct {
	output string
	err    error
}

// Trouble returns why a question got no answer, or nil.
func (c *Client) Trouble() error { return c.trouble }

// Invocation is how a command calls git. Questions are asked in the same way.
type Invocation struct {
	Dir string
	// Root is the top of the work tree.
	Root string
	// Options come before the subcommand, such as --git-dir=… or --icase-pathspecs.
	Options []string
}

// Repository answers questions about the work tree of one invocation.
type Repository struct {
	client *Client
	call   Invocation
}

// In returns the repository that an invocation reaches.
func (c *Client) In(call Invocation) *Repository { return &Repository{client: c, call: call} }

// atTop returns the repository as seen from the top of its work tree.
func (r *Repository) atTop() *Repository {
	call := r.call
	call.Dir = call.Root
	return r.client.In(call)
}

// ask tells a question that git rejects from a git that would reject every question, as for a repository
// of another owner. The agent's own git may still work there, so the second is no proof of "nothing to lose".
func (r *Repository) ask(args ...string) (string, error) {
	output, err := r.client.ask(r.call, args)
	var failure *exitError
	if !errors.As(err, &failure) {
		return output, err
	}
	_, err = r.client.ask(r.call, []string{"rev-parse", "--git-dir"})
	if err == nil && failure.isRejection() {
		return "", ErrRejected
	}
	if err == nil {
		err = failure
	}
	if r.client.trouble == nil {
		r.client.trouble = err
	}
	return "", err
}

func (c *Client) ask(call Invocation, args []string) (string, error) {
	if c.answers == nil {
		c.answers = map[string]answer{}
		c.deadline = time.Now().Add(Timeout)
	}
	args = slices.Concat([]string{"-C", call.Dir}, call.Options, harmlessOptions(), args)
	key := strings.Join(args, "\x00")
	known, asked := c.answers[key]
	if !asked {
		known.output, known.err = c.run(args)
		c.answers[key] = known
	}
	return known.output, known.err
}

// harmlessOptions keep git from writing, from using the network, and from starting the repository's programs.
func harmlessOptions() []string {
	return []string{
		"--no-optional-locks", "--no-pager",
		"-c", "core.fsmonitor=",
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "protocol.allow=never",
		"-c", "core.quotePath=false",
	}
}

func (c *Client) run(args []string) (string, error) {
	if c.unavailable != nil {
		return "", c.unavailable
	}
	ctx, cancel := context.WithDeadline(context.Background(), c.deadline)
	defer cancel()
	command := exec.CommandContext(ctx, "git", args...)
	// GIT_DIR and its likes in the hook's environment would point the question elsewhere.
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	command.Env = append(command.Env, "LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	// On a busy machine, reading the last of the output can lag well behind the end of git.
	command.WaitDelay = Timeout / 3
	killWithChildren(command)
	output, err := command.Output()

	var exit *exec.ExitError
	switch {
	case err == nil:
		return string(output), nil
	case ctx.Err() != nil:
		c.unavailable = fmt.Errorf("git did not answer within %v", Timeout)
	case errors.As(err, &exit):
		message, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		return "", &exitError{code: exit.ExitCode(), message: message}
	case errors.Is(err, exec.ErrNotFound):
		c.unavailable = errors.New("git is not on PATH")
	default:
		c.unavailable = fmt.Errorf("git could not be started (%w)", err)
	}
	c.trouble = c.unavailable
	return "", c.unavailable
}

// exitError is a git that ended with a failure.
type exitError struct {
	code    int
	message string
}

// isRejection recognises the codes with which git says "no", "fatal" and "usage". Others are a crash or a stand-in's.
func (e *exitError) isRejection() bool { return e.code == 1 || e.code == 128 || e.code == 129 }

func (e *exitError) Error() string {
	const longestMessage = 200
	if e.message == "" {
		return fmt.Sprintf("git did not answer (exit code %d)", e.code)
	}
	return fmt.Sprintf("git did not answer (%.*s)", longestMessage, e.message)
}

// fields splits the output of an option such as -z.
func fields(output string) []string {
	return strings.FieldsFunc(output, func(char rune) bool { return char == 0 })
}

// Literal returns the pathspec that matches one file or folder, whatever characters its name has.
func Literal(file string) string { return ":(literal)" + file }
