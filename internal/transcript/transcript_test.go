package transcript

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// readAll returns a line of text for each call that names a command or a file.
func readAll(t *testing.T, name, content string) (calls []string, skipped Skipped, err error) {
	t.Helper()
	project := t.TempDir()
	file := filepath.Join(project, "chats", name)
	err = errors.Join(
		os.Mkdir(filepath.Dir(file), 0o755),
		os.WriteFile(file, []byte(content), 0o600),
		os.WriteFile(filepath.Join(project, ".project_root"), []byte("/site"), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	reader := Reader{Progress: func(int64) {}, Visit: func(call Call) {
		parts := append([]string{call.Agent.ID, filepath.ToSlash(call.Sent.Dir) + "@" + call.Branch}, call.Sent.Commands...)
		for _, change := range call.Sent.Changes {
			parts = append(parts, change.Path)
		}
		parts = append(parts, strings.Fields(call.Sent.Patch)...)
		if len(parts) > 2 {
			calls = append(calls, strings.Join(parts, " "))
		}
	}}
	err = reader.Read(t.Context(), file)
	return calls, reader.Skipped, err
}

const claudeCall = `{"type":"assistant","cwd":"/site","gitBranch":"main","message":{"content":[` +
	`{"type":"text","text":"{}"},{"type":"tool_use","id":"1","name":"Bash","input":{"command":"ls"}}]}}`

const geminiCall = `{"type":"gemini","toolCalls":[` +
	`{"id":"1","name":"run_shell_command","args":{"command":"ls","dir_path":"web"}}]}`

func TestEachFormatGivesItsCalls(t *testing.T) {
	for _, format := range []struct {
		file          string
		records, want []string
	}{
		{"claude.jsonl", []string{`{"type":"summary"}`, claudeCall}, []string{"claude-code /site@main ls"}},
		{
			"qwen.jsonl",
			[]string{`{"type":"assistant","cwd":"/site","gitBranch":"x","message":{"parts":[` +
				`{"functionCall":{"id":"1","name":"write_file","args":{"file_path":"a"}}}]}}`},
			[]string{"qwen-code /site@x a"},
		},
		{
			"gemini.jsonl",
			[]string{`{"sessionId":"s","projectHash":"h"}`, geminiCall, `{"$set":{}}`, geminiCall},
			[]string{"gemini-cli /site/web@ ls"},
		},
		{
			"session-1.json",
			[]string{"{", `"projectHash":"h","messages":[`, geminiCall, "]}"},
			[]string{"gemini-cli /site/web@ ls"},
		},
		{
			"copilot.jsonl",
			[]string{
				`{"type":"session.start","data":{"context":{"cwd":"/site","branch":"main"}}}`,
				`{"type":"tool.execution_start","data":{"toolName":"bash","arguments":{"command":"ls"}}}`,
				`{"type":"session.context_changed","data":{"cwd":"/other","branch":"x"}}`,
				`{"type":"tool.execution_start","data":{"toolName":"edit","arguments":{"path":"a"}}}`,
			},
			[]string{"copilot-cli /site@main ls", "copilot-cli /other@x a"},
		},
		{
			"codex.jsonl",
			[]string{
				`{"type":"session_meta","payload":{"cwd":"/site","git":{"branch":"main"}}}`,
				`{"type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"1",` +
					`"arguments":"{\"cmd\":\"ls\",\"workdir\":\"web\"}"}}`,
				`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"1",` +
					`"command":["bash","-lc","ls"]}}}`,
				`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"exec-2",` +
					`"command":["/bin/zsh","-lc","pwd"],"cwd":"file:///my%20site"}}}`,
				`{"type":"response_item","payload":{"type":"local_shell_call","action":{"command":["rm","a b"]}}}`,
				`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"FileChange","id":"exec-3",` +
					`"changes":{"/site/a":{"type":"delete"}}}}}`,
				`{"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch","input":"patch"}}`,
			},
			[]string{
				"codex /site/web@main ls",
				"codex /my site@main pwd",
				"codex /site@main rm 'a b'",
				"codex /site@main *** Begin Patch *** Delete File: /site/a *** End Patch",
				"codex /site@main patch",
			},
		},
	} {
		for _, saved := range []string{
			strings.Join(format.records, "\n"),
			"\uFEFF" + strings.Join(format.records, "\r\n\r\n") + "\r\n",
		} {
			calls, skipped, err := readAll(t, format.file, saved)
			if !slices.Equal(calls, format.want) || skipped != (Skipped{}) || err != nil {
				t.Errorf("%s: got %q, %+v and %v, want %q", format.file, calls, skipped, err, format.want)
			}
		}
	}
}

func TestDamageIsCountedAndCostsNoOtherCall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := []string{
		claudeCall,
		`{"type":"user","text":"` + strings.Repeat("x", 2*MaxLine) + `"}`,
		`{"type":"of a later version"}`,
		strings.Replace(claudeCall, `"command"`, `"other"`, 1),
		`{"type":"assistant","message":{"content":[{"type":"tool_use","input":` + strings.Repeat("[", 1<<20) + "}",
	}
	const cuts = 200
	for range cuts {
		lines = append(lines, claudeCall[:1+random.IntN(len(claudeCall)-1)], claudeCall)
	}
	calls, skipped, err := readAll(t, "a.jsonl", strings.Join(lines, "\n"))
	want := Skipped{BrokenLines: cuts + 1, HugeLines: 1, UnknownRecords: 1, BrokenCalls: 1}
	if len(calls) != cuts+1 || skipped != want || err != nil {
		t.Errorf("got %d calls, %+v and %v", len(calls), skipped, err)
	}
}

func TestAnotherFileIsNoTranscript(t *testing.T) {
	for i, content := range []string{`{"level":"info"}`, "SQLite format 3\x00", "# Notes\n"} {
		_, skipped, err := readAll(t, fmt.Sprint(i, ".jsonl"), content)
		if !errors.Is(err, ErrUnknownFormat) || skipped != (Skipped{}) {
			t.Errorf("%q: got %+v and %v", content, skipped, err)
		}
	}
}
