package journal

import (
	"os"
	"path/filepath"
	"time"
)

// A question to the person is logged as a stop, since no agent reports a refusal. If the call's after event comes,
// the person has said yes. A line is never rewritten, so a second one says so, and Read joins the two.

const (
	approval = "approval"
	// longestWait is how long a question's mark is kept for its answer.
	longestWait = 24 * time.Hour
)

func (j Journal) questionsDir() string { return filepath.Join(j.Dir, "questions") }

// Await marks a call that is put to the person. Without the mark, it counts as stopped whatever they say.
func (j Journal) Await(question string) {
	earlier, _ := os.ReadDir(j.questionsDir()) // There may be none.
	for _, mark := range earlier {
		if info, err := mark.Info(); err == nil && time.Since(info.ModTime()) > longestWait {
			_ = os.Remove(filepath.Join(j.questionsDir(), mark.Name()))
		}
	}
	_ = os.MkdirAll(j.questionsDir(), 0o700)
	_ = writeFile(filepath.Join(j.questionsDir(), question), os.O_TRUNC, nil)
}

// Answered notes that a call has run. For one that was not put to the person, it costs a failed system call.
func (j Journal) Answered(question string) {
	if os.Remove(filepath.Join(j.questionsDir(), question)) == nil {
		_ = j.Append(Entry{Kind: approval, Question: question})
	}
}

// withApprovals turns each approved stop into an Asked entry.
func withApprovals(lines []Entry) []Entry {
	entries := lines[:0]
	waiting := map[string]int{}
	for _, line := range lines {
		question := line.Question
		line.Question = ""
		if line.Kind != approval {
			waiting[question] = len(entries)
			entries = append(entries, line)
		} else if position, isKnown := waiting[question]; isKnown && question != "" {
			entries[position].Kind, entries[position].Outcome = Asked, "approved"
			entries[position].Approved = line.Time
		}
	}
	return entries
}
