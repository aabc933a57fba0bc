package copies

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestOnlyWhatFitsIsKeptAndTheRestIsNamed(t *testing.T) {
	store, dir := newStore(t), t.TempDir()
	store.Limits.CallBytes, store.Limits.CallFiles = 10, 2
	paths := []string{
		writeFile(t, dir, "big", "more than ten"), writeFile(t, dir, "a", "a"), writeFile(t, dir, "b", "b"),
		writeFile(t, dir, "third", "c"),
	}
	failure, _ := errors.AsType[*NotKeptError](store.Keep(Request{Paths: paths}, soon()))
	if failure == nil || !slices.Equal(failure.Names, []string{paths[0], paths[3]}) {
		t.Fatalf("got %v", failure)
	}
	if record := allRecords(t, store)[0]; len(record.Entries) != 2 || len(record.NotKept) != 2 {
		t.Errorf("got %+v", record)
	}
}

func TestTheLastFreeSpaceAndTheDeadlineAreRespected(t *testing.T) {
	store := newStore(t)
	must(t, store.create())
	path := writeFile(t, t.TempDir(), "large", strings.Repeat("x", 2*smallFile))
	for want, k := range map[error]*keeper{
		errDiskFull: {store: store, deadline: soon(), room: smallFile},
		errTooSlow:  {store: store, deadline: time.Now(), room: 1 << 30},
	} {
		if _, err := k.putFile(path); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if left, _ := os.ReadDir(store.path(stagingFolder)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestOnlyAFileThatGrewCountsAsSteady(t *testing.T) {
	store := newStore(t)
	const size = 4 * smallFile
	path := writeFile(t, t.TempDir(), "busy", strings.Repeat("a", size))
	file, before, err := OpenRegular(path)
	must(t, err)
	defer file.Close()
	k := keeper{store: store, deadline: soon()}
	read, err := Digest(&strings.Builder{}, file)
	must(t, err)
	for text, want := range map[string]bool{
		strings.Repeat("a", size) + "grown": true,
		strings.Repeat("b", size) + "grown": false,
		strings.Repeat("b", size):           false,
		"a":                                 false,
	} {
		must(t, os.WriteFile(path, []byte(text), 0o644))
		must(t, os.Chtimes(path, soon(), soon()))
		if k.isSteady(file, before, read) != want {
			t.Errorf("%d bytes of %c: steady is not %v", len(text), text[0], want)
		}
	}
}

func TestFiftyAtOnceWhileSweeping(t *testing.T) {
	store, dir := newStore(t), t.TempDir()
	store.Limits.StoreBytes = 2 * 30 * block
	shared := writeFile(t, dir, "shared", "shared")
	var hooks sync.WaitGroup
	for i := range 50 {
		own := writeFile(t, dir, fmt.Sprint(i), fmt.Sprint(i))
		hooks.Go(func() {
			if err := store.Keep(Request{Paths: []string{shared, own}}, soon()); err != nil {
				t.Error(err)
			}
		})
	}
	hooks.Wait()
	wantWhole(t, store)
}

// wantWhole checks that there are records, and that each entry holds its file's name.
func wantWhole(t *testing.T, store Store) {
	t.Helper()
	records := allRecords(t, store)
	if len(records) == 0 {
		t.Error("no records")
	}
	for _, record := range records {
		for _, entry := range record.Entries {
			if !strings.HasSuffix(readBack(t, store, entry.Content), filepath.Base(string(entry.Path))) {
				t.Errorf("%s differs", entry.Path)
			}
		}
	}
}

func TestAKillAtAnyPointLeavesOnlyWholeRecords(t *testing.T) {
	const variable = "KEEP_UNTIL_KILLED"
	if home := os.Getenv(variable); home != "" {
		store := Store{Dir: Dir(home), Limits: DefaultLimits()}
		store.Limits.StoreBytes = 1 << 20
		for i := 0; ; i++ {
			path := writeFile(t, home, "file", fmt.Sprint(os.Getpid(), i, strings.Repeat("x", i%2*smallFile), "file"))
			must(t, store.Keep(Request{Paths: []string{path}}, soon()))
			fmt.Print(".")
		}
	}
	home := t.TempDir()
	for round := range 20 {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = []string{variable + "=" + home}
		output, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		_, _ = output.Read(make([]byte, 1))
		time.Sleep(time.Duration(round) * 300 * time.Microsecond)
		must(t, child.Process.Kill())
		_ = child.Wait()
		wantWhole(t, Store{Dir: Dir(home)})
	}
}

func TestSnapshotsPushOutOnlyUnpinnedSnapshots(t *testing.T) {
	store, dir := newStore(t), t.TempDir()
	store.Limits.StoreBytes = 2 * 20 * block
	keep := func(name string, request Request) {
		request.Call.Summary, request.Paths = name, []string{writeFile(t, dir, name, name)}
		must(t, store.Keep(request, soon()))
	}
	keep("call", Request{})
	keep("pinned", Request{Snapshot: true, Pinned: true})
	for i := range 40 {
		keep(fmt.Sprint(i), Request{Snapshot: true})
	}
	var names []string
	for _, record := range allRecords(t, store) {
		names = append(names, record.Call.Summary)
	}
	contents, _ := filepath.Glob(store.path(contentsFolder, "*", "*"))
	if names[0] != "39" || !slices.Equal(names[len(names)-2:], []string{"pinned", "call"}) || len(names) > 11 {
		t.Errorf("kept %v", names)
	}
	if len(contents) != len(names) || store.Size() > store.Limits.StoreBytes {
		t.Errorf("%d contents of %d bytes for %d records", len(contents), store.Size(), len(names))
	}
	wantWhole(t, store)
}

func TestOldRecordsExpireAndDamageIsNoticedAndMended(t *testing.T) {
	store, dir := newStore(t), t.TempDir()
	request := Request{Paths: []string{writeFile(t, dir, "file", "file")}}
	record, err := store.KeepRecord(request, soon())
	must(t, err)
	must(t, os.WriteFile(store.contentPath(record.Entries[0].Content.Hash), []byte("FILE"), 0o600))
	writeFile(t, store.path(recordsFolder), record.ID, `{"entries": [{"path": "/elsewhere"}]}`)
	if _, damaged, _ := store.Records(); len(damaged) != 1 {
		t.Errorf("damaged: %v", damaged)
	}
	must(t, store.Keep(request, soon()))
	wantWhole(t, store)

	record.Time = time.Now().Add(-store.Limits.MaxAge - time.Hour)
	must(t, store.Update(record))
	must(t, os.Chtimes(store.path(sweptFile), record.Time, record.Time))
	must(t, store.Keep(Request{Paths: []string{writeFile(t, dir, "new", "new")}}, soon()))
	err = store.Read(record.Entries[0].Content, &strings.Builder{})
	if len(allRecords(t, store)) != 1 || !errors.Is(err, ErrMissing) {
		t.Errorf("the old copy is still there: %v", err)
	}
}

func TestTidyExpiresAnIdleStoreAndCreatesNone(t *testing.T) {
	store := newStore(t)
	must(t, store.Tidy(soon()))
	if store.Exists() {
		t.Error("a store was created")
	}
	must(t, store.Keep(Request{Paths: []string{writeFile(t, t.TempDir(), "file", "file")}}, soon()))
	store.Limits.MaxAge = time.Nanosecond
	must(t, store.Tidy(soon()))
	if len(allRecords(t, store)) > 0 || store.Size() > 0 {
		t.Errorf("%d bytes are left", store.Size())
	}
}
