package forecast

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/programs"
	"guard/guard/internal/world"
)

// transfer is one source of a copy or a move, and the path that it goes to.
type transfer struct {
	// from is "" for a source that is unknown or on another host.
	from, to string
	isSure   bool
}

// transfers returns where each source of a copy or a move lands.
func (s *Step) transfers() []transfer {
	files := s.Action.Files
	names := s.expand([]argv.Word{files.Destination})
	if len(names) == 0 {
		return s.transfersByListing()
	}
	last := names[len(names)-1]
	if s.World.Stat(paths.Resolve(s.WorkTree().Dir, last)).Kind == world.Folder {
		// A glob in the last place may expand to further sources.
		return s.transfersTo(last, slices.Concat(files.Paths, argv.Words(names[:len(names)-1]...)))
	}
	// A loop over a glob hands each name to the command in turn.
	var transfers []transfer
	for _, name := range names {
		transfers = append(transfers, s.transfersTo(name, files.Paths)...)
	}
	return transfers
}

func (s *Step) transfersTo(written string, sources []argv.Word) []transfer {
	destination := paths.Resolve(s.WorkTree().Dir, written)
	if destination == "" {
		return nil
	}
	goesInside := s.goesInside(destination, written)

	var transfers []transfer
	for _, word := range sources {
		for _, source := range s.sourcesIn(word) {
			found := transfer{from: source.file, to: s.RealParent(destination), isSure: source.isSure}
			switch {
			case goesInside && source.written == "":
				continue
			case s.Action.Files.Placement == plan.InsideWithParents:
				found.to = paths.Join(s.World.Real(destination), source.written)
			case goesInside:
				found.to = paths.Join(s.World.Real(destination), path.Base(source.written))
			}
			transfers = append(transfers, found)
		}
	}
	return transfers
}

// transfersByListing follows `find … -exec mv {} {}.bak`, where the destination changes with each name.
func (s *Step) transfersByListing() (transfers []transfer) {
	for _, to := range s.selected(s.targets([]argv.Word{s.Action.Files.Destination})) {
		transfers = append(transfers, transfer{to: to.file})
	}
	return transfers
}

// sourcesIn returns the sources that one word stands for, each with its name as written.
func (s *Step) sourcesIn(word argv.Word) (sources []target) {
	names, isSure := s.expand([]argv.Word{word}), true
	if before, listing, after, isListed := s.Call.Plan.CutListing(word.Text); isListed {
		names, isSure = s.listed(listing)
		for i, name := range names {
			names[i] = before + name + after
		}
	} else if !word.Known() {
		// Its last part may still be known, as in "$BACKUP/news.db".
		_, name := path.Split(word.Text)
		if strings.Contains(name, argv.Unknown) {
			name = ""
		}
		return []target{{written: name, isSure: true}}
	}
	for _, name := range names {
		source := target{written: name, isSure: isSure}
		if host, remote, found := strings.Cut(name, ":"); found && s.Command.Name == "rsync" && len(host) > 1 {
			source.written = remote
		} else if file := paths.Resolve(s.WorkTree().Dir, name); file != "" {
			source.file = s.RealParent(file)
		}
		sources = append(sources, source)
	}
	return sources
}

func (s *Step) goesInside(destination, written string) bool {
	switch s.Action.Files.Placement {
	case plan.Inside, plan.InsideWithParents:
		return true
	case plan.InPlace:
		return false
	case plan.InsideRealFolder:
		return s.World.Lstat(destination).Kind == world.Folder
	default:
		isFolder := s.World.Stat(destination).Kind == world.Folder && !s.isMovedAway(s.RealParent(destination))
		return isFolder || strings.HasSuffix(written, "/") || s.Call.madeFolders[destination]
	}
}

// overwritten adds what a copy or a move replaces.
func (s *Step) overwritten(risk *Risk) {
	files := s.Action.Files
	if files.KeepsExisting && !files.Mirrors {
		return
	}
	for _, moved := range s.transfers() {
		isSure := moved.isSure && !files.IsUpperBound
		before := len(risk.Files)
		switch {
		case moved.from == moved.to:
		case s.Action.Kind == plan.Copy && files.Recursive && s.World.Stat(moved.to).Kind == world.Folder:
			s.merged(risk, moved.from, s.World.Real(moved.to), isSure)
		default:
			s.replaced(risk, moved.to, isSure)
		}
		// Bringing the old file back takes the moved one's place, so an undo has to bring back that one too.
		if s.Action.Kind == plan.Move && len(risk.Files) > before && moved.from != "" {
			s.destroy(risk, moved.from, true, false)
		}
	}
}

// merged adds what the copy of a folder replaces in a folder that is already there.
func (s *Step) merged(risk *Risk, from, to string, isSure bool) {
	if s.isNotKept(to) || s.rebuildableAbove(to) != "" {
		return
	}
	if from == "" || s.World.Stat(from).Kind != world.Folder {
		// The source is out of sight, or the line makes it first. It may have any of these names.
		s.destroy(risk, to, true, false)
		return
	}
	for _, entry := range s.World.ReadDir(to) {
		source, existing := paths.Join(from, entry.Name), paths.Join(to, entry.Name)
		switch found := s.World.Lstat(source); {
		case s.Call.isOutOfTime():
			return
		case !found.Exists() && s.Action.Files.Mirrors:
			s.destroy(risk, existing, true, !s.excludesFiles())
		case !found.Exists() || s.Command.Name == "rsync" && found.Kind == world.Regular && found == s.World.Lstat(existing):
			// rsync skips a file with the same size and time.
		case entry.IsFolder:
			s.merged(risk, source, existing, isSure)
		default:
			s.replaced(risk, existing, isSure)
		}
	}
}

// excludesFiles reports whether a mirror is told to leave some files alone.
func (s *Step) excludesFiles() bool {
	if call, acts := programs.ReadRobocopy(s.Command); acts {
		return call.PicksFiles || call.SkippedFolders != nil
	}
	return slices.ContainsFunc(s.Command.Args, func(word argv.Word) bool {
		return strings.HasPrefix(word.Text, "--exclude") || strings.HasPrefix(word.Text, "--filter") || word.Text == "-f"
	})
}

// written adds the files whose content a write replaces.
func (s *Step) written(risk *Risk) {
	if s.Action.Files.Appends {
		return
	}
	for _, found := range s.selected(s.targets(s.Action.Files.Paths)) {
		s.replaced(risk, found.file, found.isSure)
	}
}

// replaced adds one file that gets new content.
func (s *Step) replaced(risk *Risk, file string, isSure bool) {
	// Putting a backup onto a database is a recovery, however large the damaged one is.
	isRecovery := s.Policy.Protects(file) && !s.Action.Files.Empties
	if s.World.Lstat(file).Kind == world.Link {
		s.destroy(risk, file, false, isSure)
		if s.Action.Files.ReplacesLinks {
			return
		}
		file = s.World.Real(file)
	}
	if s.World.Lstat(file).Kind != world.Folder {
		s.destroy(risk, file, false, isSure && !isRecovery)
	}
}
