package setup

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/internal/account"
	"guard/internal/agent"
	"guard/internal/process"
	"guard/internal/textfmt"
)

// This file finds the shell in which an agent runs its hook, and starts a stored command as the agent does.

// AccountShell returns the shell of the account's record. An agent that uses it
// knows a few shells alone, and takes the system's usual one in place of any other, such as fish.
func (s Site) AccountShell() string {
	shell := s.accountRecord().Shell
	name := filepath.Base(shell)
	_, err := os.Stat(shell)
	if err == nil && (agent.IsPowerShell(name) || slices.Contains([]string{"sh", "bash", "zsh"}, name)) {
		return shell
	}
	if s.OS == "darwin" {
		return unixShell("zsh")
	}
	return cmp.Or(unixShell("bash"), unixShell("sh"))
}

// accountRecord also asks a directory service. The record is empty for an unknown account.
func (s Site) accountRecord() account.Record {
	root := s.Workstation.SystemRoot
	record, found := account.Own(root)
	if found {
		return record
	}
	lookUp := []string{filepath.Join(root, "/usr/bin/getent"), "passwd", strconv.Itoa(os.Getuid())}
	if s.OS == "darwin" {
		lookUp = []string{filepath.Join(root, "/usr/bin/id"), "-P"}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	result, _ := process.Run(ctx, "", nil, nil, lookUp...) // A failure prints no record.
	record, _ = account.Parse(result.Stdout)
	return record
}

func unixShell(name string) string { return process.Find(name, "/bin:/usr/bin") }

// windowsShell returns the first of some programs that is on PATH, or in Windows' own folders.
func (s Site) windowsShell(names ...string) string {
	searchPath := s.Workstation.Getenv("PATH") + string(filepath.ListSeparator) + process.WindowsPath()
	for _, name := range names {
		found := process.Find(name, searchPath)
		if found != "" {
			return found
		}
	}
	return ""
}

// commandLine returns the program and arguments by which the agent would run a stored command.
// The program is "" if the shell is not here. payloadFile holds what the hook also gets as its input.
func (a Agent) commandLine(site Site, launch agent.Launch, payloadFile string) []string {
	shell := a.Description.HostingOn(site.OS).Shell
	if launch.Argv != nil {
		return directLine(site, shell, launch.Argv)
	}
	script := launch.Script
	if site.OS == "windows" {
		script = cmp.Or(launch.WindowsScript, script)
	}
	if a.ExpandsVariables {
		for _, entry := range site.Workstation.Env {
			name, value, _ := strings.Cut(entry, "=")
			script = strings.NewReplacer("${"+name+"}", value, "$"+name+"/", value+"/").Replace(script)
		}
	}

	switch shell {
	case agent.ViaSh:
		if site.OS == "windows" {
			return []string{site.windowsShell("sh"), "-c", script}
		}
	case agent.ViaBash:
		return []string{unixShell("bash"), "-c", script}
	case agent.ViaAccountShell:
		return accountShellLine(site.AccountShell(), script)
	case agent.ViaPowerShell:
		return powerShellLine(site.windowsShell("pwsh", "powershell"), script)
	case agent.ViaWindowsPowerShell:
		return powerShellLine(site.windowsShell("powershell"), script)
	case agent.ViaPowerShellPipeline:
		script = "$OutputEncoding = [System.Text.Encoding]::UTF8; Get-Content -LiteralPath " +
			textfmt.QuotePowerShell(payloadFile) + " -Raw | & { $input | " + script + " }"
		return powerShellLine(site.windowsShell("pwsh", "powershell"), script)
	case agent.ViaCmd:
		return []string{site.windowsShell("cmd"), "/d", "/s", "/c", script}
	case agent.ViaCmdEscaped:
		return []string{site.windowsShell("cmd"), "/c", script}
	case agent.ViaBuiltInShell:
		return []string{""}
	}
	// An agent that guard gives a program and its arguments takes a line too, which a person may have written.
	if site.OS == "windows" {
		return powerShellLine(site.windowsShell("pwsh", "powershell"), script)
	}
	return []string{unixShell("sh"), "-c", script}
}

func directLine(site Site, shell agent.HookShell, argv []string) []string {
	if shell == agent.ViaPowerShellFile {
		options := []string{"-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File"}
		return slices.Concat([]string{site.windowsShell("powershell", "pwsh")}, options, argv)
	}
	argv = slices.Clone(argv)
	if !strings.ContainsAny(argv[0], `/\`) {
		// A bare name would be looked up in guard's own PATH, and not in the minimal one.
		argv[0] = cmp.Or(process.Find(argv[0], "/usr/bin:/bin"), "/usr/bin/"+argv[0])
	}
	return argv
}

func accountShellLine(shell, script string) []string {
	if agent.IsPowerShell(filepath.Base(shell)) {
		return powerShellLine(shell, script)
	}
	return []string{shell, "-c", script}
}

func powerShellLine(shell, script string) []string {
	return []string{shell, "-NoProfile", "-Command", script}
}
