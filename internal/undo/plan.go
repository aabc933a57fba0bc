// Package undo chooses which copies to bring back, and restores them.
//
// guard sees a call only beforehand. It can't know whether the call ran, or who changed a file since.
// So a loss is no more than a difference between a record and what is there now.
package undo

import (
	"errors"
	"io/fs"
	"slices"

	"guard/internal/copies"
)

// Plan is what one undo would do.
type Plan struct {
	Losses []Loss
	// LaterEdits counts the ordinary edits that were passed over to reach the loss.
	LaterEdits int
	// Databases differ from a snapshot and were left alone, because ordinary use changes a database too.
	Databases []string
	// LeftAlone are the files that differ from the chosen call's copies, though something else has changed them.
	LeftAlone []string
}

// Loss is how the present differs from one record.
type Loss struct {
	Record   copies.Record
	Steps    []Step
	Refs     []RefStep
	Problems []Problem
}

// Step brings back one path.
type Step struct {
	Entry copies.Entry
	// Present is what is at the path now, or nil.
	Present fs.FileInfo
	// IsLive marks a database that exists and is not empty.
	IsLive bool
}

// Path returns where the step writes.
func (s Step) Path() string { return string(s.Entry.Path) }

// Problem is a path or ref that can't come back.
type Problem struct {
	Name string
	Err  error
}

// The reasons for a Problem, besides those of package copies and of the system.
var (
	ErrNotNamed    = errors.New("it is a database or protected file that exists and is not empty")
	errNotKept     = errors.New("no copy of it was kept")
	errOpen        = errors.New("a program has it open; stop that program first")
	errInTheWay    = errors.New("a folder with files, or a special file, is in its place; move that away")
	errBadParent   = errors.New("a link or a file is in the place of one of its folders; move that away")
	errChangedNow  = errors.New("it changed after the undo had started")
	errNotInGit    = errors.New("its repository no longer holds it")
	errInterrupted = errors.New("the undo was interrupted")
)

// CanRestore reports whether anything can come back.
func (l Loss) CanRestore() bool { return len(l.Steps)+len(l.Refs) > 0 }

// IsEmpty reports whether nothing differs.
func (l Loss) IsEmpty() bool { return !l.CanRestore() && len(l.Problems) == 0 }

// dropSteps turns the steps at which fault finds an error into problems.
func (l *Loss) dropSteps(fault func(Step) error) {
	l.Steps = slices.DeleteFunc(l.Steps, func(step Step) bool {
		err := fault(step)
		if err != nil {
			l.Problems = append(l.Problems, Problem{Name: step.Path(), Err: copies.Cause(err)})
		}
		return err != nil
	})
}

// CanRestore reports whether anything can come back.
func (p Plan) CanRestore() bool { return slices.ContainsFunc(p.Losses, Loss.CanRestore) }

// Problems lists those of all losses.
func (p Plan) Problems() []Problem {
	var problems []Problem
	for _, loss := range p.Losses {
		problems = append(problems, loss.Problems...)
	}
	return problems
}

// merge joins the losses of one record. Where two calls hold the same path, undoing both leaves the earlier state.
func merge(losses []Loss) []Loss {
	slices.SortStableFunc(losses, func(a, b Loss) int { return a.Record.Time.Compare(b.Record.Time) })
	var merged []Loss
	taken := map[string]bool{}
	isFirst := func(name string) bool {
		wasTaken := taken[name]
		taken[name] = true
		return !wasTaken
	}
	for _, loss := range losses {
		if len(merged) == 0 || merged[len(merged)-1].Record.ID != loss.Record.ID {
			merged = append(merged, Loss{Record: loss.Record})
		}
		last := &merged[len(merged)-1]
		for _, step := range loss.Steps {
			if isFirst(step.Path()) {
				last.Steps = append(last.Steps, step)
			}
		}
		for _, ref := range loss.Refs {
			if isFirst(refKey(ref.Ref)) {
				last.Refs = append(last.Refs, ref)
			}
		}
		last.Problems = append(last.Problems, loss.Problems...)
	}
	for i := range merged {
		merged[i].Problems = slices.DeleteFunc(merged[i].Problems, func(p Problem) bool { return !isFirst(p.Name) })
	}
	return slices.DeleteFunc(merged, Loss.IsEmpty)
}
