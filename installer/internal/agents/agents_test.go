package agents

import (
	"strings"
	"testing"

	"guard/guard"
	"guard/installer/internal/shapes"
)

func TestWindowsPathsSurviveEachAgentsShell(t *testing.T) {
	site := Site{Workstation: guard.Workstation{Home: t.TempDir()}, OS: "windows", Dir: t.TempDir(), Binary: `C:\Users\A B\guard.exe`}
	for _, agent := range All() {
		if !guard.KnowsAgent(agent.ID) {
			t.Errorf("%s has no wire format", agent.ID)
		}
		target := agent.User(site)[0]
		content, err := target.Shape.Add(nil, shapes.Memo{})
		// A backslash may stay only where no shell reads the path.
		direct := strings.Contains(string(content), `"C:\\Users\\A B\\guard.exe", [`) || agent.ID == "claude-code"
		quoted := strings.Contains(string(content), "'C:/Users/A B/guard.exe'") || strings.Contains(string(content), `"C:/Users/A B/guard.exe`)
		if err != nil || !direct && !quoted || strings.HasPrefix(string(content), "\uFEFF") {
			t.Errorf("%s: %v\n%s", agent.ID, err, content)
		}
		if again, _ := target.Shape.Add(content, shapes.Memo{}); string(again) != string(content) {
			t.Errorf("%s does not recognise its own entry:\n%s", agent.ID, again)
		}
	}
}
