package programs

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world"
)

// copiers are the programs that copy, move or link files.
var copiers = []program{
	{names: "mv gmv", options: copyOptions, changes: moved, complete: makesNoBackup},
	{names: "cp gcp", options: copyOptions, changes: copied, complete: makesNoBackup},
	{names: "install", options: copyOptions, changes: installed},
	{
		names: "ln", options: "s,symbolic r,relative " + copyOptions, changes: linked, link: linkMade,
		complete: isLnComplete,
	},
	{names: "rsync", options: rsyncOptions, changes: synchronised, mirror: mirrorOfRsync},
	{names: "robocopy", changes: robocopied, mirror: mirrorOfRobocopy},
	{names: "xcopy", changes: xcopied},
}

// copyOptions holds those that cp, mv, install and ln share, and those of any that take a value.
const copyOptions = "t,target-directory= T,no-target-directory S,suffix= n,no-clobber f,force r,R,recursive " +
	"a,archive b,backup? m,mode= o,owner= g,group= parents remove-destination"

// sourcesAndDestination reads `A B`, `A B… FOLDER` and `-t FOLDER A B…`.
func sourcesAndDestination(parsed argv.Parsed) plan.Files {
	files := plan.Files{Paths: parsed.Operands}
	if folder, given := parsed.Value("target-directory"); given {
		files.Destination = folder
		files.Placement = plan.Inside
	} else if last := len(files.Paths) - 1; last >= 0 {
		files.Destination = files.Paths[last]
		files.Paths = files.Paths[:last]
	}
	if parsed.Has("no-target-directory") {
		files.Placement = plan.InPlace
	}
	files.KeepsExisting = parsed.Last("no-clobber", "force") == "no-clobber"
	return files
}

func moved(command *plan.Command) []plan.Action {
	files := sourcesAndDestination(command.Parsed)
	files.Recursive = true
	files.ReplacesLinks = true
	return change(plan.Move, command, files)
}

func copied(command *plan.Command) []plan.Action {
	parsed := command.Parsed
	files := sourcesAndDestination(parsed)
	files.Recursive = parsed.Has("recursive", "archive")
	files.ReplacesLinks = parsed.Has("remove-destination")
	if parsed.Has("parents") {
		files.Placement = plan.InsideWithParents
	}
	return change(plan.Copy, command, files)
}

func makesNoBackup(command *plan.Command) bool { return !command.Parsed.Has("backup") }

func installed(command *plan.Command) []plan.Action {
	if command.Parsed.Has("d", "directory") {
		return nil
	}
	files := sourcesAndDestination(command.Parsed)
	files.ReplacesLinks = true
	return change(plan.Copy, command, files)
}

// linked follows `ln -f`, without which nothing is replaced.
func linked(command *plan.Command) []plan.Action {
	parsed := command.Parsed
	if !parsed.Has("force") {
		return nil
	}
	files := sourcesAndDestination(parsed)
	if len(parsed.Operands) == 1 && files.Placement != plan.Inside {
		files = plan.Files{Paths: parsed.Operands, Destination: argv.Word{Text: "."}}
	}
	// For ln, -n means that a link to a folder is replaced and not entered.
	if parsed.Has("no-clobber", "no-dereference", "h") {
		files.Placement = plan.InsideRealFolder
	}
	files.KeepsExisting = false
	files.ReplacesLinks = true
	files.OnlyLinks = true
	return change(plan.Copy, command, files)
}

func isLnComplete(command *plan.Command) bool {
	return command.Parsed.Has("force") && makesNoBackup(command)
}

// linkMade returns the link that `ln -s` makes and what it leads to, or two empty texts.
func linkMade(command *plan.Command, disk world.World) (link, target string) {
	parsed := command.Parsed
	if !parsed.Has("symbolic") || len(parsed.Operands) != 2 {
		return "", ""
	}
	written := parsed.Operands[0].Text
	link = paths.Resolve(command.Dir, parsed.Operands[1].Text)
	if link != "" && disk.Stat(link).Kind == world.Folder {
		link = paths.Join(link, path.Base(written))
	}
	target = paths.Resolve(paths.Dir(link), written)
	if parsed.Has("relative") {
		target = paths.Resolve(command.Dir, written)
	}
	if link == "" || target == "" {
		return "", ""
	}
	return link, target
}

const rsyncOptions = "e,rsh= f,filter= exclude= include= exclude-from= include-from= files-from= B,block-size= " +
	"T,temp-dir= backup-dir= suffix= link-dest= compare-dest= chmod= chown= timeout= port= log-file= bwlimit= " +
	"max-size= min-size= rsync-path= M,remote-option= n,dry-run r,recursive a,archive R,relative"

func synchronised(command *plan.Command) []plan.Action {
	parsed := command.Parsed
	files := sourcesAndDestination(argv.Parsed{Operands: slices.Clone(parsed.Operands)})
	if parsed.Has("dry-run", "list-only") || isOnAnotherHost(files.Destination.Text) {
		return nil
	}
	for i, source := range files.Paths {
		// A slash at the end stands for what is in the folder, as "/." does for cp.
		if strings.HasSuffix(source.Text, "/") {
			files.Paths[i].Text += "."
		}
	}
	files.Recursive = parsed.Has("recursive", "archive")
	files.ReplacesLinks = true
	files.KeepsExisting = parsed.Has("ignore-existing")
	files.Mirrors = rsyncDeletes(parsed)
	// rsync skips what is unchanged or excluded, so it may well take less than all.
	files.IsUpperBound = true
	files.Syncs = true
	files.Excludes = parsed.Has("exclude") || rsyncPicksFiles(parsed)
	if parsed.Has("relative") {
		files.Placement = plan.InsideWithParents
	}
	return change(plan.Copy, command, files)
}

func rsyncDeletes(parsed argv.Parsed) bool {
	return slices.ContainsFunc(parsed.Options, func(option argv.Option) bool {
		return option.Name == "del" || strings.HasPrefix(option.Name, "delete")
	})
}

// rsyncPicksFiles reports whether rsync leaves files alone by rules that are not on its command line, or not read here.
func rsyncPicksFiles(parsed argv.Parsed) bool {
	return parsed.Has("filter", "F", "exclude-from", "files-from", "C", "cvs-exclude", "max-delete")
}

// isOnAnotherHost recognises host:path. One letter before the colon is a drive.
func isOnAnotherHost(name string) bool {
	host, _, found := strings.Cut(name, ":")
	return found && len(host) > 1 && !strings.Contains(host, "/")
}
