package agent

// droid documents an "ask", but not what becomes of it in the unattended modes, so CanAsk is not set.
var droid = Description{
	ID:   "droid",
	Name: "Factory Droid",
	Tools: []Tool{
		{Name: "Execute", Kind: ShellTool, Shell: Bash, WindowsShell: PowerShell},
	},
	ProfileVariable: "FACTORY_HOME_OVERRIDE",
	fields:          &commonFields,
	answer:          commonAnswer,
	sample:          commonSample + `"Execute"}`,
	recognise:       recogniseDroid,
}

func recogniseDroid(sent payload) likeness {
	return sign(sent.text("tool_name") == "Execute", ownTool)
}
