package processes

import (
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/internal/process"
)

func imageName(of process.Info) string { return of.Name + ".exe" }

// imagesNamed selects by the names of files, which may have wildcards.
func imagesNamed(patterns ...string) *Selection {
	return Selection{OnWindows: true}.where(matching(imageName, FromWildcards(patterns...), true))
}

// Taskkill reads taskkill. A switch is /IM or -im, and //IM in Git Bash.
func Taskkill(command *plan.Command) *Selection {
	var images, filtered []string
	args := argv.Texts(command.Args)
	for i := 0; i < len(args); i++ {
		option := strings.ToLower(strings.TrimLeft(args[i], "/-"))
		if option == "f" || option == "t" {
			continue
		}
		i++
		if i == len(args) {
			return nil
		}
		image, isAboutImage := strings.CutPrefix(strings.ToLower(args[i]), "imagename eq ")
		switch {
		case option == "im":
			images = append(images, args[i])
		case option == "fi" && isAboutImage:
			filtered = append(filtered, image)
		case option != "pid":
			return nil
		}
	}
	if filtered != nil {
		images = filtered
	}
	if images == nil {
		return nil
	}
	return imagesNamed(images...)
}

// Tasklist reads a tasklist of all processes.
func Tasklist(command *plan.Command) *Selection {
	if len(command.Args) > 0 {
		return nil
	}
	return &Selection{OnWindows: true, row: imageName}
}

// Wmic reads `wmic process where name="node.exe" delete`, and the same with `call terminate`.
func Wmic(command *plan.Command) *Selection {
	line := strings.ToLower(strings.Join(argv.Texts(command.Args), ""))
	line = strings.NewReplacer(`"`, "", "'", "", " ", "").Replace(line)
	rest, isByName := strings.CutPrefix(line, "processwherename=")
	image, action, _ := strings.Cut(rest, ".exe")
	if !isByName || action != "delete" && action != "callterminate" {
		return nil
	}
	return imagesNamed(image + ".exe")
}
