package main

import "testing"

func TestFilesTaggedUnix(t *testing.T) {
	t.Skip("left out: they need signals, named pipes, Unix modes, or stand-ins that are shell scripts")
}
