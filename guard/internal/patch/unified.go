package patch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
)

// FilesInDiff returns the files that `git apply` or `patch` changes, when the line itself holds the unified diff.
// A diff from a file is left alone, since that is how saved work comes back. top is the top of the repository.
func FilesInDiff(command *plan.Command, top string) (files []argv.Word) {
	isGit := command.Name == "git" && len(command.Args) > 0 && command.Args[0].Text == "apply"
	if !isGit && command.Name != "patch" {
		return nil
	}
	const options = "p,strip= d,directory= i,input= check,stat,numstat,summary,cached,dry-run"
	parsed := argv.Syntax{Options: options}.Parse(command.Args)
	if parsed.Has("dry-run", "input", "directory") {
		return nil
	}
	if !isGit && len(parsed.Operands) == 1 {
		return parsed.Operands
	}
	given, _ := parsed.Value("strip")
	strip, err := strconv.Atoi(cmp.Or(given.Text, "1"))
	if err != nil || strip < 0 {
		return nil
	}
	dir := command.Dir
	if isGit && strings.Contains(command.Streams.Stdin, "diff --git ") {
		dir = cmp.Or(top, dir)
	}
	for _, name := range namesInDiff(command.Streams.Stdin) {
		parts := strings.Split(name, "/")
		name = strings.Join(parts[min(strip, len(parts)-1):], "/")
		files = append(files, argv.Word{Text: cmp.Or(paths.Resolve(dir, name), name)})
	}
	return slices.Compact(files)
}

// namesInDiff reads the pairs of lines that start with "---" and "+++".
func namesInDiff(diff string) (names []string) {
	previous := ""
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ ") {
			for _, header := range []string{previous, line} {
				name, _, _ := strings.Cut(strings.TrimSpace(header[len("--- "):]), "\t")
				names = append(names, strings.Trim(name, `"`))
			}
		}
		previous = line
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "/dev/null" || name == "" })
}
