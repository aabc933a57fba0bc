package copies

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func newStore(t testing.TB) Store { return Store{Dir: Dir(t.TempDir()), Limits: DefaultLimits()} }

func soon() time.Time { return time.Now().Add(time.Minute) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return filepath.ToSlash(path)
}

func allRecords(t testing.TB, store Store) []Record {
	t.Helper()
	records, damaged, err := store.Records()
	if err != nil || len(damaged) > 0 {
		t.Fatalf("damaged %v, error %v", damaged, err)
	}
	return records
}

func readBack(t testing.TB, store Store, content Content) string {
	t.Helper()
	var kept bytes.Buffer
	must(t, store.Read(content, &kept))
	return kept.String()
}

func TestACallSentTwiceIsOneRecordWithEveryByte(t *testing.T) {
	store, dir := newStore(t), t.TempDir()
	texts := []string{"", "small", strings.Repeat("large", smallFile)}
	request := Request{Call: Call{Summary: "rm \xff*"}}
	for i, text := range texts {
		request.Paths = append(request.Paths, writeFile(t, dir, string(rune('a'+i)), text))
	}
	for _, request.Call.Agent = range []string{"cursor", "claude-code"} {
		must(t, store.Keep(request, soon()))
	}
	records := allRecords(t, store)
	if len(records) != 1 {
		t.Fatalf("%d records", len(records))
	}
	for i, text := range texts {
		if readBack(t, store, records[0].Entries[i].Content) != text {
			t.Errorf("file %d differs", i)
		}
	}
}
