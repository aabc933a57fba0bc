package snapshots

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"guard/internal/copies"
	"guard/internal/stamp"
)

// site is a project with a clock that the test moves, and a store that only records what it is asked.
type site struct {
	*testing.T
	keeper Keeper
	now    time.Time
	// failure is what Copy returns.
	failure error

	mutex    sync.Mutex
	copied   []string
	searched int
}

func newSite(t *testing.T, files ...string) *site {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	s := &site{T: t, now: time.Now()}
	isDatabase := func(file string) bool { return strings.Contains(path.Base(file), ".db") }
	s.keeper = Keeper{Dir: t.TempDir(), MaxBytes: 100 << 20, Copy: s.copy, Project: Project{
		Root:       filepath.ToSlash(root),
		MaySearch:  true,
		IsDatabase: isDatabase,
		Protects:   func(file string) bool { return isDatabase(file) || path.Ext(file) == ".csv" },
		IsRebuildable: func(dir string) bool {
			s.searched++
			return path.Base(dir) == "node_modules"
		},
	}}
	s.write("first", files...)
	return s
}

func (s *site) copy(files []string, pinned bool) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, file := range files {
		name := strings.TrimPrefix(file, s.path("")+"/")
		if pinned {
			name += " pinned"
		}
		s.copied = append(s.copied, name)
	}
	return s.failure
}

func (s *site) path(name string) string { return path.Join(s.keeper.Project.Root, name) }

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func settle() { time.Sleep(stamp.Tick + 5*time.Millisecond) }

func (s *site) write(text string, names ...string) {
	for _, name := range names {
		s.must(os.MkdirAll(path.Dir(s.path(name)), 0o755))
		s.must(os.WriteFile(s.path(name), []byte(text), 0o644))
	}
	settle()
}

func (s *site) resizeDatabase(size int64) {
	s.must(os.Truncate(s.path("x.db"), size))
	settle()
}

func (s *site) call(conversation, command string) Call {
	s.now = s.now.Add(time.Millisecond)
	deadline := time.Now().Add(time.Minute)
	return Call{Conversation: conversation, Dir: s.path(""), Command: command, Time: s.now, Deadline: deadline}
}

func (s *site) expectOf(call Call, want ...string) {
	s.Helper()
	s.copied = nil
	s.must(s.keeper.Keep(call))
	slices.Sort(s.copied)
	if !slices.Equal(s.copied, want) {
		s.Fatalf("copied %q, want %q", s.copied, want)
	}
}

func (s *site) expect(want ...string) {
	s.Helper()
	s.expectOf(s.call("one", "npm test"), want...)
}

func TestFilesAreCopiedFirstAndAtEachChange(t *testing.T) {
	odd := "a/b/c/\"odd\n.db"
	if runtime.GOOS == "windows" {
		odd = "a/b/c/'odd 名.db" // It allows neither a double quote nor a line break.
	}
	s := newSite(t, odd, "list.csv", "x.db", "x.db-shm", "main.go", "node_modules/p/test.db")
	s.expect(odd+" pinned", "list.csv pinned", "x.db pinned")
	s.searched = 0
	s.expect()
	if s.searched > 0 {
		t.Error("an ordinary call searched the project")
	}
	s.write("", "x.db-wal")
	s.expect()
	s.write("rows", "x.db-wal")
	s.expect("x.db")

	before := stamp.Of(s.path("list.csv"))
	s.write("other", "list.csv")
	s.must(os.Chtimes(s.path("list.csv"), before.Modified, before.Modified))
	if before.Inode != 0 { // Windows has no time that a program can't set back.
		s.expect("list.csv")
	}
}

func TestAChangeInTheSameTickIsNotMissed(t *testing.T) {
	s := newSite(t, "x.db")
	var kept string
	s.keeper.Copy = func(files []string, _ bool) error {
		data, err := os.ReadFile(files[0])
		kept = string(data)
		return err
	}
	for i := range 200 {
		text := fmt.Sprintf("%05d", i)
		s.must(os.WriteFile(s.path("x.db"), []byte(text), 0o644))
		s.must(s.keeper.Keep(s.call("one", "")))
		if kept != text {
			t.Fatalf("kept %q, want %q", kept, text)
		}
	}
}

func TestEachConversationHasAPinnedCopy(t *testing.T) {
	s := newSite(t, "x.db")
	s.expect("x.db pinned")
	s.expectOf(s.call("two", ""))
	s.write("second", "x.db")
	s.expectOf(s.call("two", ""), "x.db")
	s.expect()
	s.expectOf(s.call("three", ""), "x.db pinned")
	s.now = s.now.Add(conversationLifetime)
	s.expect("x.db pinned")
}

