// Package winshell holds what the readers of PowerShell and cmd.exe share:
// how Windows matches wildcards, what a test says about files, and the programs that only Windows has.
package winshell

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/planner"
	"guard/guard/internal/world"
)

// folderCost is the work charged for reading a folder, which bounds how many a line can ask for.
const folderCost = 4 << 10

// Split returns the folder of a path, and its last part. The folder of C:/name is C:/, since C: is another one.
func Split(file string) (folder argv.Word, name string) {
	dir, name := path.Split(file)
	if dir == "" {
		dir = "."
	}
	return argv.Word{Text: dir, Glob: argv.HasGlob(strings.TrimPrefix(dir, "//?/"))}, name
}

// WithDotFiles adds the names such as .env that wildcards match on Windows, where a dot hides nothing.
// Git marks its own folder as hidden, so that is added only with includesHidden.
func WithDotFiles(building *planner.Planner, files []argv.Word, includesHidden bool, at planner.State) []argv.Word {
	all := slices.Clone(files)
	for _, file := range files {
		dir, pattern := path.Split(file.Text)
		if !file.Glob || strings.IndexAny(pattern, "*?") != 0 || !at.Origin.IsLocal() || !building.Spend(folderCost) {
			continue
		}
		for _, match := range world.Glob(building.World, at.Dir, argv.Word{Text: dir + ".*", Glob: true}) {
			name := strings.ToLower(path.Base(match))
			if argv.MatchesName(strings.ToLower(pattern), name) && (includesHidden || name != ".git") {
				all = append(all, argv.Word{Text: match})
			}
		}
	}
	return all
}

// SomeOf returns what is left of values after a choice that can't be worked out.
// No rule takes any of them for sure, but the files among them are still kept.
func SomeOf(building *planner.Planner, values []argv.Word, at planner.State) ([]argv.Word, planner.State) {
	var left, named []argv.Word
	for _, value := range values {
		before, note, after, _ := argv.CutNote(value.Text)
		if listing := argv.Noted(note); plan.IsListing(listing) {
			left = append(left, argv.Word{Text: before + plan.Filtered(listing) + after})
		} else if value.Known() && value.Text != "" && !strings.ContainsAny(value.Text[:1], "-(!") {
			text := strings.ReplaceAll(value.Text, `\`, "/")
			named = append(named, argv.Word{Text: text, Glob: argv.HasGlob(text)})
		}
	}
	if len(named) > 0 {
		var listing argv.Word
		listing, at = building.Search(at.Shell(""), named, []string{"-maxdepth", "0"}, at)
		left = append(left, argv.Word{Text: plan.Filtered(listing.Text)})
	}
	if len(left) == 0 {
		return argv.UnknownWords(), at
	}
	return left, at
}

// Choose returns the state after a condition inside a loop. Where one of the variables stands for
// many files at once, the condition may hold for only some of them.
func Choose(building *planner.Planner, variables []string, at planner.State) planner.State {
	standsForMany := func(value argv.Word) bool {
		_, note, _, _ := argv.CutNote(value.Text)
		return value.Glob || plan.IsListing(argv.Noted(note))
	}
	for _, name := range variables {
		values := at.Variables.Elements(name)
		if building.Spend(planner.WordCost*len(values)) && slices.ContainsFunc(values, standsForMany) {
			values, at = SomeOf(building, values, at)
			at.Variables = at.Variables.Set(name, values...)
		}
	}
	return at
}

// existsPrefix and a folder make the name of a variable that no script can assign.
const existsPrefix = "-exists "

// AssumeExists returns the state in which a path is there, whatever the disk shows: it was tested for, or made.
func AssumeExists(file string, at planner.State) planner.State {
	absolute := paths.Resolve(at.Dir, file)
	if absolute != "" {
		at.Variables = at.Variables.Set(existsPrefix+strings.ToLower(absolute), argv.Word{Text: absolute})
	}
	return at
}

// Entered corrects the result of a move to another folder, which succeeds if that is assumed to exist.
func Entered(moved planner.Result, at planner.State) planner.Result {
	if at.Variables.Text(existsPrefix+strings.ToLower(moved.OK.Dir)) == argv.Unknown {
		return moved
	}
	moved.OK.Point.Unreachable = at.Point.Unreachable
	return planner.Succeeds(moved.OK)
}
