package shell

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
)

// runnerLaunches follows package runners, task runners and interpreters: the
// programs that are only one of several ways to start the same thing.
func runnerLaunches(command *Command) []launch {
	switch command.Name {
	case "npx", "pnpx", "bunx":
		return packageRun(command, command.Args, command.Dir)
	case "npm", "pnpm", "yarn", "bun":
		return packageManager(command)
	case "uvx":
		return toolRun(command, command.Args, command.Dir)
	case "uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "conda", "mamba", "micromamba", "pixi", "bundle":
		return environmentManager(command)
	case "python":
		return python(command, command.Args)
	case "coverage":
		if len(command.Args) > 0 && command.Args[0].Text == "run" {
			return python(command, command.Args[1:])
		}
	case "cProfile", "pdb":
		return python(command, command.Args)
	case "node", "tsx", "ts-node", "ruby", "perl", "php", "deno", "source", ".":
		return interpreter(command, command.Args)
	case "make", "gmake":
		return makeTargets(command)
	}
	return nil
}

// packageRun follows npx and its likes, whose operand is a package and not a path.
func packageRun(command *Command, args []argv.Word, dir string) []launch {
	parsed := argv.Syntax{Options: "p,package= c,call= w,workspace= registry= cache= prefix=", Leading: true}.Parse(args)
	if script, found := parsed.Value("call"); found {
		return []launch{{script: script.Text, dir: dir}}
	}
	if len(parsed.Operands) == 0 || parsed.Has("help", "h", "version") {
		return nil
	}
	words := slices.Clone(parsed.Operands)
	if len(words) > 1 && words[1].Text == "--" {
		words = slices.Delete(words, 1, 2)
	}
	words[0].Text = packageProgram(words[0].Text)
	return command.starts(words, dir)
}

// packageProgram returns the program that a package such as wrangler@latest provides.
func packageProgram(name string) string {
	if at := max(strings.LastIndexByte(name, '@'), strings.LastIndexByte(name, '=')); at > 0 {
		name = strings.TrimRight(name[:at], "=")
	}
	switch name {
	case "firebase-tools":
		return "firebase"
	case "aws-cdk":
		return "cdk"
	case "@changesets/cli":
		return "changeset"
	}
	if strings.HasPrefix(name, "@") {
		name = path.Base(name)
	}
	return strings.TrimSuffix(name, "-cli")
}

func packageManager(command *Command) []launch {
	options := "prefix,C,dir,cwd,chdir= F,filter= registry= loglevel= reporter= userconfig= workspace-concurrency="
	if command.Name == "npm" {
		options += " w,workspace="
	}
	syntax := argv.Syntax{Options: options, Leading: true}
	parsed := syntax.Parse(command.Args)
	words := parsed.Operands
	if command.Name == "yarn" && len(words) > 2 && words[0].Text == "workspace" {
		words = words[2:]
	} else if command.Name == "yarn" && len(words) > 2 && words[0].Text == "workspaces" && words[1].Text == "foreach" {
		words = argv.Syntax{Options: "from= include= exclude= j,jobs=", Leading: true}.Parse(words[2:]).Operands
	}
	if len(words) == 0 || parsed.Has("help", "h") {
		return nil
	}
	dir := command.dirFrom(parsed, "chdir")
	switch verb := words[0].Text; {
	case verb == "exec" || verb == "dlx" || verb == "x":
		return packageRun(command, words[1:], dir)
	case verb == "run" || verb == "run-script":
		run := syntax.Parse(words[1:])
		if words = run.Operands; len(words) == 0 || run.Has("help", "h") {
			return nil
		}
	case verb == "npm" && command.Name == "yarn":
		return command.starts(words, dir)
	case command.Name == "bun" && (verb == "test" || verb == "build"):
		return nil
	case verb == "start" || verb == "test":
	case command.Name == "npm" || isManagerVerb(command.Name, words):
		return nil
	}
	if command.Name == "bun" && strings.ContainsAny(words[0].Text, "/.") {
		return command.startsFile(words, dir)
	}
	script := &Command{Name: PackageScript, Args: words, Dir: dir, Via: command, Site: command.Site}
	if command.Name == "npm" {
		return []launch{{command: script}}
	}
	// The others run an installed program when there is no script of that name.
	return append([]launch{{command: script}}, command.starts(words, dir)...)
}

func isManagerVerb(manager string, words []argv.Word) bool {
	switch words[0].Text {
	case "add", "install", "i", "remove", "rm", "uninstall", "unlink", "link", "update", "up", "why", "list", "ls",
		"info", "view", "help", "publish", "pack", "config", "env", "create", "init", "audit", "outdated":
		return true
	case "deploy":
		// pnpm's own deploy copies a package into the folder that it is given.
		return manager == "pnpm" && len(argv.Syntax{Options: "F,filter= e,env= stage="}.Parse(words[1:]).Operands) > 0 &&
			!slices.Contains(words, argv.Word{Text: "--"})
	}
	return false
}

