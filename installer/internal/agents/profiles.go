package agents

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/guard"
	"guard/installer/internal/jsonedit"
	"guard/internal/process"
	"guard/internal/safefile"
)

// Profile is one settings folder of an agent.
type Profile struct {
	Agent
	Dir       string
	IsDefault bool
	// Named profiles came from a variable or a flag, and have to be remembered.
	Named bool
}

// Selector returns the value of the agent's variable that selects this profile.
func (p Profile) Selector() string {
	if p.Below != "" {
		return filepath.Dir(p.Dir)
	}
	return p.Dir
}

// Program returns the path of the agent's program, or "".
func (a Agent) Program(here guard.Workstation) string {
	for name := range strings.FieldsSeq(a.Programs) {
		if found := process.Find(name, here.Getenv("PATH")); found != "" && strings.Contains(safefile.Destination(found), a.Package) {
			return found
		}
	}
	return ""
}

func resolve(here guard.Workstation, folder string) string {
	if rest, found := strings.CutPrefix(folder, "$XDG/"); found {
		return filepath.Join(cmp.Or(here.Getenv("XDG_CONFIG_HOME"), filepath.Join(here.Home, ".config")), rest)
	}
	return filepath.Join(here.Home, strings.ReplaceAll(folder, "%20", " "))
}

// DefaultProfile returns the profile that applies without a variable, whether or not it exists.
func (a Agent) DefaultProfile(here guard.Workstation) Profile {
	return Profile{Agent: a, Dir: resolve(here, a.Folder), IsDefault: true}
}

// ProfileInUse returns the profile that the agent would pick in this environment.
func (a Agent) ProfileInUse(here guard.Workstation) Profile {
	profile, relocated := a.DefaultProfile(here), here.Getenv(a.Variable)
	for file := range strings.FieldsSeq(a.EnvFiles) {
		relocated = cmp.Or(relocated, Dotenv(filepath.Join(here.Home, file))[a.Variable])
	}
	if rest, inHome := strings.CutPrefix(relocated, "~/"); inHome {
		relocated = filepath.Join(here.Home, rest)
	}
	if dir := filepath.Join(relocated, a.Below); relocated != "" && dir != profile.Dir {
		return Profile{Agent: a, Dir: dir, Named: true}
	}
	return profile
}

// Profiles finds the agent's settings folders. named holds folders from flags,
// and ours reports the files and folders that guard itself created, which prove nothing.
func (a Agent) Profiles(here guard.Workstation, named []string, ours func(path string) bool) (profiles []Profile) {
	usual := a.DefaultProfile(here)
	add := func(dir string, named bool) {
		dir, err := filepath.Abs(dir)
		if err == nil && !slices.ContainsFunc(profiles, func(p Profile) bool { return p.Dir == dir }) {
			profiles = append(profiles, Profile{a, dir, dir == usual.Dir, named && dir != usual.Dir})
		}
	}
	installed := a.Program(here) != "" || slices.ContainsFunc(strings.Fields(a.Traces), func(trace string) bool {
		matches, _ := fs.Glob(os.DirFS(here.Home), trace)
		return len(matches) > 0 || isDir(resolve(here, trace))
	})
	inUse := a.ProfileInUse(here)
	if installed && (inUse.IsDefault || isDir(usual.Dir)) || a.inhabits(usual.Dir, ours) {
		add(usual.Dir, false)
	}
	if !inUse.IsDefault {
		add(inUse.Dir, true)
	}
	for _, dir := range named {
		add(dir, true)
	}
	for folder := range strings.FieldsSeq(a.Also) {
		if a.inhabits(resolve(here, folder), ours) {
			add(resolve(here, folder), false)
		}
	}
	for _, dir := range a.siblings(usual.Dir) {
		add(dir, false)
	}
	return profiles
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// inhabits reports whether a folder shows that the agent is, or was, in use.
func (a Agent) inhabits(dir string, ours func(string) bool) bool {
	if !isDir(dir) || a.Borrows {
		return false
	}
	entries, _ := os.ReadDir(dir)
	lodgers := 0
	for _, entry := range entries {
		lodges := slices.ContainsFunc(strings.Fields(a.Lodgers), func(prefix string) bool { return strings.HasPrefix(entry.Name(), prefix) })
		if lodges {
			lodgers++
		} else if !ours(filepath.Join(dir, entry.Name())) {
			return true
		}
	}
	return lodgers == 0 && !ours(dir)
}

// siblings finds folders such as ~/.claude-work that hold the agent's own files.
func (a Agent) siblings(usual string) (dirs []string) {
	entries, _ := os.ReadDir(filepath.Dir(usual))
	for _, entry := range entries {
		suffix, related := strings.CutPrefix(entry.Name(), filepath.Base(usual))
		isCopy := slices.ContainsFunc(strings.FieldsFunc(suffix, func(char rune) bool { return char < 'a' || char > 'z' }), func(word string) bool {
			return word == "bak" || word == "backup" || word == "old" || word == "orig"
		})
		if !related || suffix == "" || !strings.ContainsAny(suffix[:1], "-_.0123456789") || isCopy {
			continue
		}
		dir := filepath.Join(filepath.Dir(usual), entry.Name(), a.Below)
		if slices.ContainsFunc(strings.Fields(a.Markers), func(marker string) bool { return isMarker(filepath.Join(dir, marker)) }) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// isMarker looks inside a settings.json, a name that unrelated tools use too.
func isMarker(file string) bool {
	if _, err := os.Stat(file); err != nil || filepath.Base(file) != "settings.json" {
		return err == nil
	}
	content, _ := safefile.Read(file)
	document, err := jsonedit.Parse(content, jsonedit.Lenient())
	if err != nil {
		return len(content) == 0
	}
	known := strings.Fields(claudeKeys() + " $schema $version hooks theme general security ui tools mcpServers")
	members := document.Root().Children()
	return len(members) == 0 || slices.ContainsFunc(members, func(member jsonedit.Node) bool { return slices.Contains(known, member.Key) })
}
