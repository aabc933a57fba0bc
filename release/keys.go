// Package release gets guard and the team's policy from one publisher onto
// every workstation, through a channel of signed static files.
package release

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aead.dev/minisign"

	"guard/release/internal/channel"
	"guard/release/internal/keys"
)

// Keys is a publisher's key folder.
type Keys struct {
	Dir string
	// RootFile is root.key, when it is kept outside Dir.
	RootFile string
	// Channel is a channel's folder. Its key list counts when Dir's is older or lost.
	Channel string
	// Password asks for the password of the "root" or "signing" key; fresh is set
	// when the key is being made. When it is nil, Generate makes keys without one.
	Password func(key string, fresh bool) (string, error)
}

func (k Keys) folder() keys.Folder {
	return keys.Folder{Dir: k.Dir, RootFile: k.RootFile, Password: k.Password}
}

// Generate makes a root key, a signing key, and the root's list that names the signing key.
func (k Keys) Generate() error {
	folder := k.folder()
	for _, name := range []string{keys.Root + ".key", keys.Root + ".pub", keys.Signing + ".key"} {
		_, err := os.Lstat(filepath.Join(k.Dir, name))
		if err == nil {
			return fmt.Errorf("%s already holds keys, which were left alone; "+
				"`guard release rotate` replaces the signing key", k.Dir)
		}
	}
	root, err := folder.Generate(keys.Root)
	if err != nil {
		return err
	}
	signing, err := folder.Generate(keys.Signing)
	if err != nil {
		return err
	}
	err = folder.Store(keys.Root, root)
	if err != nil {
		return err
	}
	err = folder.Store(keys.Signing, signing)
	if err != nil {
		return err
	}
	return folder.SignList(root.Key, 1, []minisign.PublicKey{signing.Public})
}

// Rotate replaces the signing key, and revokes all earlier ones unless keepOld
// is set. It needs the root key, and not the old signing key. It returns the ids now in force.
func (k Keys) Rotate(keepOld bool) ([]string, error) {
	folder := k.folder()
	if !folder.IsEncrypted(keys.Root) {
		folder.Password = nil
	}
	return k.changeList(func(old []minisign.PublicKey) ([]minisign.PublicKey, error) {
		signing, err := folder.Generate(keys.Signing)
		if err != nil {
			return nil, err
		}
		if !keepOld {
			old = nil
		}
		return append(old, signing.Public), folder.Store(keys.Signing, signing)
	})
}

// Revoke takes one signing key off the list. It returns the ids now in force.
func (k Keys) Revoke(id string) ([]string, error) {
	return k.changeList(func(old []minisign.PublicKey) ([]minisign.PublicKey, error) {
		kept := slices.DeleteFunc(slices.Clone(old), func(key minisign.PublicKey) bool {
			return strings.EqualFold(strings.TrimLeft(keyID(key), "0"), strings.TrimLeft(id, "0"))
		})
		if len(kept) == len(old) {
			return nil, fmt.Errorf("%s is not on the list, which has %s", id, strings.Join(keyIDs(old), ", "))
		}
		if len(kept) == 0 {
			return nil, fmt.Errorf("%s is the only signing key; `guard release rotate` revokes and replaces it", id)
		}
		return kept, nil
	})
}

func (k Keys) changeList(change func([]minisign.PublicKey) ([]minisign.PublicKey, error)) ([]string, error) {
	folder := k.folder()
	root, err := folder.Private(keys.Root)
	if err != nil {
		return nil, err
	}
	list, err := k.newestList(root.Public().(minisign.PublicKey))
	if err != nil {
		return nil, err
	}
	inForce, err := change(list.Keys)
	if err != nil {
		return nil, err
	}
	return keyIDs(inForce), folder.SignList(root, list.Sequence+1, inForce)
}

// newestList returns the list with the highest sequence. Machines refuse a next list with a lower one.
func (k Keys) newestList(root minisign.PublicKey) (newest channel.KeyList, err error) {
	for _, dir := range []string{k.Dir, k.Channel} {
		if dir == "" {
			continue
		}
		list, err := keyListIn(context.Background(), dir, root)
		if errors.Is(err, channel.ErrUnknownKey) {
			return newest, fmt.Errorf("%s belongs to another root key", dir)
		}
		if err == nil && list.Sequence > newest.Sequence {
			newest = list
		}
	}
	if newest.Sequence == 0 {
		return newest, fmt.Errorf("%s has no valid %s; name the channel's folder with --to", k.Dir, channel.KeyListName)
	}
	return newest, nil
}

func keyListIn(ctx context.Context, dir string, root minisign.PublicKey) (channel.KeyList, error) {
	signed, err := channel.Source{Location: dir}.Document(ctx, channel.KeyListName)
	if err != nil {
		return channel.KeyList{}, err
	}
	return signed.KeyList(root)
}

func keyID(key minisign.PublicKey) string { return fmt.Sprintf("%016X", key.ID()) }

func keyIDs(list []minisign.PublicKey) (ids []string) {
	for _, key := range list {
		ids = append(ids, keyID(key))
	}
	return ids
}
