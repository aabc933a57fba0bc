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

	"guard/installer"
	"guard/release/internal/channel"
	"guard/release/internal/keys"
)

// keptReleases is how many earlier releases a manifest lists, and so how far BackTo reaches.
const keptReleases = 10

// draft is a manifest in the making, with the files that the channel does not have yet.
type draft struct {
	Publication
	manifest channel.Manifest
	files    map[string][]byte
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

func (d *draft) summary(list channel.KeyList, before channel.Manifest) Published {
	manifest := d.manifest
	published := Published{
		Sequence: manifest.Sequence, Version: manifest.Current.Version, HasPolicy: manifest.Current.Policy.Name != "",
		Rollout: manifest.Rollout, URL: manifest.URL, Expires: manifest.Expires, KeysExpire: list.Expires,
	}
	published.Platforms = slices.Sorted(maps.Keys(manifest.Current.Binaries))
	published.NewPolicy = manifest.Current.Policy.SHA256 != before.Current.Policy.SHA256
	had := cmp.Or(before.Previous, &before.Current).Binaries
	published.Dropped = slices.DeleteFunc(slices.Sorted(maps.Keys(had)), func(platform string) bool { return slices.Contains(published.Platforms, platform) })
	if manifest.Previous != nil {
		published.PreviousVersion = manifest.Previous.Version
	}
	return published
}
