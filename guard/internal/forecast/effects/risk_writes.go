package effects

import (
	"slices"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/policy"
	"guard/guard/internal/programs"
	"guard/guard/internal/programs/query"
	"guard/guard/internal/world"
)

// isDatabase reports whether a file is protected, or starts as SQLite's files do.
func (c *Call) isDatabase(applies *policy.Policy, file string) bool {
	const header = "SQLite format 3\x00"
	return applies.Protects(file) || c.world.ReadStart(file, int64(len(header))) == header
}

// changedBySQL adds the database of which sqlite3 or duckdb is told to remove or change rows.
func (r *Risk) changedBySQL() {
	name, sql, opens := programs.SQLOnFile(r.step.Command)
	if !opens || !query.LosesRows(sql) {
		return
	}
	for _, found := range r.resolver.selected(r.resolver.targets([]argv.Word{name})) {
		file := r.step.World.Real(found.file)
		// Whatever folder it is in, no build brings back its rows.
		described := r.step.World.Lstat(file)
		if described.Kind == world.Regular && !world.IsTemporary(r.step.World, file) {
			r.add(file, described, lostIf(found.isSure))
		}
	}
}

// overwritten adds what a copy or a move replaces or creates.
func (r *Risk) overwritten() {
	defer r.call.clock.run()()
	files := r.step.Action.Files
	for _, moved := range r.resolver.transfers() {
		isSure := moved.isSure && !files.IsUpperBound
		switch {
		case moved.from == moved.to:
		case r.step.Action.Kind == plan.Copy && files.Recursive && r.step.World.Stat(moved.to).Kind == world.Folder:
			r.merged(moved.from, r.step.World.Real(moved.to), isSure)
		default:
			r.replaced(moved.to, lostIf(isSure))
		}
	}
}

// movedAway adds the sources of a move.
func (r *Risk) movedAway() {
	// Whatever deletes them from a temporary folder later will keep no copy, so the verdict depends on this walk.
	isLastChance := r.movesToTemporary()
	for _, found := range r.resolver.selected(r.resolver.targets(r.step.Action.Files.Paths)) {
		if isLastChance || r.step.World.Lstat(found.file).Kind != world.Folder {
			r.affect(found.file, true, preserved)
		} else if !world.IsTemporary(r.step.World, found.file) && !world.IsInStore(r.step.World, found.file) {
			r.deferred = append(r.deferred, affected{path: found.file, impact: preserved})
		}
	}
}

func (r *Risk) movesToTemporary() bool {
	return slices.ContainsFunc(r.resolver.transfers(), func(moved transfer) bool {
		return world.IsTemporary(r.step.World, moved.to)
	})
}

// merged adds what the copy of a folder changes in a folder that is already there.
func (r *Risk) merged(from, to string, isSure bool) {
	if world.IsTemporary(r.step.World, to) ||
		r.call.isInRebuildable(r.step.Policy, to) && len(r.output.trackedAt(to)) == 0 {
		return
	}
	files := r.step.Action.Files
	if from == "" || r.step.World.Stat(from).Kind != world.Folder {
		// The source is out of sight, or the line makes it first. It may have any of these names.
		if !files.KeepsExisting || files.Mirrors {
			r.affect(to, true, maybeLost)
		}
		return
	}
	for _, entry := range r.step.World.ReadDir(from) {
		r.create(paths.Join(to, entry.Name))
	}
	for _, entry := range r.step.World.ReadDir(to) {
		source, existing := paths.Join(from, entry.Name), paths.Join(to, entry.Name)
		switch found := r.step.World.Lstat(source); {
		case r.resolver.isOutOfTime():
			return
		case !found.Exists() && files.Mirrors:
			r.affect(existing, true, lostIf(!files.Excludes))
		case !found.Exists() || files.Syncs && found.Kind == world.Regular && found == r.step.World.Lstat(existing):
			// rsync skips a file with the same size and time.
		case entry.IsFolder:
			r.merged(source, existing, isSure)
		default:
			r.replaced(existing, lostIf(isSure))
		}
	}
}

// written adds the files that a write changes or creates.
func (r *Risk) written() {
	files := r.step.Action.Files
	for _, found := range r.resolver.selected(r.resolver.targets(files.Paths)) {
		switch {
		case files.Appends || files.Edits && !found.isSure:
			r.replaced(found.file, preserved)
		case files.Edits:
			r.replaced(found.file, edited)
		default:
			r.replaced(found.file, lostIf(found.isSure && !files.Regenerates))
		}
	}
}

// replaced adds one file that gets new content.
func (r *Risk) replaced(file string, level impact) {
	files := r.step.Action.Files
	r.create(file)
	if files.KeepsExisting {
		return
	}
	// Putting a backup onto a database is a recovery, however large the damaged one is.
	if level == lost && !files.Empties && r.call.isDatabase(r.step.Policy, file) {
		level = maybeLost
	}
	if r.step.World.Lstat(file).Kind == world.Link {
		r.affect(file, false, level)
		if files.ReplacesLinks {
			return
		}
		file = r.step.World.Real(file)
	}
	if r.step.World.Lstat(file).Kind != world.Folder {
		r.affect(file, false, level)
	}
}
