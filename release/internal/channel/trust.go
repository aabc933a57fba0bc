package channel

import (
	"context"
	"errors"
	"time"

	"aead.dev/minisign"

	"guard/release/internal/cause"
)

// Trust is what a machine remembers of a channel, so that it can't be taken back in time.
type Trust struct {
	Root minisign.PublicKey `json:"root_key"`
	Name string             `json:"name,omitempty"`
	// KeyList is the newest list's sequence, and the rest describes the newest manifest.
	KeyList         int64     `json:"key_list"`
	ManifestKeyList int64     `json:"manifest_key_list"`
	Manifest        int64     `json:"manifest"`
	ManifestHash    string    `json:"manifest_sha256,omitempty"`
	Expires         time.Time `json:"expires,omitzero"`
}

// Refresh returns the channel's verified manifest and advances the trust. A new
// key list is remembered even when the manifest then fails, so that a revocation sticks.
func (t *Trust) Refresh(ctx context.Context, source Source) (manifest Manifest, err error) {
	// A publish replaces a document and its signature in two steps, so a bad signature may be right a moment later.
	for wait := 50 * time.Millisecond; ; wait *= 2 {
		manifest, err = t.refresh(ctx, source)
		badSignature := errors.Is(err, ErrMismatch) || errors.Is(err, ErrUnknownKey)
		if !badSignature || wait > time.Second/2 {
			return manifest, err
		}
		time.Sleep(wait)
	}
}

func (t *Trust) refresh(ctx context.Context, source Source) (Manifest, error) {
	signed, err := source.Document(ctx, KeyListName)
	if err != nil {
		return Manifest{}, err
	}
	list, err := signed.KeyList(t.Root)
	switch {
	case err != nil:
		return Manifest{}, err
	case list.Sequence < t.KeyList:
		return Manifest{}, replayed(KeyListName, list.Sequence, t.KeyList)
	case time.Now().After(list.Expires):
		return Manifest{}, expired(KeyListName, list.Expires, "guard release rotate")
	}
	t.KeyList = list.Sequence
	signed, err = source.Document(ctx, ManifestName)
	if err != nil {
		return Manifest{}, err
	}
	manifest, err := signed.Manifest(list)
	hash := Hash(signed.Content)
	sameList := manifest.KeyList == t.ManifestKeyList
	switch {
	case err != nil:
		return Manifest{}, err
	case t.Name != "" && manifest.Channel != t.Name:
		return Manifest{}, cause.New("%s: it belongs to the channel %q, and this machine joined %q",
			ManifestName, manifest.Channel, t.Name)
	case manifest.KeyList < t.ManifestKeyList, sameList && manifest.Sequence <= t.Manifest && hash != t.ManifestHash:
		return Manifest{}, replayed(ManifestName, manifest.Sequence, t.Manifest)
	case time.Now().After(manifest.Expires):
		return Manifest{}, expired(ManifestName, manifest.Expires, "guard release publish")
	}
	t.Name = manifest.Channel
	t.ManifestKeyList = manifest.KeyList
	t.Manifest = manifest.Sequence
	t.ManifestHash = hash
	t.Expires = manifest.Expires
	if list.Expires.Before(t.Expires) {
		t.Expires = list.Expires
	}
	return manifest, nil
}

func replayed(name string, sequence, seen int64) error {
	return cause.New("%s: it is older than one already seen (sequence %d after %d): a replay, or a stale mirror",
		name, sequence, seen)
}

func expired(name string, when time.Time, command string) error {
	return cause.New("%s: it expired on %s; ask the publisher to run `%s`, or check this machine's clock",
		name, when.Format(time.DateOnly), command)
}
