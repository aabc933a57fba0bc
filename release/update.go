package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"guard/guard"
	"guard/installer"
	"guard/release/internal/channel"
)

const (
	lockPatience = 10 * time.Minute
	// previousPolicyName is the policy that went with the previous binary.
	previousPolicyName = "team.previous.toml"
)

// Result is what an update did, or what one would do.
type Result struct {
	// From is the version that was installed, and To the one that is offered.
	From, To string
	// NewBinary and NewPolicy say which of the two differ from the offer.
	NewBinary, NewPolicy bool
	// Held is set when the offered release was rolled back on this machine.
	Held bool
	// Upgrade is the package manager's command, when the binary is that manager's to replace.
	Upgrade string
}

type reach int

const (
	lookOnly reach = iota
	policyOnly
	everything
)

// update is one attempt to bring the machine to what the channel offers.
type update struct {
	Client
	joined *subscription
	source channel.Source
	result Result
}

// begin locks a machine that has joined a channel, and reads what it knows.
func (c Client) begin() (joined subscription, unlock func(), err error) {
	if _, err := c.load(); err != nil {
		return joined, nil, err
	}
	if unlock, err = c.Lock("update", lockPatience); err != nil {
		return joined, nil, err
	}
	if joined, err = c.load(); err != nil {
		unlock()
	}
	return joined, unlock, err
}

// Update installs the binary and policy that the channel offers this machine. On any failure both stay as they were.
func (c Client) Update(ctx context.Context) (Result, error) {
	joined, unlock, err := c.begin()
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	run := update{Client: c, joined: &joined, source: c.source(joined.Location)}
	manifest, err := joined.Trust.Refresh(ctx, run.source)
	if err == nil {
		// Saving first finds a full disk before anything is replaced, and a kill can't forget the sequence.
		err = cmp.Or(c.save(joined), c.keepToken(run.source.Token))
	}
	if err == nil {
		err = run.apply(ctx, manifest, everything)
	}
	return run.result, c.record(joined, err)
}

// Check verifies the channel and says what Update would do. It writes nothing.
func (c Client) Check(ctx context.Context) (Result, error) {
	joined, err := c.load()
	if err != nil {
		return Result{}, err
	}
	run := update{Client: c, joined: &joined, source: c.source(joined.Location)}
	err = run.fetchAndApply(ctx, lookOnly)
	return run.result, err
}

// installedBinary is the file itself, so that a link to it stays a link.
func (c Client) installedBinary() (installer.Binary, error) {
	binary := c.Binary()
	resolved, err := filepath.EvalSymlinks(binary.Path)
	if err != nil {
		return binary, fmt.Errorf("the installed binary is missing (%w); run `guard install`", err)
	}
	binary.Path = resolved
	return binary, nil
}

func (u *update) fetchAndApply(ctx context.Context, goal reach) error {
	manifest, err := u.joined.Trust.Refresh(ctx, u.source)
	if err != nil {
		return err
	}
	return u.apply(ctx, manifest, goal)
}

func (u *update) apply(ctx context.Context, manifest channel.Manifest, goal reach) error {
	binary, err := u.installedBinary()
	if err != nil {
		return err
	}
	offer := manifest.OfferFor(u.joined.Status.Bucket)
	if err := u.compare(binary, offer); err != nil {
		return err
	}
	file, offered := offer.Binaries[platform]
	replace := goal != policyOnly && u.result.NewBinary && !u.result.Held && u.result.Upgrade == ""
	if replace && !offered {
		return fmt.Errorf("release %s has no binary for this platform, %s; ask the publisher to add it", offer.Version, platform)
	} else if goal == lookOnly {
		return nil
	}
	policy, err := u.fetchPolicy(ctx, offer)
	switch {
	case err != nil:
		return err
	case replace:
		err = u.replaceBinary(ctx, binary.Path, file, policy)
	case u.result.NewPolicy:
		if err = trial(ctx, binary.Path, "", policy); err == nil {
			err = u.putPolicy(policy)
		}
	}
	switch {
	case err == nil:
		u.joined.Policy = offer.Policy.SHA256
	case replace || !u.result.NewBinary || !errors.Is(err, errUnreadablePolicy):
	case u.result.Upgrade != "":
		return fmt.Errorf("%w\nIt is meant for guard %s: run `%s`", err, offer.Version, u.result.Upgrade)
	case u.result.Held:
		return fmt.Errorf("%w\nIt is meant for guard %s, which was rolled back on this machine; ask the publisher for a new release", err, offer.Version)
	default:
		// On joining, a binary that is too old for the policy is replaced after all.
		return u.apply(ctx, manifest, everything)
	}
	return err
}

