package undo

import (
	"errors"
	"slices"

	"guard/internal/copies"
)

// version is one content of one file.
type version struct {
	path    copies.Name
	content copies.Content
}

// versions is the set of those that some calls have found.
type versions map[version]bool

func (v versions) add(record copies.Record) {
	for _, entry := range record.Entries {
		// A database also changes through its journal.
		if entry.Content.Hash != "" && !entry.Database {
			v[version{entry.Path, entry.Content}] = true
		}
	}
}

// dropBystanders takes from a loss what its call has left alone and later work has changed, and returns those files.
// More is kept than a call destroys, as for `ls | grep old | xargs rm`, and an undo must not revert the rest.
func dropBystanders(loss *Loss, keptLater versions) (files []string) {
	mayStay := map[string]bool{}
	for _, name := range loss.Record.MayStay {
		mayStay[string(name)] = true
	}
	var steps []Step
	for _, step := range loss.Steps {
		outlivedCall := mayStay[step.Path()] || keptLater[version{step.Entry.Path, step.Entry.Content}]
		if outlivedCall && !step.isGone() {
			files = append(files, step.Path())
		} else {
			steps = append(steps, step)
		}
	}
	loss.Steps = steps
	loss.Refs = slices.DeleteFunc(loss.Refs, func(step RefStep) bool {
		isStillThere := step.Name != string(step.Ref.Name)
		return mayStay[string(step.Ref.Name)] && isStillThere
	})
	loss.Problems = slices.DeleteFunc(loss.Problems, func(problem Problem) bool {
		return mayStay[problem.Name] && errors.Is(problem.Err, ErrNotNamed)
	})
	return files
}
