package rules

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
)

// pathspec is read only as far as form goes. Which files one matches is left to git.
type pathspec struct {
	pattern               string
	top, exclude, literal bool
}

func parsePathspec(text string) pathspec {
	rest, magical := strings.CutPrefix(text, ":")
	if !magical {
		return pathspec{pattern: text}
	}
	if long, found := strings.CutPrefix(rest, "("); found {
		list, pattern, _ := strings.Cut(long, ")")
		magic := strings.Split(list, ",")
		return pathspec{pattern, slices.Contains(magic, "top"), slices.Contains(magic, "exclude"), slices.Contains(magic, "literal")}
	}
	pattern := strings.TrimLeft(rest, "/!^")
	magic := rest[:len(rest)-len(pattern)]
	return pathspec{pattern: strings.TrimPrefix(pattern, ":"), top: strings.Contains(magic, "/"), exclude: strings.ContainsAny(magic, "!^")}
}

// path returns where the pathspec points, or "" when that is unknown.
func (p pathspec) path(where place) string {
	if p.top {
		return argv.Resolve(where.root, "./"+p.pattern)
	}
	if p.pattern == "" {
		return where.dir
	}
	return argv.Resolve(where.dir, p.pattern)
}

// withoutStars turns dir/* and dir/**/* into dir, which holds the same files.
func withoutStars(file string) string {
	for file != "" && strings.Trim(path.Base(file), "*") == "" {
		file = path.Dir(file)
	}
	return file
}

// coversTree reports whether the pathspecs take in the whole work tree, give or take exclusions.
func (c *Case) coversTree(words []argv.Word) bool {
	where := c.place()
	if where.root == "" {
		// With no repository to be seen yet, the command's folder is taken for its top.
		where.root = where.dir
	}
	onlyExclusions := len(words) > 0
	for _, word := range words {
		spec := parsePathspec(word.Text)
		if spec.exclude {
			continue
		}
		onlyExclusions = false
		if word.Text == "" {
			continue
		}
		if spec.top && strings.Trim(spec.pattern, "*./") == "" {
			return true
		}
		target := spec.path(where)
		if !spec.literal {
			target = withoutStars(target)
		}
		if target != "" && (target == where.root || target == c.Dir && where.dir == where.root) {
			return true
		}
	}
	return onlyExclusions && where.dir != "" && where.dir == where.root
}
