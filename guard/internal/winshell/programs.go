package winshell

import (
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/planner"
)

// Run plans a program that PowerShell or cmd.exe starts.
func Run(building *planner.Planner, command *plan.Command, at planner.State) planner.Result {
	if erasesDisk(command) {
		at = EraseDisk(building, command, at).Next(at)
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
