package process

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// table asks sysctl.
type table struct{}

func openTable() table { return table{} }

func (table) ids() (ids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		ids = append(ids, int(all[i].Proc.P_pid))
	}
	return ids
}

func (table) read(id int) (info Info, isThere bool) {
	found, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	if err != nil {
		return Info{}, false
	}
	return Info{ID: id, Parent: int(found.Eproc.Ppid), Name: unix.ByteSliceToString(found.Proc.P_comm[:])}, true
}

func withArguments(info Info) Info {
	// This holds the number of arguments, the executable, padding, the arguments, and then the environment.
	const countSize = 4
	raw, _ := unix.SysctlRaw("kern.procargs2", info.ID) // Those of another account are hidden.
	if len(raw) > countSize {
		file, rest, _ := strings.Cut(string(raw[countSize:]), "\x00")
		words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
		info.File = file
		info.Args = words[:min(len(words), int(binary.NativeEndian.Uint32(raw)))]
	}
	return info
}
