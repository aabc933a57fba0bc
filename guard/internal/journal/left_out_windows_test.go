package journal

import "testing"

func TestFilesTaggedUnix(t *testing.T) {
	t.Skip("left out: they need named pipes in a folder")
}
