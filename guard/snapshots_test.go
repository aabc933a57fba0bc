package guard

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/internal/copies"
)

// keptDatabases makes a call in a folder below the home, and returns the files that the store then holds.
func keptDatabases(t *testing.T, w Workstation, folder string) (kept []string) {
	t.Helper()
	dir := filepath.ToSlash(filepath.Join(w.Home, folder))
	store := copies.Store{Dir: copies.Dir(w.Home), Limits: copies.DefaultLimits()}
	call := copies.Call{Conversation: "one", Project: projectDir(dir), Dir: dir}
	err := w.keepDatabases(call, nil, w.policies().in(dir), store, time.Now().Add(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	records, _, _ := store.Records()
	for _, record := range records {
		for _, entry := range record.Entries {
			kept = append(kept, strings.TrimPrefix(string(entry.Path), filepath.ToSlash(w.Home)+"/"))
		}
	}
	slices.Sort(kept)
	return kept
}

func TestAProjectsOwnDatabasesAndProtectedFilesAreKept(t *testing.T) {
	w := newWorkstation(t)
	write(t, filepath.Join(w.Home, "site/.guard.toml"), "protect = 'data/*.json'\nrebuildable = 'tiles'")
	for _, name := range []string{
		".git/index.db", "data/topics.json", "package.json", "web/prisma/dev.sqlite", "tiles/a.db",
		"node_modules/p/a.db", "env/pyvenv.cfg", "env/lib/a.db", "cache/CACHEDIR.TAG", "cache/a.db",
	} {
		write(t, filepath.Join(w.Home, "site", name), "rows")
	}
	want := []string{"site/data/topics.json", "site/web/prisma/dev.sqlite"}
	if got := keptDatabases(t, w, "site/web"); !slices.Equal(got, want) {
		t.Errorf("kept %q, want %q", got, want)
	}
}

func TestTheHomeIsNoProjectEvenAsARepository(t *testing.T) {
	w := newWorkstation(t)
	for _, name := range []string{".git/HEAD", "mail.db", "browser/history.db", "notes/notes.db"} {
		write(t, filepath.Join(w.Home, name), "rows")
	}
	for _, folder := range []string{"", ".."} {
		if got := keptDatabases(t, w, folder); got != nil {
			t.Errorf("in %q, kept %q", folder, got)
		}
	}
	if got := keptDatabases(t, w, "notes"); !slices.Equal(got, []string{"notes/notes.db"}) {
		t.Errorf("kept %q", got)
	}
}
