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

// Patience is how long all the questions about one command line may take together.
const Patience = 3 * time.Second

// ErrRefused means that git ran and rejected the question, as it would reject the command.
var ErrRefused = errors.New("git refused")

// Client asks questions under one deadline and remembers the answers.
type Client struct {
	deadline time.Time
	answers  map[string]answer
	// Trouble is set once git could not be started or did not answer in time.
	Trouble error
}

type answer struct {
	output string
	err    error
}

func (c *Client) ask(dir string, args ...string) (string, error) {
	if c.answers == nil {
		c.answers, c.deadline = map[string]answer{}, time.Now().Add(Patience)
	}
	key := dir + "\x00" + strings.Join(args, "\x00")
	known, asked := c.answers[key]
	if !asked {
		known.output, known.err = c.run(dir, args)
		c.answers[key] = known
	}
	return known.output, known.err
}

func (c *Client) run(dir string, args []string) (string, error) {
	if c.Trouble != nil {
		return "", c.Trouble
	}
	ctx, cancel := context.WithDeadline(context.Background(), c.deadline)
	defer cancel()
	command := exec.CommandContext(ctx, "git", slices.Concat([]string{
		"-C", dir, "--no-optional-locks", "--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull,
		"-c", "protocol.allow=never", "-c", "core.quotePath=false",
	}, args)...)
	// GIT_DIR and its likes in the hook's environment would point the question elsewhere.
	command.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") }),
		"LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	command.WaitDelay = 100 * time.Millisecond
	killWithChildren(command)
	output, err := command.Output()
	var exit *exec.ExitError
	switch {
	case err == nil:
		return string(output), nil
	case ctx.Err() != nil:
		c.Trouble = fmt.Errorf("git did not answer within %v", Patience)
	case errors.As(err, &exit):
		return "", ErrRefused
	case errors.Is(err, exec.ErrNotFound):
		c.Trouble = errors.New("git is not on PATH")
	default:
		return "", err
	}
	return "", c.Trouble
}

// withoutFilters returns options that switch off every content filter, which
// git would otherwise run on each file that it has to compare.
func (c *Client) withoutFilters(dir string) ([]string, error) {
	keys, err := c.ask(dir, "config", "--list", "--name-only", "-z")
	var options []string
	for _, key := range fields(keys) {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") {
			return nil, errors.New("a filter's name can't be overridden")
		}
		options = append(options, "-c", key+"=")
	}
	return options, err
}

func fields(output string) []string {
	return strings.FieldsFunc(output, func(char rune) bool { return char == 0 })
}

// Change is one line of git status.
type Change struct {
	// Path is relative to the top of the work tree.
	Path                                           string
	Staged, Unstaged, Unmerged, Untracked, Ignored bool
}

// Untracked says which files that git does not track Status should list.
type Untracked int

// Each level includes the one before.
const (
	NoUntracked Untracked = iota
	WithUntracked
	WithIgnored
)

// Status lists the changed files that pathspecs match, or all of them without any.
func (c *Client) Status(dir string, untracked Untracked, pathspecs []string) ([]Change, error) {
	args, err := c.withoutFilters(dir)
	if err != nil {
		return nil, err
	}
	args = append(args, "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all")
	args = append(args, [][]string{{"-uno"}, {"-uall"}, {"-uall", "--ignored"}}[untracked]...)
	output, err := c.ask(dir, slices.Concat(args, []string{"--"}, pathspecs)...)
	var changes []Change
	for _, entry := range fields(output) {
		if len(entry) < 4 {
			continue
		}
		change := Change{Path: entry[3:]}
		switch code := entry[:2]; {
		case code == "??" || code == "!!":
			change.Untracked, change.Ignored = true, code == "!!"
		case strings.Contains(code, "U") || code == "AA" || code == "DD":
			change.Unmerged = true
		default:
			change.Staged, change.Unstaged = code[0] != ' ', code[1] != ' '
		}
		changes = append(changes, change)
	}
	return changes, err
}

// Tracked lists the files in the index that pathspecs match, relative to the top of the work tree.
func (c *Client) Tracked(dir string, pathspecs []string) ([]string, error) {
	output, err := c.ask(dir, append([]string{"ls-files", "-z", "--full-name", "--"}, pathspecs...)...)
	return fields(output), err
}

// AssumedUnchanged lists the files whose changes Status does not show, though git overwrites them.
// One that is also marked skip-worktree is not among them.
func (c *Client) AssumedUnchanged(dir string, pathspecs []string) (assumed []Blob) {
	output, _ := c.ask(dir, append([]string{"ls-files", "-v", "--stage", "-z", "--full-name", "--"}, pathspecs...)...)
	for _, entry := range fields(output) {
		// The tag, the mode, the id and the stage come before the path.
		if facts, file, _ := strings.Cut(entry, "\t"); strings.HasPrefix(facts, "h ") {
			assumed = append(assumed, Blob{file, strings.Fields(facts)[2]})
		}
	}
	return assumed
}

// MatchesNothing reports whether one of the pathspecs is in neither the index nor the revision, if there is one.
func (c *Client) MatchesNothing(dir, revision string, pathspecs []string) bool {
	args := []string{"ls-files", "--error-unmatch"}
	if revision != "" {
		args = append(args, "--with-tree="+spelledOut(revision))
	}
	// git is strict about an exclusion here, and lenient where it counts.
	pathspecs = slices.DeleteFunc(slices.Clone(pathspecs), func(spec string) bool {
		return strings.HasPrefix(spec, ":") && (strings.ContainsAny(spec, "!^") || strings.Contains(spec, "exclude"))
	})
	_, err := c.ask(dir, slices.Concat(args, []string{"--"}, pathspecs)...)
	return errors.Is(err, ErrRefused)
}

// WouldClean lists what git clean would remove when given args.
func (c *Client) WouldClean(dir string, args []string) ([]string, error) {
	output, err := c.ask(dir, append([]string{"clean", "--dry-run"}, args...)...)
	var files []string
	for line := range strings.Lines(output) {
		if file, found := strings.CutPrefix(line, "Would remove "); found {
			files = append(files, strings.TrimSuffix(file, "\n"))
		}
	}
	return files, err
}
