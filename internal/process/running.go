package process

import (
	"os"
	"slices"
)

// Info describes a running process.
type Info struct {
	ID, Parent int
	// Name is the system's own, which Linux and macOS cut short. On Windows it is the file's, without ".exe".
	Name string
	// File is the executable, where the system tells.
	File string
	// Args start with the program. They may hold credentials, so they are only for matching. Windows gives none.
	Args []string
}

// Running returns all processes but this one, by id.
func Running() (all []Info) {
	running := openTable()
	for _, id := range slices.Sorted(slices.Values(running.ids())) {
		info, isThere := running.read(id)
		if isThere && id != os.Getpid() {
			all = append(all, withArguments(info))
		}
	}
	return all
}

// Ancestors returns the process that started this one, the one that started that, and so on.
func Ancestors() (line []Info) {
	// Ids are reused, so the parents may form a ring.
	const longest = 64
	running := openTable()
	for id := os.Getppid(); id > 0 && len(line) < longest; {
		info, isThere := running.read(id)
		if !isThere {
			break
		}
		line = append(line, withArguments(info))
		id = info.Parent
	}
	return line
}

// ParentName returns the name of the program that started this one, or "".
func ParentName() string {
	parent, _ := openTable().read(os.Getppid())
	return parent.Name
}
