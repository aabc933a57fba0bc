package agent

var pi = Description{
	ID:   "pi",
	Name: "Pi",
	Tools: []Tool{
		{Name: "bash", Kind: ShellTool, Shell: Bash},
	},
	CanAsk: true,
	fields: &pluginFields,
	answer: pluginAnswer,
	sample: pluginSample,
}
