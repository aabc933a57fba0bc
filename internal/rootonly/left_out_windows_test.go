package rootonly

import "testing"

func TestFilesTaggedUnix(t *testing.T) {
	t.Skip("left out: they are about Unix owners and modes")
}
