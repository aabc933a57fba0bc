package snapshots

import (
	"slices"
	"time"
)

const (
	// MaxFiles is how many files of one project are kept. Every call asks for the times of each.
	MaxFiles         = 500
	maxConversations = 32
	// conversationLifetime makes a long conversation start anew, well before the store drops its first copies.
	conversationLifetime = 24 * time.Hour
)

// state is what is remembered about one project.
type state struct {
	root     string
	patterns string
	// searchedAt is when the search last ran, and isSearching is set while it has folders left.
	searchedAt  time.Time
	isSearching bool
	// isCrowded is set when the project has more than MaxFiles.
	isCrowded bool
	// maxBytes is the limit that a file which is too large was held against.
	maxBytes      int64
	conversations []conversation
	files         []*file
	folders       []folder
}

type conversation struct {
	id      string
	started time.Time
}

// startOf returns when a call's conversation made its first call in the project.
func (s *state) startOf(call Call) (started time.Time, isKnown bool) {
	for _, known := range slices.Backward(s.conversations) {
		if known.id == call.Conversation {
			return known.started, isWithin(known.started, call.Time, conversationLifetime)
		}
	}
	return time.Time{}, false
}

// join remembers a call's conversation, if it is new.
func (s *state) join(call Call) {
	_, isKnown := s.startOf(call)
	if isKnown {
		return
	}
	recent := s.conversations[max(0, len(s.conversations)+1-maxConversations):]
	s.conversations = append(recent, conversation{id: call.Conversation, started: call.Time})
	for _, file := range s.files {
		// Even if the clock was set back, no earlier copy is this conversation's first.
		if !file.pinnedAt.Before(call.Time) {
			file.pinnedAt = call.Time.Add(-time.Nanosecond)
		}
	}
}

func (s *state) find(name string) *file {
	for _, known := range s.files {
		if known.path == name {
			return known
		}
	}
	return nil
}

// add remembers a file. In a full list, a database takes the place of a file that is none.
func (s *state) add(name string, isDatabase func(string) bool) {
	if s.find(name) != nil {
		return
	}
	if len(s.files) < MaxFiles {
		s.files = append(s.files, &file{path: name})
		return
	}
	s.isCrowded = true
	other := slices.IndexFunc(s.files, func(known *file) bool { return !isDatabase(known.path) })
	if other >= 0 && isDatabase(name) {
		s.files[other] = &file{path: name}
	}
}

func (s *state) forget(gone *file) {
	s.files = slices.DeleteFunc(s.files, func(known *file) bool { return known == gone })
}

func (s *state) watches(dir string) bool {
	return slices.ContainsFunc(s.folders, func(watched folder) bool { return watched.path == dir })
}
