package forecast

import (
	"path"
	"slices"
	"time"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/programs"
	"guard/guard/internal/rebuildable"
	"guard/guard/internal/world"
)

// walkTimeout bounds the walks of one call. What they have not reached by then is not kept.
const walkTimeout = 2 * time.Second

// Risk is what one action would destroy, as far as a copy is worth keeping.
type Risk struct {
	Files []Doomed
	Refs  []Ref
	// repositories are the tops of the work trees whose .git goes.
	repositories []string
}

// Doomed is a file, a link or a folder that would be deleted or overwritten.
type Doomed struct {
	Path string
	Size int64
	// IsFolder marks a folder, which stands only for itself.
	IsFolder bool
	// Counts is false for what can't make a call too big to keep: the action may not take it, or is a recovery.
	Counts bool
	// isPrecaution marks what is kept if there is room, and otherwise left out without a warning.
	isPrecaution bool
}

// Ref is a branch or a stash entry that would be dropped.
type Ref struct {
	Root, Name, Commit, Message string
}

// Risk returns what the action would destroy, apart from what earlier actions of the call already have.
func (s *Step) Risk() *Risk {
	if s.risk != nil {
		return s.risk
	}
	s.risk = &Risk{}
	if !s.Command.Origin.IsLocal() || s.World.Session().FromDocument {
		return s.risk
	}
	switch s.Action.Kind {
	case plan.Delete:
		s.deleted(s.risk)
	case plan.Write:
		s.written(s.risk)
	case plan.Copy, plan.Move:
		s.overwritten(s.risk)
	case plan.Run:
		if s.Command.Name == "git" {
			s.takenByGit(s.risk)
		}
	default:
	}
	s.takePrecautions(s.risk)
	if len(s.risk.Files) > 0 || len(s.risk.Refs) > 0 {
		s.Call.destroyers = append(s.Call.destroyers, s)
	}
	return s.risk
}

func (s *Step) deleted(risk *Risk) {
	files := s.Action.Files
	if files.Shredded {
		return
	}
	// git rm takes only tracked files, and those that it takes without a word are in a commit.
	counts := !files.IsUpperBound && s.Command.Name != "git"
	for _, found := range s.selected(s.targets(files.Paths)) {
		s.destroy(risk, found.file, files.Recursive, found.isSure && counts)
	}
}

// destroy adds a path, and with recursive all that is below it. If the line moves something there first, it adds that.
func (s *Step) destroy(risk *Risk, file string, recursive, counts bool) {
	for _, origin := range s.originsOf(file) {
		if s.isNotKept(origin) {
			continue
		}
		if holder := s.rebuildableAbove(origin); holder != "" {
			s.keepDatabasesIn(risk, origin, recursive && s.isBuildOutput(holder))
			continue
		}
		s.walk(risk, origin, recursive, counts && !s.isMovedAway(file))
	}
}

func (s *Step) walk(risk *Risk, file string, recursive, counts bool) {
	if s.Call.isOutOfTime() {
		return
	}
	found := s.World.Lstat(file)
	if found.Kind != world.Regular && found.Kind != world.Link && found.Kind != world.Folder {
		return
	}
	isFolder := found.Kind == world.Folder
	if isFolder && s.isRebuildable(file) {
		s.keepDatabasesIn(risk, file, recursive && s.isBuildOutput(file))
		return
	}
	s.doom(risk, Doomed{Path: file, Size: found.Size, IsFolder: isFolder, Counts: counts})
	if path.Base(file) == ".git" && (recursive || !isFolder) {
		risk.repositories = append(risk.repositories, paths.Dir(file))
	}
	if isFolder && recursive {
		for _, entry := range s.World.ReadDir(file) {
			s.walk(risk, paths.Join(file, entry.Name), true, counts)
		}
	}
}

