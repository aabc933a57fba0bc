package shell

import (
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/repo"
)

// followGitOptions applies git's own options, so that Args starts at the
// subcommand and Dir is where that runs.
func followGitOptions(command *Command) {
	parsed := argv.Syntax{
		Options: "C= c= config-env= namespace= attr-source= git-dir= work-tree= h,help,v,version,inert",
		Leading: true,
	}.Parse(command.Args)
	command.Args, command.Dir = parsed.Operands, command.dirFrom(parsed, "C")
	if parsed.Has("inert") {
		command.Args = nil
	}
	if folder, found := parsed.Value("git-dir"); found {
		command.Env = append(command.Env, "GIT_DIR="+folder.Text)
	}
	if folder, found := parsed.Value("work-tree"); found {
		command.Env = append(command.Env, "GIT_WORK_TREE="+folder.Text)
	}
}

// ChangedFiles is the unknown value of a listing that has every changed file.
const ChangedFiles = argv.Unknown + "changed"

// gitOutput returns what git prints, or "" when that does not follow from the line.
func gitOutput(command *Command) string {
	if len(command.Args) > 4 {
		return ""
	}
	words := slices.DeleteFunc(argv.Texts(command.Args), func(word string) bool { return word == "-z" || word == "HEAD" })
	switch strings.Join(words, " ") {
	case "rev-parse --show-toplevel":
		return repo.Root(command.Dir)
	case "diff --name-only", "ls-files", "ls-files -m", "ls-files --modified":
		return ChangedFiles
	}
	return ""
}

// gitLaunches follows `git submodule foreach`, which runs in folders that the line does not name.
func gitLaunches(command *Command) []launch {
	if len(command.Args) < 3 || command.Args[0].Text != "submodule" || command.Args[1].Text != "foreach" {
		return nil
	}
	words := argv.Syntax{Leading: true}.Parse(command.Args[2:]).Operands
	if len(words) == 1 {
		return []launch{{script: words[0].Text}}
	}
	return command.starts(words, "")
}
