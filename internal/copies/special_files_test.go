//go:build unix

package copies

import (
	"os"
	"syscall"
	"testing"
)

func TestALinkIsNotFollowedAndAFIFOIsNotRead(t *testing.T) {
	store, dir := newStore(t), t.TempDir()
	must(t, os.Symlink(writeFile(t, t.TempDir(), "outside", "secret"), dir+"/link"))
	must(t, syscall.Mkfifo(dir+"/fifo", 0o600))
	must(t, store.Keep(Request{Paths: []string{dir + "/link", dir + "/fifo", dir + "/absent"}}, soon()))
	record := allRecords(t, store)[0]
	if len(record.Entries) != 1 || record.Entries[0].Kind != Link || len(record.contents()) > 0 {
		t.Errorf("got %+v", record)
	}
	if info, _ := os.Stat(store.Dir); info.Mode().Perm() != 0o700 {
		t.Errorf("the store's mode is %v", info.Mode())
	}
}
