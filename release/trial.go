package release

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"guard/guard"
	"guard/installer"
	"guard/release/internal/cause"
)

const (
	platform     = runtime.GOOS + "/" + runtime.GOARCH
	trialTimeout = time.Minute
)

// policyComplaint is what a working binary printed about a policy that it can't read.
type policyComplaint string

func (p policyComplaint) Error() string { return string(p) }

// isUnreadablePolicy reports whether a trial failed only because of the policy.
func isUnreadablePolicy(err error) bool {
	_, found := errors.AsType[policyComplaint](err)
	return found
}

// trial runs a binary in an empty home before anything depends on it. It must stop one command
// and pass another, and read the policy. Unless version is "", it must also be that version.
func trial(ctx context.Context, binary, version string, policy []byte) error {
	home, err := os.MkdirTemp("", "guard-trial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	scope := installer.Scope{Workstation: guard.Workstation{Home: home}}
	found, err := scope.SelfTest(binary)
	if err != nil {
		return failsSelfTest(version, err)
	}
	if version != "" && found != version {
		return failsSelfTest(version, fmt.Errorf("it says that it is version %s", found))
	}
	return testPolicy(ctx, binary, found, home, policy)
}

// testPolicy has the binary run `guard test`. Without a policy, that still runs the examples of the built-in rules.
func testPolicy(ctx context.Context, binary, version, home string, policy []byte) error {
	const policyName = "policy.toml"
	err := os.WriteFile(filepath.Join(home, policyName), policy, 0o600)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, trialTimeout, failsSelfTest(version, cause.New("it hangs")))
	defer cancel()
	test := exec.CommandContext(ctx, binary, "test", "--policy", policyName)
	test.Dir = home
	test.Env = []string{"HOME=" + home}
	test.WaitDelay = time.Second
	output, err := test.CombinedOutput()
	message := strings.TrimSpace(string(output))
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case policy == nil:
		return failsSelfTest(version, errors.New(message))
	default:
		return cause.Wrap(policyComplaint(message), "guard %s can't read the policy", version)
	}
}

func failsSelfTest(version string, detail error) error {
	return cause.Wrap(detail, "%s fails its self-test", strings.TrimSpace("guard "+version))
}
