package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// claudeLike is the format that most agents have adopted, with their own tool names.
func claudeLike(agent, shells string) Dialect {
	tool, _, _ := strings.Cut(shells, " ")
	return Dialect{
		Agent: agent, tool: "tool_name", shells: shells, command: "tool_input.command",
		base: "cwd workspace_roots.0", dir: "tool_input.cwd tool_input.working_dir tool_input.workdir tool_input.directory",
		sample: `{"hook_event_name":"PreToolUse","session_id":"guard","cwd":%[2]s,"tool_name":"` + tool + `","tool_input":{"command":%[1]s}}`,
		answer: claudeAnswer,
	}
}

// plugin is the format of guard's own plugins.
func plugin(agent string) Dialect {
	return Dialect{
		Agent: agent, tool: "tool input.tool", shells: "bash", command: "args.command output.args.command",
		base: "directory", dir: "args.workdir output.args.workdir",
		sample: `{"tool":"bash","args":{"command":%[1]s},"directory":%[2]s}`, answer: pluginAnswer,
	}
}

// Find returns an agent's dialect, or Claude Code's and false.
func Find(agent string) (d Dialect, known bool) {
	switch agent {
	case "codex":
		d = claudeLike(agent, "Bash")
		d.ProfileVariable, d.answer = "CODEX_HOME", codexAnswer
	case "gemini-cli":
		d = claudeLike(agent, "run_shell_command")
		d.ProfileVariable, d.dir, d.answer = "GEMINI_CLI_HOME", "tool_input.dir_path", geminiAnswer
		d.sample = strings.Replace(d.sample, "PreToolUse", "BeforeTool", 1)
	case "qwen-code":
		d = claudeLike(agent, "run_shell_command monitor")
		d.ProfileVariable, d.CanAsk, d.answer = "QWEN_HOME", true, qwenAnswer
	case "copilot-cli":
		d = claudeLike(agent, "bash powershell Bash PowerShell local_shell")
		d.tool, d.command = "toolName tool_name", "toolArgs.command tool_input.command"
		d.ProfileVariable, d.CanAsk, d.answer = "COPILOT_HOME", true, copilotAnswer
		d.sample = `{"sessionId":"guard","cwd":%[2]s,"toolName":"bash","toolArgs":{"command":%[1]s}}`
	case "opencode":
		d = plugin(agent)
	case "pi", "amp":
		d = plugin(agent)
		d.CanAsk = true
	case "cursor":
		d = claudeLike(agent, "beforeShellExecution Shell")
		d.tool, d.command, d.dir = "tool_name hook_event_name", "command tool_input.command", "tool_input.cwd tool_input.working_directory"
		d.baseVariable, d.answer = "CURSOR_PROJECT_DIR", cursorAnswer
		d.sample = `{"hook_event_name":"beforeShellExecution","cursor_version":"3","command":%[1]s,"cwd":"","workspace_roots":[%[2]s]}`
	case "vscode":
		d = claudeLike(agent, "run_in_terminal send_to_terminal create_and_run_task")
		d.command, d.CanAsk = "tool_input.command tool_input.task.command", true
	case "windsurf":
		d = Dialect{
			Agent: agent, tool: "agent_action_name", shells: "pre_run_command", command: "tool_info.command_line", base: "tool_info.cwd",
			sample: `{"agent_action_name":"pre_run_command","tool_info":{"command_line":%[1]s,"cwd":%[2]s}}`, answer: exitCodeAnswer,
		}
	case "devin":
		d = claudeLike(agent, "exec")
		d.baseVariable, d.answer = "DEVIN_PROJECT_DIR", devinAnswer
	case "droid":
		// Its ask is documented, but not for the unattended modes.
		d = claudeLike(agent, "Execute")
		d.ProfileVariable = "FACTORY_HOME_OVERRIDE"
	case "kiro":
		d = claudeLike(agent, "execute_bash execute_pwsh control_bash_process control_pwsh_process shell")
		d.ProfileVariable, d.answer = "KIRO_HOME", exitCodeAnswer
	case "antigravity":
		d = Dialect{
			Agent: agent, tool: "toolCall.name", shells: "run_command", command: "toolCall.args.CommandLine",
			base: "workspacePaths.0", dir: "toolCall.args.Cwd", CanAsk: true, answer: antigravityAnswer,
			sample: `{"toolCall":{"name":"run_command","args":{"CommandLine":%[1]s,"Cwd":%[2]s}}}`,
		}
	case "auggie":
		d = claudeLike(agent, "launch-process bash")
	case "crush":
		d = claudeLike(agent, "bash")
		d.ProfileVariable = "CRUSH_GLOBAL_CONFIG"
	case "kimi-code":
		d = claudeLike(agent, "Bash Shell")
		d.ProfileVariable = "KIMI_CODE_HOME"
	case "cline":
		d = Dialect{
			Agent: agent, tool: "preToolUse.toolName tool_call.name", shells: "run_commands execute_command", base: "workspaceRoots.0",
			command: "preToolUse.parameters.commands preToolUse.parameters.command preToolUse.parameters.cmd tool_call.input.commands tool_call.input",
			sample:  `{"hookName":"PreToolUse","workspaceRoots":[%[2]s],"preToolUse":{"toolName":"run_commands","parameters":{"commands":%[1]s}}}`,
			answer:  clineAnswer,
		}
	default:
		d = claudeLike("claude-code", "Bash PowerShell Monitor")
		d.ProfileVariable, d.CanAsk = "CLAUDE_CONFIG_DIR", true
	}
	return d, d.Agent == agent
}

// sender recognises an agent that runs another's entry with its own payload.
func sender(root gjson.Result) string {
	fields := root.Map()
	has := func(key string) bool { return fields[key].Exists() }
	switch tool := fields["tool_name"].Str; {
	case has("cursor_version"):
		return "cursor"
	case has("agent_action_name"):
		return "windsurf"
	case has("toolCall"):
		return "antigravity"
	case has("preToolUse"):
		return "cline"
	case has("toolName"):
		return "copilot-cli"
	case has("event") && !has("hook_event_name"):
		return "crush"
	case has("client_type"):
		return "kimi-code"
	case has("conversation_id") && has("workspace_roots"):
		return "auggie"
	case has("turn_id"):
		return "codex"
	case fields["hook_event_name"].Str == "BeforeTool":
		return "gemini-cli"
	case tool == "run_shell_command" || tool == "monitor":
		return "qwen-code"
	case tool == "Shell":
		return "cursor"
	case tool == "Execute":
		return "droid"
	case tool == "exec":
		return "devin"
	case strings.HasSuffix(tool, "_terminal") || tool == "create_and_run_task":
		return "vscode"
	case strings.HasPrefix(tool, "execute_"):
		return "kiro"
	case has("timestamp") && !has("transcript_path"):
		return "copilot-cli"
	}
	return ""
}
