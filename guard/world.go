package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/forecast"
	"guard/guard/internal/staging"
	"guard/guard/internal/world"
	"guard/internal/agent"
	"guard/internal/copies"
)

// liveWorld returns this machine as a call would find it.
func (w Workstation) liveWorld(call agent.Call) *world.Live {
	session := world.Session{
		Dir:            absolute(call.Dir),
		Project:        absolute(cmp.Or(call.ProjectDir, call.Dir)),
		Home:           absolute(w.Home),
		Conversation:   conversationID(call.Conversation),
		TrustsAnyOwner: slices.ContainsFunc(w.Env, isSafeDirectoryVariable),
	}
	session.Binary = argv.Resolve(session.Home, ".local/bin/guard")
	session.CopiesDir = absolute(copies.Dir(w.Home))
	session.TempDirs = tempDirs(session.Home)
	return world.NewLive(session, w.claims())
}

// absolute returns a path as the engine spells it, or "" for one that is not absolute.
func absolute(file string) string { return argv.Resolve("", filepath.ToSlash(file)) }

// conversationID bounds an id that the agent chose, since it is stored.
func conversationID(sent string) string {
	const longest = 200
	return strings.ToValidUTF8(sent[:min(len(sent), longest)], "")
}

func isSafeDirectoryVariable(entry string) bool {
	return strings.HasPrefix(entry, "GIT_CONFIG_") && forecast.NamesSafeDirectory(entry)
}

// tempDirs lists the temporary folders. On macOS, TMPDIR is elsewhere and agents still use /tmp.
func tempDirs(home string) []string {
	dirs := []string{"/tmp", "/var/tmp"}
	if runtime.GOOS == "darwin" {
		dirs = append(dirs, "/var/folders")
	}
	// A variable must not turn the whole home into scratch space.
	preferred := absolute(os.TempDir())
	if preferred == "" || preferred == dirs[0] || argv.Within(preferred, home) {
		return dirs
	}
	return append([]string{preferred}, dirs...)
}

// claims is where the hook remembers what each conversation has staged.
func (w Workstation) claims() staging.Store {
	if w.Home == "" {
		return staging.Store{}
	}
	return staging.Store{Dir: filepath.Join(w.StateDir(), "staged")}
}
