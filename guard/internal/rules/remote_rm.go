package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/policy"
	"guard/guard/internal/programs"
	"guard/guard/internal/programs/find"
	"guard/guard/internal/programs/target"
	"guard/guard/internal/world"
)

func remoteRm() rule {
	return rule{
		described: policy.Rule{
			ID:         "remote-rm",
			Reason:     "This deletes or discards files on another machine, where guard can't keep a copy.",
			Attributes: policy.Attributes{ProjectMayLift: true},
		},
		stops:  []string{"ssh web1 rm -rf /srv/shop", "rsync -a --delete dist/ web1:/srv/shop/"},
		passes: []string{"ssh web1 rm -rf /tmp/build", "ssh web1 rm -f /srv/shop/app.pid"},
		check:  Check{EveryKind: true, OnAnyMachine: true, Find: findRemoteDeletion},
	}
}

func findRemoteDeletion(step *forecast.Step) *Finding {
	if host, folder, isMirror := programs.RemoteMirror(step.Command); isMirror && step.Action.Kind == plan.Run {
		const reason = "This deletes from %s whatever its source lacks, on %s, where guard can't keep a copy."
		return lossThere(step, []argv.Word{folder}, reason, target.Host(host))
	}
	if step.Command.Origin.IsLocal() {
		return nil
	}
	folders := treesDeleted(step)
	reason := "This deletes %s with all that it holds, on %s, where guard can't keep a copy."
	if discardsTree(step) {
		folders = argv.Words(cmp.Or(step.Command.Dir, "the work tree"))
		reason = "This discards the uncommitted files in %s, on %s, where guard can't keep a copy."
	}
	if len(folders) == 0 {
		return nil
	}
	return lossThere(step, folders, reason, programs.RunsOn(step.Action, step.Plan, step.World))
}

// lossThere finds the first folder that matters on another machine. reason is a format for the two.
func lossThere(step *forecast.Step, folders []argv.Word, reason string, machine target.Target) *Finding {
	for _, folder := range folders {
		if machine.IsElsewhere() && folder.Text != "" && !isTemporaryThere(step, folder) {
			name := strings.ReplaceAll(argv.WithoutNotes(folder.Text), argv.Unknown, "…")
			return &Finding{Reason: fmt.Sprintf(reason, name, cmp.Or(machine.String(), "another machine"))}
		}
	}
	return nil
}

// discardsTree goes by the form of a git command, since the other machine's repository can't be asked.
func discardsTree(step *forecast.Step) bool {
	if step.Action.Kind != plan.Run {
		return false
	}
	if clean, acts := programs.GitCall(step.Command, "clean"); acts {
		return clean.Options.Has("force") && len(clean.Options.Operands) == 0
	}
	taken, discards := step.Discards.Find()
	isWhole := len(taken.Paths) == 0 || slices.Contains(argv.Texts(taken.Paths), ".")
	return discards && isWhole && !taken.IsStash && !taken.OnlySubmodules
}

// treesDeleted returns the folders below which a deletion reaches. With find, those are its starts.
func treesDeleted(step *forecast.Step) (folders []argv.Word) {
	files := step.Action.Files
	switch {
	case files.Mirrors:
		return []argv.Word{files.Destination}
	case step.Action.Kind != plan.Delete || step.Command.Name == "git":
		return nil
	}
	for _, word := range files.Paths {
		_, listing, _, isListed := step.Plan.CutListing(word.Text)
		if isListed && programs.ListerOf(listing.Command) == programs.LikeFind {
			// A search of one level takes no more than a plain rm with a glob does.
			search, isRead := find.Parse(listing.Command.Args)
			if isRead && (files.Recursive || !search.IsShallow()) {
				folders = append(folders, search.Starts...)
			}
		} else if files.Recursive {
			folders = append(folders, word)
		}
	}
	return folders
}

// isTemporaryThere goes by the path alone, since the other machine's disk can't be seen.
func isTemporaryThere(step *forecast.Step, folder argv.Word) bool {
	if folder.Opaque() {
		return namesTemporaryVariable(step.Command.Source)
	}
	file := path.Clean(folder.Text)
	if !path.IsAbs(file) && paths.Volume(file) == "" && !step.Command.Origin.IsLocal() {
		file = paths.Join(step.Command.Dir, file)
	}
	// A container has only an application's own folders, such as /app/tmp/cache.
	if step.Command.Origin.InContainer && slices.Contains(strings.Split(file, "/"), "tmp") {
		return true
	}
	session := step.World.Session()
	// On Windows, /tmp is planned as the account's own temporary folder, which is inside the home.
	accountTemp := paths.Resolve("", session.Paths.Temp)
	isAccountTemp := paths.Within(session.Home, accountTemp) && paths.Within(accountTemp, file)
	if paths.Within(session.Home, file) && !isAccountTemp {
		// The shell here has expanded a ~, and this machine's home may itself be in a temporary folder.
		return false
	}
	folders := append(world.UsualTempDirs(), accountTemp)
	// A folder from mktemp is planned as its template in this machine's TMPDIR, which says nothing else about there.
	if strings.Contains(file, "XXX") {
		folders = append(folders, session.TempDirs[0])
	}
	return slices.ContainsFunc(folders, func(temp string) bool { return paths.Within(temp, file) })
}

// namesTemporaryVariable reports whether a command has variables, and all are such as $TMPDIR or $BUILD_TMP.
func namesTemporaryVariable(source string) bool {
	names := argv.VariablesIn(source)
	isOther := func(name string) bool { return !argv.NameSays(name, "tmp", "tmpdir", "temp", "tempdir") }
	return len(names) > 0 && !slices.ContainsFunc(names, isOther)
}
