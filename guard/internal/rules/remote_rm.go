package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
)

func remoteRm() rule {
	return rule{
		described: policy.Rule{
			ID:     "remote-rm",
			Reason: "This deletes a folder on another machine, where guard can't keep a copy.",
			Stops:  []string{"ssh web1 rm -rf /srv/shop", "ssh web1 'cd /srv && sudo rm -r shop'"},
			Passes: []string{"ssh web1 rm -rf /tmp/build", "ssh web1 rm -f /srv/shop/app.pid"},
		},
		check: Check{Kind: plan.Delete, OnAnyMachine: true, Find: findRemoteDeletion},
	}
}

func findRemoteDeletion(step *forecast.Step) *Finding {
	command, files := step.Command, step.Action.Files
	if command.Origin.Host == "" || !files.Recursive || command.Name == "git" {
		return nil
	}
	search := files.Search
	if search != nil && search.MaxDepth == 1 && !search.WholeFolders {
		// It takes no more than a plain rm with a glob does.
		return nil
	}
	for _, target := range remoteTargets(command, files.Paths) {
		if target.Text == "" || isTemporaryThere(step, target) {
			continue
		}
		reason := fmt.Sprintf("This deletes %s on %s with all that it holds, and guard can't keep a copy there.",
			target.Text, command.Origin.Host)
		return &Finding{Reason: strings.ReplaceAll(reason, argv.Unknown, "…")}
	}
	return nil
}

// remoteTargets puts the folders that find searches in place of the unknown names that it hands to rm.
func remoteTargets(command *plan.Command, paths []argv.Word) []argv.Word {
	if command.Via == nil || command.Via.Name != "find" || argv.AllKnown(paths) {
		return paths
	}
	args := command.Via.Args
	end := slices.IndexFunc(args, func(word argv.Word) bool { return strings.IndexAny(word.Text, "-(!") == 0 })
	if end <= 0 {
		return argv.Words(".")
	}
	return args[:end]
}

// isTemporaryThere goes by the path alone, since the other machine's disk can't be seen.
func isTemporaryThere(step *forecast.Step, target argv.Word) bool {
	if target.Opaque() {
		return namesTemporaryVariable(step.Command.Source)
	}
	file := path.Clean(target.Text)
	if !path.IsAbs(file) {
		file = path.Join(step.Command.Dir, file)
	}
	session := step.World.Session()
	if argv.Within(session.Home, file) {
		// The shell here has expanded a ~, and this machine's home may itself be in a temporary folder.
		return false
	}
	// A folder from mktemp is planned as one in this machine's temporary folder.
	folders := []string{"/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/dev/shm", session.TempDirs[0]}
	return slices.ContainsFunc(folders, func(folder string) bool { return argv.Within(folder, file) })
}

// namesTemporaryVariable reports whether a command has variables, and all are such as $TMPDIR or $BUILD_TMP.
func namesTemporaryVariable(source string) bool {
	names := argv.VariablesIn(source)
	isOther := func(name string) bool { return !argv.NameSays(name, "tmp", "tmpdir", "temp", "tempdir") }
	return len(names) > 0 && !slices.ContainsFunc(names, isOther)
}
