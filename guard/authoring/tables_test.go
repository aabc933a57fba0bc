package authoring

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/guard/internal/policy"
)

func TestEveryShippedRulePassesItsTable(t *testing.T) {
	here, dir := layers{project: "enable = " + tomlList(policy.Packs())}.setUp(t)
	if report, err := Test(here, dir, nil); err != nil || !report.OK() || report.Examples < 100 {
		t.Errorf("%d examples, %v, %v", report.Examples, report.Problems, err)
	}
}

func TestAWrongExampleFails(t *testing.T) {
	here, dir := layers{project: rule("deny", "a", "x y", `stops = ["x y", "x z", "git add -A"]`,
		`passes = ["x", "sudo x y"]`)}.setUp(t)
	report, _ := Test(here, dir, nil)
	if len(report.Problems) != 3 || !strings.Contains(report.Problems[0], ".guard.toml:2: rule a: `x z` is in stops") {
		t.Errorf("got %q", report.Problems)
	}
}

func TestAnInsteadThatIsStoppedIsNoted(t *testing.T) {
	here, dir := layers{project: rule("deny", "a", "x", `instead = "x --safe"`)}.setUp(t)
	report, _ := Test(here, dir, nil)
	if !report.OK() || len(report.Notices) != 1 || !strings.Contains(report.Notices[0], "stops its own instead") {
		t.Errorf("got %q", report.Notices)
	}
}

func TestANameThatIsNearlyAGroupsIsNoted(t *testing.T) {
	const groups = `groups = { infra = ["ann"], dev = ["dee"] }` + "\n"
	for who, want := range map[string]int{
		"infar": 1, "!Infr": 1, "devs": 1, "infra": 0, "infar@*": 0, "dee": 0, "eve": 0, "bob": 0,
	} {
		text := groups + rule("deny", "a", "x", fmt.Sprintf("unless.who = %q", who))
		here, dir := layers{project: text}.setUp(t)
		report, _ := Test(here, dir, nil)
		doubts := TeamPolicyDoubts([]byte(text))
		if !report.OK() || len(report.Notices) != want || len(doubts) != want {
			t.Errorf("%s: got %q, %q and %q", who, report.Problems, report.Notices, doubts)
		}
	}
}

func TestTheExampleGivesOneResultHoweverItIsSaved(t *testing.T) {
	var want string
	for _, save := range []func(string) string{
		strings.Clone,
		func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		strings.NewReplacer("   ", "\t", "\n", "  \n").Replace,
		strings.TrimSpace,
	} {
		here, dir := layers{}.setUp(t)
		for _, name := range []string{".guard.toml", "AGENTS.md"} {
			text, err := os.ReadFile(filepath.Join("../../examples/kodomo-news", name))
			if err != nil {
				t.Fatal(err)
			}
			write(t, filepath.Join(dir, name), save(string(text)))
		}
		report, err := Test(here, dir, nil)
		got := fmt.Sprint(report.Examples, report.Commands, report.Findings)
		if want == "" {
			want = got
		}
		if err != nil || !report.OK() || len(report.Findings) != 1 || got != want {
			t.Errorf("want %s, got %s %v %v", want, got, report.Problems, err)
		}
	}
}

func tomlList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = policy.Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
