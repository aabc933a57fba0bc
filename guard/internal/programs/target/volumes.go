package target

import (
	"cmp"
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
)

// Volumes locates the volumes that a command names, or else the Compose project whose volumes it takes.
// One that holds nothing to lose counts as a test's.
func Volumes(call Call) Target {
	isForTests := func(name argv.Word) bool { return saysTest(argv.WithoutNotes(name.Text)) }
	holdsData := func(volume argv.Word) bool { return !isForTests(volume) && !holdsDependencies(volume.Text) }
	found := Engine(call)
	found.isCalledTest = len(call.Operands) > 0 && !slices.ContainsFunc(call.Operands, holdsData)
	if down := slices.Index(call.Command.Args, argv.Word{Text: "down"}); down >= 0 {
		parsed := argv.Syntax{Options: "f,file= p,project-name="}.Parse(call.Command.Args[:down])
		// Files that are laid over each other share the first one's volumes.
		files := parsed.Values("file")
		project, _ := parsed.Value("project-name")
		project.Text = cmp.Or(project.Text, call.Text("$COMPOSE_PROJECT_NAME"))
		found.isCalledTest = isForTests(project) || len(files) == 1 && isForTests(files[0])
	}
	return found
}

// holdsDependencies goes by the end of a volume's name, since Compose puts the project's name in front.
func holdsDependencies(volume string) bool {
	const ends = "cache _modules _venv _vendor _deps _bundle _gems _target _build _m2 _gradle _npm _gomod " +
		"_pnpm_store _cargo_registry"
	name := "_" + strings.ReplaceAll(strings.ToLower(volume), "-", "_")
	return slices.ContainsFunc(strings.Fields(ends), func(end string) bool { return strings.HasSuffix(name, end) })
}
