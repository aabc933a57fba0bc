package codex

import (
	"strings"
	"testing"

	"guard/installer/internal/shapes"
)

const (
	theirs = `{"matcher":"Bash","hooks":[{"type":"command","command":"audit"}]}`
	mine   = `{"matcher":"Bash","hooks":[{"type":"command","command":"/usr/local/bin/guard hook codex","timeout":10,"onFailure":"block"}]}`
)

func hooksFile(groups ...string) []byte {
	return []byte(`{"hooks":{"PreToolUse":[` + strings.Join(groups, ",") + `]}}`)
}

func TestCodexHashIsTheOneThatCodexComputes(t *testing.T) {
	if got := listHooks(hooksFile(mine))[0].hash; got != "sha256:f5eb1b362eec1458a2dd9760ff09ed5f5b532fffdde94023c265cd834b457a17" {
		t.Error(got)
	}
}

func TestOtherHooksKeepTheirTrustWhenTheyMove(t *testing.T) {
	record := func(position, hash string) string {
		return "[hooks.state.\"/h/hooks.json:pre_tool_use:" + position + "\"]\ntrusted_hash = \"" + hash + "\"\n"
	}
	trust := trustShape{[]string{"/h/hooks.json"}, hooksFile(theirs, mine, theirs, theirs), hooksFile(theirs, theirs, theirs)}
	got, err := trust.Remove([]byte(record("0:0", "a")+record("1:0", "guard")+record("2:0", "b")+record("3:0", "c")), shapes.Memo{})
	if want := record("0:0", "a") + record("1:0", "b") + record("2:0", "c"); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTheRecordOfADepartedHookComesBack(t *testing.T) {
	const original = "[hooks.state.\"/h/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"old\"\n"
	files, memo := []string{"/h/hooks.json"}, shapes.Memo{}
	added, _ := trustShape{files, nil, hooksFile(mine)}.Add([]byte(original), memo)
	removed, err := trustShape{files, hooksFile(mine), nil}.Remove(added, memo)
	if err != nil || strings.Contains(string(added), "old") || string(removed) != original {
		t.Errorf("got %q, then %q, %v", added, removed, err)
	}
}

func TestTrustGivesBackTheSameBytes(t *testing.T) {
	files := []string{`C:\h\hooks.json`}
	for _, pair := range [][2]shapes.Shape{{trustShape{files, nil, hooksFile(mine)}, trustShape{files, hooksFile(mine), nil}}} {
		for _, original := range [][]byte{
			nil, {}, []byte("\n"), []byte("a = 1"), []byte("\uFEFF# c\r\n[features] # d\r\nx = '''\r\n[y]'''\r\n\r\n"), []byte("[features]"),
			[]byte("[t]\nb = [\n]\n# end"),
		} {
			memo := shapes.Memo{}
			added, err := pair[0].Add(original, memo)
			again, _ := pair[0].Add(added, memo)
			removed, _ := pair[1].Remove(added, memo)
			if err != nil || len(added) <= len(original) || string(again) != string(added) || string(removed) != string(original) || (removed == nil) != (original == nil) {
				t.Errorf("%T: %q became %q, then %q, %v", pair[0], original, added, removed, err)
			}
		}
	}
}

func TestALineAppendedBehindGuardsTableIsKept(t *testing.T) {
	files := []string{"/h/hooks.json"}
	for _, pair := range [][2]shapes.Shape{{trustShape{files, nil, hooksFile(mine)}, trustShape{files, hooksFile(mine), nil}}} {
		const original, appended = "a = 1\n", "# mine\nmodel = 'x'\n"
		memo := shapes.Memo{}
		content, _ := pair[0].Add([]byte(original), memo)
		content = append(content, appended...)
		if again, err := pair[0].Add(content, memo); err == nil && string(again) != string(content) {
			t.Errorf("%T: a second run gave %q", pair[0], again)
		}
		if removed, err := pair[1].Remove(content, memo); err != nil || string(removed) != original+appended {
			t.Errorf("%T: got %q, %v", pair[0], removed, err)
		}
	}
}
