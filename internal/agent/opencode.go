package agent

var openCode = Description{
	ID:   "opencode",
	Name: "OpenCode",
	Tools: []Tool{
		{Name: "bash", Kind: ShellTool, Shell: Bash, WindowsShell: PowerShell},
	},
	ProfileVariable:       "OPENCODE_CONFIG_DIR",
	ProfilesShareLastCall: true,
	fields:                &pluginFields,
	answer:                pluginAnswer,
	sample:                pluginSample,
}
