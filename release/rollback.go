package release

import (
	"context"
	"errors"
	"os"

	"guard/guard"
	"guard/installer"
	"guard/release/internal/channel"
)

// Rollback restores the previous binary, and stays there until the channel offers another release.
func (c Client) Rollback(ctx context.Context) (result Result, err error) {
	joined, unlock, err := c.begin()
	if err != nil {
		return result, err
	}
	defer unlock()
	binary, err := c.installedBinary()
	if err != nil {
		return result, err
	}
	if _, err := os.Stat(previousName(binary.Path)); err != nil {
		return result, errors.New("there is no previous binary to go back to; the publisher can name an older release with `guard release publish --back-to`")
	}
	outgoing, err := os.ReadFile(binary.Path)
	if err != nil {
		return result, err
	}
	joined.Held = channel.Hash(outgoing)
	result.From, _ = c.SelfTest(binary.Path)
	policy, _ := os.ReadFile(c.file(guard.TeamPolicyName))
	// The newest policy stays unless the older binary can't read it.
	if err = trial(ctx, previousName(binary.Path), "", policy); errors.Is(err, errUnreadablePolicy) {
		joined.Policy = ""
		if policy, _ = os.ReadFile(c.file(previousPolicyName)); policy != nil {
			joined.Policy = channel.Hash(policy)
		}
		err, result.NewPolicy = c.putPolicy(policy), true
	}
	if err == nil {
		err = c.save(joined)
	}
	if err != nil {
		return result, err
	}
	known, _ := c.Register(installer.RegisterOptions{})
	if err := restore(binary.Path); err != nil {
		return result, err
	}
	result.To, _ = c.SelfTest(binary.Path)
	return result, c.registerWith(ctx, c.Binary().Path, known)
}
