// Package installer puts guard into every coding agent's settings, takes it out
// again, and finds out whether each agent would really call it.
package installer

import (
	"os"
	"runtime"
	"slices"

	"guard/guard"
	"guard/installer/internal/agents"
	"guard/internal/statedir"
)

// Scope is one install of guard: a person's own or, with System, the one for all users.
type Scope struct {
	Workstation guard.Workstation
	System      bool
	// Executable and Version describe the running binary.
	Executable, Version string
}

func (s Scope) stateDir() string { return statedir.Path(s.Workstation, s.System) }

// AgentNames lists the agents that are looked for.
func AgentNames() (names []string) {
	for _, agent := range agents.All() {
		names = append(names, agent.Name)
	}
	return names
}

func (s Scope) site(dir, binary string) agents.Site {
	return agents.Site{Workstation: s.Workstation, OS: runtime.GOOS, Dir: dir, Binary: binary}
}

// profiles finds every agent's settings folders. In the system scope each agent has one, without a folder.
func (s Scope) profiles(remembered *state, flagged map[string][]string) (profiles []agents.Profile) {
	for _, agent := range agents.All() {
		named := slices.DeleteFunc(slices.Clone(remembered.Profiles[agent.ID]), func(dir string) bool { return !exists(dir) })
		found := agent.Profiles(s.Workstation, append(named, flagged[agent.ID]...), remembered.created)
		if !s.System {
			profiles = append(profiles, found...)
		} else if agent.System != nil && (agent.Tested || len(found) > 0) {
			// Root can't see what other users have installed, or will.
			profiles = append(profiles, agents.Profile{Agent: agent, IsDefault: true})
		}
	}
	return profiles
}

func (s Scope) targets(profile agents.Profile, site agents.Site) []agents.Target {
	if s.System {
		return profile.System(site)
	}
	return profile.User(site)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
