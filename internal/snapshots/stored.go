package snapshots

import (
	"errors"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// A project's state is a text file. It is no JSON, because every call reads it, and the
// decoder's start-up would cost more than all the rest. After the header, each line has
// a kind, a quoted text and some numbers. Times are nanoseconds since 1970, or 0.
//
//	project "ROOT" searchedAt isSearching isCrowded maxBytes
//	patterns "PATTERNS"
//	conversation "ID" started
//	file "PATH" outcome triedAt pinnedAt version
//	folder "PATH" readAt version
//
// A file that is damaged or has another header counts as missing, which costs one more search and copy.
const (
	header = "guard snapshots 1\n"

	stateSuffix = ".state"
	lockSuffix  = ".lock"
	// The queue holds an unfinished search's folders, each followed by a NUL, after the same header.
	queueSuffix = ".queue"
	newSuffix   = ".new"

	maxStoredSize = 16 << 20
	maxProjects   = 200
)

func stateFileFor(dir, root string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(root)) // A hash never fails.
	return filepath.Join(dir, strconv.FormatUint(hash.Sum64(), 16)+stateSuffix)
}

// readStored returns what follows a file's header, or "". It needs no lock, since files are replaced whole.
func readStored(name string) string {
	opened, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = opened.Close() }()
	info, err := opened.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxStoredSize {
		return ""
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(opened, data)
	body, hasHeader := strings.CutPrefix(string(data), header)
	if err != nil || !hasHeader {
		return ""
	}
	return body
}

// writeStored is for the holder of the project's lock, which makes one name enough for the new content.
func writeStored(name, body string) error {
	staged := name + newSuffix
	err := os.WriteFile(staged, []byte(header+body), 0o600)
	if err != nil {
		_ = os.Remove(staged) // The first error is the cause.
		return err
	}
	// Windows refuses for as long as someone is reading the old file.
	return robustio.Rename(staged, name)
}

func readState(name, root string) *state {
	known, err := parseState(readStored(name))
	if err != nil || known.root != root {
		return &state{root: root}
	}
	return known
}

func parseState(body string) (*state, error) {
	known := &state{}
	for line := range strings.Lines(body) {
		kind, text, numbers, err := parseLine(line)
		if err != nil {
			return nil, err
		}
		switch kind {
		case "project":
			known.root = text
			known.searchedAt = toTime(numbers[0])
			known.isSearching = numbers[1] == 1
			known.isCrowded = numbers[2] == 1
			known.maxBytes = numbers[3]
		case "patterns":
			known.patterns = text
		case "conversation":
			known.conversations = append(known.conversations, conversation{id: text, started: toTime(numbers[0])})
		case "file":
			known.files = append(known.files, &file{
				path:     text,
				outcome:  outcome(numbers[0]),
				triedAt:  toTime(numbers[1]),
				pinnedAt: toTime(numbers[2]),
				version:  numbers[3],
			})
		case "folder":
			known.folders = append(known.folders, folder{path: text, readAt: toTime(numbers[0]), version: numbers[1]})
		}
	}
	return known, nil
}

func parseLine(line string) (kind, text string, numbers [4]int64, err error) {
	line, isWhole := strings.CutSuffix(line, "\n")
	kind, rest, _ := strings.Cut(line, " ")
	end := strings.LastIndexByte(rest, '"') + 1
	text, err = strconv.Unquote(rest[:end])
	if err != nil || !isWhole {
		return "", "", numbers, errors.New("damaged line")
	}
	fields := strings.Fields(rest[end:])
	for i := 0; i < min(len(fields), len(numbers)) && err == nil; i++ {
		numbers[i], err = strconv.ParseInt(fields[i], 10, 64)
	}
	return kind, text, numbers, err
}

func (s *state) write(name string) error {
	var body strings.Builder
	line := func(kind, text string, numbers ...int64) {
		body.WriteString(kind + " " + strconv.Quote(text))
		for _, number := range numbers {
			body.WriteString(" " + strconv.FormatInt(number, 10))
		}
		body.WriteString("\n")
	}
	line("project", s.root, fromTime(s.searchedAt), fromBool(s.isSearching), fromBool(s.isCrowded), s.maxBytes)
	line("patterns", s.patterns)
	for _, known := range s.conversations {
		line("conversation", known.id, fromTime(known.started))
	}
	for _, known := range s.files {
		line("file", known.path, int64(known.outcome), fromTime(known.triedAt), fromTime(known.pinnedAt), known.version)
	}
	for _, watched := range s.folders {
		line("folder", watched.path, fromTime(watched.readAt), watched.version)
	}
	return writeStored(name, body.String())
}

func toTime(nanoseconds int64) time.Time {
	if nanoseconds == 0 {
		return time.Time{}
	}
	return time.Unix(0, nanoseconds)
}

func fromTime(when time.Time) int64 {
	if when.IsZero() {
		return 0
	}
	return when.UnixNano()
}

func fromBool(isSet bool) int64 {
	if isSet {
		return 1
	}
	return 0
}

func readQueue(name string) []string {
	return strings.FieldsFunc(readStored(name), func(char rune) bool { return char == 0 })
}

// writeQueue ignores failures: a lost queue ends this search early, and the next one starts over.
func writeQueue(name string, queue []string) {
	if len(queue) == 0 {
		_ = os.Remove(name)
		return
	}
	_ = writeStored(name, strings.Join(queue, "\x00")+"\x00")
}

// stateFiles lists the projects' states, the most recently written first.
func stateFiles(dir string) []string {
	entries, _ := os.ReadDir(dir) // Without the folder there are none.
	var found []os.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasSuffix(entry.Name(), stateSuffix) {
			found = append(found, info)
		}
	}
	slices.SortFunc(found, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	names := make([]string, len(found))
	for i, info := range found {
		names[i] = filepath.Join(dir, info.Name())
	}
	return names
}

// removeOldStates makes room for one more project.
func removeOldStates(dir string) {
	names := stateFiles(dir)
	for _, name := range names[min(len(names), maxProjects-1):] {
		for _, suffix := range []string{queueSuffix + newSuffix, queueSuffix, newSuffix, lockSuffix, ""} {
			_ = os.Remove(name + suffix) // The next new project tries again.
		}
	}
}