// doom adds a path, unless the call has it already.
func (s *Step) doom(risk *Risk, doomed Doomed) {
	s.Call.noteFate(doomed.Path, s.Action.Kind == plan.Delete && !doomed.Counts)
	if s.Call.doomed[doomed.Path] {
		return
	}
	if s.Call.doomed == nil {
		s.Call.doomed = map[string]bool{}
	}
	s.Call.doomed[doomed.Path] = true
	risk.Files = append(risk.Files, doomed)
}

// noteFate remembers whether each action so far would either delete a path or ref, or leave it as it is.
func (c *Call) noteFate(name string, mayStay bool) {
	if c.mayStay == nil {
		c.mayStay = map[string]bool{}
	}
	soFar, isNoted := c.mayStay[name]
	c.mayStay[name] = mayStay && (soFar || !isNoted)
}

// isOutOfTime starts the clock for the walks of a call at its first use.
func (c *Call) isOutOfTime() bool {
	if c.walkDeadline.IsZero() {
		c.walkDeadline = time.Now().Add(walkTimeout)
	}
	c.ranOutOfTime = c.ranOutOfTime || time.Now().After(c.walkDeadline)
	return c.ranOutOfTime
}

// isNotKept reports whether a path is missing, temporary, or in the store itself.
func (s *Step) isNotKept(file string) bool {
	if s.World.Lstat(file).Kind == world.Missing {
		return true
	}
	return paths.Within(s.World.Real(s.World.Session().CopiesDir), file) || s.Call.IsTemporary(file)
}

// rebuildableAbove returns the nearest folder above a path that can be rebuilt, or "".
func (s *Step) rebuildableAbove(file string) string {
	// What holds the project or the home is no cache, whatever it is called.
	project, home := s.Call.ProjectRoot(), s.World.Real(s.World.Session().Home)
	for folder := paths.Dir(file); folder != paths.Dir(folder); folder = paths.Dir(folder) {
		if paths.Within(folder, project) || paths.Within(folder, home) {
			break
		}
		if s.isRebuildable(folder) {
			return folder
		}
	}
	return ""
}

func (s *Step) isRebuildable(folder string) bool {
	is, known := s.Call.rebuildable[folder]
	if !known {
		is = !paths.Within(folder, s.Call.ProjectRoot()) &&
			(s.Policy.IsRebuildable(folder) || rebuildable.Is(s.World, folder))
		if s.Call.rebuildable == nil {
			s.Call.rebuildable = map[string]bool{}
		}
		s.Call.rebuildable[folder] = is
	}
	return is
}

// recordProgram notes where the line runs a program that guard can't see into, and the folders that it makes.
func (s *Step) recordProgram() {
	if s.Command.Name == "mkdir" {
		if s.Call.madeFolders == nil {
			s.Call.madeFolders = map[string]bool{}
		}
		for _, name := range s.expand(s.Command.Args) {
			s.Call.madeFolders[paths.Resolve(s.WorkTree().Dir, name)] = true
		}
	}
	if s.Command.Name == "shopt" && slices.Contains(s.Command.Args, argv.Word{Text: "dotglob"}) {
		s.Call.globsMatchHidden = true
	}
	if !programs.IsUnderstood(s.Command) && len(s.Call.Opaque) < maxRemembered {
		s.Call.Opaque = append(s.Call.Opaque, s.Command)
	}
}

// ExposedProjects returns the tops of the projects whose databases the call could change unseen:
// the agent's own, and any other repository in which it runs a program that guard can't see into.
func (c *Call) ExposedProjects() []string {
	if len(c.Opaque) == 0 && !c.Plan.HasUnknownProgram {
		return nil
	}
	var roots []string
	if project := c.ProjectRoot(); project != "" {
		roots = append(roots, project)
	}
	const mostProjects = 4
	for _, command := range c.Opaque {
		root := c.World.Root(c.World.Real(command.Dir))
		if root != "" && len(roots) < mostProjects && !slices.Contains(roots, root) && !c.IsTemporary(root) {
			roots = append(roots, root)
		}
	}
	return roots
}
