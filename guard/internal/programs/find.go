package programs

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/plan"
)

// foundAndDeleted follows find as long as it only tests names, kinds and depth.
func foundAndDeleted(command *plan.Command) []plan.Action {
	starts, expression := findStarts(command.Args)
	search, action := readTests(expression)
	deletes := len(action) > 0 && action[0].Text == "-delete"
	if len(action) >= 3 && action[0].Text == "-exec" && path.Base(action[1].Text) == "rm" {
		rm := argv.Syntax{Options: "r,R,recursive"}.Parse(action[2:])
		search.WholeFolders = rm.Has("recursive")
		deletes = len(rm.Operands) > 0 && rm.Operands[0].Text == "{}"
	}
	if !deletes {
		return nil
	}
	return change(plan.Delete, command, argv.Parsed{}, plan.Files{Paths: starts, Recursive: true, Search: &search})
}

// findStarts splits find's arguments into the folders that it searches and the expression.
func findStarts(args []argv.Word) (starts, expression []argv.Word) {
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, args[0].Text) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(word argv.Word) bool {
		return strings.HasPrefix(word.Text, "-") || word.Text == "(" || word.Text == "!"
	})
	switch {
	case end == 0 || len(args) == 0:
		return argv.Words("."), args
	case end < 0:
		return args, nil
	}
	return args[:end], args[end:]
}

// readTests returns the tests that it knows, and the words from the first other one on.
func readTests(args []argv.Word) (search plan.Search, rest []argv.Word) {
	inGroup, afterOr := false, false
	for len(args) > 1 {
		test, value := args[0].Text, args[1].Text
		used := 2
		switch {
		case test == "(" || test == ")":
			inGroup = test == "("
			used = 1
		case test == "-o" && inGroup && len(search.Names) > 0 && strings.HasSuffix(value, "name"):
			afterOr = true
			used = 1
		case test == "-print" || test == "-depth" || test == "-prune" || test == "-xdev":
			used = 1
		case (test == "-name" || test == "-iname") && (len(search.Names) == 0 || afterOr):
			search.Names = append(search.Names, value)
			search.IgnoreCase = search.IgnoreCase || test == "-iname"
			afterOr = false
		case test == "-type" && value == "f":
			search.OnlyFiles = true
		case test == "-type" && value == "d":
			search.OnlyFolders = true
		case test == "-maxdepth":
			search.MaxDepth, _ = strconv.Atoi(value)
			if search.MaxDepth < 1 {
				return search, nil
			}
		case test == "-mindepth" && value == "1":
		default:
			return search, args
		}
		args = args[used:]
	}
	return search, args
}
