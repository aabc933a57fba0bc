package process

import (
	"os"

	"golang.org/x/sys/unix"
)

// ParentName returns the name of the program that started this one, or "".
func ParentName() string {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", os.Getppid())
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(info.Proc.P_comm[:])
}
