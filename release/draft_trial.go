package release

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"guard/release/internal/channel"
)

// testOffers runs each release that would get the newest policy.
func (d *draft) testOffers(ctx context.Context) error {
	current, previous := d.manifest.Current, d.manifest.Previous
	err := d.testOffer(ctx, current)
	if err == nil && previous != nil && previous.Policy == current.Policy {
		err = d.testOffer(ctx, *previous)
	}
	if isUnreadablePolicy(err) {
		return fmt.Errorf("%w\nGive one that it can read with --policy", err)
	}
	return err
}

// testOffer puts an offer on trial with its binary for the publisher's own platform.
func (d *draft) testOffer(ctx context.Context, offer channel.Offer) error {
	if offer.Version == "" {
		// There is no release to try. Each machine tests the policy with its own binary.
		return nil
	}
	policy, err := d.read(ctx, offer.Policy)
	if err != nil {
		return err
	}
	file, runsHere := offer.Binaries[platform]
	if !runsHere {
		// The running guard has read the policy, which is enough only if it is the same version.
		if policy != nil && offer.Version != d.request.OwnVersion {
			return fmt.Errorf("release %s has no binary for %s, so nothing shows that it can read the policy; "+
				"publish with guard %[1]s", offer.Version, platform)
		}
		return nil
	}
	content, err := d.read(ctx, file)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "guard-publish-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, file.Name)
	err = os.WriteFile(binary, content, 0o700)
	if err != nil {
		return err
	}
	return strictTrial(ctx, binary, offer.Version, policy)
}

// read returns a file of the draft or of the channel, and nil for an entry that names none.
func (d *draft) read(ctx context.Context, file channel.File) ([]byte, error) {
	content, isNew := d.files[file.Name]
	if isNew || file.Name == "" {
		return content, nil
	}
	return channel.Source{Location: d.request.To}.File(ctx, file)
}
