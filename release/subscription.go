package release

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"guard/installer"
	"guard/release/internal/channel"
	"guard/release/internal/keys"
	"guard/release/internal/transport"
)

const (
	subscriptionVersion = 1
	tokenVariable       = "GUARD_CHANNEL_TOKEN"
	tokenName           = "channel-token"
)

// ErrNoChannel means that this machine has joined none.
var ErrNoChannel = errors.New("this machine has no channel; join one with `guard install --channel URL --root-key root.pub`")

// Client is a workstation's side of a channel.
type Client struct {
	installer.Installer
	// Progress hears how much of a download has arrived.
	Progress func(done, total int64)
	// patience shortens the wait for a stalled server, in tests.
	patience time.Duration
}

// Status is what a machine knows of its channel, without asking it.
type Status struct {
	// Bucket, from 0 to 99, is the machine's fixed place in every rollout.
	Bucket int `json:"bucket"`
	// Version and PolicyHash are what the last good manifest offers this machine, installed or not.
	Version    string `json:"version,omitempty"`
	PolicyHash string `json:"policy_hash,omitempty"`
	// Checked is the last success, and Attempted the last try, of which Error is the failure.
	Checked   time.Time `json:"checked,omitzero"`
	Attempted time.Time `json:"attempted,omitzero"`
	Error     string    `json:"error,omitempty"`
	Expires   time.Time `json:"expires,omitzero"`
}

// subscription is channel.json. The token has a file of its own, which others can't read.
type subscription struct {
	Version  int           `json:"version"`
	Location string        `json:"location"`
	Trust    channel.Trust `json:"trust"`
	Status   Status        `json:"status"`
	// Policy is the hash of the policy that was last installed.
	Policy string `json:"policy,omitempty"`
	// Held is the hash of a binary that was rolled back.
	Held string `json:"held,omitempty"`
}

func (c Client) file(name string) string { return filepath.Join(c.Dir(), name) }

func (c Client) load() (joined subscription, err error) {
	content, err := os.ReadFile(c.file("channel.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return joined, ErrNoChannel
	}
	if err == nil {
		err = json.Unmarshal(content, &joined)
	}
	if err == nil && joined.Version > subscriptionVersion {
		err = errors.New("a newer guard wrote it")
	}
	if err != nil {
		return joined, fmt.Errorf("%s can't be read (%w); join again with `guard install --channel URL --root-key root.pub`", c.file("channel.json"), err)
	}
	return joined, nil
}

func (c Client) save(joined subscription) error {
	joined.Status.Expires = joined.Trust.Expires
	content, err := json.MarshalIndent(joined, "", "  ")
	if err != nil {
		return err
	}
	return installer.WriteFile(c.file("channel.json"), append(content, '\n'), 0o644)
}

func (c Client) source(location string) channel.Source {
	stored, _ := os.ReadFile(c.file(tokenName)) // A public channel has none.
	token := cmp.Or(c.Getenv(tokenVariable), string(stored))
	return channel.Source{Location: location, Token: strings.TrimSpace(token), Patience: c.patience, Progress: c.Progress}
}

// Status returns ErrNoChannel for a machine that has joined none.
func (c Client) Status() (Status, error) {
	joined, err := c.load()
	return joined.Status, err
}

// Location is the address or folder of this machine's channel, or "".
func (c Client) Location() string {
	joined, _ := c.load()
	return joined.Location
}

// IsPrivate reports whether this machine's channel takes a token.
func (c Client) IsPrivate() bool { return c.source("").Token != "" }

// Join pins a channel and its root key, given as a file or as the key itself,
// and fetches the team's policy. If anything fails, nothing is pinned.
func (c Client) Join(ctx context.Context, location, rootKey string) (Result, error) {
	joined, err := newSubscription(location, rootKey)
	if err != nil {
		return Result{}, err
	}
	unlock, err := c.Lock("update", lockPatience)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	source := c.source(joined.Location)
	earlier, _ := c.load()
	if earlier.Location != joined.Location {
		source.Token = strings.TrimSpace(c.Getenv(tokenVariable))
	}
	if earlier.Trust.Root.Equal(joined.Trust.Root) {
		joined.Status.Bucket = earlier.Status.Bucket
		// Joining the same channel again must not forget what has been seen.
		if earlier.Location == joined.Location {
			joined = earlier
		}
	}
	// The policy of a channel that the machine leaves goes with it.
	joined.Policy = earlier.Policy
	run := update{Client: c, joined: &joined, source: source}
	if err := run.fetchAndApply(ctx, policyOnly); err != nil {
		return Result{}, err
	}
	if err := c.keepToken(source.Token); err != nil {
		return Result{}, err
	}
	return run.result, c.record(joined, nil)
}

// keepToken stores a token that has worked, for the scheduled job, which has no variable to read it from.
func (c Client) keepToken(token string) error {
	if token == "" {
		return putFile(c.file(tokenName), nil)
	}
	if stored, _ := os.ReadFile(c.file(tokenName)); string(stored) == token {
		return nil
	}
	return installer.WriteFile(c.file(tokenName), []byte(token), 0o600)
}

func newSubscription(location, rootKey string) (subscription, error) {
	joined := subscription{Version: subscriptionVersion, Status: Status{Bucket: rand.IntN(100)}}
	root, err := keys.ParsePublic([]byte(rootKey))
	if err != nil {
		var text []byte
		if text, err = os.ReadFile(rootKey); err == nil {
			root, err = keys.ParsePublic(text)
		}
	}
	if joined.Trust.Root = root; err != nil {
		return joined, fmt.Errorf("--root-key %s: %w", rootKey, err)
	}
	if location = strings.TrimPrefix(location, "file://"); transport.IsURL(location) {
		joined.Location = strings.TrimRight(location, "/")
		_, err = transport.Check(location)
	} else {
		joined.Location, err = filepath.Abs(location)
	}
	return joined, err
}

// record saves the outcome of an attempt, and returns its failure.
func (c Client) record(joined subscription, failure error) error {
	joined.Status.Attempted, joined.Status.Error = time.Now().UTC().Truncate(time.Second), ""
	if failure == nil {
		joined.Status.Checked = joined.Status.Attempted
		return c.save(joined)
	}
	joined.Status.Error, _, _ = strings.Cut(failure.Error(), "\n")
	_ = c.save(joined) // The failure is the news, and may well be a full disk.
	return failure
}
