package coverage

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/guard"
	"guard/guard/internal/sightings"
	"guard/internal/agent"
)

// machine has one profile of Claude Code, and a clock that moves with each record.
type machine struct {
	testing.TB
	profile Profile
	site    string
	now     time.Time
	calls   int
	fault   string
}

func newMachine(t testing.TB) *machine {
	home := t.TempDir()
	m := &machine{TB: t, site: filepath.Join(home, "site"), now: time.Now().Add(-2 * time.Hour)}
	m.profile = Profile{
		Workstation: guard.Workstation{Home: home, SystemRoot: t.TempDir()},
		Agent:       agent.MustFind("claude-code"),
		Dir:         filepath.Join(home, ".claude"),
		Since:       m.now,
		Fault:       func(string) (string, string, bool) { return m.fault, "mend it", m.fault != "" },
		Avoids:      func(string) bool { return false },
	}
	return m
}

func (m *machine) tick() time.Time {
	m.now = m.now.Add(time.Second)
	return m.now
}

func (m *machine) transcript(conversation string) string {
	return filepath.Join(m.profile.Dir, "projects", "site", conversation+".jsonl")
}

func (m *machine) write(conversation, text string) {
	m.Helper()
	name := m.transcript(conversation)
	_ = os.MkdirAll(filepath.Dir(name), 0o700)
	file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		m.Fatal(err)
	}
	_, _ = file.WriteString(text)
	_ = file.Close()
}

func (m *machine) record(conversation, kind, block string) string {
	return fmt.Sprintf(`{"type":%q,"sessionId":%q,"cwd":%q,"timestamp":%q,"message":{"content":[%s]}}`+"\n",
		kind, conversation, m.site, m.tick().Format(time.RFC3339Nano), block)
}

