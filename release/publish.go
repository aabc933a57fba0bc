package release

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"aead.dev/minisign"

	"guard/internal/files"
	"guard/release/internal/channel"
	"guard/release/internal/keys"
	"guard/release/internal/transport"
)

// Publication is one run of `guard release publish`. With none of Dist, BackTo,
// Policy, Rollout and First it only renews the expiry.
type Publication struct {
	Keys Keys
	// To is the channel's folder, and URL the address at which it is served.
	To, URL string
	// Name tells this channel from others with the same keys.
	Name string
	// Dist is goreleaser's folder. BackTo is instead a version that the channel has held.
	Dist, BackTo string
	Policy       string
	// Rollout is the percentage of machines that get the change. Nil means all
	// of them for a release, and leaves a rollout under way as it is otherwise.
	Rollout *int
	// First holds the rollout codes of installs that get the change whatever the percentage.
	// Nil keeps those of a rollout under way. With a change and no Rollout, nobody else gets it.
	First    []string
	Lifetime time.Duration
	// Adopt continues from a manifest that was signed elsewhere, by a key that has since been revoked.
	Adopt bool
	// Restored continues from a folder that is older than what the keys have signed.
	Restored bool
	// DryRun makes every check, and neither signs nor writes anything.
	DryRun bool
	// Announce, if set, is told of the changes before anything is signed.
	Announce func(Changes)
	// Templates holds install.sh and install.ps1.
	Templates fs.FS
	// OwnVersion is that of the running guard.
	OwnVersion string
}

// Published describes the manifest that was written.
type Published struct {
	Sequence  int64
	Version   string
	Platforms []string
	// Dropped are the platforms that some machines' release had, and this one lacks.
	Dropped              []string
	HasPolicy, NewPolicy bool
	Rollout              int
	// Named is how many installs go first by their rollout codes.
	Named           int
	PreviousVersion string
	URL             string
	// KeysExpire is when the root key will be needed again.
	Expires, KeysExpire time.Time
}

// Publish writes the files first and the manifest last, and removes nothing, so
// that a client sees the old release or the new one whenever it looks.
func (p Publication) Publish(ctx context.Context) (Published, error) {
	folder := p.Keys.folder()
	root, list, signedList, err := folder.List()
	if err != nil {
		return Published{}, err
	}
	err = p.check(list)
	if err != nil {
		return Published{}, err
	}
	// The lock is on a file that is never replaced, and that needs no write access.
	unlock, err := files.LockExisting(ctx, filepath.Join(p.Keys.Dir, keys.Root+".pub"))
	if err != nil {
		return Published{}, err
	}
	defer unlock()
	next := draft{request: p, files: map[string][]byte{}}
	next.manifest, err = p.lastManifest(ctx, root, list)
	if err != nil {
		return Published{}, err
	}
	before := next.manifest
	ledger := folder.Ledger()
	next.newer = p.newerThanFolder(ledger, before)
	err = next.checkNotOutdated()
	if err != nil {
		return Published{}, err
	}
	err = next.compose(ctx)
	if err != nil {
		return Published{}, err
	}
	if p.Announce != nil {
		p.Announce(next.changes(ctx, before, ledger))
	}
	now := time.Now().UTC().Truncate(time.Second)
	manifest := &next.manifest
	manifest.Header = channel.NewManifestHeader(max(ledger.Highest(), manifest.Sequence)+1, now.Add(p.Lifetime))
	manifest.KeyList = list.Sequence
	manifest.Published = now
	if p.DryRun {
		return next.summary(list, before), nil
	}
	signed, err := p.sign(*manifest, list)
	if err != nil {
		return Published{}, err
	}
	// The number is taken first. Only a manifest that has reached the folder counts as the channel's newest.
	entry := keys.Entry{Sequence: manifest.Sequence, Hash: channel.Hash(signed.Content)}
	folder.Record(entry)
	err = next.write(root, signedList, signed)
	if err != nil {
		return Published{}, err
	}
	if next.leftOut() != nil {
		// This empty folder is more likely a mistyped one, which must not put the real one out of date.
		return next.summary(list, before), nil
	}
	entry.Channel = manifest.Channel
	entry.Version = manifest.Current.Version
	entry.Policy = manifest.Current.Policy.Name
	folder.Record(entry)
	return next.summary(list, before), nil
}

