// Package installer puts guard into every coding agent's settings, takes it out
// again, and finds out whether each agent would really call it.
package installer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"guard/guard"
	"guard/installer/internal/agents"
	"guard/installer/internal/process"
	"guard/installer/internal/safefile"
)

// Installer acts on one scope: the person's own settings, or, with System, those of all users.
type Installer struct {
	guard.Workstation
	System bool
	// Executable and Version describe the running binary.
	Executable, Version string
}

// Dir is the state folder of the installer's scope.
func (i Installer) Dir() string {
	if i.System {
		return i.SystemStateDir()
	}
	return i.StateDir()
}

// Lock takes a lock of that name in the state folder, and returns what gives it up.
func (i Installer) Lock(name string, patience time.Duration) (unlock func(), err error) {
	if i.Dir() == "" {
		return nil, errors.New("the home folder is unknown; set HOME")
	}
	// Every user's hook reads the team's policy in the system's folder.
	if i.System && (os.Geteuid() > 0 && i.SystemRoot == "" || safefile.MakeDirs(i.Dir(), 0o755) != nil) {
		return nil, errors.New("--system changes the settings of all users and needs root; run it with sudo (on Windows, as administrator)")
	}
	return safefile.Lock(filepath.Join(i.Dir(), name+".lock"), patience)
}

// WriteFile replaces a file atomically and durably, keeping its links, mode and owner. A new file gets mode.
func WriteFile(name string, data []byte, mode fs.FileMode) error {
	if err := safefile.Write(name, data, mode); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Shown shortens a path in the home folder.
func (i Installer) Shown(text string) string {
	if len(i.Home) < 2 {
		return text
	}
	return strings.ReplaceAll(text, filepath.Clean(i.Home)+string(filepath.Separator), "~"+string(filepath.Separator))
}

// AgentNames lists the agents that are looked for.
func AgentNames() (names []string) {
	for _, agent := range agents.All() {
		names = append(names, agent.Name)
	}
	return names
}

// AgentVersion returns the first line of what an agent's program prints for --version.
func (i Installer) AgentVersion(ctx context.Context, program string) string {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	result, _ := process.Run(ctx, "", append(process.MinimalEnv(i.Home), "PATH="+i.Getenv("PATH")), nil, program, "--version")
	version, _, _ := strings.Cut(strings.TrimSpace(result.Stdout), "\n")
	return strings.TrimSpace(version[:min(len(version), 80)])
}

func (i Installer) site(dir, binary string) agents.Site {
	return agents.Site{Workstation: i.Workstation, OS: runtime.GOOS, Dir: dir, Binary: binary}
}

// profiles finds every agent's settings folders. In the system scope each agent has one, without a folder.
func (i Installer) profiles(remembered *state, flagged map[string][]string) (profiles []agents.Profile) {
	for _, agent := range agents.All() {
		named := slices.DeleteFunc(slices.Clone(remembered.Profiles[agent.ID]), func(dir string) bool { return !exists(dir) })
		found := agent.Profiles(i.Workstation, append(named, flagged[agent.ID]...), remembered.created)
		if !i.System {
			profiles = append(profiles, found...)
		} else if agent.System != nil && (agent.Tested || len(found) > 0) {
			// Root can't see what other users have installed, or will.
			profiles = append(profiles, agents.Profile{Agent: agent, IsDefault: true})
		}
	}
	return profiles
}

func (i Installer) targets(profile agents.Profile, site agents.Site) []agents.Target {
	if i.System {
		return profile.System(site)
	}
	return profile.User(site)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
