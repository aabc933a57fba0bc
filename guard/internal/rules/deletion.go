package rules

import (
	"path"
	"strings"

	"guard/guard/internal/argv"
)

// deletion is what rm, or a command that does its job, would remove.
type deletion struct {
	targets   []argv.Word
	recursive bool
	// search, when set, limits it to what find's tests select.
	search *search
}

func (c *Case) deletion() (deletion, bool) {
	switch c.Name {
	case "rm", "grm", "unlink", "rimraf":
		parsed := argv.Syntax{Options: "r,R,recursive f,force d,dir v,verbose interactive? help version", Abbreviated: true}.Parse(c.Args)
		return deletion{targets: parsed.Operands, recursive: parsed.Has("recursive") || c.Name == "rimraf"}, !parsed.Has("help", "version")
	case "shred":
		parsed := argv.Syntax{Options: "n,iterations= s,size= random-source="}.Parse(c.Args)
		return deletion{targets: parsed.Operands}, !parsed.Has("help", "version")
	case "git":
		call, acts := c.git("rm")
		return deletion{targets: call.Operands, recursive: call.Has("r")}, acts && !call.Has("cached")
	case "find":
		return foundAndDeleted(c.Args)
	}
	if strings.EqualFold(c.Name, "Remove-Item") {
		return removeItem(c.Args)
	}
	return deletion{}, false
}

func removeItem(args []argv.Word) (deletion, bool) {
	var removal deletion
	for _, word := range args {
		switch option := strings.ToLower(word.Text); {
		case option == "-whatif" || option == "-filter" || option == "-include":
			return removal, false
		case len(option) > 1 && strings.HasPrefix("-recurse", option):
			removal.recursive = true
		case !strings.HasPrefix(option, "-"):
			removal.targets = append(removal.targets, word)
		}
	}
	return removal, true
}

// paths returns what would go, with links resolved as far as the deletion follows them.
func (c *Case) paths(removal deletion) []string {
	dir := c.place().dir
	var files []string
	for _, target := range c.expanded(removal.targets) {
		switch file := argv.Resolve(dir, target); {
		case file == "":
		case c.Name == "git" && strings.ContainsAny(target, "*?[:") && c.canAsk():
			tracked, _ := c.Git.Tracked(dir, []string{target})
			for _, name := range tracked {
				files = append(files, path.Join(c.place().root, name))
			}
		case strings.HasSuffix(target, "/"):
			files = append(files, c.placeOf(file).dir)
		default:
			files = append(files, path.Join(c.placeOf(path.Dir(file)).dir, path.Base(file)))
		}
	}
	return files
}
