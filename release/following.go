package release

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"guard/internal/files"
	"guard/release/internal/gitfile"
)

// The files of a followed repository, in the state folder.
const (
	followingName = "policy-repository.json"
	// lastGoodName is the newest policy that passed its tests. It is kept while a channel's policy is in force.
	lastGoodName = "policy-repository.toml"
	// accessName has "token" in it, which keeps it private in the folder for all users.
	accessName = "policy-repository-token.json"
)

const followingVersion = 1

// following is what a machine remembers of its policy repository. Every user's doctor may read it.
type following struct {
	Version int `json:"version"`
	// Repository is the address, without a password or a token.
	Repository string `json:"repository"`
	// Commit had the last good policy, and Checked is when it was last the newest. Both are empty until there is one.
	Commit  string    `json:"commit,omitempty"`
	Checked time.Time `json:"checked,omitzero"`
	// Error is why the last fetch failed. Broken says that the fault is in the policy, and not on the way to it.
	Error  string `json:"error,omitempty"`
	Broken bool   `json:"broken,omitempty"`
}

func (f *following) record(failure error) {
	f.Error = ""
	if failure != nil {
		f.Error = failure.Error()
	}
	_, f.Broken = errors.AsType[failedTests](failure)
}

// access is what a scheduled job needs to reach the repository. Only the owner can read it.
type access struct {
	Version int `json:"version"`
	// Address may hold a password.
	Address string `json:"address"`
	// Env holds the variables by which the person's git found its settings and keys.
	Env map[string]string `json:"env,omitempty"`
}

const agentSocketVariable = "SSH_AUTH_SOCK"

func (f Follower) accessFor(address gitfile.Address) access {
	remembered := access{Address: address.Repository, Env: map[string]string{}}
	if address.Branch != "" {
		remembered.Address += "#" + address.Branch
	}
	if f.Scope.System {
		// Root takes nothing from the environment of the person who ran sudo.
		return remembered
	}
	names := []string{agentSocketVariable, "GIT_SSH", "GIT_SSH_COMMAND", "GIT_CONFIG_GLOBAL", "GIT_SSL_CAINFO"}
	for _, name := range names {
		value := f.Scope.Workstation.Getenv(name)
		if value != "" {
			remembered.Env[name] = value
		}
	}
	return remembered
}

// withPresentAgent remembers the ssh agent that has just worked, because its socket changes with each login.
func (f Follower) withPresentAgent(remembered access) access {
	socket := f.Scope.Workstation.Getenv(agentSocketVariable)
	if socket == "" || f.Scope.System {
		return remembered
	}
	env := map[string]string{}
	maps.Copy(env, remembered.Env)
	env[agentSocketVariable] = socket
	remembered.Env = env
	return remembered
}

// gitEnv is this process's environment, with the remembered variables that it lacks.
func (f Follower) gitEnv(remembered access) []string {
	env := slices.Clone(f.Scope.Workstation.Env)
	for name, value := range remembered.Env {
		if f.Scope.Workstation.Getenv(name) == "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (f Follower) file(name string) string { return f.slot().File(name) }

func (p policySlot) lastGood() ([]byte, error) { return os.ReadFile(p.File(lastGoodName)) }

// repositoryPolicy returns the last good policy of the repository that is followed, or nil.
func (p policySlot) repositoryPolicy() []byte {
	policy, _ := p.lastGood() // Most machines have none.
	return policy
}

// following returns ErrNoPolicyRepository for a machine that follows none.
func (p policySlot) following() (following, error) {
	var state following
	err := files.ReadState(p.File(followingName), followingVersion, &state)
	if errors.Is(err, fs.ErrNotExist) {
		return following{}, ErrNoPolicyRepository
	}
	if err != nil {
		return following{}, unreadable(p.File(followingName), err)
	}
	// The file may date from before a token in the query counted as a secret.
	stored := gitfile.Address{Repository: state.Repository}
	state.Repository, state.Error = stored.WithoutSecrets(state.Repository), stored.WithoutSecrets(state.Error)
	return state, nil
}

func (f Follower) loadWithAccess() (following, access, error) {
	state, err := f.slot().following()
	if err != nil {
		return following{}, access{}, err
	}
	remembered := access{Address: state.Repository}
	err = files.ReadState(f.file(accessName), followingVersion, &remembered)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return following{}, access{}, unreadable(f.file(accessName), err)
	}
	return state, remembered, nil
}

func unreadable(file string, err error) error {
	return fmt.Errorf("%s can't be read: %w; run `guard install --policy GIT-URL` again", file, err)
}

func (f Follower) save(state following, remembered access) error {
	state.Version = followingVersion
	remembered.Version = followingVersion
	err := files.WriteState(f.file(accessName), remembered, 0o600)
	if err != nil {
		return err
	}
	return files.WriteState(f.file(followingName), state, 0o644)
}
