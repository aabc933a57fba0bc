package release

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"guard/installer"
	"guard/release/internal/cause"
	"guard/release/internal/channel"
)

// Result is what an update did, or what one would do.
type Result struct {
	// From is the version that was installed, and To the one that is offered, or "" for a policy alone.
	From, To string
	// NewBinary and NewPolicy say which of the two differ from the offer.
	NewBinary, NewPolicy bool
	// EmptyPolicy says that the new policy, which has been fetched, holds nothing.
	EmptyPolicy bool
	// PolicySkipped is set when a rollback has left a team policy that the restored binary can't read.
	PolicySkipped bool
	// Held is set when the offered release was rolled back on this machine.
	Held bool
	// Upgrade is the package manager's command, when the binary is that manager's to replace.
	Upgrade string
	// PostponedUntil is set when GitHub's rate limit kept the update from happening. The other fields are then empty.
	PostponedUntil time.Time
}

// Update installs the binary and policy that the channel offers this machine. On any failure both stay as they were.
// If an earlier Join has failed, Update first tries it again.
func (s Subscriber) Update(ctx context.Context) (Result, error) {
	// A machine with nothing to update gets no state folder and no lock file.
	_, err := s.slot().subscription()
	pending, _ := s.slot().pendingJoin()
	if err != nil && !pending.canRetry() {
		return Result{}, err
	}
	unlock, err := s.slot().lock()
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	joinResult, joinErr := s.retryJoin(ctx)
	joined, err := s.slot().subscription()
	if err != nil && joinErr != nil {
		return Result{}, joinErr
	}
	if err != nil {
		return Result{}, err
	}
	if s.mustWait(joined.NotBefore, tokenName) {
		return Result{PostponedUntil: joined.NotBefore}, joinErr
	}
	// While a move to another channel keeps failing, the present one still delivers updates.
	run := update{subscriber: s, joined: &joined, source: s.source(joined, s.token(tokenName))}
	err = run.refreshAndInstall(ctx)
	until := limitedUntil(err)
	if !until.IsZero() {
		result, err := s.postpone(joined, until)
		return result, errors.Join(joinErr, err)
	}
	err = s.saveOutcome(joined, err)
	run.result.NewPolicy = run.result.NewPolicy || joinResult.NewPolicy
	if err == nil && run.shouldReplaceBinary() {
		// The caller must learn that the binary is a new one. Findings still shows a failed join.
		return run.result, nil
	}
	return run.result, errors.Join(joinErr, err)
}

// Check verifies the channel and says what Update would do. It writes nothing.
func (s Subscriber) Check(ctx context.Context) (Result, error) {
	joined, err := s.slot().subscription()
	if err != nil {
		return Result{}, err
	}
	if s.mustWait(joined.NotBefore, tokenName) {
		return Result{}, channel.RateLimited(joined.NotBefore)
	}
	run := update{subscriber: s, joined: &joined, source: s.source(joined, s.token(tokenName))}
	err = run.refresh(ctx)
	if err == nil && run.shouldReplaceBinary() {
		_, err = run.offeredBinary()
	}
	return run.result, err
}

// installedBinary returns the file itself and not a link to it, so that replacing it leaves the link a link.
func (s Subscriber) installedBinary() (installer.Binary, error) {
	binary := s.Scope.Binaries().Registered()
	resolved, err := filepath.EvalSymlinks(binary.Path)
	if err != nil {
		return binary, cause.Wrap(fmt.Errorf("%w; run `guard install`", err), "the installed binary is missing")
	}
	binary.Path = resolved
	return binary, nil
}

// update is one attempt to bring the machine to what the channel offers.
type update struct {
	subscriber Subscriber
	joined     *subscription
	source     channel.Source

	// refresh sets the rest.
	binary installer.Binary
	offer  channel.Offer
	result Result
}

// refresh verifies the channel's manifest, and compares its offer with what is installed. It writes nothing.
func (u *update) refresh(ctx context.Context) error {
	manifest, err := u.joined.Trust.Refresh(ctx, u.source)
	if err != nil {
		return err
	}
	u.offer = manifest.OfferTo(u.joined.Status.Bucket, u.joined.Status.RolloutCode)
	u.joined.Status.Version = u.offer.Version
	u.joined.Status.PolicyHash = u.offer.Policy.SHA256
	err = u.compareBinary()
	if err != nil {
		return err
	}
	u.result.NewPolicy = u.policyDiffers()
	return nil
}

