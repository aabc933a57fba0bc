package process

import (
	"os/exec"
	"slices"
	"strconv"
	"syscall"
)

func isolate(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
	// cmd.exe does not undo the usual escaping of quotes. With /s it takes what is between the outer two as it is.
	args := command.Args
	if len(args) == 5 && slices.Equal(args[1:4], []string{"/d", "/s", "/c"}) {
		command.SysProcAttr.CmdLine = syscall.EscapeArg(args[0]) + ` /d /s /c "` + args[4] + `"`
	}
}

// KillAll ends a running command and what it has started.
func KillAll(command *exec.Cmd) error {
	if command.ProcessState != nil {
		return nil
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(command.Process.Pid)).Run()
}
