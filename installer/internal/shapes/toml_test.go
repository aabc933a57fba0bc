package shapes

import (
	"strings"
	"testing"
)

const (
	theirs = `{"matcher":"Bash","hooks":[{"type":"command","command":"audit"}]}`
	mine   = `{"matcher":"Bash","hooks":[{"type":"command","command":"/usr/local/bin/guard hook codex","timeout":10,"onFailure":"block"}]}`
)

func hooksFile(groups ...string) []byte {
	return []byte(`{"hooks":{"PreToolUse":[` + strings.Join(groups, ",") + `]}}`)
}

func TestCodexHashIsTheOneThatCodexComputes(t *testing.T) {
	if got := CodexHooks(hooksFile(mine))[0].Hash; got != "sha256:f5eb1b362eec1458a2dd9760ff09ed5f5b532fffdde94023c265cd834b457a17" {
		t.Error(got)
	}
}

func TestTOMLShapesGiveBackTheSameBytes(t *testing.T) {
	files := []string{`C:\h\hooks.json`}
	hook, pin := TOMLHook{"PreToolUse", "Bash", "'/a b/guard' hook kimi-code", 10, nil}, TOMLPin{"features", "hooks"}
	for _, pair := range [][2]Shape{{hook, hook}, {pin, pin}, {CodexTrust{files, nil, hooksFile(mine)}, CodexTrust{files, hooksFile(mine), nil}}} {
		for _, original := range [][]byte{
			nil, {}, []byte("\n"), []byte("a = 1"), []byte("\uFEFF# c\r\n[features] # d\r\nx = '''\r\n[y]'''\r\n\r\n"), []byte("[features]"),
			[]byte("[t]\nb = [\n]\n# end"),
		} {
			memo := Memo{}
			added, err := pair[0].Add(original, memo)
			again, _ := pair[0].Add(added, memo)
			removed, _ := pair[1].Remove(added, memo)
			if err != nil || len(added) <= len(original) || string(again) != string(added) || string(removed) != string(original) || (removed == nil) != (original == nil) {
				t.Errorf("%T: %q became %q, then %q, %v", pair[0], original, added, removed, err)
			}
		}
	}
}

func TestOtherHooksKeepTheirTrustWhenTheyMove(t *testing.T) {
	record := func(position, hash string) string {
		return "[hooks.state.\"/h/hooks.json:pre_tool_use:" + position + "\"]\ntrusted_hash = \"" + hash + "\"\n"
	}
	trust := CodexTrust{[]string{"/h/hooks.json"}, hooksFile(theirs, mine, theirs, theirs), hooksFile(theirs, theirs, theirs)}
	got, err := trust.Remove([]byte(record("0:0", "a")+record("1:0", "guard")+record("2:0", "b")+record("3:0", "c")), Memo{})
	if want := record("0:0", "a") + record("1:0", "b") + record("2:0", "c"); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestInlineHooksAreLeftAlone(t *testing.T) {
	if _, err := (TOMLHook{Command: "guard hook"}).Add([]byte("hooks = [{event = 'Stop'}]\n"), Memo{}); err == nil || !strings.Contains(err.Error(), "inline") {
		t.Error(err)
	}
}

func TestAnEmptyInlineListMakesRoomAndComesBack(t *testing.T) {
	hook := TOMLHook{Command: "guard hook"}
	for _, original := range []string{"hooks = []", "a = 1\r\nhooks = []\r\n[t]\r\nhooks = []\r\n"} {
		added, err := hook.Add([]byte(original), Memo{})
		if removed, _ := hook.Remove(added, Memo{}); err != nil || len(hook.Launches(added)) != 1 || string(removed) != original {
			t.Errorf("%q became %q, then %q, %v", original, added, removed, err)
		}
	}
}

func TestALineAppendedBehindGuardsTableIsKept(t *testing.T) {
	files, hook := []string{"/h/hooks.json"}, TOMLHook{Command: "guard hook"}
	for _, pair := range [][2]Shape{{hook, hook}, {CodexTrust{files, nil, hooksFile(mine)}, CodexTrust{files, hooksFile(mine), nil}}} {
		const original, appended = "a = 1\n", "# mine\nmodel = 'x'\n"
		memo := Memo{}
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

func TestTheRecordOfADepartedHookComesBack(t *testing.T) {
	const original = "[hooks.state.\"/h/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"old\"\n"
	files, memo := []string{"/h/hooks.json"}, Memo{}
	added, _ := CodexTrust{files, nil, hooksFile(mine)}.Add([]byte(original), memo)
	removed, err := CodexTrust{files, hooksFile(mine), nil}.Remove(added, memo)
	if err != nil || strings.Contains(string(added), "old") || string(removed) != original {
		t.Errorf("got %q, then %q, %v", added, removed, err)
	}
}