func (u *update) compareBinary() (err error) {
	u.binary, err = u.subscriber.installedBinary()
	if err != nil {
		return err
	}
	content, err := os.ReadFile(u.binary.Path)
	if err != nil {
		return err
	}
	installedHash := channel.Hash(content)
	offeredHash := u.offer.Binaries[platform].SHA256
	// A rollback holds until the channel offers another binary, or someone installs the held one by hand.
	if u.joined.Held != offeredHash || installedHash == offeredHash {
		u.joined.Held = ""
	}
	// A binary that is broken has no version, and is replaced like any other.
	installedVersion, _ := u.subscriber.Scope.Binaries().SelfTest(u.binary.Path)
	u.result = Result{
		From:      installedVersion,
		To:        u.offer.Version,
		NewBinary: installedHash != offeredHash,
		Held:      u.joined.Held != "",
		Upgrade:   u.binary.Upgrade,
	}
	if u.binary.Manager != "" || offeredHash == "" {
		// The installed binary was built elsewhere, so only its version can be compared. A policy alone has none.
		u.result.NewBinary = u.offer.Version != "" && installedVersion != u.offer.Version
	}
	return nil
}

func (u *update) policyDiffers() bool {
	policy, err := u.subscriber.slot().read()
	isInstalled := err == nil
	if u.offer.Policy.Name == "" {
		// The channel has no policy. An installed one is removed only if a channel put it there.
		return isInstalled && u.joined.Policy != ""
	}
	return !isInstalled || channel.Hash(policy) != u.offer.Policy.SHA256
}

func (u *update) shouldReplaceBinary() bool {
	return u.result.NewBinary && !u.result.Held && u.result.Upgrade == ""
}

func (u *update) offeredBinary() (channel.File, error) {
	file, isOffered := u.offer.Binaries[platform]
	if !isOffered {
		return file, cause.New("release %s has no binary for this platform, %s; ask the publisher to add it",
			u.offer.Version, platform)
	}
	return file, nil
}

func (u *update) refreshAndInstall(ctx context.Context) error {
	err := u.refresh(ctx)
	if err != nil {
		return err
	}
	// Saving first finds a full disk before anything is replaced, and a kill can't forget the manifest's sequence.
	err = u.subscriber.save(*u.joined)
	if err != nil {
		return err
	}
	err = u.subscriber.storeToken(tokenName, u.source.Token)
	if err != nil {
		return err
	}
	if u.shouldReplaceBinary() {
		return u.installRelease(ctx)
	}
	return u.installPolicyOnly(ctx)
}

// installForJoin keeps the binary that the person has just installed, unless it is too old to read the policy.
func (u *update) installForJoin(ctx context.Context) error {
	err := u.installPolicyOnly(ctx)
	if isUnreadablePolicy(err) && u.shouldReplaceBinary() {
		return u.installRelease(ctx)
	}
	return err
}

// installRelease installs the offered binary together with its policy.
func (u *update) installRelease(ctx context.Context) error {
	file, err := u.offeredBinary()
	if err != nil {
		return err
	}
	policy, err := u.offeredPolicy(ctx)
	if err != nil {
		return err
	}
	err = u.replaceBinary(ctx, file, policy)
	if err != nil {
		return err
	}
	u.joined.Policy = u.offer.Policy.SHA256
	return nil
}

// installPolicyOnly installs the offered policy, if the installed binary can read it.
func (u *update) installPolicyOnly(ctx context.Context) error {
	if u.result.NewPolicy {
		policy, err := u.offeredPolicy(ctx)
		if err != nil {
			return err
		}
		err = trial(ctx, u.binary.Path, "", policy)
		if err != nil {
			return u.explainOldBinary(err)
		}
		err = u.subscriber.slot().write(policy)
		if err != nil {
			return err
		}
	}
	u.joined.Policy = u.offer.Policy.SHA256
	return nil
}

// explainOldBinary adds advice to a failed trial, if the policy is meant for a binary that guard may not install.
func (u *update) explainOldBinary(err error) error {
	if isUnreadablePolicy(err) && u.offer.Version == "" {
		return fmt.Errorf("%w\nThis channel holds no release, so install a newer guard yourself", err)
	}
	if !isUnreadablePolicy(err) || !u.result.NewBinary {
		return err
	}
	if u.result.Upgrade != "" {
		return fmt.Errorf("%w\nIt is meant for guard %s: run `%s`", err, u.offer.Version, u.result.Upgrade)
	}
	if u.result.Held {
		return fmt.Errorf("%w\nIt is meant for guard %s, which was rolled back on this machine; "+
			"ask the publisher for a new release", err, u.offer.Version)
	}
	return err
}

// offeredPolicy returns nil when the offer has no policy. An empty policy is not nil.
func (u *update) offeredPolicy(ctx context.Context) ([]byte, error) {
	if u.offer.Policy.Name == "" {
		return nil, nil
	}
	if !u.result.NewPolicy {
		return u.subscriber.slot().read()
	}
	quiet := u.source
	quiet.Progress = nil
	policy, err := quiet.File(ctx, u.offer.Policy)
	u.result.EmptyPolicy = err == nil && isEmptyPolicy(policy)
	return append([]byte{}, policy...), err
}
