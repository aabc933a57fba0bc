package release

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aead.dev/minisign"

	"guard/guard/authoring"
	"guard/internal/files"
	"guard/release/internal/channel"
	"guard/release/internal/keys"
)

// keptReleases is how many earlier releases a manifest lists, and so how far BackTo reaches.
const keptReleases = 10

const defaultChannelName = "stable"

// draft is a manifest in the making, with the files that the channel does not have yet.
type draft struct {
	request  Publication
	manifest channel.Manifest
	files    map[string][]byte
	// newer is the manifest that the machines have if the folder was restored or lost, and empty otherwise.
	newer keys.Entry
	// notices are those of `guard test` on the policy that the request names.
	notices []string
}

// compose applies the request to the channel's last manifest, and tests the result.
func (d *draft) compose(ctx context.Context) error {
	manifest, request := &d.manifest, d.request
	if request.Name != "" && manifest.Channel != "" && request.Name != manifest.Channel {
		return fmt.Errorf("this channel is named %q, which its machines have pinned; publish %q to another folder",
			manifest.Channel, request.Name)
	}
	manifest.Channel = cmp.Or(request.Name, manifest.Channel, defaultChannelName)
	manifest.URL = cmp.Or(request.URL, manifest.URL)
	before := manifest.Current
	err := d.chooseRelease(ctx)
	if err != nil {
		return err
	}
	if request.Policy != "" {
		content, err := d.readPolicy(request.Policy)
		if err != nil {
			return err
		}
		manifest.Current.Policy = d.add("policy-"+channel.Hash(content)[:12], ".toml", content)
	}
	err = d.setRollout(before)
	if err != nil {
		return err
	}
	err = cmp.Or(d.checkNothingGoesBack(), d.checkNoRolloutFromBackup())
	if err != nil {
		return err
	}
	if before.Version != "" && before.Version != manifest.Current.Version {
		d.addToHistory(before)
	}
	if !request.changesOffer() {
		return nil
	}
	return d.testOffers(ctx)
}

// readPolicy returns a team policy that passes `guard test`.
func (d *draft) readPolicy(file string) ([]byte, error) {
	report, err := authoring.TestTeamPolicy(file)
	if err != nil {
		return nil, err
	}
	if !report.OK() {
		return nil, fmt.Errorf("the policy fails `guard test`:\n%s", strings.Join(report.Problems, "\n"))
	}
	d.notices = report.Notices
	return os.ReadFile(file)
}

func (d *draft) addToHistory(release channel.Offer) {
	others := slices.DeleteFunc(d.manifest.History, func(offer channel.Offer) bool {
		return offer.Version == release.Version
	})
	others = others[:min(len(others), keptReleases-1)]
	d.manifest.History = slices.Insert(others, 0, release)
}

// chooseRelease sets the release that the channel offers. The newest policy stays, unless a rollout is called off.
func (d *draft) chooseRelease(ctx context.Context) error {
	previous := d.manifest.Previous
	backTo := strings.TrimPrefix(d.request.BackTo, "v")
	switch {
	case d.request.Dist != "":
		return d.useDist()
	case previous != nil && backTo == previous.Version:
		// Calling off a rollout must not hand its policy to everyone.
		d.manifest.Current = *previous
	case backTo != "":
		return d.useEarlierRelease(ctx, backTo)
	case d.manifest.Sequence == 0 && d.request.Policy == "":
		return errors.New("the channel has no release yet; give --dist, or --policy for a policy alone")
	}
	return nil
}

func (d *draft) useDist() error {
	version, binaries, err := readDist(d.request.Dist)
	if err != nil {
		return err
	}
	current := &d.manifest.Current
	current.Version = version
	current.Binaries = map[string]channel.File{}
	for platform, content := range binaries {
		base, extension := binaryFileName(version, platform)
		current.Binaries[platform] = d.add(base, extension, content)
	}
	return nil
}

func (d *draft) useEarlierRelease(ctx context.Context, version string) error {
	var known []string
	for _, offer := range d.manifest.History {
		if offer.Version == version {
			d.manifest.Current.Version = offer.Version
			d.manifest.Current.Binaries = offer.Binaries
			return d.checkFilesRemain(ctx, offer)
		}
		known = append(known, offer.Version)
	}
	return fmt.Errorf("%s is not among the channel's earlier releases (%s); publish its dist folder instead",
		version, cmp.Or(strings.Join(known, ", "), "none"))
}

func (d *draft) checkFilesRemain(ctx context.Context, offer channel.Offer) error {
	folder := channel.Source{Location: d.request.To}
	for _, file := range offer.Binaries {
		_, err := folder.File(ctx, file)
		if err != nil {
			return fmt.Errorf("%w; publish the dist folder of %s instead", err, offer.Version)
		}
	}
	return nil
}

// add takes a file into the draft. It never reuses a name for other content, which a client may be downloading.
func (d *draft) add(base, extension string, content []byte) channel.File {
	file := channel.File{Name: base + extension, Size: int64(len(content)), SHA256: channel.Hash(content)}
	present, err := os.ReadFile(filepath.Join(d.request.To, file.Name))
	if err == nil && !bytes.Equal(present, content) {
		file.Name = base + "_" + file.SHA256[:8] + extension
	}
	d.files[file.Name] = content
	return file
}

// write puts the new files into the channel before the manifest that names them.
func (d *draft) write(root minisign.PublicKey, list, manifest channel.Signed) error {
	dir := d.request.To
	scripts, err := d.bootstrapScripts(root)
	if err != nil {
		return err
	}
	err = os.MkdirAll(dir, 0o755)
	if err != nil {
		return err
	}
	for name, content := range d.files {
		err = files.WriteFile(filepath.Join(dir, name), content, 0o644)
		if err != nil {
			return err
		}
	}
	err = keys.WriteSigned(dir, channel.KeyListName, list)
	if err != nil {
		return err
	}
	err = keys.WriteSigned(dir, channel.ManifestName, manifest)
	if err != nil {
		return err
	}
	for name, content := range scripts {
		err = errors.Join(err, files.WriteFile(filepath.Join(dir, name), content, 0o755))
	}
	return err
}

func (d *draft) summary(list channel.KeyList, before channel.Manifest) Published {
	manifest := d.manifest
	published := Published{
		Sequence:   manifest.Sequence,
		Version:    manifest.Current.Version,
		Platforms:  slices.Sorted(maps.Keys(manifest.Current.Binaries)),
		HasPolicy:  manifest.Current.Policy.Name != "",
		NewPolicy:  manifest.Current.Policy.SHA256 != before.Current.Policy.SHA256,
		Rollout:    manifest.Rollout,
		Named:      len(manifest.First),
		URL:        manifest.URL,
		Expires:    manifest.Expires,
		KeysExpire: list.Expires,
	}
	if d.newer.Sequence > 0 {
		published.NewPolicy = manifest.Current.Policy.Name != d.newer.Policy
	}
	earlierBinaries := cmp.Or(before.Previous, &before.Current).Binaries
	for _, platform := range slices.Sorted(maps.Keys(earlierBinaries)) {
		if !slices.Contains(published.Platforms, platform) {
			published.Dropped = append(published.Dropped, platform)
		}
	}
	if manifest.Previous != nil {
		published.PreviousVersion = manifest.Previous.Version
	}
	return published
}
