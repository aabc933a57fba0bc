package agent

import (
	"strings"

	"guard/internal/process"
)

// This file says which shell runs an agent's hook, and which runs its commands.

// HookShell is how an agent starts the command that its settings hold.
type HookShell string

const (
	// NoShell starts a program, a script or a plugin directly.
	NoShell HookShell = "no shell"
	// ViaSh is `sh -c`.
	ViaSh HookShell = "sh"
	// ViaBash is `bash -c`.
	ViaBash HookShell = "bash"
	// ViaAccountShell is the shell in the account's record, whatever SHELL says. It runs the agent's commands too.
	ViaAccountShell HookShell = "the account's shell"
	// ViaBuiltInShell is a POSIX shell inside the agent.
	ViaBuiltInShell HookShell = "its built-in shell"
	// ViaPowerShell is `pwsh -Command`, or Windows PowerShell where there is no pwsh.
	ViaPowerShell HookShell = "PowerShell"
	// ViaPowerShellPipeline is ViaPowerShell, with the command as the end of a pipeline that holds the payload.
	ViaPowerShellPipeline HookShell = "a PowerShell pipeline"
	// ViaWindowsPowerShell is `powershell -Command`.
	ViaWindowsPowerShell HookShell = "Windows PowerShell"
	// ViaPowerShellFile is `powershell -File`.
	ViaPowerShellFile HookShell = "a PowerShell script"
	// ViaCmd is `cmd /s /c`, which gets the command as it is written.
	ViaCmd HookShell = "cmd"
	// ViaCmdEscaped is `cmd /c`, with a backslash before each double quote, which cmd does not understand.
	ViaCmdEscaped HookShell = "cmd, without quotes"
)

// Hosting is how an agent runs its hook on one operating system.
type Hosting struct {
	Shell HookShell
	// Measured is set when the real agent was seen to run its hook and its commands as
	// described, natively or under Wine. Otherwise both follow its documentation or source.
	Measured bool
}

// HostingOn returns how the agent runs its hook on an operating system, which is a GOOS value.
func (d Description) HostingOn(system string) Hosting {
	switch system {
	case "windows":
		return d.Windows
	case "linux":
		return d.Unix
	}
	// No agent has been run on macOS.
	return Hosting{Shell: d.Unix.Shell}
}

// IsPowerShell reports whether a program's name, without its folder, is one of PowerShell's.
func IsPowerShell(name string) bool {
	return strings.HasPrefix(name, "pwsh") || strings.HasPrefix(name, "powershell")
}

// surroundings is what a hook's process can tell about the agent that started it.
type surroundings struct {
	// system is a GOOS value.
	system string
	getenv func(string) string
	// parent returns the name of the program that started the hook.
	parent func() string
}

func surroundingsOn(system string, getenv func(string) string) surroundings {
	return surroundings{system: system, getenv: getenv, parent: process.ParentName}
}

// commandShell returns the shell that runs a tool's commands.
func (d Description) commandShell(tool Tool, around surroundings) Shell {
	shell := tool.ShellOn(around.system)
	switch {
	case d.followsMSYS && around.system == "windows" && isMSYS(around.getenv):
		return Bash
	case d.startedByPowerShell(around):
		return PowerShell
	case shell == Cmd && namesPowerShell(around.getenv("ComSpec")):
		return PowerShell
	}
	return shell
}

// namesPowerShell reports whether ComSpec, through which an agent finds cmd.exe, has been set to PowerShell.
func namesPowerShell(comSpec string) bool {
	comSpec = strings.ToLower(comSpec)
	return strings.HasSuffix(comSpec, "powershell.exe") || strings.HasSuffix(comSpec, "pwsh.exe")
}

// startedByPowerShell is for an agent that uses the account's shell, which on Windows is PowerShell.
func (d Description) startedByPowerShell(around surroundings) bool {
	if d.Unix.Shell != ViaAccountShell {
		return false
	}
	return around.system == "windows" || IsPowerShell(around.parent())
}

// isMSYS reports whether the agent was started from Git Bash, MSYS2 or Cygwin.
func isMSYS(getenv func(string) string) bool {
	system, terminal := getenv("MSYSTEM"), getenv("TERM")
	return strings.HasPrefix(system, "MINGW") || strings.HasPrefix(system, "MSYS") ||
		strings.Contains(terminal, "msys") || strings.Contains(terminal, "cygwin")
}
