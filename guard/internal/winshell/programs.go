package winshell

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/planner"
	"guard/guard/internal/programs"
	"guard/guard/internal/world"
)

// Run plans a program that PowerShell or cmd.exe starts.
func Run(building *planner.Planner, command *plan.Command, at planner.State) planner.Result {
	if erasesDisk(command) {
		at = EraseDisk(building, command, at).Next(at)
	}
	if call, acts := programs.ReadRobocopy(command); acts && call.Mirrors && !call.PicksFiles && at.Origin.IsLocal() {
		building.Spend(folderCost)
		purged := plan.Files{Paths: purgedBy(call, building.World, at.Dir), Recursive: true}
		at = building.ChangeFiles(command, plan.Delete, purged, at)
	}
	return building.Run(command, at, nil)
}

// EraseDisk plans a command as mkfs, so that the rules about erasing a disk apply and need no list for Windows.
func EraseDisk(building *planner.Planner, by *plan.Command, at planner.State) planner.Result {
	return building.Run(at.Command(argv.Words("mkfs", "/dev/disk"), by.Source, by.Streams), at, nil)
}

func erasesDisk(command *plan.Command) bool {
	switch command.Name {
	case "format", "format.com":
		isDrive := func(word argv.Word) bool {
			return word.Text != "" && paths.Volume(word.Text) == strings.TrimSuffix(word.Text, "/")
		}
		return slices.ContainsFunc(command.Args, isDrive) && !slices.Contains(command.Args, argv.Word{Text: "/?"})
	case "diskpart":
		for line := range strings.Lines(strings.ToLower(command.Streams.Stdin)) {
			verb, _, _ := strings.Cut(strings.TrimSpace(line), " ")
			if verb == "clean" || verb == "format" || verb == "delete" {
				return true
			}
		}
	}
	return false
}

// purgedBy returns the entries of a mirror's destination that its source surely lacks.
func purgedBy(call programs.Robocopy, disk world.World, dir string) (purged []argv.Word) {
	source := paths.Resolve(dir, call.Source.Text)
	destination := paths.Resolve(dir, call.Destination.Text)
	if source == "" || destination == "" {
		return nil
	}
	// A missing source is made by the line. Mirroring an empty one is the usual way to delete a deep tree.
	if disk.Stat(disk.Spelled(source)).Kind != world.Folder && !argv.NameSays(path.Base(source), "empty", "blank") {
		return nil
	}
	for _, entry := range disk.ReadDir(disk.Spelled(destination)) {
		file := paths.Join(destination, entry.Name)
		// A skipped folder is given by its name at any depth, or by its path.
		isSkipped := slices.ContainsFunc(call.SkippedFolders, func(skipped string) bool {
			isNamed := argv.MatchesName(strings.ToLower(path.Base(skipped)), strings.ToLower(entry.Name))
			return isNamed || strings.Contains(skipped, argv.Unknown) || paths.Within(file, paths.Resolve(dir, skipped))
		})
		if !isSkipped && !disk.Lstat(disk.Spelled(paths.Join(source, entry.Name))).Exists() {
			purged = append(purged, argv.Word{Text: file})
		}
	}
	return purged
}
