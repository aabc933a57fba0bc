package agent

var amp = Description{
	ID:   "amp",
	Name: "Amp",
	Tools: []Tool{
		{Name: "bash", Kind: ShellTool, Shell: Bash, WindowsShell: PowerShell},
	},
	CanAsk: true,
	fields: &pluginFields,
	answer: pluginAnswer,
	sample: pluginSample,
}
