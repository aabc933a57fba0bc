package guard

import (
	"path/filepath"
	"testing"
	"time"

	"guard/internal/agent"
	"guard/internal/copies"
)

func TestACallThatArrivedLateStillHasItsCopy(t *testing.T) {
	w := newWorkstation(t)
	write(t, filepath.Join(w.Home, "notes.md"), "draft")
	call := agent.Call{Dir: w.Home, Changes: []agent.FileChange{{Kind: agent.DeleteTool, Path: "notes.md"}}}
	judged, err := newJudge(w.policies(), w.liveWorld(call)).agentCall(call)
	if err != nil {
		t.Fatal(err)
	}
	warnings := w.keep("claude-code", call, judged, time.Now().Add(-time.Second))
	records, _, err := copies.Store{Dir: copies.Dir(w.Home)}.Records()
	if len(warnings) > 0 || len(records) != 1 || err != nil {
		t.Errorf("%d records, warnings %q, error %v", len(records), warnings, err)
	}
}
