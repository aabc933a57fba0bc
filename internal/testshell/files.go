package testshell

import (
	"os"
	"path/filepath"
	"testing"
)

// WriteFile writes a file that can also be run, with the folders above it.
func WriteFile(t testing.TB, file, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

// RunInEmptyHome runs a package's tests, and returns their exit code.
// guard runs git with the process's environment, which must not lead to the person's configuration.
func RunInEmptyHome(m *testing.M) int {
	home, err := os.MkdirTemp("", "guard-test-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
		_ = os.Setenv(name, home)
	}
	return m.Run()
}
