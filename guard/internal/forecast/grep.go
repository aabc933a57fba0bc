package forecast

import (
	"regexp"
	"strings"
	"time"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/world"
)

// These bound the search that stands in for a grep.
const (
	maxGrepFiles = 5000
	maxGrepSize  = 1 << 20
	grepTimeout  = 500 * time.Millisecond
)

const grepOptions = "l,files-with-matches L,files-without-match i,ignore-case F,fixed-strings " +
	"E,P,perl-regexp,extended-regexp e,regexp= f,file= include= exclude= exclude-dir= g,glob= t,type= m= A= B= C="

// foundByEarlierGrep returns the files that the last `grep -l` before this action may print, as in
// `grep -rl old . | xargs sed -i …`. It ignores the options that narrow a search, so it may return more.
func (s *Step) foundByEarlierGrep() []string {
	var grep *plan.Command
	var parsed argv.Parsed
	for _, action := range s.Call.Plan.Actions {
		if action.Command == s.Command {
			break
		}
		options, isGrep := readGrep(action.Command)
		if isGrep && printsFileNames(options) {
			grep, parsed = action.Command, options
		}
	}
	if grep == nil {
		return nil
	}
	patterns, starts := parsed.Values("regexp"), parsed.Operands
	if len(patterns) == 0 && len(starts) > 0 {
		patterns, starts = starts[:1], starts[1:]
	}
	if len(starts) == 0 {
		starts = argv.Words(".")
	}
	pattern, err := regexp.Compile(grepPattern(grep, parsed, argv.Texts(patterns)))
	if err != nil || len(patterns) == 0 {
		return nil
	}
	var files []string
	for _, start := range world.Expand(s.World, grep.ShellDir, starts) {
		files = append(files, s.World.Real(paths.Resolve(grep.Dir, start)))
	}
	// For rg, -L means that it follows links.
	wantsMatch := !parsed.Has("files-without-match") || parsed.Has("files-with-matches")
	return s.filesWhere(files, func(content string) bool { return pattern.MatchString(content) == wantsMatch })
}

func printsFileNames(grep argv.Parsed) bool {
	return grep.Has("files-with-matches", "files-without-match")
}

func readGrep(command *plan.Command) (_ argv.Parsed, isGrep bool) {
	args := command.Args
	switch {
	case command.Name == "git" && len(args) > 0 && args[0].Text == "grep":
		args = args[1:]
	case command.Name != "grep" && command.Name != "egrep" && command.Name != "rg":
		return argv.Parsed{}, false
	}
	return argv.Syntax{Options: grepOptions}.Parse(args), true
}

// grepPattern translates a grep's patterns into one of Go's.
func grepPattern(grep *plan.Command, parsed argv.Parsed, patterns []string) string {
	// In a basic expression, these characters are special only after a backslash.
	var swaps []string
	for _, char := range "(){}|+?" {
		swaps = append(swaps, `\`+string(char), string(char), string(char), `\`+string(char))
	}
	for i, pattern := range patterns {
		switch {
		case parsed.Has("fixed-strings"):
			patterns[i] = regexp.QuoteMeta(pattern)
		case grep.Name != "rg" && grep.Name != "egrep" && !parsed.Has("extended-regexp"):
			patterns[i] = strings.NewReplacer(swaps...).Replace(pattern)
		}
	}
	flags := "(?m)"
	if parsed.Has("ignore-case") {
		flags = "(?mi)"
	}
	return flags + strings.NewReplacer(`\<`, `\b`, `\>`, `\b`).Replace(strings.Join(patterns, "|"))
}

// filesWhere returns the files at or below the paths in queue whose content passes a test.
func (s *Step) filesWhere(queue []string, isWanted func(content string) bool) (files []string) {
	deadline := time.Now().Add(grepTimeout)
	for i := 0; i < min(len(queue), maxGrepFiles) && time.Now().Before(deadline); i++ {
		file := queue[i]
		switch s.World.Lstat(file).Kind {
		case world.Regular:
			content, isRead := s.World.ReadFile(file, maxGrepSize)
			if isRead && isWanted(content) {
				files = append(files, file)
			}
		case world.Folder:
			if strings.HasSuffix(file, "/.git") || len(queue) > maxGrepFiles || s.isRebuildable(file) {
				continue
			}
			for _, entry := range s.World.ReadDir(file) {
				queue = append(queue, paths.Join(file, entry.Name))
			}
		default:
		}
	}
	return files
}
