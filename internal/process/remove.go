package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// RemoveProgram deletes a program's file, even while the program runs. Windows can move such a
// file but not delete it, so there it is moved out of the way and deleted once the program has ended.
func RemoveProgram(path string) error {
	err := os.Remove(path)
	if err == nil || runtime.GOOS != "windows" || errors.Is(err, fs.ErrNotExist) {
		return err
	}
	name := fmt.Sprintf("guard.exe.%d.old", time.Now().UnixNano())
	// The temporary folder leaves the program's own folder empty, but a running program can't move to another drive.
	for _, dir := range []string{os.TempDir(), filepath.Dir(path)} {
		err = os.Rename(path, filepath.Join(dir, name))
		if err == nil {
			return deleteLater(dir, name)
		}
	}
	return err
}

// deleteLater has cmd.exe try for a minute to delete a file. The folder stays out
// of the command line, where its name would need quoting. ping is cmd's way to sleep.
func deleteLater(dir, name string) error {
	script := fmt.Sprintf("for /l %%n in (1,1,60) do if exist %[1]s (ping -n 2 127.0.0.1 & del /f /a %[1]s)", name)
	cmd := filepath.Join(os.Getenv("SystemRoot"), "System32", "cmd.exe")
	// Without the variable, a ping.exe in that folder would come first.
	env := append(MinimalEnv(dir), "NoDefaultCurrentDirectoryInExePath=1")
	return Detach(dir, env, append([]string{cmd, "/d", "/c"}, strings.Fields(script)...)...)
}
