package doctor

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// LastCall returns when this profile last really called the hook, or the zero time.
func (s Subject) LastCall() time.Time {
	last := s.Site.LastCall(s.Profile.ID, s.Profile.Selector())
	if unnamed := s.Site.LastCall(s.Profile.ID, ""); s.Profile.IsDefault && unnamed.After(last) {
		return unnamed
	}
	return last
}

// UsedSince returns when the agent was clearly in use after a time, or the zero
// time. Talk alone calls no hook, so within a day only a recorded shell call counts.
func (s Subject) UsedSince(since time.Time) (used time.Time) {
	const slack, mostFiles = 2 * time.Second, 20
	known, folder := expertFor(s.Profile.ID), os.DirFS(s.Profile.Dir)
	if known.transcripts == "" {
		return used
	}
	names, _ := fs.Glob(folder, known.transcripts)
	read := 0
	for _, name := range slices.Backward(names) {
		info, err := fs.Stat(folder, name)
		if err != nil || !info.ModTime().After(since.Add(slack)) {
			continue
		}
		if info.ModTime().Sub(since) > 24*time.Hour {
			return info.ModTime()
		}
		if read++; known.shellCall != nil && read <= mostFiles {
			if call := lastShellCall(s.inProfile(name), info.Size(), known.shellCall); call.After(since.Add(slack)) {
				return call
			}
		}
	}
	return used
}

func lastShellCall(transcript string, size int64, marks []string) (last time.Time) {
	const tail = 256 << 10
	file, err := os.Open(transcript)
	if err != nil {
		return last
	}
	defer func() { _ = file.Close() }()
	content, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-tail), tail))
	for line := range bytes.Lines(content) {
		if !slices.ContainsFunc(marks, func(mark string) bool { return !bytes.Contains(line, []byte(mark)) }) {
			last = gjson.GetBytes(line, "timestamp").Time()
		}
	}
	return last
}
