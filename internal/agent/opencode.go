package agent

var openCode = Description{
	ID:   "opencode",
	Name: "OpenCode",
	Tools: []Tool{
		{Name: "bash", Kind: ShellTool, Shell: Bash, WindowsShell: PowerShell},
	},
	fields: &pluginFields,
	answer: pluginAnswer,
	sample: pluginSample,
}
