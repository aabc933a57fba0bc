package programs

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/programs/recipe"
	"guard/guard/internal/world"
)

// maxWorkspaces bounds the packages that one command is followed into.
const maxWorkspaces = 64

// scriptCall is how a package manager is asked to run a script.
type scriptCall struct {
	dir       string
	args      []argv.Word
	withHooks bool
	// workspaces are the names, folders or globs that pick other packages than the nearest.
	workspaces []string
}

func packageSteps(command *plan.Command, disk world.World) []Step {
	call, isKnown := scriptCallOf(command)
	if !isKnown {
		return nil
	}
	file, text := readNearest(disk, call.dir, "package.json")
	if file == "" {
		return nil
	}
	files := []string{file}
	if call.workspaces != nil {
		files = workspaceFiles(disk, paths.Dir(file), recipe.Package(text))
	}
	var steps []Step
	for _, file := range files {
		if call.workspaces != nil {
			text, _ = read(disk, file)
		}
		if call.picks(paths.Dir(file), recipe.Package(text)) {
			lines := recipe.Package(text).Run(command.Args[0].Text, call.args, call.withHooks)
			steps = append(steps, recipeSteps(lines, "script", file, "", command)...)
		}
	}
	return steps
}

// versionSteps follows `npm version patch`, whose hooks are where many packages publish.
func versionSteps(command *plan.Command, disk world.World) []Step {
	syntax := managerSyntax(command.Name)
	syntax.Leading = false
	parsed := syntax.Parse(command.Args)
	setsVersion := len(parsed.Operands) > 1 && parsed.Operands[0].Text == "version"
	if !setsVersion || parsed.Has("ignore-scripts", "workspace", "workspaces") {
		return nil
	}
	file, text := readNearest(disk, movedBy(parsed, "chdir", command.Dir), "package.json")
	lines := recipe.Package(text).Hooks("preversion", "version", "postversion")
	return recipeSteps(lines, "script", file, "", command)
}

// scriptCallOf reads the options of the manager that starts a script. Some leave open which script that is.
func scriptCallOf(command *plan.Command) (call scriptCall, isKnown bool) {
	manager := command.Via
	call = scriptCall{dir: command.Dir, args: command.Args[1:], withHooks: manager.Name != "node"}
	if len(call.args) > 0 && call.args[0].Text == "--" {
		call.args = call.args[1:]
	}
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager.Name) {
		// deno looks in a file of its own first.
		return call, manager.Name != "deno"
	}

	syntax := managerSyntax(manager.Name)
	syntax.Leading = false
	own := syntax.Parse(manager.Args[:max(0, len(manager.Args)-len(command.Args))])
	if manager.Name == "npm" {
		// npm takes every option before "--" for itself.
		own = syntax.Parse(manager.Args)
		call.args = syntax.Parse(command.Args[1:]).Operands
		call.dir = movedBy(own, "chdir", manager.Dir)
	}
	call.withHooks = !own.Has("ignore-scripts")
	call.workspaces = workspacesPicked(own)
	picksOthers := slices.Contains(argv.Texts(own.Operands), "foreach") || own.Has("workspace-root")
	if picksOthers || manager.Name == "pnpm" && own.Has("w") && call.workspaces == nil {
		return call, false
	}
	excludes := func(picked string) bool { return strings.HasPrefix(picked, "!") }
	return call, !slices.ContainsFunc(call.workspaces, excludes)
}

// workspacesPicked returns the names, folders or globs by which a manager is told to work in other packages, or nil.
func workspacesPicked(own argv.Parsed) []string {
	words := argv.Texts(own.Operands)
	picked := slices.Concat(own.Values("workspace"), own.Values("filter"))
	switch {
	case len(words) > 1 && words[0] == "workspace":
		return words[1:2]
	case len(picked) > 0:
		return argv.Texts(picked)
	case own.Has("workspaces", "r", "recursive") || len(words) > 0 && words[0] == "workspaces":
		return []string{"*"}
	}
	return nil
}

