package undo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"guard/internal/copies"
	"guard/internal/process"
)

const branchPrefix = "refs/heads/"

// RefStep brings back a branch or a stash entry.
type RefStep struct {
	Ref copies.KeptRef
	// Name is the ref to create. It has a suffix when another branch has taken the old name.
	Name string
}

// String names the ref as a person would.
func (s RefStep) String() string {
	if s.Name == copies.StashRef {
		return fmt.Sprintf("stash %q", string(s.Ref.Message))
	}
	return "branch " + strings.TrimPrefix(s.Name, branchPrefix)
}

func refKey(ref copies.KeptRef) string {
	return fmt.Sprintf("%s %s %s", ref.Name, ref.Commit, ref.Root)
}

var errNoRepository = errors.New("its repository is gone")

// git returns what git printed, or its last words as an error.
func git(root copies.Name, input io.Reader, args ...string) (string, error) {
	// Without this, git would act on a repository further up.
	if !exists(path.Join(string(root), ".git")) {
		return "", errNoRepository
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	command := copies.Git(ctx, string(root), args...)
	var complaint strings.Builder
	command.Stdin, command.Stderr = input, &complaint
	output, err := command.Output()
	if err != nil && complaint.Len() > 0 {
		err = process.Result{Stderr: complaint.String()}.Failure()
	}
	return strings.TrimSpace(string(output)), err
}

// compareRef never moves a branch that exists, since that could lose its commits.
func compareRef(ref copies.KeptRef) (step RefStep, isLost bool) {
	step = RefStep{Ref: ref, Name: string(ref.Name)}
	if step.Name == copies.StashRef {
		entries, _ := git(ref.Root, nil, "rev-list", "--walk-reflogs", copies.StashRef) // It fails on an empty stash.
		return step, !slices.Contains(strings.Fields(entries), ref.Commit)
	}
	for _, step.Name = range []string{step.Name, fmt.Sprintf("%s-%.7s", step.Name, ref.Commit)} {
		if _, err := git(ref.Root, nil, "show-ref", "--verify", step.Name); err != nil {
			return step, true
		}
		if _, err := git(ref.Root, nil, "merge-base", "--is-ancestor", ref.Commit, step.Name); err == nil {
			return step, false
		}
	}
	return step, true
}

func (h *History) restoreRef(step RefStep) error {
	ref := step.Ref
	pack, writer := io.Pipe()
	defer pack.Close()
	go func() { writer.CloseWithError(h.store.Read(ref.Pack, writer)) }()
	if _, err := git(ref.Root, pack, "unpack-objects", "-q"); err != nil {
		return err
	}
	if _, err := git(ref.Root, nil, "rev-list", "--objects", "--quiet", ref.Commit, "--not", "--all"); err != nil {
		return errors.New("the commits that it was built on are gone; undo the deletion of their branch first")
	}
	args := []string{"update-ref", "-m", "guard undo", step.Name, ref.Commit, ""}
	if step.Name == copies.StashRef {
		args = []string{"stash", "store", "--message=" + string(ref.Message), ref.Commit}
	}
	_, err := git(ref.Root, nil, args...)
	return err
}
