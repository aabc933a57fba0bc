package guard

import (
	"path/filepath"
	"testing"
)

func TestALinkedWorkTreeBorrowsTheMainOnesPolicy(t *testing.T) {
	here := newWorkstation(t)
	main := newRepository(t, here.Home, "git worktree add -q ../beside other; git worktree add -q .trees/inside")
	const generated = "[[deny]]\nid = 'generated'\nwrites = 'src/gen/**'\nreason = 'Why.'"
	write(t, filepath.Join(main, ".guard.toml"), generated)
	for _, tree := range []string{filepath.Join(here.Home, "beside"), filepath.Join(main, ".trees", "inside")} {
		expect := func(command, dir, rule string) {
			t.Helper()
			if verdict := mustCheck(t, here, command, dir); verdict.Rule != rule {
				t.Errorf("%s in %s: want %q, got %+v", command, dir, rule, verdict)
			}
		}
		expect("echo x >src/gen/a", tree, "generated")
		expect("echo x >gen/a", filepath.Join(tree, "src"), "generated")
		expect("echo x >docs/src/gen/a", tree, "")

		// A file of its own takes the place of the borrowed one.
		expect("echo '# Nothing yet.' >.guard.toml", tree, "guard-off")
		expect("echo >"+filepath.ToSlash(tree)+"/.guard.toml", main, "guard-off")
		expect("cat >.guard.toml <<'END'\n"+generated+"\nEND", tree, "")
		expect("mkdir -p docs; echo '# Nothing yet.' >docs/.guard.toml", tree, "")

		write(t, filepath.Join(tree, ".guard.toml"), "")
		expect("echo x >src/gen/a", tree, "")
	}
}

func TestANewPolicyDoesNotHideTheOneAboveTheRepositoryUnasked(t *testing.T) {
	here := newWorkstation(t)
	top := newRepository(t, here.Home, "true")
	const generated = "[[deny]]\nid = 'generated'\nwrites = '*.pb.go'\nreason = 'Why.'"
	write(t, filepath.Join(filepath.Dir(top), ".guard.toml"), generated)
	for command, rule := range map[string]string{
		"echo x >a.pb.go":                                  "generated",
		"echo '# Nothing yet.' >.guard.toml":               "guard-off",
		"cat >.guard.toml <<'END'\n" + generated + "\nEND": "",
		"echo '# Nothing yet.' >docs/.guard.toml":          "",
	} {
		if verdict := mustCheck(t, here, command, top); verdict.Rule != rule {
			t.Errorf("%s: want %q, got %+v", command, rule, verdict)
		}
	}
}