func (p Publication) sign(manifest channel.Manifest, list channel.KeyList) (channel.Signed, error) {
	key, err := p.Keys.folder().Private(keys.Signing)
	if err != nil {
		return channel.Signed{}, err
	}
	isListed := slices.ContainsFunc(list.Keys, func(listed minisign.PublicKey) bool {
		return listed.Equal(key.Public())
	})
	if !isListed {
		return channel.Signed{}, errors.New("signing.key is revoked or is not on the root's list; " +
			"run `guard release rotate`")
	}
	return channel.Sign(key, channel.ManifestName, manifest)
}

func (p Publication) changesRelease() bool { return p.Dist != "" || p.BackTo != "" }

func (p Publication) changesOffer() bool { return p.changesRelease() || p.Policy != "" }

func (p Publication) check(list channel.KeyList) error {
	switch {
	case transport.IsURL(p.To):
		return errors.New("--to is a folder; publish there, copy it to the server, and give its address with --url")
	case isInside(p.Keys.Dir, p.To):
		return errors.New("the key folder is inside the channel, which would publish the secret keys; " +
			"keep the two apart")
	case p.Rollout != nil && (*p.Rollout < 0 || *p.Rollout > 100):
		return errors.New("--rollout is a percentage, from 0 to 100")
	case time.Now().After(list.Expires):
		return errors.New("the list of signing keys has expired; run `guard release rotate`")
	case channel.IsGitHub(p.URL):
		_, err := channel.ParseRepository(p.URL)
		return err
	case transport.IsURL(p.URL):
		_, err := transport.Check(p.URL)
		return err
	}
	return nil
}

func isInside(inner, outer string) bool {
	inner, _ = filepath.Abs(inner)
	outer, _ = filepath.Abs(outer)
	relative, err := filepath.Rel(outer, inner)
	return err == nil && filepath.IsLocal(relative)
}

// lastManifest returns the channel's manifest, or an empty one for a new channel.
// It must be the publisher's own, because what it holds is about to be signed again.
func (p Publication) lastManifest(ctx context.Context, root minisign.PublicKey, list channel.KeyList) (
	manifest channel.Manifest, err error,
) {
	channelList, err := p.channelKeyList(ctx, root, list)
	if err != nil {
		return manifest, err
	}
	signed, err := channel.Source{Location: p.To}.Document(ctx, channel.ManifestName)
	if p.Keys.folder().Ledger().Has(signed.Content) {
		err = json.Unmarshal(signed.Content, &manifest)
		return manifest, err
	}
	if signed.Content == nil && errors.Is(err, channel.ErrMissing) {
		return manifest, nil
	}
	if err == nil {
		manifest, err = signed.Manifest(list)
	}
	if err == nil {
		return manifest, nil
	}

	// No key that is in force has signed it. One that has since been revoked may have.
	const startOver = "delete it, and publish again with --dist, --policy and --url"
	revoked, revokedErr := signed.Manifest(channelList)
	if revokedErr != nil {
		return manifest, fmt.Errorf("the channel's %w; %s", err, startOver)
	}
	if !p.Adopt {
		return manifest, fmt.Errorf(
			"the channel's %s (release %s, published %s) was signed elsewhere, by a key that is now revoked.\n"+
				"If it is yours, run `guard release publish --adopt`. If the key was stolen, %s",
			channel.ManifestName, revoked.Current.Version, revoked.Published.Format(time.DateTime+" MST"), startOver)
	}
	return revoked, nil
}

// channelKeyList returns the channel's list of signing keys, which is empty for a new channel.
// It refuses a list that the publisher's own must not replace.
func (p Publication) channelKeyList(ctx context.Context, root minisign.PublicKey, own channel.KeyList) (
	channel.KeyList, error,
) {
	list, err := keyListIn(ctx, p.To, root)
	if errors.Is(err, channel.ErrUnknownKey) {
		return list, fmt.Errorf("%s is a channel of another root key; use its keys, or an empty folder", p.To)
	}
	diverged := list.Sequence == own.Sequence && !slices.Equal(keyIDs(list.Keys), keyIDs(own.Keys))
	if list.Sequence > own.Sequence || diverged {
		return list, fmt.Errorf("the channel has a later list of signing keys than %s; "+
			"fetch the current key folder, or run `guard release rotate --to %s`", p.Keys.Dir, p.To)
	}
	return list, nil
}
