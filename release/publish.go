package release

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aead.dev/minisign"
	"github.com/gofrs/flock"

	"guard/installer"
	"guard/release/internal/channel"
	"guard/release/internal/keys"
	"guard/release/internal/transport"
)

// keptReleases is how many earlier releases a manifest lists, and so how far BackTo reaches.
const keptReleases = 10

// Publication is one run of `guard release publish`. With none of Dist, BackTo,
// Policy and Rollout it only renews the expiry.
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
	Rollout  *int
	Lifetime time.Duration
	// Adopt continues from a manifest that was signed elsewhere, by a key that has since been revoked.
	Adopt bool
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
	// Dropped are the platforms that the release before had, and this one lacks.
	Dropped         []string
	HasPolicy       bool
	Rollout         int
	PreviousVersion string
	URL             string
	// KeysExpire is when the root key will be needed again.
	Expires, KeysExpire time.Time
}

// draft is a manifest in the making, with the files that the channel does not have yet.
type draft struct {
	Publication
	manifest channel.Manifest
	files    map[string][]byte
}

// Publish writes the files first and the manifest last, and removes nothing, so
// that a client sees the old release or the new one whenever it looks.
func (p Publication) Publish(ctx context.Context) (Published, error) {
	folder := p.Keys.folder()
	root, list, signedList, err := folder.List()
	if err != nil {
		return Published{}, err
	}
	if err := p.check(list); err != nil {
		return Published{}, err
	}
	// The lock is on a file that is never replaced, and that needs no write access.
	lock := flock.New(filepath.Join(p.Keys.Dir, keys.Root+".pub"), flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return Published{}, err
	}
	defer func() { _ = lock.Close() }()
	next := draft{Publication: p, files: map[string][]byte{}}
	if next.manifest, err = p.lastManifest(ctx, root, list); err != nil {
		return Published{}, err
	}
	before := next.manifest.Current
	if err := next.compose(ctx); err != nil {
		return Published{}, err
	}
	key, err := folder.Private(keys.Signing)
	if err != nil {
		return Published{}, err
	}
	if !slices.ContainsFunc(list.Keys, func(listed minisign.PublicKey) bool { return listed.Equal(key.Public()) }) {
		return Published{}, errors.New("signing.key is revoked or is not on the root's list; run `guard release rotate`")
	}
	highest, _ := folder.Ledger(nil)
	manifest, now := &next.manifest, time.Now().UTC().Truncate(time.Second)
	manifest.Header = channel.NewManifestHeader(max(highest, manifest.Sequence)+1, now.Add(p.Lifetime))
	manifest.KeyList, manifest.Published = list.Sequence, now
	signed, err := channel.Sign(key, channel.ManifestName, manifest)
	if err != nil {
		return Published{}, err
	}
	folder.Note(manifest.Sequence, signed.Content)
	return next.summary(list, before), next.write(root, signedList, signed)
}

