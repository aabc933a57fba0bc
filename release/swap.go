package release

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/minio/selfupdate"

	"guard/installer"
)

// stagedName is the name that selfupdate gives the file that it prepares.
func stagedName(target string) string { return besideName(target, "new") }

func previousName(target string) string { return besideName(target, "previous") }

func besideName(target, suffix string) string {
	return filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+"."+suffix)
}

// stage puts the new binary beside the target, whole and on disk.
func stage(target string, content []byte, hash string) error {
	checksum, err := hex.DecodeString(hash)
	if err != nil {
		return err
	}
	staged := stagedName(target)
	_ = os.Remove(staged) // A killed update may have left one.
	err = selfupdate.PrepareAndCheckBinary(bytes.NewReader(content), selfupdate.Options{TargetPath: target, Checksum: checksum, TargetMode: 0o755})
	// selfupdate lets the umask narrow the mode, never syncs, and ignores a failed close. So what it checked is written again, as at install.
	if err == nil {
		err = errors.Join(os.Chmod(staged, 0o755), installer.WriteFile(staged, content, 0o755))
	}
	if err != nil {
		return fmt.Errorf("the new binary can't be written (%w); free some disk space, or check the folder's permissions", err)
	}
	return nil
}

// commit swaps the staged binary in, and keeps the old one. On Unix one rename
// does it, so the hook is never missing. selfupdate's own commit takes two,
// and is right only on Windows, where a running program can't be replaced.
func commit(target string) error {
	previous := previousName(target)
	if runtime.GOOS == "windows" {
		retire(previous, target)
		return selfupdate.CommitBinary(selfupdate.Options{TargetPath: target, OldSavePath: previous})
	}
	old, err := os.ReadFile(target)
	if err == nil {
		err = installer.WriteFile(previous, old, 0o755)
	}
	if err != nil {
		return err
	}
	return moveOver(stagedName(target), target)
}

func restore(target string) error {
	if runtime.GOOS == "windows" {
		retire(target, target)
	}
	return moveOver(previousName(target), target)
}

func moveOver(from, target string) error {
	if err := os.Rename(from, target); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(target)); err == nil {
		_, _ = folder.Sync(), folder.Close() // Not every system can sync a folder.
	}
	return nil
}

// retire moves aside a file that may be running, and deletes those that no longer are.
func retire(file, target string) {
	_ = os.Rename(file, fmt.Sprintf("%s.%d.old", target, time.Now().UnixNano()))
	retired, _ := filepath.Glob(target + ".*.old")
	for _, name := range retired {
		_ = os.Remove(name)
	}
}

// registerWith has a binary register and verify itself. Files among known that had failed before don't count against it.
func (c Client) registerWith(ctx context.Context, binary string, known []installer.Change) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	register := exec.CommandContext(ctx, binary, "register-hooks", "--json", fmt.Sprint("--system=", c.System))
	var complaint bytes.Buffer
	register.Env, register.Stderr, register.WaitDelay = c.Env, &complaint, time.Second
	output, err := register.Output()
	var answer struct{ Changes []installer.Change }
	if json.Unmarshal(output, &answer) != nil || answer.Changes == nil {
		cause := cmp.Or(err, errors.New("it gave no report"))
		return fmt.Errorf("it could not register its hooks: %s", cmp.Or(strings.TrimSpace(complaint.String()), cause.Error()))
	}
	for _, change := range answer.Changes {
		failedBefore := slices.ContainsFunc(known, func(old installer.Change) bool { return old.File == change.File && old.Status == installer.Failed })
		if change.Status == installer.Failed && !failedBefore {
			return fmt.Errorf("it could not register in %s: %s", change.File, change.Note)
		}
	}
	return nil
}
