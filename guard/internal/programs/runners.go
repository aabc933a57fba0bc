package programs

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/target"
	"guard/guard/internal/world"
)

// runners are the package runners and the interpreters.
var runners = []program{
	{names: "npx pnpx bunx", starts: npxLaunches, isRunner: true},
	{
		names: "npm", options: managerOptions + " w,workspace=", normalize: spellOutNpmCommand, starts: packageManager,
		isRunner: true, steps: versionSteps, pointsAt: npmRegistry, does: npmPublishes,
	},
	{
		names: "pnpm", options: managerOptions, starts: packageManager, isRunner: true, pointsAt: npmRegistry,
		does: npmPublishes,
	},
	{
		names: "yarn", options: "v,version,h,help " + managerOptions, normalize: spellOutInstall,
		starts: packageManager, isRunner: true, pointsAt: npmRegistry, does: npmPublishes,
	},
	{
		names: "bun", options: managerOptions, starts: packageManager, isRunner: true, code: nodeCode,
		supplies: envFileOption, does: []operation{
			{does: Publishes, forms: "publish", at: npmRegistry},
			{does: Changes, forms: "test", at: testRun},
		},
	},
	{names: "uvx", starts: uvxLaunches, isRunner: true},
	{
		names: "uv poetry pdm hatch rye", options: toolOptions, leading: true, starts: environmentManager,
		isRunner: true, supplies: envFileOption, pointsAt: target.Func(pythonIndex), does: publishes,
	},
	{
		names: "pipenv pipx conda mamba micromamba pixi bundle", options: toolOptions, leading: true,
		starts: environmentManager, isRunner: true,
	},
	{names: "python", starts: pythonLaunches, isRunner: true, code: pythonCode},
	// Names are in lower case on a case-blind disk.
	{names: "cProfile cprofile pdb coverage", starts: pythonLaunches, isRunner: true},
	{
		names: "node tsx ts-node", starts: scriptLaunches, isRunner: true, code: nodeCode, supplies: envFileOption,
		does: []operation{{does: Changes, forms: "--test", at: testRun}},
	},
	{names: "deno", options: "ext=", starts: denoLaunches, isRunner: true, code: denoCode, does: publishes},
	{names: "ruby php", starts: scriptLaunches, isRunner: true},
	{names: "perl", options: perlOptions, leading: true, starts: scriptLaunches, isRunner: true, changes: editedByPerl},
	{names: "source .", leading: true, starts: scriptLaunches, isRunner: true, reads: firstOperand},
}

func npxLaunches(command *plan.Command, disk world.World) []Launch {
	return packageRun(command, command.Args, command.Dir, disk)
}

func uvxLaunches(command *plan.Command, _ world.World) []Launch {
	return toolRun(command, command.Args, command.Dir)
}

const toolOptions = "with= with-requirements= with-editable= from= spec= p,python,prefix= n,name= project= package= " +
	"directory,C,cwd,chdir= extra= group= only-group= no-group= env-file= index= index-url= e,environment= m,module"

func environmentManager(command *plan.Command, _ world.World) []Launch {
	parsed := command.Parsed
	words := parsed.Operands
	if len(words) > 0 && words[0].Text == "tool" {
		words = words[1:]
	}
	if len(words) == 0 || (words[0].Text != "run" && words[0].Text != "exec") {
		return nil
	}
	return toolRun(command, words[1:], movedBy(parsed, "chdir", command.Dir))
}

func toolRun(command *plan.Command, args []argv.Word, dir string) []Launch {
	parsed := argv.Syntax{Options: toolOptions, Leading: true}.Parse(args)
	if len(parsed.Operands) == 0 || parsed.Has("help", "h") {
		return nil
	}
	dir = movedBy(parsed, "chdir", dir)
	words := slices.Clone(parsed.Operands)
	switch {
	case parsed.Has("module"):
		return pythonModule(command, words, dir)
	case strings.HasSuffix(words[0].Text, ".py"):
		return startsFile(command, words, dir)
	case command.Name == "uvx" || command.Name == "pipx":
		words[0].Text = PackageProgram(words[0].Text)
	}
	return starts(command, words, dir)
}

// pythonLaunches also reads the profiler, the debugger and coverage, which start a script as Python does.
func pythonLaunches(command *plan.Command, _ world.World) []Launch {
	args := command.Args
	if command.Name == "coverage" {
		if !hasSubcommand(command, "run") {
			return nil
		}
		args = args[1:]
	}
	if len(args) == 0 {
		return startsFile(command, scriptOnStdin(command), command.Dir)
	}
	if module, attached := strings.CutPrefix(args[0].Text, "-m"); attached && module != "" {
		args = append(argv.Words("-m", module), args[1:]...)
	}
	options := "W= X="
	if strings.EqualFold(command.Name, "cProfile") {
		options = "o= s="
	}
	parsed := argv.Syntax{Options: options, Leading: true}.Parse(args)
	switch {
	case parsed.Has("c", "h", "help", "V", "version") || len(parsed.Operands) == 0:
		return nil
	case parsed.Has("m"):
		return pythonModule(command, parsed.Operands, command.Dir)
	}
	return startsFile(command, parsed.Operands, command.Dir)
}

// pythonModule reports `-m scripts.judge` both as that name and as the file that it stands for.
func pythonModule(command *plan.Command, words []argv.Word, dir string) []Launch {
	started := starts(command, words, dir)
	started[0].Command.File = strings.ReplaceAll(words[0].Text, ".", "/") + ".py"
	return started
}

func scriptLaunches(command *plan.Command, _ world.World) []Launch {
	return interpreter(command, command.Args, false)
}

func denoLaunches(command *plan.Command, _ world.World) []Launch {
	if !hasSubcommand(command, "run", "task") {
		return nil
	}
	return interpreter(command, command.Args[1:], hasSubcommand(command, "task"))
}

// interpreter follows a program whose first operand is a script file, or with isTask a package script.
func interpreter(command *plan.Command, args []argv.Word, isTask bool) []Launch {
	options := "r,require= import= loader= env-file= I= d= e,E,eval,p,print,c,check,test,l,h,help,v,version,inert"
	if command.Name == "php" {
		options = "d= c= r,l,h,v,S,inert"
	}
	parsed := argv.Syntax{Options: options, Leading: true}.Parse(args)
	if parsed.Has("inert") || len(parsed.Operands) == 0 {
		return nil
	}
	if isTask || parsed.Has("run") {
		return startsPackageScript(command, parsed.Operands, command.Dir)
	}
	return startsFile(command, parsed.Operands, command.Dir)
}