const toolOptions = "with= with-requirements= with-editable= from= spec= p,python,prefix= n,name= project= package= " +
	"directory,C,cwd,chdir= extra= group= only-group= no-group= env-file= index= index-url= e,environment= m,module"

func environmentManager(command *Command) []launch {
	parsed := argv.Syntax{Options: toolOptions, Leading: true}.Parse(command.Args)
	words := parsed.Operands
	if len(words) > 0 && words[0].Text == "tool" {
		words = words[1:]
	}
	if len(words) == 0 || (words[0].Text != "run" && words[0].Text != "exec") {
		return nil
	}
	return toolRun(command, words[1:], command.dirFrom(parsed, "chdir"))
}

func toolRun(command *Command, args []argv.Word, dir string) []launch {
	parsed := argv.Syntax{Options: toolOptions, Leading: true}.Parse(args)
	if len(parsed.Operands) == 0 || parsed.Has("help", "h") {
		return nil
	}
	dir = (&Command{Dir: dir}).dirFrom(parsed, "chdir")
	words := slices.Clone(parsed.Operands)
	switch {
	case parsed.Has("module"):
		return pythonModule(command, words, dir)
	case strings.HasSuffix(words[0].Text, ".py"):
		return command.startsFile(words, dir)
	case command.Name == "uvx" || command.Name == "pipx":
		words[0].Text = packageProgram(words[0].Text)
	}
	return command.starts(words, dir)
}

// python also reads the profiler, the debugger and coverage, which start a script as it does.
func python(command *Command, args []argv.Word) []launch {
	if len(args) > 0 && len(args[0].Text) > 2 && strings.HasPrefix(args[0].Text, "-m") {
		args = append(argv.Words("-m", args[0].Text[2:]), args[1:]...)
	}
	options := "W= X="
	if command.Name == "cProfile" {
		options = "o= s="
	}
	parsed := argv.Syntax{Options: options, Leading: true}.Parse(args)
	switch {
	case len(args) == 0 && command.readsScript():
		return command.startsFile(argv.Words(command.Reads[0]), command.Dir)
	case parsed.Has("c", "h", "help", "V", "version") || len(parsed.Operands) == 0:
		return nil
	case parsed.Has("m"):
		return pythonModule(command, parsed.Operands, command.Dir)
	}
	return command.startsFile(parsed.Operands, command.Dir)
}

// pythonModule reports `-m scripts.judge` both as that name and as the file that it stands for.
func pythonModule(command *Command, words []argv.Word, dir string) []launch {
	started := command.starts(words, dir)
	started[0].command.File = strings.ReplaceAll(words[0].Text, ".", "/") + ".py"
	return started
}

func interpreter(command *Command, args []argv.Word) []launch {
	isTask := false
	if command.Name == "deno" && len(args) > 0 && (args[0].Text == "run" || args[0].Text == "task") {
		isTask, args = args[0].Text == "task", args[1:]
	} else if command.Name == "deno" {
		return nil
	}
	options := "r,require= import= loader= env-file= I= d= e,E,eval,p,print,c,check,test,l,h,help,v,version,inert"
	if command.Name == "php" {
		options = "d= c= r,l,h,v,S,inert"
	}
	parsed := argv.Syntax{Options: options, Leading: true}.Parse(args)
	if parsed.Has("inert") {
		return nil
	}
	if (isTask || parsed.Has("run")) && len(parsed.Operands) > 0 {
		return []launch{{command: &Command{Name: PackageScript, Args: parsed.Operands, Dir: command.Dir, Via: command, Site: command.Site}}}
	}
	return command.startsFile(parsed.Operands, command.Dir)
}

// MakeTarget is the Name of one target of a make command line, which may hold several.
const MakeTarget = "make target"

// maxMakeWords bounds the copies that one command with very many targets makes.
const maxMakeWords = 256

func makeTargets(command *Command) []launch {
	parsed := argv.Syntax{Abbreviated: true, Options: "C,directory= f,file,makefile= I,include-dir= o,old-file= W,what-if= j,jobs? l,load-average? O? " +
		"n,just-print,dry-run,recon,q,question,t,touch,h,help,v,version,inert"}.Parse(command.Args)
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
	started := make([]launch, len(targets))
	for i, target := range targets {
		args := append([]argv.Word{target}, settings...)
		started[i].command = &Command{Name: MakeTarget, Args: args, Dir: command.dirFrom(parsed, "directory"), Via: command, Site: command.Site}
	}
	return started
}
