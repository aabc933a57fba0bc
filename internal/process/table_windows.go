package process

import (
	"maps"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// table is a snapshot of all processes, by id.
type table map[int]Info

func openTable() table {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	all := table{}
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err := windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		name := windows.UTF16ToString(entry.ExeFile[:])
		name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".EXE")
		all[int(entry.ProcessID)] = Info{ID: int(entry.ProcessID), Parent: int(entry.ParentProcessID), Name: name}
	}
	return all
}

func (t table) ids() []int { return slices.Collect(maps.Keys(t)) }

func (t table) read(id int) (info Info, isThere bool) {
	info, isThere = t[id]
	// An orphan keeps its parent's id, which a younger process may have by now.
	if isThere && startOf(info.Parent) > startOf(id) {
		info.Parent = 0
	}
	return info, isThere
}

// withArguments adds none: the programs of Windows that end processes go by the name.
func withArguments(info Info) Info { return info }

// startOf returns when a process started, or 0 for one that can't be opened.
func startOf(id int) int64 {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(id))
	if err != nil {
		return 0
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var start, unused windows.Filetime
	if windows.GetProcessTimes(handle, &start, &unused, &unused, &unused) != nil {
		return 0
	}
	return start.Nanoseconds()
}
