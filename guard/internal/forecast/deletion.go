package forecast

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/world"
)

// Targets returns the paths that an action on files names, with links resolved as far as the action follows them.
func (s *Step) Targets() []string {
	tree := s.WorkTree()
	var files []string
	for _, name := range s.expand(s.Action.Files.Paths) {
		file := argv.Resolve(tree.Dir, name)
		switch {
		case file == "":
		case s.Command.Name == "git" && strings.ContainsAny(name, "*?[:"):
			files = append(files, s.matching(name)...)
		case strings.HasSuffix(name, "/"):
			files = append(files, s.World.Real(file))
		default:
			files = append(files, s.realParent(file))
		}
	}
	return files
}

// matching returns the tracked files that one of git's own patterns matches.
func (s *Step) matching(pathspec string) []string {
	repository, canAsk := s.git(s.WorkTree())
	if !canAsk {
		return nil
	}
	files, _ := repository.Matching([]string{pathspec})
	for i, name := range files {
		files[i] = path.Join(s.WorkTree().Root, name)
	}
	return files
}

// FoldersTaken returns the folders of which a recursive deletion leaves nothing. Emptying one counts.
func (s *Step) FoldersTaken() []string {
	files := s.Action.Files
	home := s.World.Session().Home
	var targets []string
	for _, word := range files.Paths {
		file := argv.Resolve(s.Command.Dir, word.Text)
		switch {
		case !word.Glob:
		case withoutStars(file) != file:
			targets = append(targets, s.World.Real(withoutStars(file)))
		case file == home+"/.*":
			targets = append(targets, home)
		}
	}
	var folders []string
	for _, target := range append(targets, s.Targets()...) {
		// A search for the repositories inside a project also finds the project's own.
		for _, folder := range []string{target, path.Join(target, ".git")} {
			if files.Search.TakesAll(target, folder) {
				folders = append(folders, folder)
				break
			}
		}
	}
	return folders
}

// DatabasesDeleted lists the protected files that a deletion takes, if git tracks them or the policy names them.
func (s *Step) DatabasesDeleted() []string {
	for _, target := range s.Targets() {
		lost := slices.DeleteFunc(s.keptDatabases(target), func(file string) bool {
			return !s.Action.Files.Search.Takes(target, file) || s.IsInScratchRepository(file)
		})
		if len(lost) > 0 {
			return lost
		}
	}
	return nil
}

// keptDatabases lists the protected files at or below a target that git tracks or the policy names.
func (s *Step) keptDatabases(target string) []string {
	if !s.Action.Files.Recursive && !s.Policy.Protects(target) {
		return nil
	}
	if s.World.Lstat(target).Kind != world.Folder {
		if s.Policy.Protects(target) && s.HoldsData(target) && s.IsKept(target) {
			return []string{target}
		}
		return nil
	}
	if !s.Action.Files.Recursive {
		return nil
	}
	// Only the enclosing repository counts: a clone that is deleted whole takes its own files along.
	root := s.Call.workTreeAt(path.Dir(target)).Root
	if target == s.WorkTree().Root {
		root = target
	}
	files := slices.Concat(s.trackedDatabases(root, target), s.namedFiles(root, target))
	for _, submodule := range world.Submodules(s.World, root, true) {
		if argv.Within(target, submodule) {
			files = append(files, s.trackedDatabases(submodule, submodule)...)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !s.HoldsData(file) })
}

func (s *Step) trackedDatabases(root, folder string) (files []string) {
	repository, _ := s.gitAt(root)
	if repository == nil {
		return nil
	}
	tracked, _ := repository.TrackedBelow(folder)
	for _, name := range tracked {
		file := path.Join(root, name)
		if s.Policy.Protects(file) {
			files = append(files, file)
		}
	}
	return files
}

// namedFiles lists the files below a folder that the policy's protect patterns name.
func (s *Step) namedFiles(root, folder string) (files []string) {
	for _, place := range s.Policy.NamedPlaces(root) {
		if argv.Within(place, folder) {
			place = folder
		}
		if !argv.Within(folder, place) {
			continue
		}
		for _, file := range world.FilesBelow(s.World, place) {
			if s.Policy.Names(file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// OwnRepositories returns the tops of the work trees that the agent works in:
// the project's, the one that the call starts in, and the one that the command has entered.
func (s *Step) OwnRepositories() []string {
	session := s.World.Session()
	roots := []string{
		s.World.Root(s.World.Real(session.Project)),
		s.World.Root(s.World.Real(session.Dir)),
		s.WorkTree().Root,
	}
	return slices.DeleteFunc(roots, func(root string) bool {
		// A repository that is on disk stays the agent's own, whatever `git init` the line has.
		isNew := s.Call.scratch.isStarted(root) && root != s.World.Root(s.Call.ProjectRoot())
		return root == "" || isNew || s.Call.IsTemporary(root)
	})
}
