//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// killWithChildren makes a deadline end whatever git has started, too.
func killWithChildren(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
