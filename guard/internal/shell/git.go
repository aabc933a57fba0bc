package shell

import "guard/guard/internal/argv"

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
	if parsed.Has("git-dir", "work-tree") {
		command.Env = append(command.Env, "GIT_DIR")
	}
}
