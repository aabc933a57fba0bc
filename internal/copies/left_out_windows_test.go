package copies

import "testing"

func TestFilesTaggedUnix(t *testing.T) {
	t.Skip("left out: they need named pipes, Unix modes, or python3 with SQLite's POSIX locks")
}
