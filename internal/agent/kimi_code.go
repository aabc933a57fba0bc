package agent

var kimiCode = Description{
	ID:   "kimi-code",
	Name: "Kimi Code",
	Tools: []Tool{
		{Name: "Bash", Kind: ShellTool, Shell: Bash},
		{Name: "Shell", Kind: ShellTool, Shell: Bash, WindowsShell: PowerShell},
	},
	ProfileVariable: "KIMI_CODE_HOME",
	fields:          &commonFields,
	answer:          commonAnswer,
	sample:          commonSample + `"Bash"}`,
	recognise:       recogniseKimiCode,
}

func recogniseKimiCode(sent payload) likeness {
	return sign(sent.has("client_type"), signature)
}
