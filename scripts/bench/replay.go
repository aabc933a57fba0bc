//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// replayCase is a set of transcripts in Claude Code's format.
type replayCase struct {
	name               string
	files, callsInEach int
	// resultSize is the size of each call's result, in bytes.
	resultSize int
}

func (b bench) measureReplay() error {
	fmt.Printf("%-32s %7s %8s %9s %13s %8s\n", "", "MB", "calls", "MB/s CPU", "MB/s elapsed", "peak MB")
	for _, measured := range []replayCase{
		{name: "conversations, results of 4 KB", files: 200, callsInEach: 200, resultSize: 4000},
		{name: "20,000 short conversations", files: 20_000, callsInEach: 2, resultSize: 4000},
		{name: "lines of 7 MB", files: 1, callsInEach: 30, resultSize: 7_000_000},
		{name: "a line of 200 MB", files: 1, callsInEach: 1, resultSize: 200_000_000},
		{name: "calls alone, with no results", files: 100, callsInEach: 1000},
	} {
		dir := filepath.Join(b.dir, "transcripts")
		err := measured.write(dir)
		if err == nil {
			err = b.replay(measured, dir)
		}
		err = errors.Join(err, os.RemoveAll(dir))
		if err != nil {
			return err
		}
	}
	return nil
}

func (c replayCase) write(dir string) error {
	err := os.MkdirAll(dir, 0o755)
	for n := 0; n < c.files && err == nil; n++ {
		err = c.writeConversation(filepath.Join(dir, fmt.Sprint(n, ".jsonl")), n)
	}
	return err
}

func (c replayCase) writeConversation(name string, conversation int) error {
	const (
		start = `{"parentUuid":"41e0f24c-5a98-46ec-8ed3-3c344348a1ee","isSidechain":false,"message":{"content":[`
		end   = `]},"type":%q,"timestamp":"2026-01-05T09:32:32.263Z","cwd":"/home/dev/site%d",` +
			`"sessionId":"conversation-%[2]d","gitBranch":"main"}` + "\n"
		output = `src/app.js:12: const title = \"A line of a result\";\n`
	)
	calls := []string{
		`"Bash","input":{"command":"git status --short && git diff --stat"}`,
		`"Edit","input":{"file_path":"src/app.js","old_string":"draft","new_string":"final"}`,
		`"Bash","input":{"command":"cd web && npm test 2>&1 | tail -20"}`,
		`"Bash","input":{"command":"git add src/app.js"}`,
		`"Bash","input":{"command":"git commit -m 'Finish the title'"}`,
		`"Bash","input":{"command":"grep -rn title src | head"}`,
		`"Bash","input":{"command":"git add -A"}`,
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	// The writer keeps its first error for Flush.
	text := bufio.NewWriter(file)
	for n := range c.callsInEach {
		const use = start + `{"type":"tool_use","id":"toolu_%d_%d","name":%s}`
		_, _ = fmt.Fprintf(text, use, conversation, n, calls[(conversation+n)%len(calls)])
		_, _ = fmt.Fprintf(text, end, "assistant", conversation)
		if c.resultSize == 0 {
			continue
		}
		_, _ = text.WriteString(start + `{"type":"tool_result","content":"`)
		for range c.resultSize / len(output) {
			_, _ = text.WriteString(output)
		}
		_, _ = fmt.Fprintf(text, `"}`+end, "user", conversation)
	}
	return errors.Join(text.Flush(), file.Close())
}

func (b bench) replay(measured replayCase, dir string) error {
	command := exec.Command(b.guard, "replay", "--json", dir)
	command.Env = []string{"HOME=" + b.dir}
	var messages strings.Builder
	command.Stderr = &messages
	start := time.Now()
	output, err := command.Output()
	elapsed := time.Since(start)
	var report struct{ Calls, Bytes int }
	err = errors.Join(err, json.Unmarshal(output, &report))
	if err != nil || report.Calls != measured.files*measured.callsInEach {
		return errors.Join(fmt.Errorf("%s: %d calls were judged: %s", measured.name, report.Calls, &messages), err)
	}
	state := command.ProcessState
	megabytes := float64(report.Bytes) / 1e6
	cpu := state.UserTime() + state.SystemTime()
	fmt.Printf("%-32s %7.0f %8d %9.0f %13.0f %8.1f\n", measured.name, megabytes, report.Calls,
		megabytes/cpu.Seconds(), megabytes/elapsed.Seconds(), float64(peakKiB(state))/1024)
	return nil
}
