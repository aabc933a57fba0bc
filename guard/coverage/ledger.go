package coverage

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/guard"
	"guard/internal/agent"
	"guard/internal/clock"
	"guard/internal/files"
	"guard/internal/transcript"
)

const (
	ledgerVersion = 1
	// mostGaps keeps a report small. The counts include all.
	mostGaps = 20
)

// Profile is one settings folder of an agent, on a workstation.
type Profile struct {
	Workstation guard.Workstation
	Agent       agent.Description
	Dir         string
	// Program is the agent's own, or "".
	Program string
	// Since is when the hook began to note calls. Earlier work does not count.
	Since time.Time
	// Fault says why the settings keep the hook from firing in a folder, if they do.
	Fault func(dir string) (cause, fix string, found bool)
	// Avoids picks the folders that must not be touched.
	Avoids func(dir string) bool
}

// Ledger is what has been counted for a profile, so that no transcript is read twice.
type Ledger struct {
	profile Profile
	stored
	// trouble says why the counts are incomplete, and is not stored.
	trouble error
}

type stored struct {
	Version int `json:"version"`
	// Transcripts are by file name.
	Transcripts map[string]progress `json:"transcripts"`
	// Days are by their date in UTC, and Conversations by a digest of their id.
	Days          map[string]*day          `json:"days"`
	Conversations map[string]*conversation `json:"conversations"`
	// Proven is when guard last stopped a live probe.
	Proven time.Time `json:"proven,omitzero"`
}

// progress says how far a transcript has been read.
type progress struct {
	Size     int64               `json:"size"`
	Modified time.Time           `json:"modified"`
	Bookmark transcript.Bookmark `json:"bookmark"`
	// IsUnreadable is set for a transcript in no format that guard knows.
	IsUnreadable bool `json:"unreadable,omitempty"`
}

type day struct {
	// Calls holds a key for each, by which one that another transcript repeats is known.
	Calls       []byte `json:"calls"`
	Unguarded   int    `json:"unguarded,omitempty"`
	MissedStops int    `json:"missed_stops,omitempty"`
}

type conversation struct {
	// Dir is the folder of its latest unguarded call or, without one, of its first call.
	Dir         string    `json:"dir"`
	First       time.Time `json:"first"`
	LastGuarded time.Time `json:"last_guarded,omitzero"`
	Gap         *Gap      `json:"gap,omitempty"`
	// HasFault is set while the settings explain the gap, and Repaired says when they stopped doing so.
	HasFault bool      `json:"has_fault,omitempty"`
	Repaired time.Time `json:"repaired,omitzero"`
}

func (c *conversation) last() time.Time {
	if c.Gap != nil && c.Gap.Last.After(c.LastGuarded) {
		return c.Gap.Last
	}
	return c.LastGuarded
}

// Open returns a profile's ledger. One that can't be used starts anew, since the transcripts are still there.
func Open(profile Profile) *Ledger {
	ledger := &Ledger{profile: profile}
	err := files.ReadState(ledger.file(), ledgerVersion, &ledger.stored)
	isNil := func(counted *day) bool { return counted == nil }
	isWhole := ledger.Transcripts != nil && ledger.Days != nil && ledger.Conversations != nil &&
		!slices.ContainsFunc(slices.Collect(maps.Values(ledger.Days)), isNil) &&
		!slices.Contains(slices.Collect(maps.Values(ledger.Conversations)), nil)
	if err != nil || !isWhole {
		ledger.stored = stored{
			Version:       ledgerVersion,
			Transcripts:   map[string]progress{},
			Days:          map[string]*day{},
			Conversations: map[string]*conversation{},
		}
	}
	return ledger
}

func (l *Ledger) file() string {
	name := l.profile.Agent.ID + "-" + digest(l.profile.Dir) + ".json"
	return filepath.Join(l.profile.Workstation.StateDir(), "coverage", name)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// Save stores the ledger. An agent that has never been used gets none.
func (l *Ledger) Save() error {
	if len(l.Transcripts) == 0 && len(l.Conversations) == 0 {
		return nil
	}
	err := files.MakeDirs(filepath.Dir(l.file()), 0o700)
	if err != nil {
		return err
	}
	return files.WriteState(l.file(), l.stored, 0o600)
}

// NoteProof closes the gaps so far, because guard has just stopped the real agent.
func (l *Ledger) NoteProof() { l.Proven = time.Now() }

// forget drops what is older than the counted days.
func (l *Ledger) forget(before time.Time) {
	maps.DeleteFunc(l.Days, func(date string, _ *day) bool { return date < dateOf(before) })
	maps.DeleteFunc(l.Conversations, func(_ string, held *conversation) bool {
		return dateOf(held.last()) < dateOf(before)
	})
}

func dateOf(at time.Time) string { return at.UTC().Format(time.DateOnly) }

// Counts returns those of the counted days, or else the reason why they are unknown.
func (l *Ledger) Counts() (Counts, error) {
	var counts Counts
	for _, counted := range l.Days {
		counts.Calls += len(counted.Calls) / keySize
		counts.Unguarded += counted.Unguarded
		counts.MissedStops += counted.MissedStops
	}
	return counts, l.trouble
}

// Gaps returns the latest gaps, the newest first. Open ones go before the others.
func (l *Ledger) Gaps() (gaps []Gap) {
	// A conversation that was already under way says nothing about how the next one will be started.
	cleared := l.Proven
	for _, held := range l.Conversations {
		if !held.LastGuarded.IsZero() && held.First.After(cleared) && held.Gap == nil {
			cleared = held.First
		}
	}
	var closed []Gap
	for _, held := range l.Conversations {
		if held.Gap == nil {
			continue
		}
		gap := *held.Gap
		gap.Open = !gap.Last.Before(clock.Later(cleared, clock.Later(held.LastGuarded, held.Repaired)))
		if gap.Open {
			gaps = append(gaps, gap)
		} else {
			closed = append(closed, gap)
		}
	}
	newestFirst := func(a, b Gap) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.ID, b.ID)) }
	slices.SortFunc(gaps, newestFirst)
	slices.SortFunc(closed, newestFirst)
	gaps = append(gaps, closed...)
	return gaps[:min(len(gaps), mostGaps)]
}

// Dirs returns the folders in which the agent has worked, the latest first.
func (l *Ledger) Dirs() (dirs []string) {
	latestFirst := func(a, b *conversation) int { return cmp.Or(b.last().Compare(a.last()), cmp.Compare(a.Dir, b.Dir)) }
	isListed := map[string]bool{}
	for _, held := range slices.SortedFunc(maps.Values(l.Conversations), latestFirst) {
		if !isListed[held.Dir] {
			isListed[held.Dir] = true
			dirs = append(dirs, held.Dir)
		}
	}
	return dirs
}
