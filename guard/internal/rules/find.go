package rules

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"guard/guard/internal/argv"
)

// search holds the tests of a find that deletes.
type search struct {
	// names are alternatives. Without any, every name is selected.
	names      []string
	ignoreCase bool
	// maxDepth is 0 without a limit.
	maxDepth int
	// kind is "f", "d" or "" for both.
	kind string
	// wholeFolders is set when a folder that is selected goes with all that it holds.
	wholeFolders bool
}

// foundAndDeleted follows find as long as it only tests names, kinds and depth.
func foundAndDeleted(args []argv.Word) (deletion, bool) {
	removal := deletion{recursive: true}
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, args[0].Text) {
		args = args[1:]
	}
	for len(args) > 0 && !strings.HasPrefix(args[0].Text, "-") && args[0].Text != "(" && args[0].Text != "!" {
		removal.targets, args = append(removal.targets, args[0]), args[1:]
	}
	if len(removal.targets) == 0 {
		removal.targets = argv.Words(".")
	}
	tests, action := readTests(args)
	if removal.search = &tests; len(action) == 0 {
		return removal, false
	}
	if action[0].Text != "-exec" || len(action) < 3 || path.Base(action[1].Text) != "rm" {
		return removal, action[0].Text == "-delete"
	}
	parsed := argv.Syntax{Options: "r,R,recursive"}.Parse(action[2:])
	tests.wholeFolders = parsed.Has("recursive")
	return removal, len(parsed.Operands) > 0 && parsed.Operands[0].Text == "{}"
}

// readTests returns the tests that it knows, and the words from the first other one on.
func readTests(args []argv.Word) (tests search, rest []argv.Word) {
	grouped, alternative := false, false
	for ; len(args) > 1; args = args[1:] {
		switch test, value := args[0].Text, args[1].Text; {
		case test == "(" || test == ")":
			grouped = test == "("
			continue
		case test == "-o" && grouped && len(tests.names) > 0 && strings.HasSuffix(value, "name"):
			alternative = true
			continue
		case test == "-print" || test == "-depth" || test == "-prune" || test == "-xdev":
			continue
		case (test == "-name" || test == "-iname") && (len(tests.names) == 0 || alternative):
			tests.names, alternative = append(tests.names, value), false
			tests.ignoreCase = tests.ignoreCase || test == "-iname"
		case test == "-type" && (value == "f" || value == "d"):
			tests.kind = value
		case test == "-maxdepth":
			if tests.maxDepth, _ = strconv.Atoi(value); tests.maxDepth < 1 {
				return tests, nil
			}
		case test != "-mindepth" || value != "1":
			return tests, args
		}
		args = args[1:]
	}
	return tests, args
}

// takes reports whether a file at or below the search's start would go.
func (s *search) takes(start, file string) bool {
	if s == nil {
		return true
	}
	steps := strings.Split(path.Base(start)+strings.TrimPrefix(file, strings.TrimSuffix(start, "/")), "/")
	for depth, name := range steps {
		isFolder := depth < len(steps)-1
		ofKind := isFolder && s.wholeFolders && s.kind != "f" && depth > 0 || !isFolder && s.kind != "d"
		if ofKind && (s.maxDepth == 0 || depth <= s.maxDepth) && s.selects(name) {
			return true
		}
	}
	return false
}

// takesAll reports whether nothing below a folder would be left.
func (s *search) takesAll(start, folder string) bool {
	// No name that a search asks for has a control character.
	return s.takes(start, path.Join(folder, "\x01", "\x01"))
}

func (s *search) selects(name string) bool {
	return len(s.names) == 0 || slices.ContainsFunc(s.names, func(pattern string) bool {
		return matchesName(pattern, name) || s.ignoreCase && matchesName(strings.ToLower(pattern), strings.ToLower(name))
	})
}