// workspaceDir returns the folder in which a manager starts a program. That is unknown if it picks several packages.
func workspaceDir(picked []string, dir string, disk world.World) string {
	if picked == nil {
		return dir
	}
	// A policy's command is read without a disk.
	if disk == nil {
		return ""
	}
	top, text := readNearest(disk, dir, "package.json")
	if top == "" {
		return ""
	}
	call := scriptCall{dir: dir, workspaces: picked}
	files := slices.DeleteFunc(workspaceFiles(disk, paths.Dir(top), recipe.Package(text)), func(file string) bool {
		text, _ := read(disk, file)
		return !call.picks(paths.Dir(file), recipe.Package(text))
	})
	if len(files) != 1 {
		return ""
	}
	return paths.Dir(files[0])
}

func (c scriptCall) picks(dir string, found recipe.Package) bool {
	return c.workspaces == nil || slices.ContainsFunc(c.workspaces, func(picked string) bool {
		isNamed := picked == "*" || argv.MatchesName(picked, found.Name())
		return isNamed || argv.MatchesName(paths.Resolve(c.dir, picked), dir)
	})
}

// workspaceFiles returns the package.json of each workspace of the package in root.
func workspaceFiles(disk world.World, root string, top recipe.Package) []string {
	listed, _ := read(disk, paths.Join(root, "pnpm-workspace.yaml"))
	var files []string
	for _, glob := range slices.Concat(top.Workspaces(), recipe.PnpmWorkspaces(listed)) {
		for _, match := range world.Glob(disk, root, argv.Word{Text: paths.Join(glob, "package.json"), Glob: true}) {
			files = append(files, paths.Resolve(root, match))
		}
	}
	return files[:min(len(files), maxWorkspaces)]
}

// runAllLaunches follows run-s, run-p and npm-run-all, whose operands are scripts or globs of them.
func runAllLaunches(command *plan.Command, disk world.World) []Launch {
	parsed := command.Parsed
	if parsed.Has("inert") {
		return nil
	}
	tasks, _ := parsed.Split()
	var started []Launch
	for _, task := range tasks {
		words := strings.Fields(task.Text)
		if len(words) == 0 {
			continue
		}
		for _, name := range scriptsMatching(words[0], command, disk) {
			words[0] = name
			started = append(started, startsPackageScript(command, argv.Words(words...), command.Dir)...)
		}
	}
	return started
}

// scriptsMatching expands a glob of scripts, in which * stops at a colon and ** does not.
func scriptsMatching(glob string, command *plan.Command, disk world.World) []string {
	if !argv.HasGlob(glob) || !command.Origin.IsLocal() {
		return []string{glob}
	}
	_, text := readNearest(disk, command.Dir, "package.json")
	return slices.DeleteFunc(recipe.Package(text).ScriptNames(), func(name string) bool {
		crossesColon := strings.Count(name, ":") != strings.Count(glob, ":") && !strings.Contains(glob, "**")
		return crossesColon || !argv.MatchesName(glob, name)
	})
}

const concurrentlyOptions = "n,names= c,prefix-colors= p,prefix= m,max-processes= s,success= l,prefix-length= hide= " +
	"t,timestamp-format= restart-tries= restart-after= kill-signal= h,help,v,V,version,inert"

// concurrentLaunches follows concurrently, whose operands are shell commands, or scripts as in "npm:build".
func concurrentLaunches(command *plan.Command, disk world.World) []Launch {
	parsed := command.Parsed
	if parsed.Has("inert") {
		return nil
	}
	var started []Launch
	for _, operand := range parsed.Operands {
		manager, script, _ := strings.Cut(operand.Text, ":")
		if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
			started = append(started, startsShell(operand.Text, nil, command.Dir)...)
			continue
		}
		glob, args, _ := strings.Cut(script, " ")
		for _, name := range scriptsMatching(strings.ReplaceAll(glob, "*", "**"), command, disk) {
			started = append(started, startsShell(manager+" run "+argv.Quote(name)+" "+args, nil, command.Dir)...)
		}
	}
	return started
}
