// Package journal keeps the local log of what guard stopped, let through on an
// override, watched or failed at. Ordinary passed commands never reach it.
package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	formatVersion = 1
	// maxSize is when the log is moved aside. One earlier file is kept.
	maxSize = 1 << 20
	maxText = 600
	// repeatAfter keeps a failure that recurs on every command from pushing the rest out.
	repeatAfter = 10 * time.Minute
)

// The kinds of entry.
const (
	Stopped    = "stop"
	Overridden = "override"
	Watched    = "watch"
	Failed     = "failure"
)

// Entry is one line of the log.
type Entry struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Kind    string    `json:"kind"`
	Agent   string    `json:"agent,omitempty"`
	Tier    string    `json:"tier,omitempty"`
	Rule    string    `json:"rule,omitempty"`
	// Command is the part of the line that matched.
	Command string `json:"command,omitempty"`
	Dir     string `json:"dir,omitempty"`
	Error   string `json:"error,omitempty"`
}

// Journal is the log in one folder.
type Journal struct{ Dir string }

// File is the path of the current log.
func (j Journal) File() string { return filepath.Join(j.Dir, "log.jsonl") }

// Append adds an entry in one write, so that concurrent hooks don't interleave.
func (j Journal) Append(entry Entry) error {
	if err := os.MkdirAll(j.Dir, 0o700); err != nil {
		return err
	}
	entry.Version, entry.Time = formatVersion, time.Now().UTC().Truncate(time.Millisecond)
	entry.Command, entry.Error = shortened(entry.Command), shortened(entry.Error)
	if entry.Kind == Failed && j.isRepeat(entry.Error) {
		return nil
	}
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	j.rotate()
	// Read access lets a pipe in the log's place be opened without waiting for a reader.
	file, err := os.OpenFile(j.File(), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_ = file.Chmod(0o600) // Someone may have opened it up. Not every file system has modes.
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

func shortened(text string) string {
	// Masking comes between two cuts: the first bounds its work, the second can't expose half a secret.
	text = Mask(text[:min(len(text), 8*maxText)])
	if len(text) > maxText {
		return string(bytes.ToValidUTF8([]byte(text[:maxText]), nil)) + "…"
	}
	return text
}

func (j Journal) isRepeat(failure string) bool {
	marker := filepath.Join(j.Dir, "last-failure")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()) < repeatAfter {
		if last, _ := os.ReadFile(marker); string(last) == failure {
			return true
		}
	}
	_ = os.WriteFile(marker, []byte(failure), 0o600) // Without the marker, repeats are merely logged.
	return false
}

func (j Journal) rotate() {
	full := func() bool {
		info, err := os.Stat(j.File())
		return err == nil && info.Size() >= maxSize
	}
	if !full() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	lock := flock.New(j.File() + ".lock")
	// A hook that can't rotate leaves it to the next one.
	if locked, _ := lock.TryLockContext(ctx, 2*time.Millisecond); locked && full() {
		_ = os.Rename(j.File(), j.File()+".1")
	}
	_ = lock.Close()
}

// Read returns the entries, oldest first. A line that a crash cut off is skipped.
func (j Journal) Read() ([]Entry, error) {
	entries := []Entry{}
	for _, name := range []string{j.File() + ".1", j.File()} {
		data, err := os.ReadFile(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range bytes.Lines(data) {
			var entry Entry
			// After a cut-off line, the next entry starts in the middle of it.
			if json.Unmarshal(line[max(0, bytes.LastIndex(line, []byte(`{"v":`))):], &entry) == nil && entry.Kind != "" {
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}