func (p Publication) check(list channel.KeyList) error {
	switch {
	case transport.IsURL(p.To):
		return errors.New("--to is a folder; publish there, copy it to the server, and give its address with --url")
	case isInside(p.Keys.Dir, p.To):
		return errors.New("the key folder is inside the channel, which would publish the secret keys; keep the two apart")
	case p.Rollout != nil && (*p.Rollout < 0 || *p.Rollout > 100):
		return errors.New("--rollout is a percentage, from 0 to 100")
	case time.Now().After(list.Expires):
		return errors.New("the list of signing keys has expired; run `guard release rotate`")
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

// lastManifest returns the channel's manifest if it is the publisher's own: what it holds is about to be signed again.
func (p Publication) lastManifest(ctx context.Context, root minisign.PublicKey, list channel.KeyList) (manifest channel.Manifest, err error) {
	theirs, err := keyListIn(ctx, p.To, root)
	switch {
	case errors.Is(err, channel.ErrUnknownKey):
		return manifest, fmt.Errorf("%s is a channel of another root key; use its keys, or an empty folder", p.To)
	case theirs.Sequence > list.Sequence, theirs.Sequence == list.Sequence && !slices.Equal(keyIDs(theirs.Keys), keyIDs(list.Keys)):
		return manifest, fmt.Errorf("the channel has a later list of signing keys than %s; fetch the current key folder, or run `guard release rotate --to %s`", p.Keys.Dir, p.To)
	}
	signed, err := channel.Source{Location: p.To}.Document(ctx, channel.ManifestName)
	if _, ours := p.Keys.folder().Ledger(signed.Content); ours {
		return manifest, json.Unmarshal(signed.Content, &manifest)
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
	const startOver = "delete it, and publish again with --dist, --policy and --url"
	revoked, revokedErr := signed.Manifest(theirs)
	switch {
	case revokedErr != nil:
		return manifest, fmt.Errorf("the channel's %w; %s", err, startOver)
	case !p.Adopt:
		return manifest, fmt.Errorf("the channel's %s (release %s, published %s) was signed elsewhere, by a key that is now revoked.\n"+
			"If it is yours, run `guard release publish --adopt`. If the key was stolen, %s",
			channel.ManifestName, revoked.Current.Version, revoked.Published.Format(time.DateTime+" MST"), startOver)
	}
	return revoked, nil
}

func (d *draft) compose(ctx context.Context) error {
	manifest := &d.manifest
	if d.Name != "" && manifest.Channel != "" && d.Name != manifest.Channel {
		return fmt.Errorf("this channel is named %q, which its machines have pinned; publish %q to another folder", manifest.Channel, d.Name)
	}
	manifest.Channel, manifest.URL = cmp.Or(d.Name, manifest.Channel, "stable"), cmp.Or(d.URL, manifest.URL)
	before := manifest.Current
	if err := d.chooseRelease(ctx); err != nil {
		return err
	}
	if d.Policy != "" {
		content, err := readPolicy(d.Policy)
		if err != nil {
			return err
		}
		manifest.Current.Policy = d.add("policy-"+channel.Hash(content)[:12], ".toml", content)
	}
	if err := d.stage(before); err != nil {
		return err
	}
	if before.Version != "" && before.Version != manifest.Current.Version {
		manifest.History = slices.DeleteFunc(manifest.History, func(offer channel.Offer) bool { return offer.Version == before.Version })
		manifest.History = slices.Insert(manifest.History[:min(len(manifest.History), keptReleases-1)], 0, before)
	}
	if d.Dist == "" && d.BackTo == "" && d.Policy == "" {
		return nil
	}
	err := d.try(ctx, manifest.Current)
	if err == nil && manifest.Previous != nil && manifest.Previous.Policy == manifest.Current.Policy {
		err = d.try(ctx, *manifest.Previous)
	}
	if errors.Is(err, errUnreadablePolicy) {
		return fmt.Errorf("%w\nGive one that it can read with --policy", err)
	}
	return err
}

// chooseRelease keeps the newest policy, unless it calls off a rollout.
func (d *draft) chooseRelease(ctx context.Context) error {
	current, previous := &d.manifest.Current, d.manifest.Previous
	switch wanted := strings.TrimPrefix(d.BackTo, "v"); {
	case d.Dist != "":
		version, binaries, err := readDist(d.Dist)
		current.Version, current.Binaries = version, map[string]channel.File{}
		for platform, content := range binaries {
			base, extension := binaryFileName(version, platform)
			current.Binaries[platform] = d.add(base, extension, content)
		}
		return err
	case previous != nil && wanted == previous.Version:
		// Calling off a rollout must not hand its policy to everyone.
		*current = *previous
	case wanted != "":
		var versions []string
		for _, offer := range d.manifest.History {
			if versions = append(versions, offer.Version); offer.Version == wanted {
				current.Version, current.Binaries = offer.Version, offer.Binaries
				return d.stillHas(ctx, offer)
			}
		}
		return fmt.Errorf("%s is not among the channel's earlier releases (%s); publish its dist folder instead", wanted, cmp.Or(strings.Join(versions, ", "), "none"))
	case current.Version == "":
		return errors.New("the channel has no release yet; give --dist")
	}
	return nil
}

func (d *draft) stillHas(ctx context.Context, offer channel.Offer) error {
	for _, file := range offer.Binaries {
		if _, err := (channel.Source{Location: d.To}).File(ctx, file); err != nil {
			return fmt.Errorf("%w; publish the dist folder of %s instead", err, offer.Version)
		}
	}
	return nil
}

// stage decides who gets the change. During a rollout the other machines keep what they had before it began.
func (d *draft) stage(before channel.Offer) error {
	manifest := &d.manifest
	switch {
	case d.Rollout == nil && d.Dist == "" && d.BackTo == "":
		if manifest.Previous != nil && d.Policy != "" {
			manifest.Previous.Policy = manifest.Current.Policy
		}
	case d.Rollout == nil || *d.Rollout == 100:
		manifest.Rollout, manifest.Previous = 100, nil
	case before.Version == "":
		return errors.New("the first release goes to every machine; leave out --rollout")
	case manifest.Previous == nil && d.Dist == "" && d.BackTo == "" && d.Policy == "":
		return errors.New("no rollout is under way; start one with --dist or --policy, or go back with --back-to")
	default:
		manifest.Rollout, manifest.Previous = *d.Rollout, cmp.Or(manifest.Previous, &before)
	}
	return nil
}

// add never reuses a name for other content, which a client may be downloading.
func (d *draft) add(base, extension string, content []byte) channel.File {
	file := channel.File{Name: base + extension, Size: int64(len(content)), SHA256: channel.Hash(content)}
	if present, err := os.ReadFile(filepath.Join(d.To, file.Name)); err == nil && !bytes.Equal(present, content) {
		file.Name = base + "_" + file.SHA256[:8] + extension
	}
	d.files[file.Name] = content
	return file
}

func (d *draft) write(root minisign.PublicKey, list, manifest channel.Signed) error {
	scripts, err := d.bootstrapScripts(root)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(d.To, 0o755); err != nil {
		return err
	}
	for name, content := range d.files {
		if err := installer.WriteFile(filepath.Join(d.To, name), content, 0o644); err != nil {
			return err
		}
	}
	if err := keys.WriteSigned(d.To, channel.KeyListName, list); err != nil {
		return err
	}
	if err := keys.WriteSigned(d.To, channel.ManifestName, manifest); err != nil {
		return err
	}
	for name, content := range scripts {
		err = errors.Join(err, installer.WriteFile(filepath.Join(d.To, name), content, 0o755))
	}
	return err
}

func (d *draft) summary(list channel.KeyList, before channel.Offer) Published {
	manifest := d.manifest
	published := Published{
		Sequence: manifest.Sequence, Version: manifest.Current.Version, HasPolicy: manifest.Current.Policy.Name != "",
		Rollout: manifest.Rollout, URL: manifest.URL, Expires: manifest.Expires, KeysExpire: list.Expires,
	}
	published.Platforms = slices.Sorted(maps.Keys(manifest.Current.Binaries))
	published.Dropped = slices.DeleteFunc(slices.Sorted(maps.Keys(before.Binaries)), func(platform string) bool { return slices.Contains(published.Platforms, platform) })
	if manifest.Previous != nil {
		published.PreviousVersion = manifest.Previous.Version
	}
	return published
}
