package release

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"guard/installer"
	"guard/release/internal/cause"
	"guard/release/internal/channel"
)

const registerTimeout = 3 * time.Minute

// replaceBinary downloads and tests the new binary, and swaps it in with its policy.
// If the new binary then can't register its hooks, the old one comes back.
func (u *update) replaceBinary(ctx context.Context, file channel.File, policy []byte) error {
	target := u.binary.Path
	content, err := u.source.File(ctx, file)
	if err != nil {
		return err
	}
	if !builtFor(content, runtime.GOOS, runtime.GOARCH) {
		return cause.New("%s is another platform's binary, and not for %s; tell the publisher", file.Name, platform)
	}
	defer func() { _ = os.Remove(stagedName(target)) }()
	err = stage(target, content, file.SHA256)
	if err != nil {
		return err
	}
	goesBack := semver.Compare("v"+u.result.To, "v"+u.result.From) < 0
	mustRead := policy
	if goesBack && policy == nil {
		// The publisher could not try the older release on a repository's policy.
		mustRead = u.subscriber.slot().repositoryPolicy()
	}
	err = trial(ctx, stagedName(target), u.offer.Version, mustRead)
	if err != nil {
		return err
	}
	err = u.tryChannel(ctx, stagedName(target))
	if err != nil {
		return err
	}
	alreadyBroken := u.subscriber.brokenSettings()
	outgoingPolicy, _ := u.subscriber.slot().read() // There may be none.
	err = writeOrRemove(u.subscriber.file(previousPolicyName), outgoingPolicy)
	if err != nil {
		return err
	}
	if goesBack {
		err = u.subscriber.Scope.Registrar().MakeWayForOlder()
		if err != nil {
			return err
		}
	}
	err = commit(target)
	if err != nil {
		return err
	}
	err = u.subscriber.registerInstalled(ctx, alreadyBroken)
	if err == nil && u.result.NewPolicy {
		err = u.subscriber.slot().write(policy)
	}
	if err != nil {
		undoErr := u.undoReplace(ctx, alreadyBroken)
		return errors.Join(cause.Wrap(err, "guard %s was rolled back", u.offer.Version), undoErr)
	}
	return nil
}

// undoReplace brings the old binary and its hook entries back, even after Ctrl-C.
func (u *update) undoReplace(ctx context.Context, alreadyBroken []string) error {
	err := restore(u.binary.Path)
	if err != nil {
		return err
	}
	return u.subscriber.registerInstalled(context.WithoutCancel(ctx), alreadyBroken)
}

// brokenSettings registers the hooks, and returns the settings files in which that fails.
// They don't count against another binary, or one broken file would hold back every release.
func (s Subscriber) brokenSettings() (files []string) {
	changes, _ := s.Scope.Registrar().Register(installer.RegisterOptions{})
	for _, change := range changes {
		if change.Status == installer.Failed {
			files = append(files, change.File)
		}
	}
	return files
}

// registerInstalled has the installed binary, which is not the running one, register and verify its hooks.
func (s Subscriber) registerInstalled(ctx context.Context, alreadyBroken []string) error {
	ctx, cancel := context.WithTimeout(ctx, registerTimeout)
	defer cancel()
	var stderr bytes.Buffer
	systemFlag := fmt.Sprint("--system=", s.Scope.System)
	register := exec.CommandContext(ctx, s.Scope.Binaries().Registered().Path, "register-hooks", "--json", systemFlag)
	register.Env = s.Scope.Workstation.Env
	register.Stderr = &stderr
	register.WaitDelay = time.Second
	// The exit code is 1 for a file that was already broken too, so the printed report decides.
	output, runErr := register.Output()

	var report struct{ Changes []installer.Change }
	err := json.Unmarshal(output, &report)
	if err != nil || report.Changes == nil {
		reason := cmp.Or(runErr, errors.New("it gave no report"))
		message := cmp.Or(strings.TrimSpace(stderr.String()), reason.Error())
		return cause.Wrap(errors.New(message), "it could not register its hooks")
	}
	for _, change := range report.Changes {
		if change.Status == installer.Failed && !slices.Contains(alreadyBroken, change.File) {
			return cause.Wrap(errors.New(change.Note), "it could not register in %s", change.File)
		}
	}
	return nil
}
