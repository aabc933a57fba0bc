package undo

import (
	"errors"
	"slices"
	"time"

	"guard/internal/copies"
)

// editWindow is how far back an undo looks for a real loss, from the latest ordinary edit.
const editWindow = time.Hour

// Plan chooses what the arguments bring back, and checks each copy. It changes nothing.
func (h *History) Plan(arguments []string) (Plan, error) {
	return h.plan(arguments, h.verify)
}

// LiveDatabases returns the databases with content that an undo with these arguments would replace.
func (h *History) LiveDatabases(arguments []string) []string {
	plan, _ := h.plan(arguments, func(*Loss) {}) // With a wrong argument, an undo replaces nothing.
	var databases []string
	for _, loss := range plan.Losses {
		for _, step := range loss.Steps {
			if step.IsLive {
				databases = append(databases, step.Path())
			}
		}
	}
	return databases
}

func (h *History) plan(arguments []string, verify func(*Loss)) (Plan, error) {
	targets, err := h.targets(arguments)
	if err != nil {
		return Plan{}, err
	}
	var plan Plan
	for _, t := range targets {
		records := h.matching(t)
		var loss Loss
		switch {
		case t.id != "" || t.branch != "":
			loss = h.compare(records[0], t)
			verify(&loss)
		case t.path != "" && isOneFile(records[0], t):
			loss = h.latestVersion(records, t)
			verify(&loss)
		default:
			loss = h.latestLoss(records, t, verify, &plan)
		}
		plan.Losses = append(plan.Losses, h.withFolders(loss))
	}
	plan.Losses = merge(plan.Losses)
	return plan, nil
}

func isOneFile(record copies.Record, t target) bool {
	return slices.ContainsFunc(record.Entries, func(entry copies.Entry) bool {
		return string(entry.Path) == t.path && entry.Kind != copies.Folder
	})
}

// latestVersion finds the latest copy of one file that differs from it. While the file is as an undo
// left it, the search goes on from that copy, so that each undo steps one version back.
func (h *History) latestVersion(records []copies.Record, t target) Loss {
	last := h.restored[t.path]
	from := slices.IndexFunc(records, func(record copies.Record) bool { return record.ID == last.from })
	if from >= 0 && h.compare(records[from], t).IsEmpty() {
		later := filter(records[:from], func(record copies.Record) bool { return record.Time.After(last.time) })
		records = append(later, records[from:]...)
	}
	// What an undo replaced is the last resort, and only for a file that is gone.
	for _, record := range records {
		loss := h.compare(record, t)
		if len(record.Undoes) == 0 && !loss.IsEmpty() && !slices.ContainsFunc(record.Entries, isEmptyDatabase) {
			return loss
		}
	}
	if !exists(t.path) {
		return h.compare(records[0], t)
	}
	return Loss{}
}

func isEmptyDatabase(entry copies.Entry) bool { return entry.Database && entry.Content.Size == 0 }

// latestLoss finds the latest call that lost something. It notes in plan what it passed over.
func (h *History) latestLoss(records []copies.Record, t target, verify func(*Loss), plan *Plan) Loss {
	var edits []Loss
	keptLater := versions{}
	for i, record := range records {
		h.report("Comparing", i, len(records))
		if len(edits) > 0 && edits[0].Record.Time.Sub(record.Time) > editWindow {
			break
		}
		if len(record.Undoes) > 0 {
			continue
		}
		loss := h.compare(record, t)
		h.dropRecovered(&loss)
		if record.Snapshot {
			dropOrdinaryUse(&loss, plan)
		}
		leftAlone := dropBystanders(&loss, keptLater)
		keptLater.add(record)
		if h.isOrdinaryEdit(loss) {
			edits = append(edits, loss)
			continue
		}
		verify(&loss)
		// A loss that can't come back is reported once, and then does not hide the earlier ones.
		wasTried := h.tried[record.ID].After(record.Time)
		if loss.CanRestore() || !loss.IsEmpty() && !wasTried {
			plan.LaterEdits += len(edits)
			plan.LeftAlone = append(plan.LeftAlone, leftAlone...)
			return loss
		}
	}
	if len(edits) == 0 {
		return Loss{}
	}
	verify(&edits[0])
	return edits[0]
}

// dropRecovered leaves alone what a later undo has brought back, so that a second undo never takes it away again.
func (h *History) dropRecovered(loss *Loss) {
	isRecovered := func(name string) bool { return h.restored[name].time.After(loss.Record.Time) }
	loss.Steps = slices.DeleteFunc(loss.Steps, func(step Step) bool {
		return isRecovered(step.Path()) && !step.isGone()
	})
	loss.Refs = slices.DeleteFunc(loss.Refs, func(step RefStep) bool { return isRecovered(refKey(step.Ref)) })
	loss.Problems = slices.DeleteFunc(loss.Problems, func(problem Problem) bool { return isRecovered(problem.Name) })
}

// dropOrdinaryUse leaves of a snapshot only the databases that are missing or empty.
func dropOrdinaryUse(loss *Loss, plan *Plan) {
	for _, problem := range loss.Problems {
		if errors.Is(problem.Err, ErrNotNamed) && !slices.Contains(plan.Databases, problem.Name) {
			plan.Databases = append(plan.Databases, problem.Name)
		}
	}
	loss.Problems = slices.DeleteFunc(loss.Problems, func(problem Problem) bool { return exists(problem.Name) })
	loss.Steps = slices.DeleteFunc(loss.Steps, func(step Step) bool { return isEmptyDatabase(step.Entry) })
}

// withFolders adds the missing folders above a loss's paths, so that they come back with their modes.
func (h *History) withFolders(loss Loss) Loss {
	needed := map[string]bool{}
	for _, step := range loss.Steps {
		for dir := parent(step.Path()); !needed[dir]; dir = parent(dir) {
			needed[dir] = true
		}
	}
	whole := h.byID(loss.Record.ID)
	for _, entry := range whole.Entries {
		if entry.Kind == copies.Folder && needed[string(entry.Path)] && !exists(string(entry.Path)) {
			loss.Steps = append(loss.Steps, Step{Entry: entry})
		}
	}
	return loss
}

// List compares each record that the arguments stand for with the present, the newest first.
func (h *History) List(arguments []string) ([]Loss, error) {
	targets, err := h.targets(arguments)
	if err != nil {
		return nil, err
	}
	var losses []Loss
	listed := map[string]bool{}
	for _, t := range targets {
		records := h.matching(t)
		for i, record := range records {
			h.report("Comparing", i, len(records))
			if !listed[record.ID] {
				listed[record.ID] = true
				losses = append(losses, h.compare(record, target{id: record.ID}))
			}
		}
	}
	slices.SortFunc(losses, func(a, b Loss) int { return b.Record.Time.Compare(a.Record.Time) })
	return losses, nil
}
