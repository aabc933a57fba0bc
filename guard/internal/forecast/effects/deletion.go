package effects

import (
	"cmp"
	"slices"

	"guard/guard/internal/forecast/gitstate"
	"guard/guard/internal/forecast/step"
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world"
)

// Deletion says what one deletion or move surely takes.
type Deletion struct {
	step     *step.Step
	repo     *gitstate.Repo
	resolver *resolver
}

// FoldersTaken returns the folders of which a deletion leaves nothing. Emptying one counts.
func (d *Deletion) FoldersTaken() []string { return d.foldersTaken(d.step.Action.Files.Paths) }

func (d *Deletion) foldersTaken(words []argv.Word) (folders []string) {
	recursive := d.step.Action.Files.Recursive
	home := d.step.World.Session().Home
	for _, word := range words {
		file := paths.Resolve(d.step.Command.Dir, word.Text)
		switch {
		case !word.Glob || !recursive:
		case paths.WithoutStars(file) != file:
			folders = append(folders, d.step.World.Real(paths.WithoutStars(file)))
		case file == home+"/.*":
			folders = append(folders, home)
		}
	}
	for _, found := range d.resolver.targets(words) {
		// A search for the repositories inside a project also finds the project's own.
		for _, folder := range []string{found.file, paths.Join(found.file, ".git")} {
			if found.surelyEmpties(folder, recursive) {
				folders = append(folders, folder)
				break
			}
		}
	}
	return folders
}

// SparesHistory reports whether a deletion takes all but some names, and so leaves a repository's .git in place.
func (d *Deletion) SparesHistory(root string) bool {
	isNegation := func(word argv.Word) bool { return word.Text == "!" || word.Text == "-not" }
	for _, word := range d.step.Action.Files.Paths {
		_, listing, _, isListed := d.step.Plan.CutListing(word.Text)
		if !isListed || !slices.ContainsFunc(listing.Command.Args, isNegation) {
			return false
		}
	}
	return !slices.ContainsFunc(d.resolver.targets(d.step.Action.Files.Paths), func(found target) bool {
		return paths.Within(found.file, root) &&
			found.surelyEmpties(paths.Join(root, ".git"), d.step.Action.Files.Recursive)
	})
}

// FoldersTakenIfEmpty returns the folders that a deletion takes if a variable that the line does not set is empty.
func (d *Deletion) FoldersTakenIfEmpty() (folders []string, variable string) {
	command := *d.step.Command
	if target, name := argv.IfEmpty(command.TargetOfCd.Text); name != "" {
		variable = name
		command.Dir = paths.Resolve("", target)
		// cd without an argument goes home.
		if command.TargetOfCd.VanishesIfEmpty() {
			command.Dir = d.step.World.Session().Home
		}
		command.ShellDir = command.Dir
	}
	words := slices.Clone(d.step.Action.Files.Paths)
	for i, word := range words {
		emptied, name := argv.IfEmpty(word.Text)
		words[i].Text = emptied
		variable = cmp.Or(name, variable)
	}
	if variable == "" {
		return nil, ""
	}
	return d.by(&command, d.step.Action.Files).foldersTaken(words), variable
}

// Of returns the deletion of some files by the same command. It tells how far any other change to them reaches.
func (d *Deletion) Of(files plan.Files) *Deletion { return d.by(d.step.Command, files) }

func (d *Deletion) by(command *plan.Command, files plan.Files) *Deletion {
	names := d.resolver.forAction(&plan.Action{Kind: plan.Delete, Command: command, Files: files})
	return &Deletion{step: names.step, repo: names.repo, resolver: names}
}

// DatabasesDeleted lists the protected files that a deletion takes, if git tracks them or the policy names them.
func (d *Deletion) DatabasesDeleted() []string {
	for _, found := range d.resolver.targets(d.step.Action.Files.Paths) {
		// git rm needs no -r to delete a submodule.
		isSubmodule := d.step.Command.Name == "git" && d.step.World.Root(found.file) == found.file
		recursive := d.step.Action.Files.Recursive || isSubmodule
		databases := d.keptDatabases(found.file, recursive || found.search != nil)
		lost := slices.DeleteFunc(databases, func(file string) bool {
			return !found.surelyTakes(file, recursive) || d.repo.IsInScratchRepository(file)
		})
		if len(lost) > 0 {
			return lost
		}
	}
	return nil
}

// keptDatabases lists the protected files at or below a target that git tracks or the policy names.
func (d *Deletion) keptDatabases(target string, recursive bool) []string {
	if !recursive && !d.step.Policy.Protects(target) {
		return nil
	}
	if d.step.World.Lstat(target).Kind != world.Folder {
		if d.step.Policy.Protects(target) && d.step.HoldsData(target) && d.repo.IsKept(target) {
			return []string{target}
		}
		return nil
	}
	if !recursive {
		return nil
	}
	// Only the enclosing repository counts: a clone that is deleted whole takes its own files along.
	root := d.repo.WorkTreeAt(paths.Dir(target)).Root
	if target == d.repo.WorkTree().Root {
		root = target
	}
	files := slices.Concat(d.trackedDatabases(root, target), d.namedFiles(root, target))
	for _, submodule := range world.Submodules(d.step.World, root, true) {
		if paths.Within(target, submodule) {
			files = append(files, d.trackedDatabases(submodule, submodule)...)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !d.step.HoldsData(file) })
}

func (d *Deletion) trackedDatabases(root, folder string) (files []string) {
	repository := d.repo.OpenAt(root)
	if repository == nil {
		return nil
	}
	tracked, _ := repository.TrackedBelow(folder)
	for _, name := range tracked {
		file := paths.Join(root, name)
		if d.step.Policy.Protects(file) {
			files = append(files, file)
		}
	}
	return files
}

// namedFiles lists the files below a folder that the policy's protect patterns name.
func (d *Deletion) namedFiles(root, folder string) (files []string) {
	for _, place := range d.step.Policy.NamedPlaces(root) {
		if paths.Within(place, folder) {
			place = folder
		}
		if !paths.Within(folder, place) {
			continue
		}
		for _, file := range world.FilesBelow(d.step.World, place) {
			if d.step.Policy.Names(file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// OwnRepositories returns the tops of the work trees that the agent works in:
// the project's, the one that the call starts in, and the one that the command has entered.
func (d *Deletion) OwnRepositories() []string {
	session := d.step.World.Session()
	roots := []string{
		d.step.World.Root(d.step.World.Real(session.Project)),
		d.step.World.Root(d.step.World.Real(session.Dir)),
		d.repo.WorkTree().Root,
	}
	return slices.DeleteFunc(roots, func(root string) bool {
		// A repository that is on disk stays the agent's own, whatever `git init` the line has.
		isNew := d.repo.IsNew(root) && root != d.step.World.Root(world.ProjectRoot(d.step.World))
		return root == "" || isNew || world.IsTemporary(d.step.World, root)
	})
}

// Removes returns the paths that a deletion or a move surely takes from their place, with all that is below them.
func (d *Deletion) Removes() (files []string) {
	if d.step.Action.Kind != plan.Delete && d.step.Action.Kind != plan.Move {
		return nil
	}
	for _, found := range d.resolver.targets(d.step.Action.Files.Paths) {
		if found.surelyEmpties(found.file, d.step.Action.Files.Recursive) || found.search == nil && found.isSure {
			files = append(files, found.file)
		}
	}
	return files
}
