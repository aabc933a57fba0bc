package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world"
)

// Mirror is a copy that deletes at its destination what its source lacks.
type Mirror struct {
	// source and destination are absolute.
	source, destination string
	// spares reports whether the command's options may keep an entry of the destination, or a part of it.
	spares func(file string) bool
	// syncs is as in plan.Files.
	syncs bool
}

func mirrorOfRobocopy(command *plan.Command) Mirror {
	call, acts := readRobocopy(command)
	if !acts || !call.Mirrors || call.PicksFiles {
		return Mirror{}
	}
	// A skipped folder is given by its name at any depth, or by its path.
	spares := func(file string) bool {
		return slices.ContainsFunc(call.SkippedFolders, func(skipped string) bool {
			isNamed := argv.MatchesName(strings.ToLower(path.Base(skipped)), strings.ToLower(path.Base(file)))
			holdsSkipped := paths.Within(file, paths.Resolve(command.Dir, skipped))
			return isNamed || holdsSkipped || strings.Contains(skipped, argv.Unknown)
		})
	}
	return Mirror{
		source:      paths.Resolve(command.Dir, call.Source.Text),
		destination: paths.Resolve(command.Dir, call.Destination.Text),
		spares:      spares,
	}
}

func mirrorOfRsync(command *plan.Command) Mirror {
	copies := synchronised(command)
	if len(copies) == 0 || command.Parsed.Has("help", "version") || !argv.AllKnown(command.Args) {
		return Mirror{}
	}
	files := copies[0].Files
	source := files.Paths[0]
	parsed := command.Parsed
	picksFiles := rsyncPicksFiles(parsed) || parsed.Has("relative")
	isPlain := len(files.Paths) == 1 && !source.Glob && !isOnAnotherHost(source.Text) && !picksFiles
	if !files.Mirrors || !files.Recursive || !isPlain || parsed.Has("b", "backup", "backup-dir") {
		return Mirror{}
	}
	// An exclusion may spare a file at any depth. Only .git is of no use once a part of it has gone.
	excluded := parsed.Values("exclude")
	spares := func(file string) bool {
		if path.Base(file) != ".git" {
			return len(excluded) > 0
		}
		return slices.ContainsFunc(excluded, func(pattern argv.Word) bool {
			return strings.Contains(pattern.Text, ".git") || argv.MatchesName(strings.Trim(pattern.Text, "/"), ".git")
		})
	}
	return Mirror{
		source:      paths.Resolve(command.Dir, source.Text),
		destination: paths.Resolve(paths.Resolve(command.Dir, files.Destination.Text), path.Base(source.Text)),
		syncs:       true,
		spares:      spares,
	}
}

// RemoteMirror recognises `rsync --delete` onto another host, and returns that and the folder there.
func RemoteMirror(command *plan.Command) (host string, folder argv.Word, isMirror bool) {
	parsed := command.Parsed
	if command.Name != "rsync" || len(parsed.Operands) < 2 || !rsyncDeletes(parsed) {
		return "", argv.Word{}, false
	}
	destination := parsed.Operands[len(parsed.Operands)-1].Text
	if !isOnAnotherHost(destination) || parsed.Has("dry-run", "list-only", "help", "b", "backup", "backup-dir") {
		return "", argv.Word{}, false
	}
	host, there, _ := strings.Cut(destination, ":")
	if address, isURL := strings.CutPrefix(destination, "rsync://"); isURL {
		host, there, _ = strings.Cut(address, "/")
	}
	return host, argv.Word{Text: cmp.Or(there, "the home folder")}, true
}

// Purged returns the entries of the destination that the source surely lacks.
func (m Mirror) Purged(disk world.World) plan.Files {
	purged := plan.Files{Recursive: true, Syncs: m.syncs}
	// A missing source is made by the line. Mirroring an empty one is the usual way to delete a deep tree.
	isThere := disk.Stat(disk.Spelled(m.source)).Kind == world.Folder
	if !isThere && !argv.NameSays(path.Base(m.source), "empty", "blank") {
		return purged
	}
	for _, entry := range disk.ReadDir(disk.Spelled(m.destination)) {
		file := paths.Join(m.destination, entry.Name)
		if !m.spares(file) && !disk.Lstat(disk.Spelled(paths.Join(m.source, entry.Name))).Exists() {
			purged.Paths = append(purged.Paths, argv.Word{Text: file})
		}
	}
	return purged
}
