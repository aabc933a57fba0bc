package agent

import "strings"

var vsCode = Description{
	ID:   "vscode",
	Name: "VS Code",
	Tools: []Tool{
		{Name: "run_in_terminal", Kind: ShellTool, Shell: Bash, WindowsShell: PowerShell},
		{Name: "send_to_terminal", Kind: ShellTool, Shell: Bash, WindowsShell: PowerShell},
		{Name: "create_and_run_task", Kind: ShellTool, Shell: Bash, WindowsShell: PowerShell},
	},
	CanAsk: true,
	fields: &fields{
		tool:         []string{"tool_name"},
		command:      []string{"tool_input.command", "tool_input.task.command"},
		baseDir:      []string{"cwd"},
		workDir:      []string{"tool_input.cwd"},
		conversation: []string{"session_id", "sessionId"},
	},
	answer:    commonAnswer,
	sample:    commonSample + `"run_in_terminal"}`,
	recognise: recogniseVSCode,
}

func recogniseVSCode(sent payload) likeness {
	tool := sent.text("tool_name")
	return sign(strings.HasSuffix(tool, "_terminal") || tool == "create_and_run_task", ownTool)
}