// call returns the record of a call, and a function for that of its result.
func (m *machine) call(conversation, command string, isGuarded bool) (use string, result func(failure string) string) {
	m.calls++
	id := fmt.Sprint("call_", m.calls)
	use = m.record(conversation, "assistant",
		fmt.Sprintf(`{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%q}}`, id, command))
	if isGuarded {
		seen := agent.Call{Conversation: conversation, ID: id, Tool: "Bash", Commands: []string{command}}
		if err := sightings.Note(m.profile.Workstation.SightingsDir(), seen, m.tick()); err != nil {
			m.Fatal(err)
		}
	}
	return use, func(failure string) string {
		return m.record(conversation, "user",
			fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"is_error":%v,"content":%q}`, id, failure != "", failure))
	}
}

func (m *machine) run(conversation, command string, isGuarded bool, failure string) {
	prompt := m.record(conversation, "user", `{"type":"text","text":"go"}`)
	use, result := m.call(conversation, command, isGuarded)
	m.write(conversation, prompt+use+result(failure))
}

func (m *machine) update() *Ledger {
	m.Helper()
	ledger := Open(m.profile)
	ledger.Update(context.Background())
	if err := ledger.Save(); err != nil {
		m.Fatal(err)
	}
	return ledger
}

func (m *machine) expect(want Counts, openGaps int) []Gap {
	m.Helper()
	ledger := m.update()
	got, err := ledger.Counts()
	open := slices.DeleteFunc(ledger.Gaps(), func(gap Gap) bool { return !gap.Open })
	if got != want || err != nil || len(open) != openGaps {
		m.Fatalf("got %+v, %v and open gaps %+v; want %+v and %d", got, err, open, want, openGaps)
	}
	return ledger.Gaps()
}

func TestOnlyACallThatRanUnseenIsUnguarded(t *testing.T) {
	m := newMachine(t)
	m.run("early", "git add -A", false, "")
	m.profile.Since = m.tick()
	m.run("a", "ls", true, "")
	m.run("a", "git add -A", true, "guard stopped it")
	m.run("a", "rm x", false, "<tool_use_error>It is not allowed")
	m.run("a", "echo guard-canary-1", false, "")
	interrupted, _ := m.call("a", "sleep 9", false)
	m.write("a", interrupted)
	m.expect(Counts{Calls: 2}, 0)

	m.run("b", "false", false, "Exit code 1")
	m.run("b", "git add -A", false, "")
	gaps := m.expect(Counts{Calls: 4, Unguarded: 2, MissedStops: 1}, 1)
	if !slices.Equal(gaps[0].Rules, []string{"git-add-all"}) || !strings.Contains(gaps[0].Cause, "--bare") {
		t.Errorf("the gap is %+v", gaps[0])
	}
}

func TestAResumedConversationRepeatsNothing(t *testing.T) {
	m := newMachine(t)
	m.run("a", "ls", true, "")
	m.run("b", "ls", false, "")
	m.expect(Counts{Calls: 2, Unguarded: 1}, 1)
	for _, conversation := range []string{"a", "b"} {
		content, _ := os.ReadFile(m.transcript(conversation))
		m.write("fork", strings.ReplaceAll(string(content), `"`+conversation+`"`, `"fork"`))
	}
	m.expect(Counts{Calls: 2, Unguarded: 1}, 1)
}

func TestWhatClosesAGap(t *testing.T) {
	m := newMachine(t)
	m.run("old", "ls", true, "")
	m.run("a", "ls", false, "")
	m.run("old", "pwd", true, "")
	m.expect(Counts{Calls: 3, Unguarded: 1}, 1)
	m.run("new", "ls", true, "")
	m.expect(Counts{Calls: 4, Unguarded: 1}, 0)

	m.run("a", "ls", false, "")
	m.expect(Counts{Calls: 5, Unguarded: 2}, 1)
	m.run("a", "echo resumed with hooks", true, "")
	m.expect(Counts{Calls: 6, Unguarded: 2}, 0)

	m.fault = "the entry is missing"
	m.run("b", "ls", false, "")
	m.expect(Counts{Calls: 7, Unguarded: 3}, 1)
	m.fault = ""
	gaps := m.expect(Counts{Calls: 7, Unguarded: 3}, 0)
	if len(gaps) != 2 || gaps[0].Cause != "the entry is missing" {
		t.Errorf("the repair has erased the evidence: %+v", gaps)
	}

	m.now = time.Now().Add(time.Second)
	m.run("b", "echo the session is still running", false, "")
	m.expect(Counts{Calls: 8, Unguarded: 4}, 1)
}

func TestAContainersCallsAreNoGap(t *testing.T) {
	m := newMachine(t)
	m.run("sharing", "ls", true, "")
	err := os.Rename(m.profile.Workstation.SightingsDir(), filepath.Join(m.profile.Dir, agent.SharedSightings))
	if err != nil {
		t.Fatal(err)
	}
	m.site = "/workspaces-of-a-container/app"
	m.run("apart", "ls", false, "")
	m.expect(Counts{Calls: 1}, 0)
}

func TestCoverageIsUnknownWhileATranscriptCannotBeRead(t *testing.T) {
	for name, content := range map[string]string{
		"another format": `{"kind":"call","run":"ls"}` + "\n",
		"no text":        "\x00\x01\x02\n",
		"no record":      "{broken\n",
	} {
		m := newMachine(t)
		m.run("a", "ls", false, "")
		m.write("a/workflows/journal", content)
		m.expect(Counts{Calls: 1, Unguarded: 1}, 1)
		m.write("b", content)
		for range 2 {
			ledger := m.update()
			if _, err := ledger.Counts(); err == nil || len(ledger.Gaps()) != 1 {
				t.Errorf("%s: the counts are known, or the gap is lost: %+v", name, ledger.Gaps())
			}
		}
		_ = os.Remove(m.transcript("b"))
		m.expect(Counts{Calls: 1, Unguarded: 1}, 1)
	}
}

func TestALostLineKeepsCoverageUnknown(t *testing.T) {
	for name, spoil := range map[string]func(use, result string) string{
		"a broken call": func(use, result string) string { return use[:40] + "\n" + result },
		"a huge result": func(use, result string) string { return use + strings.Repeat(" ", 9<<20) + result },
	} {
		m := newMachine(t)
		m.write("notes", `{"type":"system","subtype":"local_command","content":"x"}`+"\n")
		m.run("a", "ls", true, "")
		m.expect(Counts{Calls: 1}, 0)
		use, result := m.call("a", "git add -A", false)
		m.write("a", spoil(use, result("")))
		for range 2 {
			counts, err := m.update().Counts()
			if reason, _ := errors.AsType[FileError](err); reason.File != m.transcript("a") {
				t.Errorf("%s: the counts are %+v, and the reason is %#v", name, counts, err)
			}
			m.run("a", "ls", true, "")
		}
	}
}

func TestASpoiltLedgerIsCountedAgain(t *testing.T) {
	m := newMachine(t)
	m.run("a", "ls", false, "")
	for _, content := range []string{"", "{", `{"version":1}`, `{"transcripts":{},"days":{"x":null},"conversations":{}}`} {
		if err := os.WriteFile(m.update().file(), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		m.expect(Counts{Calls: 1, Unguarded: 1}, 1)
	}
}

func TestReadingInPiecesCountsEachCallOnce(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := newMachine(t)
		var want Counts
		var text strings.Builder
		var running []func(string) string
		for n := range 30 {
			isGuarded := seed%2 == 0
			use, result := m.call("a", fmt.Sprint("echo ", n), isGuarded)
			text.WriteString(use)
			running = append(running, result)
			for len(running) > 0 && (n == 29 || random.IntN(3) > 0) {
				ending := random.IntN(len(running))
				text.WriteString(running[ending](""))
				running = slices.Delete(running, ending, ending+1)
			}
			want.Calls++
			if !isGuarded {
				want.Unguarded++
			}
		}
		for rest := text.String(); rest != ""; {
			piece := min(len(rest), 1+random.IntN(3000))
			m.write("a", rest[:piece])
			rest = rest[piece:]
			m.update()
		}
		m.expect(want, min(1, want.Unguarded))
	}
}

// BenchmarkNothingNew is an hourly update beside 2 GB of transcripts, of which half are of the counted days.
func BenchmarkNothingNew(b *testing.B) {
	const transcripts, size, callsInEach = 2000, 1 << 20, 50
	m := newMachine(b)
	m.now = time.Now().AddDate(0, 0, -10)
	m.profile.Since = m.now
	padding := `{"type":"attachment","text":"` + strings.Repeat("x", size) + "\"}\n"
	for n := range transcripts {
		conversation := fmt.Sprint(n)
		m.write(conversation, padding)
		if n%2 == 1 {
			_ = os.Chtimes(m.transcript(conversation), time.Time{}, m.profile.Since.AddDate(0, -1, 0))
			continue
		}
		for range callsInEach {
			m.run(conversation, "ls", true, "")
		}
	}
	start := time.Now()
	m.update()
	first := time.Since(start)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		if counts, _ := m.update().Counts(); counts != (Counts{Calls: transcripts / 2 * callsInEach}) {
			b.Fatal(counts)
		}
	}
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N)/1e6, "MB-allocated/op")
	b.ReportMetric(first.Seconds(), "s-first-read")
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(first), "of-first-read")
}
