package main

import (
	"strings"
	"testing"
)

// The home is never searched, so only the command's text can lead guard to a database there.
func TestADatabaseIsKeptWhereverTheCommandNamesIt(t *testing.T) {
	for _, command := range []string{
		"python3 tidy.py" + strings.Repeat(" --verbose", 100) + " mail.db",
		"export DATABASE_URL=sqlite:///mail.db; python3 tidy.py",
		"python3 - <<'END'\nimport sqlite3\nsqlite3.connect('mail.db')\nEND",
	} {
		s := newScene(t, "echo rows >~/mail.db")
		s.site = s.home
		s.hook(command)
		output, err := s.bash(": >mail.db; guard undo --yes mail.db; grep rows mail.db")
		if err != nil {
			t.Errorf("%s: %s", command, output)
		}
	}
}

func TestWhatIsMovedToATemporaryFolderIsKept(t *testing.T) {
	s := newScene(t, "echo idea >notes.md")
	s.hook("mv notes.md /tmp/")
	output, err := s.bash("rm notes.md; guard undo --yes; grep idea notes.md")
	if err != nil {
		t.Error(output)
	}
}
