package copies

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"
	"unicode/utf8"
)

// IDLength is the number of hexadecimal digits in a record's id.
const IDLength = 10

// Call says who was about to destroy something.
type Call struct {
	Agent        string `json:"agent"`
	Conversation string `json:"conversation"`
	Project      string `json:"project"` // the project's real top folder
	Dir          string `json:"dir"`
	Summary      string `json:"summary"` // the command or tool, with secrets masked
	// Edit marks a file tool that changes a piece of a file. An undo prefers a recent loss to such everyday work.
	Edit bool `json:"edit,omitempty"`
}

// Record is what was kept before one call.
type Record struct {
	ID       string    `json:"-"`
	Time     time.Time `json:"time"`
	Call     Call      `json:"call"`
	Snapshot bool      `json:"snapshot,omitempty"`
	Pinned   bool      `json:"pinned,omitempty"`
	Undoes   []string  `json:"undoes,omitempty"` // set when the call is an undo: the ids that it restored
	Entries  []Entry   `json:"entries,omitempty"`
	Refs     []KeptRef `json:"refs,omitempty"`
	NotKept  []Name    `json:"not_kept,omitempty"` // paths and refs that the call named, and that have no copy
	// MayStay holds the paths and refs that the call may delete, and otherwise leaves as they are.
	MayStay []Name `json:"may_stay,omitempty"`
	// Restored is set once an undo has finished: for each id in Undoes, the paths and refs that came back.
	Restored map[string][]Name `json:"restored,omitempty"`
}

// Kind is what a path was.
type Kind string

// The kinds of entry. Devices, sockets and FIFOs hold no data, and are not kept.
const (
	File   Kind = "file"
	Link   Kind = "link"
	Folder Kind = "folder"
)

// Entry is one path as it was before the call.
type Entry struct {
	Path     Name        `json:"path"`
	Kind     Kind        `json:"kind"`
	Mode     fs.FileMode `json:"mode"`
	Content  Content     `json:"content,omitzero"`
	Target   Name        `json:"target,omitempty"`   // of a link
	GitRoot  Name        `json:"git_root,omitempty"` // with GitBlob, in place of Content
	GitBlob  string      `json:"git_blob,omitempty"`
	Database bool        `json:"database,omitempty"` // a database or a protected file
	Sidecars []Sidecar   `json:"sidecars,omitempty"`
}

// Sidecar is a file that belongs to a database and is restored only with it, such as its "-wal".
type Sidecar struct {
	Suffix  string  `json:"suffix"`
	Content Content `json:"content"`
}

// Content names bytes in the store.
type Content struct {
	Hash string `json:"sha256"`
	Size int64  `json:"size"`
}

// Name is a path. A path need not be UTF-8 and JSON must, so such a path is stored as a NUL and its base64.
type Name string

// MarshalText implements encoding.TextMarshaler.
func (n Name) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(n)) {
		return []byte(n), nil
	}
	return base64.StdEncoding.AppendEncode([]byte{0}, []byte(n)), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Name) UnmarshalText(text []byte) (err error) {
	encoded, isEncoded := bytes.CutPrefix(text, []byte{0})
	if isEncoded {
		text, err = base64.StdEncoding.AppendDecode(nil, encoded)
	}
	*n = Name(text)
	return err
}

// contents lists everything in the store that the record needs.
func (r Record) contents() []Content {
	var contents []Content
	for _, entry := range r.Entries {
		if entry.Content.Hash != "" {
			contents = append(contents, entry.Content)
		}
		for _, sidecar := range entry.Sidecars {
			contents = append(contents, sidecar.Content)
		}
	}
	for _, ref := range r.Refs {
		contents = append(contents, ref.Pack)
	}
	return contents
}

// fingerprint is the record's id. It leaves out when and by whom, so a call that two hook entries report
// is one record. It also shows whether a record was damaged.
func (r Record) fingerprint() string {
	r.Time = time.Time{}
	r.Restored = nil
	r.MayStay = nil // A release that does not know it must come to the same id.
	// Going through runes replaces invalid bytes as JSON does, so the id is the same after reading.
	r.Call = Call{Summary: string([]rune(r.Call.Summary)), Project: string([]rune(r.Call.Project))}
	r.Refs = slices.Clone(r.Refs)
	for i := range r.Refs {
		r.Refs[i].Pack = Content{} // Git need not pack the same objects into the same bytes.
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(r) // Neither the value nor the writer can fail.
	return hex.EncodeToString(hash.Sum(nil))[:IDLength]
}

// writeRecord returns the record's id and its size in bytes.
func (s Store) writeRecord(record Record) (id string, size int64, err error) {
	data, err := json.Marshal(record)
	if err != nil {
		return "", 0, err
	}
	id = record.fingerprint()
	return id, int64(len(data)), s.writeWhole(s.path(recordsFolder, id), data)
}

// Update stores a record's Restored. The caller holds the store.
func (s Store) Update(record Record) error {
	_, _, err := s.writeRecord(record)
	return err
}

// Records returns every record, the newest first, and the ids of those that are damaged.
func (s Store) Records() (records []Record, damaged []string, err error) {
	return s.recordsBy(time.Now().Add(time.Hour))
}

func (s Store) recordsBy(deadline time.Time) (records []Record, damaged []string, err error) {
	if s.Dir == "" {
		return nil, nil, errNoHome
	}
	files, err := os.ReadDir(s.path(recordsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	for _, file := range files {
		if len(file.Name()) != IDLength || !file.Type().IsRegular() {
			continue
		}
		if time.Now().After(deadline) {
			return nil, nil, errTooSlow
		}
		record := Record{ID: file.Name()}
		data, err := os.ReadFile(s.path(recordsFolder, record.ID))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		err = json.Unmarshal(data, &record)
		if err != nil || record.fingerprint() != record.ID {
			damaged = append(damaged, record.ID)
			continue
		}
		records = append(records, record)
	}
	slices.SortFunc(records, func(a, b Record) int { return b.Time.Compare(a.Time) })
	return records, damaged, nil
}