func TestNewDatabasesAreFound(t *testing.T) {
	s := newSite(t, "data/x.db")
	for i := range 2 * maxWatched {
		s.must(os.MkdirAll(s.path(fmt.Sprintf("src/%02d", i)), 0o755))
	}
	s.expect("data/x.db pinned")
	s.write("new", "data/beside.db", "fresh/deep/y.db")
	s.expect("data/beside.db pinned", "fresh/deep/y.db pinned")

	s.write("new", "src/60/named.db", "src/61/later.db")
	s.expectOf(s.call("one", `python -c "connect('sqlite:///src/60/named.db')"`), "src/60/named.db pinned")
	s.now = s.now.Add(searchInterval)
	s.expect("src/61/later.db pinned")
	s.write("new", "src/62/next.db")
	s.expectOf(s.call("two", ""), "src/62/next.db pinned")

	s.write("new", "src/63/notes.txt")
	s.keeper.Project.Patterns = "*.txt"
	s.keeper.Project.Protects = func(file string) bool { return path.Ext(file) == ".txt" }
	s.expect("src/63/notes.txt pinned")
}

func TestASearchThatRunsOutOfTimeResumes(t *testing.T) {
	s := newSite(t, "a/b/x.db")
	late := s.call("one", "")
	late.Deadline = time.Now().Add(-time.Second)
	s.expectOf(late)
	s.now = s.now.Add(resumeInterval)
	s.expect("a/b/x.db pinned")
}

func TestTheHomeIsNotSearched(t *testing.T) {
	s := newSite(t, "x.db", "y.db")
	s.keeper.Project.MaySearch = false
	s.expect()
	s.expectOf(s.call("one", "tidy --db=y.db"), "y.db pinned")
}

func TestALargeFileWaitsAndATooLargeOneIsRemembered(t *testing.T) {
	s := newSite(t, "x.db")
	s.resizeDatabase(50 << 20)
	s.expect("x.db pinned")
	s.resizeDatabase(60 << 20)
	s.expect()
	s.now = s.now.Add(time.Minute)
	s.expect("x.db")

	s.resizeDatabase(101 << 20)
	s.expect()
	want := []LargeFile{{Path: s.path("x.db"), Size: 101 << 20}}
	if got := FindGaps(s.keeper.Dir, avoidNothing).TooLarge; !slices.Equal(got, want) {
		t.Errorf("too large: %v", got)
	}
	s.resizeDatabase(1)
	if got := FindGaps(s.keeper.Dir, avoidNothing).TooLarge; got != nil {
		t.Errorf("still too large: %v", got)
	}
	s.expect("x.db")
}

func TestAFailureWarnsOnceAndIsTriedAgain(t *testing.T) {
	s := newSite(t, "x.db", "y.db")
	s.failure = &copies.NotKeptError{Names: []string{s.path("y.db")}, Err: errors.New("full")}
	err := s.keeper.Keep(s.call("one", ""))
	if !errors.Is(err, s.failure) {
		t.Fatal(err)
	}
	s.failure = nil
	s.expect()
	s.now = s.now.Add(retryInterval)
	s.expect("y.db pinned")
}

func TestHooksAtOnceCopyOnce(t *testing.T) {
	s := newSite(t, "x.db")
	s.keeper.Project.IsRebuildable = func(string) bool { return false }
	var hooks sync.WaitGroup
	for range 50 {
		call := s.call("one", "")
		hooks.Go(func() {
			if err := s.keeper.Keep(call); err != nil {
				t.Error(err)
			}
		})
	}
	hooks.Wait()
	if len(s.copied) != 1 {
		t.Errorf("copied %q", s.copied)
	}
}

func TestDamagedStateCostsOneMoreCopy(t *testing.T) {
	s := newSite(t, "x.db")
	s.expect("x.db pinned")
	for _, text := range []string{"", "guard snapshots 2\n", header + "project \"", header + "file \"x\" y\n"} {
		s.must(os.WriteFile(stateFileFor(s.keeper.Dir, s.path("")), []byte(text), 0o600))
		s.expect("x.db pinned")
		s.expect()
	}
}

func TestADatabaseGetsIntoAFullList(t *testing.T) {
	names := []string{"later/x.db"}
	for i := range MaxFiles + 1 {
		names = append(names, fmt.Sprint(i, ".csv"))
	}
	s := newSite(t, names...)
	s.must(s.keeper.Keep(s.call("one", "")))
	crowded := FindGaps(s.keeper.Dir, avoidNothing).Crowded
	if len(s.copied) != MaxFiles || !slices.Contains(s.copied, "later/x.db pinned") || len(crowded) != 1 {
		t.Errorf("copied %d files, crowded %v", len(s.copied), crowded)
	}
}

func avoidNothing(string) bool { return false }
