package programs

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/world"
)

// packageRun follows npx and its likes, whose operand is a package and not a path.
func packageRun(command *plan.Command, args []argv.Word, dir string, disk world.World) []Launch {
	syntax := argv.Syntax{Options: "p,package= c,call= w,workspace= registry= cache= prefix=", Leading: true}
	parsed := syntax.Parse(args)
	dir = workspaceDir(workspacesPicked(parsed), dir, disk)
	if script, found := parsed.Value("call"); found {
		return startsShell(script.Text, nil, dir)
	}
	if len(parsed.Operands) == 0 || parsed.Has("help", "h", "version") {
		return nil
	}
	words := slices.Clone(parsed.Operands)
	if len(words) > 1 && words[1].Text == "--" {
		words = slices.Delete(words, 1, 2)
	}
	words[0].Text = PackageProgram(words[0].Text)
	return starts(command, words, dir)
}

// PackageProgram returns the program that a package such as wrangler@latest provides.
func PackageProgram(name string) string {
	version := max(strings.LastIndexByte(name, '@'), strings.LastIndexByte(name, '='))
	if version > 0 {
		name = strings.TrimRight(name[:version], "=")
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

const managerOptions = "prefix,C,dir,cwd,chdir= F,filter= registry= loglevel= reporter= userconfig= " +
	"workspace-concurrency="

// managerSyntax describes the options that a package manager takes before its verb.
func managerSyntax(manager string) argv.Syntax {
	if manager == "npm" {
		return argv.Syntax{Options: managerOptions + " w,workspace=", Leading: true}
	}
	return argv.Syntax{Options: managerOptions, Leading: true}
}

// spellOutNpmCommand replaces a short form of an npm command, such as `pub`, with the name that rules use.
func spellOutNpmCommand(command *plan.Command) {
	operands := managerSyntax("npm").Parse(command.Args).Operands
	if len(operands) == 0 {
		return
	}
	name := npmCommand(operands[0].Text)
	if name != operands[0].Text {
		command.Args = slices.Clone(command.Args)
		command.Args[len(command.Args)-len(operands)].Text = name
	}
}

// spellOutInstall is for yarn, which installs when it has no subcommand.
func spellOutInstall(command *plan.Command) {
	if len(operands(command)) == 0 && !command.Parsed.Has("help") {
		command.Args = append(argv.Words("install"), command.Args...)
	}
}

// npmCommand knows that npm takes any unambiguous start of a command's name, and a few aliases.
func npmCommand(word string) string {
	for _, known := range []struct{ shortest, name string }{
		{"pu", "publish"}, {"unp", "unpublish"}, {"dep", "deprecate"}, {"exe", "exec"}, {"run-", "run-script"},
	} {
		if strings.HasPrefix(word, known.shortest) && strings.HasPrefix(known.name, word) {
			return known.name
		}
	}
	switch word {
	case "rum", "urn":
		return "run"
	case "t", "tst":
		return "test"
	}
	return word
}

func packageManager(command *plan.Command, disk world.World) []Launch {
	manager := command.Name
	syntax := managerSyntax(manager)
	parsed := syntax.Parse(command.Args)
	words := parsed.Operands
	if manager == "yarn" {
		words = withoutYarnWorkspaces(words)
	}
	if len(words) == 0 || parsed.Has("help", "h") {
		return nil
	}
	dir := movedBy(parsed, "chdir", command.Dir)
	programsDir := func() string { return workspaceDir(workspacesPicked(parsed), dir, disk) }
	switch verb := words[0].Text; {
	case verb == "exec" || verb == "dlx" || verb == "x":
		return packageRun(command, words[1:], programsDir(), disk)
	case verb == "run" || verb == "run-script":
		run := syntax.Parse(words[1:])
		if len(run.Operands) == 0 || run.Has("help", "h") {
			return nil
		}
		words = run.Operands
		dir = movedBy(run, "chdir", dir)
	case verb == "npm" && manager == "yarn":
		return starts(command, words, dir)
	case manager == "bun" && (verb == "test" || verb == "build"):
		return nil
	case verb == "start" || verb == "test":
	case manager == "npm" || isManagerVerb(manager, words):
		return nil
	}

	if manager == "bun" && strings.ContainsAny(words[0].Text, "/.") {
		return startsFile(command, words, dir)
	}
	if manager == "npm" {
		return startsPackageScript(command, withoutNpmDryRun(words), dir)
	}
	// The others run an installed program when there is no script of that name.
	return append(startsPackageScript(command, words, dir), starts(command, words, programsDir())...)
}

func startsPackageScript(manager *plan.Command, words []argv.Word, dir string) []Launch {
	return []Launch{{Command: task(plan.PackageScript, words, dir, manager), Dir: dir}}
}

// withoutNpmDryRun drops a dry-run flag before "--". npm takes it for itself, and runs the script for real.
func withoutNpmDryRun(words []argv.Word) []argv.Word {
	end := slices.Index(words, argv.Word{Text: "--"})
	if end < 0 {
		end = len(words)
	}
	isDryRun := func(word argv.Word) bool {
		name, _, _ := strings.Cut(word.Text, "=")
		return strings.HasPrefix(name, "--dry") || slices.Contains([]string{"-dry-run", "--what-if", "--pretend"}, name)
	}
	own := slices.DeleteFunc(slices.Clone(words[1:max(1, end)]), isDryRun)
	return slices.Concat(words[:1], own, words[max(1, end):])
}

func withoutYarnWorkspaces(words []argv.Word) []argv.Word {
	switch {
	case len(words) <= 2:
	case words[0].Text == "workspace":
		return words[2:]
	case words[0].Text == "workspaces" && words[1].Text == "foreach":
		return argv.Syntax{Options: "from= include= exclude= j,jobs=", Leading: true}.Parse(words[2:]).Operands
	}
	return words
}

func isManagerVerb(manager string, words []argv.Word) bool {
	switch words[0].Text {
	case "add", "install", "i", "remove", "rm", "uninstall", "unlink", "link", "update", "up", "why", "list", "ls",
		"info", "view", "help", "publish", "pack", "config", "env", "create", "init", "audit", "outdated":
		return true
	case "deploy":
		// pnpm's own deploy copies a package into the folder that it is given.
		folders := argv.Syntax{Options: "F,filter= e,env= stage="}.Parse(words[1:])
		return manager == "pnpm" && len(folders.Operands) > 0 && folders.Separator < 0
	}
	return false
}

// picksPackage recognises `pnpm --filter web build`, which is about one package's script and not every one's.
func picksPackage(command *plan.Command) bool {
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "make"}, command.Name) {
		return false
	}
	first := command.Args[0].Text
	return strings.HasPrefix(first, "-") || first == "workspace"
}
