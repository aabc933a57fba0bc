package coverage

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/guard/internal/sightings"
	"guard/guard/replay"
	"guard/internal/agent"
	"guard/internal/clock"
	"guard/internal/files"
	"guard/internal/transcript"
)

const (
	keySize   = 8
	mostRules = 10
)

// key is the same for a call and for its copy in a resumed conversation.
type key [keySize]byte

// counter adds calls to a ledger.
type counter struct {
	ledger *Ledger
	since  time.Time
	seen   sightings.Index
	// counted and judge are made when they are first needed.
	counted map[key]bool
	judge   *replay.Judge
	// grown holds the conversations that have got unguarded calls.
	grown map[*conversation]bool
	// failure is set when the hook's notes can't be read. No call is counted then.
	failure error
}

func newCounter(ledger *Ledger, since time.Time) *counter {
	dirs := []string{ledger.profile.Workstation.SightingsDir(), filepath.Join(ledger.profile.Dir, agent.SharedSightings)}
	return &counter{ledger: ledger, since: since, seen: sightings.Index{Dirs: dirs}, grown: map[*conversation]bool{}}
}

func (c *counter) count(call transcript.Finished) {
	isInTime := !call.Time.Before(c.since) && !clock.InFuture(call.Ended)
	if !isInTime || !isForTheHook(call.Call) || c.isCounted(call) || c.failure != nil {
		return
	}
	var isGuarded bool
	isGuarded, c.failure = c.seen.Saw(call.Sent, call.Began, call.Ended)
	switch {
	case c.failure != nil:
	case isGuarded:
		held, _ := c.add(call)
		held.LastGuarded = clock.Later(held.LastGuarded, call.Ended)
	case call.Ran && !c.isElsewhere(call.Sent.Dir):
		c.addUnguarded(call)
	}
}

// isForTheHook is true of the shell and file calls that guard's entry asks for.
func isForTheHook(call transcript.Call) bool {
	isWanted := len(call.Sent.Commands) > 0 || call.Sent.ChangesFiles()
	isMatched := slices.Contains(call.Agent.MatchedTools(agent.BeforeCall), call.Sent.Tool)
	return isWanted && isMatched && replay.IsRealCall(call)
}

// isElsewhere knows the call of a container that mounts this profile: not even the top of its folder is here.
func (c *counter) isElsewhere(dir string) bool {
	if c.ledger.profile.Avoids(dir) || !strings.HasPrefix(dir, "/") || dir == transcript.UnknownFolder {
		return false
	}
	parts := strings.SplitN(dir, "/", 4)
	top := parts[:2]
	if len(parts) > 2 && (parts[1] == "home" || parts[1] == "Users") {
		top = parts[:3]
	}
	_, err := os.Lstat(strings.Join(top, "/"))
	return files.IsAbsent(err)
}

func keyOf(call transcript.Finished) key {
	sum := sha256.Sum256(fmt.Appendln(nil, call.Sent.ID, call.Ended.UnixMilli(), sightings.Content(call.Sent)))
	return key(sum[:keySize])
}

func (c *counter) isCounted(call transcript.Finished) bool {
	if c.counted == nil {
		c.counted = map[key]bool{}
		for _, counted := range c.ledger.Days {
			for stored := range slices.Chunk(counted.Calls[:len(counted.Calls)/keySize*keySize], keySize) {
				c.counted[key(stored)] = true
			}
		}
	}
	return c.counted[keyOf(call)]
}

func (c *counter) conversationKey(call transcript.Finished) string {
	return digest(c.ledger.profile.Agent.ID, call.Sent.Conversation)
}

// add counts a call, and returns its conversation and its day.
func (c *counter) add(call transcript.Finished) (*conversation, *day) {
	date := dateOf(call.Ended)
	counted := c.ledger.Days[date]
	if counted == nil {
		counted = &day{}
		c.ledger.Days[date] = counted
	}
	added := keyOf(call)
	counted.Calls = append(counted.Calls, added[:]...)
	c.counted[added] = true

	held := c.ledger.Conversations[c.conversationKey(call)]
	if held == nil {
		held = &conversation{Dir: call.Sent.ProjectDir, First: call.Ended}
		c.ledger.Conversations[c.conversationKey(call)] = held
	}
	// A subagent's transcript may be read before its parent's.
	held.First = clock.Earlier(held.First, call.Ended)
	return held, counted
}

func (c *counter) addUnguarded(call transcript.Finished) {
	held, counted := c.add(call)
	at := call.Ended.UTC()
	if held.Gap == nil {
		held.Gap = &Gap{ID: c.conversationKey(call), First: at}
	}
	gap := held.Gap
	gap.First = clock.Earlier(gap.First, at)
	if at.After(gap.Last) {
		gap.Last = at
		held.Dir = call.Sent.ProjectDir
	}
	gap.Unguarded++
	counted.Unguarded++
	c.grown[held] = true

	rule, isMissed := c.missedStop(call.Call)
	if !isMissed {
		return
	}
	gap.MissedStops++
	counted.MissedStops++
	if !slices.Contains(gap.Rules, rule) && len(gap.Rules) < mostRules {
		gap.Rules = append(gap.Rules, rule)
	}
}

func (c *counter) missedStop(call transcript.Call) (rule string, isMissed bool) {
	if c.judge == nil {
		c.judge = replay.NewJudge(c.ledger.profile.Workstation.PolicySources())
	}
	if c.ledger.profile.Avoids(call.Sent.Dir) {
		// The project's own rules are out of reach, and the others still say most.
		call.Sent.Dir, call.Sent.ProjectDir = transcript.UnknownFolder, transcript.UnknownFolder
	}
	return c.judge.Stops(call)
}
