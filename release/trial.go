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
	"guard/release/internal/channel"
)

const platform = runtime.GOOS + "/" + runtime.GOARCH

// readPolicy returns a team policy that passes `guard test`.
func readPolicy(file string) ([]byte, error) {
	report, err := guard.TestTeamPolicy(file)
	if err != nil {
		return nil, err
	}
	if !report.OK() {
		return nil, fmt.Errorf("the policy fails `guard test`:\n%s", strings.Join(report.Problems, "\n"))
	}
	return os.ReadFile(file)
}

// trial runs a binary before anything depends on it: it must be the version
// that it is offered as, stop and pass commands, and read the policy.
func trial(ctx context.Context, binary, version string, policy []byte) error {
	home, err := os.MkdirTemp("", "guard-trial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	found, err := installer.Installer{Workstation: guard.Workstation{Home: home}}.SelfTest(binary)
	switch {
	case err != nil:
		return fmt.Errorf("%s fails its self-test: %w", strings.TrimSpace("guard "+version), err)
	case version != "" && found != version:
		return fmt.Errorf("guard %s fails its self-test: it says that it is version %s", version, found)
	}
	// Without a policy this still runs the tables of the built-in rules.
	if err := os.WriteFile(filepath.Join(home, "policy.toml"), policy, 0o600); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, fmt.Errorf("guard %s fails its self-test: it hangs", found))
	defer cancel()
	test := exec.CommandContext(ctx, binary, "test", "--policy", "policy.toml")
	test.Dir, test.Env, test.WaitDelay = home, []string{"HOME=" + home}, time.Second
	output, err := test.CombinedOutput()
	switch said := strings.TrimSpace(string(output)); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case policy == nil:
		return fmt.Errorf("guard %s fails its self-test: %s", found, said)
	default:
		return fmt.Errorf("guard %s %w: %s", found, errUnreadablePolicy, said)
	}
}

var errUnreadablePolicy = errors.New("can't read the policy")

// try puts an offer on trial with its binary for the publisher's own platform.
func (d *draft) try(ctx context.Context, offer channel.Offer) error {
	read := func(file channel.File) ([]byte, error) {
		if content, isNew := d.files[file.Name]; isNew || file.Name == "" {
			return content, nil
		}
		return channel.Source{Location: d.To}.File(ctx, file)
	}
	policy, err := read(offer.Policy)
	if err != nil {
		return err
	}
	file, runsHere := offer.Binaries[platform]
	if !runsHere {
		if policy != nil && offer.Version != d.OwnVersion {
			return fmt.Errorf("release %s has no binary for %s, so nothing shows that it can read the policy; publish with guard %[1]s", offer.Version, platform)
		}
		return nil
	}
	content, err := read(file)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "guard-publish-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, file.Name)
	if err := os.WriteFile(binary, content, 0o700); err != nil {
		return err
	}
	return trial(ctx, binary, offer.Version, policy)
}
