package powershell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/planner"
	"guard/guard/internal/world"
)

func slashed(text string) string { return strings.ReplaceAll(text, `\`, "/") }

func expandTilde(text string, at planner.State) string {
	if text == "~" || strings.HasPrefix(text, "~/") {
		return at.Variables.Text("HOME") + text[1:]
	}
	return text
}

// paths returns the files among values. A cmdlet expands wildcards itself, so quotes don't stop that.
func (e *evaluation) paths(given values, hasWildcards bool) (files values) {
	for _, value := range given {
		e.reader.planner.Spend(len(value.Text))
		text := expandTilde(slashed(value.Text), e.at)
		if text == "" || isOnAnotherProvider(text) {
			continue
		}
		// The ? of \\?\C:\ is no wildcard.
		isGlob := hasWildcards && argv.HasGlob(strings.TrimPrefix(text, "//?/"))
		files = append(files, argv.Word{Text: text, Glob: isGlob})
	}
	return files
}

// isOnAnotherProvider recognises paths such as Env:\NAME and HKCU:\Software, which are no files.
func isOnAnotherProvider(text string) bool {
	drive, _, found := strings.Cut(text, ":")
	return found && len(drive) > 1 && argv.IsVariableName(drive)
}

// files returns the paths that a cmdlet is given: by name, by position or through the pipeline.
func (c *cmdletCall) files() values {
	evaluating := c.reader.evaluation(c.at)
	if literal, found := c.passed.named["literalpath"]; found {
		return evaluating.paths(literal, false)
	}
	if _, isNamed := c.passed.named["path"]; c.call.isPiped && !isNamed {
		return evaluating.paths(c.call.input, true)
	}
	given, _ := c.passed.take("path")
	return evaluating.paths(given, true)
}

// hasPath reports whether the cmdlet is given a path, even one that is no file.
func (c *cmdletCall) hasPath() bool {
	isNamed := c.passed.named["path"] != nil || c.passed.named["literalpath"] != nil
	return isNamed || c.call.isPiped || len(c.passed.positional) > 0
}

// target returns the one path that a parameter names.
func (c *cmdletCall) target(parameter string) (argv.Word, bool) {
	given, found := c.passed.take(parameter)
	files := c.reader.evaluation(c.at).paths(given, false)
	if len(files) != 1 {
		return argv.Word{Text: argv.Unknown}, found
	}
	return files[0], true
}

// folder returns where a location cmdlet goes, or fallback without a path.
func (c *cmdletCall) folder(fallback string) argv.Word {
	hasPath := c.hasPath()
	folders := c.files()
	switch {
	case len(folders) == 0 && !hasPath:
		return argv.Word{Text: fallback}
	case len(folders) != 1 || folders[0].Text == "+":
		return argv.Word{Text: argv.Unknown}
	case folders[0].Text == "-":
		return argv.Word{Text: c.at.Variables.Text("OLDPWD")}
	}
	return folders[0]
}

func setLocation(c *cmdletCall) planner.Result {
	fallback := c.at.Variables.Text("HOME")
	if name := strings.ToLower(c.call.name); name == "cd.." || name == `cd\` {
		fallback = slashed(name[len("cd"):])
	}
	return c.reader.planner.ChangeDir(c.folder(fallback), c.at)
}

func pushLocation(c *cmdletCall) planner.Result { return c.reader.planner.PushDir(c.folder("."), c.at) }

func popLocation(c *cmdletCall) planner.Result { return c.reader.planner.PopDir(c.at) }

func getLocation(c *cmdletCall) planner.Result { return c.gives(argv.Words(c.at.WorkingDir())) }

func joinPath(c *cmdletCall) planner.Result {
	parents := withoutInherited(c.files())
	child, _ := c.passed.take("childpath")
	below := slices.Concat(child, c.passed.named["additionalchildpath"], slices.Concat(c.passed.positional...))
	suffix := "/" + strings.TrimPrefix(slashed(strings.Join(argv.Texts(below), "/")), "/")
	for i, parent := range parents {
		if !c.reader.planner.Spend(len(suffix)) {
			break
		}
		parents[i] = argv.Word{Text: limited(strings.TrimSuffix(parent.Text, "/") + suffix)}
	}
	return c.gives(parents)
}

func splitPath(c *cmdletCall) planner.Result {
	files := c.files()
	delete(c.passed.named, "path")
	delete(c.passed.named, "parent")
	if len(files) != 1 || !files[0].Known() || len(c.passed.named) > 0 || !strings.Contains(files[0].Text, "/") {
		return giveUnknown(c)
	}
	return c.gives(argv.Words(path.Dir(strings.TrimSuffix(files[0].Text, "/"))))
}

func getItem(c *cmdletCall) planner.Result {
	files := c.selected(c.files(), false)
	for i, file := range files {
		if absolute := paths.Resolve(c.at.Dir, file.Text); absolute != "" {
			files[i].Text = absolute
		}
	}
	return c.gives(files)
}

// testPath vouches for a variable that is its whole path, since it fails on an empty one.
func testPath(c *cmdletCall) planner.Result {
	for _, file := range c.files() {
		if _, name := argv.IfEmpty(file.Text); file.VanishesIfEmpty() {
			c.at = c.reader.set(name, argv.UnknownWords(), c.at)
		}
	}
	return giveUnknown(c)
}

// getChildItem gives the listing of the find command that selects the same files.
func getChildItem(c *cmdletCall) planner.Result {
	hasPath := c.hasPath()
	starts := c.files()
	if len(starts) == 0 && hasPath {
		return giveUnknown(c)
	}
	if len(starts) == 0 {
		starts = argv.Words(".")
	}
	if filter, found := c.passed.take("filter"); found {
		c.passed.named["filter"] = filter
	}
	depth, err := strconv.Atoi(joined(c.passed.named["depth"]))
	isRecursive := c.passed.isOn("recurse") || err == nil
	// With a wildcard, the path selects the entries themselves. A search in depth looks for its last part everywhere.
	level := 1
	var tests []string
	switch last := starts[len(starts)-1]; {
	case last.Glob && isRecursive && len(starts) == 1:
		starts = values{{Text: path.Dir(last.Text), Glob: argv.HasGlob(path.Dir(last.Text))}}
		tests = []string{"-iname", path.Base(last.Text)}
	case last.Glob || c.isFile(last):
		level = 0
	}
	limits := []string{"-mindepth", strconv.Itoa(level)}
	if !isRecursive || err == nil {
		limits = append(limits, "-maxdepth", strconv.Itoa(level+depth))
	}
	if !c.passed.isOn("force") && !c.passed.isOn("hidden") {
		// Git marks its folder as hidden.
		limits = append(limits, "-name", ".git", "-prune", "-o")
	}
	if c.passed.isOn("file") {
		tests = append(tests, "-type", "f")
	}
	if c.passed.isOn("directory") {
		tests = append(tests, "-type", "d")
	}
	found := c.search(starts, slices.Concat(limits, tests, c.nameTests(), []string{"-print"}))
	if c.passed.isOn("hidden") || c.passed.named["attributes"] != nil {
		found = filtered(found)
	}
	return c.gives(found)
}

func (c *cmdletCall) isFile(file argv.Word) bool {
	absolute := paths.Resolve(c.at.Dir, file.Text)
	return absolute != "" && c.reader.planner.World.Stat(absolute).Kind == world.Regular
}

// selected returns the files that -Filter, -Include and -Exclude leave of some paths.
func (c *cmdletCall) selected(files values, isRecursive bool) values {
	tests := c.nameTests()
	switch {
	case len(tests) == 0 || len(files) == 0:
		return files
	case plan.IsListing(files[0].Text):
		return filtered(files)
	case !isRecursive || files[0].Glob && c.passed.named["include"] == nil && c.passed.named["filter"] == nil:
		return c.search(files, append([]string{"-maxdepth", "0"}, tests...))
	case c.passed.named["exclude"] != nil:
		// A folder stays if it holds a file that is left out.
		tests = append(tests, "-type", "f")
	}
	return c.search(files, tests)
}

// nameTests returns find's tests for -Filter, -Include and -Exclude.
func (c *cmdletCall) nameTests() (tests []string) {
	for _, parameter := range []string{"filter", "include", "exclude"} {
		patterns := c.passed.named[parameter]
		if len(patterns) == 0 {
			continue
		}
		if parameter == "exclude" {
			tests = append(tests, "!")
		}
		tests = append(tests, "(", "-false")
		for _, pattern := range patterns {
			tests = append(tests, "-o", "-iname", pattern.Text)
		}
		tests = append(tests, ")")
	}
	return tests
}

func (c *cmdletCall) search(starts values, expression []string) values {
	var listing argv.Word
	listing, c.at = c.reader.planner.Search(c.command, starts, expression, c.at)
	return values{listing}
}
