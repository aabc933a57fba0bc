package agent

import (
	"strings"
	"testing"
)

func TestEveryAgentSaysWhichShellRunsItsHook(t *testing.T) {
	for _, description := range All() {
		if description.Unix.Shell == "" || description.Windows.Shell == "" || description.HostingOn("darwin").Measured {
			t.Errorf("%s: %+v, %+v", description.ID, description.Unix, description.Windows)
		}
		if (description.Unix.Shell == ViaAccountShell) != (description.powerShellAnswer != nil) {
			t.Errorf("%s: the account's shell may be PowerShell, which needs an answer of its own", description.ID)
		}
	}
}

func TestTheShellOfACommandAndTheExitCodeOfItsDeny(t *testing.T) {
	for _, row := range []struct {
		id, system, parent, variable string
		shell                        Shell
		exitCode                     int
	}{
		{"codex", "linux", "codex", "", Bash, 2},
		{"codex", "darwin", "zsh", "", Bash, 2},
		{"codex", "linux", "pwsh", "", PowerShell, 0},
		{"codex", "windows", "", "", PowerShell, 0},
		{"claude-code", "linux", "pwsh", "", Bash, 0},
		{"kimi-code", "windows", "", "", Bash, 0},
		{"pi", "windows", "", "", Bash, 0},
		{"qwen-code", "windows", "", "", Cmd, 0},
		{"qwen-code", "windows", "", `ComSpec=C:\Windows\system32\cmd.exe`, Cmd, 0},
		{"qwen-code", "windows", "", `ComSpec=C:\Windows\System32\WindowsPowerShell\v1.0\PowerShell.exe`, PowerShell, 0},
		{"qwen-code", "windows", "", `ComSpec=C:\Program Files\PowerShell\7\pwsh.exe`, PowerShell, 0},
		{"qwen-code", "linux", "", "ComSpec=pwsh.exe", Bash, 0},
		{"qwen-code", "windows", "", "MSYSTEM=MINGW64", Bash, 0},
		{"qwen-code", "windows", "", "TERM=cygwin", Bash, 0},
		{"gemini-cli", "windows", "", "MSYSTEM=MINGW64", PowerShell, 0},
	} {
		name, value, _ := strings.Cut(row.variable, "=")
		variables := map[string]string{name: value}
		around := surroundings{
			system: row.system,
			getenv: func(name string) string { return variables[name] },
			parent: func() string { return row.parent },
		}
		sender, call, err := read(row.id, MustFind(row.id).Sample("ls", "/"), around)
		reply := sender.Reply(Answer{Decision: Deny, Reason: "why"})
		if err != nil || call.Shell != row.shell || reply.ExitCode != row.exitCode {
			t.Errorf("%+v: got %s, %+v, %v", row, call.Shell, reply, err)
		}
		if !MustFind(row.id).Denies(reply, "why") {
			t.Errorf("%+v: %+v is not taken for a deny", row, reply)
		}
	}
}

func TestADenyThatCodexWouldIgnoreIsNoDeny(t *testing.T) {
	deny := commonAnswer(Answer{Decision: Deny, Reason: "why"}).Stdout
	for _, reply := range []Reply{{Stdout: deny, Stderr: "why", ExitCode: 1}, {Stdout: "Welcome\n" + deny}} {
		if codex.Denies(reply, "why") {
			t.Errorf("%+v is taken for a deny", reply)
		}
	}
}

func TestFoldersKeepTheirSpelling(t *testing.T) {
	for _, row := range []struct{ root, workDir, want string }{
		{"/c:/Users/me", "", "/c:/Users/me"},
		{"/c:/Users/me", "site", "/c:/Users/me/site"},
		{`C:\Users\me`, "/c/Users/me/site", "/c/Users/me/site"},
		{`C:\Users\me`, "", `C:\Users\me`},
	} {
		payload := `{"tool_name":"x","workspace_roots":[` + quoted(row.root) + `],` +
			`"tool_input":{"cwd":` + quoted(row.workDir) + `}}`
		_, call, err := Read("cursor", []byte(payload), noVariables)
		if err != nil || call.Dir != row.want || call.ProjectDir != row.root {
			t.Errorf("%+v: got %+v, %v", row, call, err)
		}
	}
}
