// Package journal keeps the local log of what guard stopped, let through on an
// override, watched, saw lost or failed at. Ordinary passed commands never reach it.
package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"guard/internal/files"
	"guard/internal/places"
)

const (
	formatVersion = 1
	// maxSize is when the log is moved aside. One earlier file is kept.
	maxSize = 1 << 20
	// maxText is where a command or a message is cut off, after it has been masked.
	maxText = 600
	// repeatAfter keeps a failure that recurs on every command from pushing the rest out.
	repeatAfter = 10 * time.Minute
	// appendTimeout is how long a hook waits for the others that are logging.
	appendTimeout = time.Second
	// clockSlack allows for a clock that is corrected a little, and for a file server's own clock.
	clockSlack = time.Minute
)

// The kinds of entry.
const (
	Stopped    = "stop"
	Overridden = "override"
	Watched    = "watch"
	Failed     = "failure"
	Undone     = "undo"
	// Asked is a Stopped entry whose call the person has approved. Only Read gives it.
	Asked = "ask"
	// Lost is a call that has destroyed work. Its Command is masked already: the files that it names are gone.
	Lost = "loss"
)

// Entry is one line of the log.
type Entry struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Kind    string    `json:"kind"`
	Agent   string    `json:"agent,omitempty"`
	Tier    string    `json:"tier,omitempty"`
	Rule    string    `json:"rule,omitempty"`
	// Command is the part of the line that matched. Append takes it whole, and masks it before it shortens it.
	Command string `json:"command,omitempty"`
	// ReportCommand says that the team's policy had report_commands when the command ran.
	ReportCommand bool   `json:"report_command,omitempty"`
	Dir           string `json:"dir,omitempty"`
	Error         string `json:"error,omitempty"`
	// Question names a call that was put to the person, and Outcome is "approved" once it has run.
	Question string `json:"question,omitempty"`
	Outcome  string `json:"outcome,omitempty"`
	// Approved is when that was. Only Read gives it.
	Approved time.Time `json:"-"`
	// CommandDir is where Command runs, if the line has left Dir by then. It serves masking, and is not logged.
	CommandDir string `json:"-"`
}

// IsBetween reports whether a moment lies between since and now. One that was
// recorded while the clock was ahead does not: when it really was is unknown.
func IsBetween(moment, since, now time.Time) bool {
	return !moment.Before(since) && !moment.After(now.Add(clockSlack))
}

// Journal is the log in one folder.
type Journal struct{ Dir string }

// File is the path of the current log.
func (j Journal) File() string { return filepath.Join(j.Dir, places.LogFile) }

func (j Journal) earlierFile() string { return j.File() + ".1" }

// Append masks an entry and adds it to the log.
func (j Journal) Append(entry Entry) error {
	if err := os.MkdirAll(j.Dir, 0o700); err != nil {
		return err
	}
	entry.Version = formatVersion
	entry.Time = time.Now().UTC().Truncate(time.Millisecond)
	// In place of a command, an undo has guard's own counts.
	if entry.Kind != Undone && entry.Kind != Lost {
		entry.Command = Mask(entry.Command, cmp.Or(entry.CommandDir, entry.Dir))
	}
	entry.Error = maskMessage(entry.Error, entry.Dir)
	if entry.Kind == Failed {
		if j.isRepeat(entry.Error) {
			return nil
		}
		_ = writeFile(j.lastFailureFile(), os.O_TRUNC, []byte(entry.Error)) // Without it, repeats are merely logged.
	}
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	// Appending is not atomic on a network home, and Windows can't open a file while it is moved aside.
	// Without the lock the entry is written all the same, and moving a full log is left to the next hook.
	unlock, err := files.Lock(j.File()+".lock", appendTimeout)
	if err == nil {
		defer unlock()
		if j.isFull() {
			_ = os.Rename(j.File(), j.earlierFile())
		}
	}
	return writeFile(j.File(), os.O_APPEND, append(line, '\n'))
}

// lastFailureFile holds the text of the last failure that was logged. Its time is when that was.
func (j Journal) lastFailureFile() string { return filepath.Join(j.Dir, "last-failure") }

func (j Journal) isRepeat(failure string) bool {
	info, err := os.Stat(j.lastFailureFile())
	now := time.Now()
	if err != nil || !IsBetween(info.ModTime(), now.Add(-repeatAfter), now) {
		return false
	}
	last, err := readFile(j.lastFailureFile())
	return err == nil && string(last) == failure
}

func (j Journal) isFull() bool {
	info, err := os.Stat(j.File())
	return err == nil && info.Size() >= maxSize
}

// Read returns the entries in the order in which they were logged. A line that a crash cut off is skipped.
func (j Journal) Read() ([]Entry, error) {
	entries := []Entry{}
	for _, name := range []string{j.earlierFile(), j.File()} {
		data, err := readFile(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range bytes.Lines(data) {
			// After a cut-off line, the next entry starts in the middle of it.
			start := max(0, bytes.LastIndex(line, []byte(`{"v":`)))
			var entry Entry
			err := json.Unmarshal(line[start:], &entry)
			if err == nil && entry.Kind != "" {
				entries = append(entries, entry)
			}
		}
	}
	return withApprovals(entries), nil
}