func (u *update) compare(binary installer.Binary, offer channel.Offer) error {
	content, err := os.ReadFile(binary.Path)
	if err != nil {
		return err
	}
	installed, wanted := channel.Hash(content), offer.Binaries[platform].SHA256
	if u.joined.Held != wanted || installed == wanted {
		u.joined.Held = ""
	}
	u.joined.Status.Version, u.joined.Status.PolicyHash = offer.Version, offer.Policy.SHA256
	// A binary that is broken has no version, and is replaced like any other.
	from, _ := u.SelfTest(binary.Path)
	u.result = Result{From: from, To: offer.Version, NewBinary: installed != wanted, Held: u.joined.Held != "", Upgrade: binary.Upgrade}
	if binary.Manager != "" || wanted == "" {
		// It was built elsewhere, so only its version can be compared.
		u.result.NewBinary = from != offer.Version
	}
	policy, err := os.ReadFile(u.file(guard.TeamPolicyName))
	if offer.Policy.Name == "" {
		// A policy that no channel put there stays.
		u.result.NewPolicy = u.joined.Policy != "" && err == nil
	} else {
		u.result.NewPolicy = err != nil || channel.Hash(policy) != offer.Policy.SHA256
	}
	return nil
}

// fetchPolicy returns the offer's policy, or nil when it has none.
func (u *update) fetchPolicy(ctx context.Context, offer channel.Offer) ([]byte, error) {
	switch {
	case offer.Policy.Name == "":
		return nil, nil
	case !u.result.NewPolicy:
		return os.ReadFile(u.file(guard.TeamPolicyName))
	}
	quiet := u.source
	quiet.Progress = nil
	policy, err := quiet.File(ctx, offer.Policy)
	return append([]byte{}, policy...), err
}

func (c Client) putPolicy(policy []byte) error { return putFile(c.file(guard.TeamPolicyName), policy) }

// putFile removes the file when content is nil.
func putFile(name string, content []byte) error {
	if content != nil {
		return installer.WriteFile(name, content, 0o644)
	}
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (u *update) replaceBinary(ctx context.Context, target string, file channel.File, policy []byte) error {
	content, err := u.source.File(ctx, file)
	if err != nil {
		return err
	}
	if !builtFor(content, runtime.GOOS, runtime.GOARCH) {
		return fmt.Errorf("%s is another platform's binary, and not for %s; tell the publisher", file.Name, platform)
	}
	defer func() { _ = os.Remove(stagedName(target)) }()
	if err := stage(target, content, file.SHA256); err != nil {
		return err
	}
	if err := trial(ctx, stagedName(target), u.result.To, policy); err != nil {
		return err
	}
	// A settings file that the old binary can't mend either must not hold back every release.
	known, _ := u.Register(installer.RegisterOptions{})
	outgoing, _ := os.ReadFile(u.file(guard.TeamPolicyName))
	if err := putFile(u.file(previousPolicyName), outgoing); err != nil {
		return err
	}
	if err := commit(target); err != nil {
		return err
	}
	if err = u.registerWith(ctx, u.Binary().Path, known); err == nil && u.result.NewPolicy {
		err = u.putPolicy(policy)
	}
	if err != nil {
		undone := restore(target)
		if undone == nil {
			undone = u.registerWith(context.WithoutCancel(ctx), u.Binary().Path, known)
		}
		return errors.Join(fmt.Errorf("guard %s was rolled back: %w", u.result.To, err), undone)
	}
	return nil
}
