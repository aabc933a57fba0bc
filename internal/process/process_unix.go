//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// isolate starts a session, which is a process group with no terminal to prompt on.
func isolate(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// KillAll ends a started command and what it has started.
func KillAll(command *exec.Cmd) error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
