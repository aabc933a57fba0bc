//go:build !darwin && !windows

package process

import (
	"os"
	"strconv"
	"strings"
)

// table reads /proc. A system without it has no processes to show.
type table struct{}

func openTable() table { return table{} }

func (table) ids() (ids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

func (table) read(id int) (info Info, isThere bool) {
	// The file reads "ID (NAME) STATE PARENT …", and the name may have brackets of its own.
	content, _ := os.ReadFile(fileOf(id, "stat"))
	stat := string(content)
	start, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	if start < 0 || end < start || len(fields) < 2 {
		return Info{}, false
	}
	info = Info{ID: id, Name: stat[start+1 : end]}
	info.Parent, _ = strconv.Atoi(fields[1])
	return info, true
}

func withArguments(info Info) Info {
	info.File, _ = os.Readlink(fileOf(info.ID, "exe")) // That of another account is hidden.
	if line, _ := os.ReadFile(fileOf(info.ID, "cmdline")); len(line) > 0 {
		info.Args = strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
	}
	return info
}

func fileOf(id int, name string) string { return "/proc/" + strconv.Itoa(id) + "/" + name }
