package programs

import (
	"cmp"
	"fmt"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/programs/recipe"
	"guard/guard/internal/world"
	"guard/internal/textfmt"
)

// maxFileSize is the size of the largest script, Makefile or package.json that is read.
const maxFileSize = 256 << 10

// Step is one thing that a script, a recipe or inline code does: it starts something, or changes files.
type Step struct {
	From   plan.Script
	Launch Launch
	// Change, when set, is done in Launch.Dir, and nothing is started.
	Change *plan.Action
	// Unsure is set when it hangs on a condition.
	Unsure bool
	// MayFail is set when the next step runs even after this one has failed.
	MayFail bool
}

// Inside returns the steps of the code that a command runs, where guard can read it.
func Inside(command *plan.Command, disk world.World) []Step {
	if steps := inlineSteps(command, disk.Session().Home); steps != nil {
		return steps
	}
	if !command.Origin.IsLocal() {
		return nil
	}
	if steps := entryOf(command.Name).steps; steps != nil {
		return steps(command, disk)
	}
	return shellScriptSteps(command, disk)
}

// read returns a file's text as a clean copy would have it.
func read(disk world.World, file string) (text string, found bool) {
	if file == "" {
		return "", false
	}
	text, found = disk.ReadFile(file, maxFileSize)
	return textfmt.Clean(text), found
}

// readFirst reads the first of some files that is in a folder. It returns no file if there is none.
// One that can't be read has no text, and still hides the others.
func readFirst(disk world.World, dir string, names ...string) (file, text string) {
	for _, name := range names {
		file = paths.Resolve(dir, name)
		text, found := read(disk, file)
		if found || file != "" && disk.Stat(file).Exists() {
			return file, text
		}
	}
	return "", ""
}

// readNearest is readFirst for a folder and those above it.
func readNearest(disk world.World, dir string, names ...string) (file, text string) {
	for dir != "" {
		file, text = readFirst(disk, dir, names...)
		if file != "" || dir == paths.Dir(dir) {
			break
		}
		dir = paths.Resolve("", paths.Dir(dir))
	}
	return file, text
}

// recipeSteps turns a task runner's lines into steps. noun is what the runner calls its recipes.
func recipeSteps(lines []recipe.Line, noun, file, dir string, runner *plan.Command) []Step {
	steps := make([]Step, len(lines))
	for i, line := range lines {
		script := Script{Language: plan.Bash, Source: line.Source, Args: line.Args}
		steps[i] = Step{
			From:    plan.Script{Title: fmt.Sprintf("the %s %q", noun, line.Recipe), File: file, RunBy: runner},
			Launch:  Launch{Script: script, Dir: cmp.Or(dir, paths.Dir(file)), Env: line.Env},
			Unsure:  line.Unsure,
			MayFail: line.MayFail,
		}
		if line.StaysInFolder {
			steps[i].Launch.Dir = runner.Dir
		}
	}
	return steps
}
