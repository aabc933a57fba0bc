package plan

// Script is code that a command runs, and that guard looks into: a file, a recipe, or the text of `python -c`.
type Script struct {
	// Title names it in a message, before its file: `the script "tidy"`. It is "" for a whole file.
	Title string
	// File is the absolute path that holds it, or "" for inline code.
	File string
	// RunBy is the command that runs it, whose own origin may be another script.
	RunBy *Command
}

// Scripts returns the scripts that enclose a command, the innermost first.
func (o *Origin) Scripts() []*Script {
	var scripts []*Script
	for script := o.Script; script != nil; script = script.RunBy.Origin.Script {
		scripts = append(scripts, script)
	}
	return scripts
}

// InFile reports whether the command is written in a file, and not on the agent's line.
func (o *Origin) InFile() bool {
	for _, script := range o.Scripts() {
		if script.File != "" {
			return true
		}
	}
	return false
}
