package agents

import (
	"os"
	"slices"
	"time"

	"guard/guard"
	"guard/installer/internal/setup"
	"guard/internal/clock"
	"guard/internal/process"
)

// Unsupported is an agent that guard can't protect, and that doctor therefore names.
type Unsupported struct {
	Name, Reason string
	// program is left out where unrelated programs have the same name.
	program string
	// folders are those in the home that the agent writes to as it works.
	folders []string
}

// AllUnsupported follows the agents' documentation.
func AllUnsupported() []Unsupported {
	const noHook, noEntry = "it has no usable hook", "guard does not support its hooks"
	return []Unsupported{
		{Name: "Aider", Reason: noHook, program: "aider", folders: []string{".aider"}},
		{Name: "Continue", Reason: noHook, folders: []string{".continue/sessions"}},
		{Name: "Junie CLI", Reason: noEntry, program: "junie", folders: []string{".junie"}},
		{Name: "Mistral Vibe", Reason: noEntry, folders: []string{".vibe"}},
		{Name: "Zed's agent", Reason: noHook, folders: []string{
			".local/share/zed/threads", "Library/Application Support/Zed/threads", "AppData/Local/Zed/threads",
		}},
	}
}

// Trace returns the agent's program, or a folder that it has used lately, or "".
func (u Unsupported) Trace(here guard.Workstation, avoids func(path string) bool) string {
	if u.program != "" {
		program := process.Find(u.program, here.Getenv("PATH"))
		if program != "" {
			return program
		}
	}
	for _, folder := range u.folders {
		dir := setup.Locate(here, folder)
		if !avoids(dir) && isInUse(dir) {
			return dir
		}
	}
	return ""
}

// isInUse is false for a folder that an agent left behind long ago.
func isInUse(dir string) bool {
	entries, _ := os.ReadDir(dir) // Most machines don't have it.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && time.Since(info.ModTime()) < setup.InUseFor && !clock.InFuture(info.ModTime())
	})
}
