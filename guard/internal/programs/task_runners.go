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

// taskRunners are the programs that run what a project defines.
var taskRunners = []program{
	{names: plan.PackageScript, steps: packageSteps, runsRecipe: always, does: scriptNames},
	{names: plan.MakeTarget, steps: makeSteps, runsRecipe: always, takesVariables: true, does: scriptNames},
	{
		names: "make gmake", options: makeOptions, abbreviated: true, starts: makeTargets, isRunner: true,
		steps: makeSteps, runsRecipe: always, takesVariables: true,
	},
	{
		names: "just", options: justOptions, leading: true, steps: justSteps, runsRecipe: always, takesVariables: true,
		does: deployScripts,
	},
	{
		names: "run-s run-p npm-run-all", options: "max-parallel= npm-path= h,help,v,version,inert",
		starts: runAllLaunches,
	},
	{names: "concurrently", options: concurrentlyOptions, starts: concurrentLaunches},
	{names: "task", runsRecipe: always, takesVariables: true, does: deployScripts},
	// A project's own scripts, such as seed.ts, go by their names.
	{names: "seed.* migrate.*", pointsAt: anyApp, does: []operation{{does: Changes}}},
	{names: "turbo nx", options: "F,filter= c,configuration=", runsRecipe: always, does: deployScripts},
	{names: "lerna", options: "registry=", runsRecipe: hasRunVerb, does: []operation{
		{does: Deploys, forms: "run deploy"},
		{does: Publishes, forms: "publish", at: npmRegistry},
	}},
	{names: "composer", runsRecipe: runsComposerScript, does: deployScripts},
	{names: "rake", runsRecipe: runsOwnRakeTask, takesVariables: true, pointsAt: railsApp, does: railsTasks},
}

func hasRunVerb(command *plan.Command) bool { return hasVerb(command, "run") }

func runsComposerScript(command *plan.Command) bool {
	return slices.ContainsFunc(firstOperand(command), func(verb argv.Word) bool {
		return strings.HasPrefix(verb.Text, "run") || strings.HasPrefix(verb.Text, "deploy")
	})
}

// runsOwnRakeTask is false for the db: tasks, which come with Rails.
func runsOwnRakeTask(command *plan.Command) bool {
	return !slices.ContainsFunc(command.Args, func(task argv.Word) bool { return strings.HasPrefix(task.Text, "db:") })
}

// maxMakeWords bounds the copies that one command with very many targets makes.
const maxMakeWords = 256

const makeOptions = "C,directory= f,file,makefile= I,include-dir= o,old-file= W,what-if= j,jobs? l,load-average? O? " +
	"n,just-print,dry-run,recon,q,question,t,touch,h,help,v,version,inert"

// makeTargets returns one command for each target, with the options and variables that all of them get.
func makeTargets(command *plan.Command, _ world.World) []Launch {
	parsed := command.Parsed
	if parsed.Has("inert") || len(command.Args) > maxMakeWords {
		return nil
	}
	var targets, settings []argv.Word
	for _, word := range parsed.Operands {
		if strings.Contains(word.Text, "=") || !word.Known() {
			settings = append(settings, word)
		} else {
			targets = append(targets, word)
		}
	}
	for _, word := range command.Args {
		if strings.HasPrefix(word.Text, "-") {
			settings = append(settings, word)
		}
	}
	dir := movedBy(parsed, "directory", command.Dir)
	started := make([]Launch, len(targets))
	for i, target := range targets {
		args := append([]argv.Word{target}, settings...)
		started[i] = Launch{Command: task(plan.MakeTarget, args, dir, command), Dir: dir}
	}
	return started
}

// makeSteps returns the recipes that make runs for one target, or for the default one when it is given none.
func makeSteps(runBy *plan.Command, disk world.World) []Step {
	command, target := runBy, ""
	if runBy.Name == plan.MakeTarget {
		command, target = runBy.Via, runBy.Args[0].Text
	}
	parsed := command.Parsed
	dir := movedBy(parsed, "directory", command.Dir)
	if parsed.Has("inert") || len(command.Args) > maxMakeWords || dir == "" {
		return nil
	}
	call := recipe.MakeCall{Target: target, Dir: dir, Env: argv.Words(command.Env...)}
	call.Exists = func(name string) bool { return disk.Stat(paths.Resolve(dir, name)).Exists() }
	if home := disk.Session().Home; home != "" {
		call.Env = append(argv.Words("HOME="+home), call.Env...)
	}
	for _, word := range parsed.Operands {
		if _, _, isSetting := word.Assignment(); isSetting {
			call.Settings = append(call.Settings, word)
		} else if target == "" {
			// The word is unknown, and may be a target.
			return nil
		}
	}
	names := []string{"GNUmakefile", "Makefile", "makefile"}
	if named, isNamed := parsed.Value("makefile"); isNamed {
		names = []string{named.Text}
	}
	file, text := readFirst(disk, dir, names...)
	return recipeSteps(recipe.Make(text, call), "target", file, dir, runBy)
}

const justOptions = "f,justfile= d,working-directory= color= q,quiet,v,verbose,yes,unstable,no-dotenv,harmless"

func justSteps(command *plan.Command, disk world.World) []Step {
	parsed := command.Parsed
	// Most of just's other options list, show or format, and run nothing.
	isOther := func(option argv.Option) bool {
		return !slices.Contains([]string{"justfile", "working-directory", "color", "harmless"}, option.Name)
	}
	if slices.ContainsFunc(parsed.Options, isOther) {
		return nil
	}
	var file, text, dir string
	if named, isNamed := parsed.Value("justfile"); isNamed {
		file, text = readFirst(disk, command.Dir, named.Text)
	} else {
		file, text = readNearest(disk, command.Dir, "justfile", "Justfile", ".justfile")
	}
	if parsed.Has("working-directory") {
		dir = movedBy(parsed, "working-directory", command.Dir)
		if dir == "" {
			return nil
		}
	}
	return recipeSteps(recipe.Just(text, parsed.Operands), "recipe", file, dir, command)
}
