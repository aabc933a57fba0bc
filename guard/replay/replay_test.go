package replay

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/guard/internal/judge"
	"guard/internal/testshell"
)

const goneProject = "/Users/ana/site"

// recordedCall is a line of Claude Code's transcript.
func recordedCall(conversation, id, dir, command string) string {
	const record = `{"type":"assistant","sessionId":%q,"cwd":%q,"gitBranch":"main","timestamp":"2026-01-05T09:00:00Z",` +
		`"message":{"content":[{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%q}}]}}` + "\n"
	return fmt.Sprintf(record, conversation, dir, id, command)
}

func recorded(dir string, commands ...string) string {
	var lines strings.Builder
	for i, command := range commands {
		lines.WriteString(recordedCall("one", fmt.Sprint(dir, i), dir, command))
	}
	return lines.String()
}

func replayed(t *testing.T, sources judge.Sources, request Request, transcripts ...string) Report {
	t.Helper()
	dir := t.TempDir()
	for i, content := range transcripts {
		write(t, filepath.Join(dir, fmt.Sprint(i, ".jsonl")), content)
	}
	request.Paths = []string{dir}
	report, err := Run(t.Context(), sources, request)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestReplayFollowsTheConversation(t *testing.T) {
	for conversation, stops := range map[string]int{
		"git commit -m a":                                                         1,
		"git add a | ls | git commit -m a":                                        0,
		"git add a | git commit -m a | git commit -m b":                           1,
		"git add a | git commit -m a | git commit --no-verify -m a":               0,
		"git add a && git commit -m a | git commit --amend --no-edit":             0,
		"git add a && git commit -m a && git add b | git commit -m b":             0,
		"git add a | git reset | git commit -m a":                                 1,
		"git add a b | git restore --staged a | git commit -m b":                  0,
		"git add a | git restore --staged a | git commit -m a":                    1,
		"git add a b | git commit -m a -- a | git commit -m b":                    0,
		"git commit -m a -- a | git reset --soft HEAD~1 | git commit -m b":        0,
		"git add -A | git commit -m a":                                            2,
		"git add a && rm -rf / | git commit -m a":                                 2,
		"git -C ../other add a | git commit -m a":                                 1,
		"git -C ../other add a | cd ../other && git commit -m a":                  0,
		"git merge --squash topic | git commit -m a":                              0,
		"git commit -m a | git commit -m a | git commit --amend --no-edit":        3,
		"cd web && git add a | git status && git diff --cached | git commit -m a": 0,
	} {
		commands := strings.Split(conversation, " | ")
		report := replayed(t, newSources(t), Request{}, recorded(goneProject, commands...))
		if report.Stops != stops || report.Calls != len(commands) {
			t.Errorf("%s: %d stops in %d calls, want %d stops", conversation, report.Stops, report.Calls, stops)
		}
	}
}

func TestReplayKeepsConversationsApartAndCountsARepeatedCallOnce(t *testing.T) {
	first := recordedCall("first", "1", goneProject, "git add a")
	other := recordedCall("other", "2", goneProject, "git commit -m other")
	resumed := recordedCall("resumed", "1", goneProject, "git add a") +
		recordedCall("resumed", "3", goneProject, "git commit -m resumed")
	report := replayed(t, newSources(t), Request{}, first+other, resumed)
	if report.Calls != 3 || report.Stops != 1 || report.Skipped.RepeatedCalls != 1 || report.Per1000 != 333.33 {
		t.Errorf("got %+v", report)
	}
}

func TestReplayMarksAStopThatRestsOnAnAssumption(t *testing.T) {
	for command, assumed := range map[string]int{
		"git reset --hard": 1, "git clean -fd": 1, "git commit -m a": 1, "git restore data/news.db": 1,
		"git add -A": 0, "git push --force": 0, "rm -rf /": 0, "rm -rf ~": 0, "rm -rf /Users/ana": 0,
		"git reset --hard; git push --force": 0,
	} {
		report := replayed(t, newSources(t), Request{}, recorded(goneProject, command))
		if report.Stops != 1 || report.Assumed != assumed {
			t.Errorf("%s: %d stops, of which %d assumed, want %d", command, report.Stops, report.Assumed, assumed)
		}
	}
}

func TestReplayTriesAFileInThePlaceOfItsLayer(t *testing.T) {
	const noCurl = "[[deny]]\nid = 'no-curl'\ncommand = 'curl'\nreason = 'No.'\n"
	sources := newSources(t)
	project := filepath.Join(sources.Home, "site")
	write(t, filepath.Join(project, ".guard.toml"), strings.ReplaceAll(noCurl, "curl", "wget"))
	transcript := recorded(project, "wget a", "curl a", "git push -f") + recorded(goneProject, "wget a", "curl a")
	if report := replayed(t, sources, Request{}, transcript); report.Stops != 2 || report.Policy != nil {
		t.Errorf("under the policy in force, got %+v", report)
	}
	for _, tried := range []struct {
		name, content string
		want          Policy
	}{
		{"new.toml", noCurl, Policy{Layer: "project", New: 2, Lifted: 1}},
		{"policy.toml", "disable = ['git-force-push']\n", Policy{Layer: "user", Lifted: 1}},
		{"team.toml", noCurl, Policy{Layer: "team", New: 2}},
		{"new.toml", "require = ['rm-db']\n" + noCurl, Policy{Layer: "team", New: 2}},
	} {
		tried.want.File = filepath.Join(t.TempDir(), tried.name)
		write(t, tried.want.File, tried.content)
		report := replayed(t, sources, Request{PolicyFile: tried.want.File}, transcript)
		if *report.Policy != tried.want || report.Stops != 2+tried.want.New-tried.want.Lifted {
			t.Errorf("%s: got %d stops and %+v, want %+v", tried.content, report.Stops, *report.Policy, tried.want)
		}
	}
}

func TestReplayLeavesOutOldCallsInANewFile(t *testing.T) {
	transcript := strings.Replace(recorded(goneProject, "git add a", "git commit -m a"), "2026-01-05", "2019-01-05", 1)
	since := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	report := replayed(t, newSources(t), Request{Since: since}, transcript)
	if report.Calls != 1 || report.Stops != 0 {
		t.Errorf("got %+v", report)
	}
}

func TestAnInterruptedReplayReportsWhatItHasRead(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a.jsonl")
	write(t, file, recorded(goneProject, "git add -A", "ls", "ls"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := Request{Paths: []string{file}, Progress: func(int64, int64) { cancel() }}
	report, err := Run(ctx, newSources(t), request)
	if !errors.Is(err, context.Canceled) || report.Calls != 1 || report.Stops != 1 {
		t.Errorf("got %+v and %v", report, err)
	}
}

func TestReplayUsesTheRecordedBranch(t *testing.T) {
	sources := newSources(t)
	write(t, sources.User[0], "[[deny]]\nid = 'main'\ncommand = 'git push'\nwhen.branch = 'main'\nreason = 'No.'\n")
	onMain := recorded(goneProject, "git switch topic", "git push")
	// Codex records the branch only at the start.
	inCodex := func(commands ...string) string {
		lines := `{"type":"session_meta","payload":{"cwd":"/gone","git":{"branch":"main"}}}` + "\n"
		for _, command := range commands {
			lines += `{"type":"response_item","payload":{"type":"function_call","name":"exec_command",` +
				`"arguments":"{\"cmd\":\"` + command + `\"}"}}` + "\n"
		}
		return lines
	}
	for _, conversation := range []struct {
		transcript     string
		stops, assumed int
	}{
		{onMain, 1, 0},
		{strings.ReplaceAll(onMain, "main", "topic"), 0, 0},
		{recorded(goneProject, "git -C ../other add a", "git -C ../other push"), 0, 0},
		{inCodex("git push"), 1, 1},
		{inCodex("git switch -c topic", "git push"), 0, 0},
		{inCodex("git switch -c topic", "git switch main", "git push"), 1, 0},
	} {
		report := replayed(t, sources, Request{}, conversation.transcript)
		if report.Stops != conversation.stops || report.Assumed != conversation.assumed {
			t.Errorf("%d stops, of which %d assumed, in\n%s", report.Stops, report.Assumed, conversation.transcript)
		}
	}
}

func TestATriedFileLeavesNestedPoliciesInForce(t *testing.T) {
	const rule = "[[deny]]\nid = '%[1]s'\ncommand = '%[1]s'\nreason = 'No.'\n"
	sources := newSources(t)
	project := filepath.Join(sources.Home, "site")
	tried := filepath.Join(sources.Home, "tried.toml")
	const setup = "git init -q site && git -C site remote add origin git@example.com:team/site.git"
	if output, err := testshell.Run(sources.Home, testshell.Env(sources.Home), setup); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	write(t, filepath.Join(project, "api", ".guard.toml"), fmt.Sprintf(rule, "wget"))
	write(t, tried, fmt.Sprintf(rule, "curl")+"when.remote = 'example.com/team/*'\n")
	transcript := recorded(filepath.Join(project, "api"), "wget a", "curl a")
	report := replayed(t, sources, Request{PolicyFile: tried}, transcript)
	if report.Stops != 2 || report.Policy.New != 1 || report.Policy.Lifted != 0 {
		t.Errorf("got %+v and %+v", report, report.Policy)
	}
}

func TestReplayJudgesReadsAndMCPCalls(t *testing.T) {
	sources := newSources(t)
	write(t, sources.User[0], "[[deny]]\nid = 'env'\nreads = '.env'\nreason = 'No.'\n"+
		"[[ask]]\nid = 'merge'\ntool = 'mcp__hub__merge_*'\nmatches = '^main$'\nreason = 'No.'\n")
	const (
		claude = `{"type":"assistant","sessionId":"a","cwd":"/gone","message":{"content":[{"type":"tool_use",%s}]}}`
		codex  = `{"type":"session_meta","payload":{"cwd":"/gone"}}` + "\n" +
			`{"type":"response_item","payload":{"type":"function_call",%s}}`
	)
	for _, row := range []struct{ record, call, rule string }{
		{claude, `"name":"Read","input":{"file_path":"/gone/api/.env"}`, "env"},
		{claude, `"name":"Read","input":{"file_path":"/gone/.env.example"}`, ""},
		{claude, `"name":"Grep","input":{"path":".env","pattern":"s3cret","output_mode":"content"}`, "env"},
		{claude, `"name":"mcp__hub__merge_pr","input":{"base":"main","token":"s3cret"}`, "merge"},
		{claude, `"name":"mcp__hub__merge_pr","input":{"base":"topic"}`, ""},
		{codex, `"namespace":"mcp__hub","name":"merge_pr","arguments":"{\"base\":\"main\"}"`, "merge"},
		{codex, `"name":"mcp__hub__get_pr","arguments":"{\"base\":\"main\"}"`, ""},
	} {
		report := replayed(t, sources, Request{}, fmt.Sprintf(row.record, row.call)+"\n")
		stoppedBy := ""
		if len(report.Rules) > 0 {
			stoppedBy = report.Rules[0].Rule
		}
		if report.Calls != 1 || stoppedBy != row.rule || strings.Contains(fmt.Sprint(report), "s3cret") {
			t.Errorf("%s: got %+v", row.call, report)
		}
	}
}

var write = testshell.WriteFile

// newSources returns the policy files of an empty home.
func newSources(t testing.TB) judge.Sources {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return judge.Sources{
		Home: home, Team: filepath.Join(home, "team.toml"), User: []string{filepath.Join(home, "guard", "policy.toml")},
	}
}
