package keys

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"guard/internal/files"
	"guard/release/internal/channel"
)

// ledgerName is the file that lists each manifest that was signed here. By it the publisher knows its own
// manifest after a rotation or a crash, never repeats a number, and notices a channel folder that is out of date.
const ledgerName = "published.txt"

// Entry is a line of the ledger.
type Entry struct {
	Sequence int64
	Hash     string
	// Channel is "" if the manifest may never have reached the channel, or an older guard wrote the line.
	Channel string
	// Version and Policy are what the manifest offered. Policy is a file's name in the channel.
	Version, Policy string
}

const entryFormat = "%d %s %q %q %q\n"

// Ledger holds the entries, the oldest first.
type Ledger []Entry

// Ledger is empty for a folder that has signed nothing.
func (f Folder) Ledger() (ledger Ledger) {
	text, _ := os.ReadFile(f.path(ledgerName))
	for line := range strings.Lines(string(text)) {
		var entry Entry
		// An older guard's line ends after the hash.
		fields, _ := fmt.Sscanf(line, entryFormat,
			&entry.Sequence, &entry.Hash, &entry.Channel, &entry.Version, &entry.Policy)
		if fields > 0 {
			ledger = append(ledger, entry)
		}
	}
	return ledger
}

// Record adds an entry, in place of one for the same manifest. A read-only folder, as in CI, does without a ledger.
func (f Folder) Record(entry Entry) {
	others := slices.DeleteFunc(f.Ledger(), func(other Entry) bool { return other.Hash == entry.Hash })
	var text []byte
	for _, line := range append(others, entry) {
		text = fmt.Appendf(text, entryFormat, line.Sequence, line.Hash, line.Channel, line.Version, line.Policy)
	}
	_ = files.WriteFile(f.path(ledgerName), text, 0o644)
}

// Highest returns the highest sequence that was used, for any channel.
func (l Ledger) Highest() (highest int64) {
	for _, entry := range l {
		highest = max(highest, entry.Sequence)
	}
	return highest
}

// Has reports whether a manifest was signed here.
func (l Ledger) Has(manifest []byte) bool {
	hash := channel.Hash(manifest)
	return slices.ContainsFunc(l, func(entry Entry) bool { return entry.Hash == hash })
}

// Newest returns the last entry of the named channel, or an empty one.
func (l Ledger) Newest(name string) Entry {
	for _, entry := range slices.Backward(l) {
		if entry.Channel == name {
			return entry
		}
	}
	return Entry{}
}
