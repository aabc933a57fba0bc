package release

import (
	"context"
	"errors"
	"os"

	"guard/internal/files"
	"guard/release/internal/channel"
)

var errNoPreviousBinary = errors.New("there is no previous binary to go back to; " +
	"the publisher can name an older release with `guard release publish --back-to`")

// Rollback restores the previous binary, and stays there until the channel offers another release.
func (s Subscriber) Rollback(ctx context.Context) (Result, error) {
	// A machine without a channel gets no state folder and no lock file.
	_, err := s.slot().subscription()
	if err != nil {
		return Result{}, err
	}
	unlock, err := s.slot().lock()
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	joined, err := s.slot().subscription()
	if err != nil {
		return Result{}, err
	}
	binary, err := s.installedBinary()
	if err != nil {
		return Result{}, err
	}
	return s.rollBackBinary(ctx, joined, binary.Path)
}

func (s Subscriber) rollBackBinary(ctx context.Context, joined subscription, binary string) (result Result, err error) {
	_, err = os.Stat(previousName(binary))
	if err != nil {
		return result, errNoPreviousBinary
	}
	outgoing, err := os.ReadFile(binary)
	if err != nil {
		return result, err
	}
	joined.Held = channel.Hash(outgoing)
	result.From, _ = s.Scope.Binaries().SelfTest(binary) // A broken binary has no version.

	// The newest policy stays, unless the previous binary can't read it.
	policy, _ := s.slot().read()
	err = trial(ctx, previousName(binary), "", policy)
	if isUnreadablePolicy(err) {
		result.NewPolicy, err = s.restorePreviousPolicy(&joined)
		result.PolicySkipped = !result.NewPolicy
	}
	if err != nil {
		return result, err
	}
	err = s.save(joined)
	if err != nil {
		return result, err
	}

	alreadyBroken := s.brokenSettings()
	err = s.Scope.Registrar().MakeWayForOlder()
	if err == nil {
		err = restore(binary)
	}
	if err != nil {
		return result, err
	}
	result.To, _ = s.Scope.Binaries().SelfTest(binary)
	return result, s.registerInstalled(ctx, alreadyBroken)
}

// restorePreviousPolicy installs the policy that the previous binary had. If it had none, the newest one stays:
// that binary's doctor then reports rules that it skips, where it would not notice rules that are gone.
func (s Subscriber) restorePreviousPolicy(joined *subscription) (restored bool, err error) {
	policy, _ := os.ReadFile(s.file(previousPolicyName))
	if policy == nil {
		return false, nil
	}
	// A policy repository's rules must not pass for the channel's, which would outrank its later ones.
	if joined.Policy != "" {
		joined.Policy = channel.Hash(policy)
	} else if s.slot().repositoryPolicy() != nil {
		// Each sync puts the repository's last good policy in force.
		err = files.WriteFile(s.file(lastGoodName), policy, 0o644)
	}
	return true, errors.Join(err, s.slot().write(policy))
}
