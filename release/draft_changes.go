package release

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"guard/guard/authoring"
	"guard/release/internal/channel"
	"guard/release/internal/keys"
)

// Changes is what a publish is about to do to the machines.
type Changes struct {
	// Policy has a line for each thing that the policy adds, drops, changes or loosens.
	Policy []string
	// Warnings are effects that the publisher may not have meant.
	Warnings []string
}

// newerThanFolder returns the channel's last manifest, which its machines have, if the folder is behind that.
// Otherwise the entry is empty.
func (p Publication) newerThanFolder(ledger keys.Ledger, manifest channel.Manifest) keys.Entry {
	newest := ledger.Newest(cmp.Or(manifest.Channel, p.Name, defaultChannelName))
	if newest.Sequence <= manifest.Sequence {
		return keys.Entry{}
	}
	return newest
}

// checkNotOutdated refuses to continue from a restored backup: under a new number, machines would accept its
// old release and policy.
func (d *draft) checkNotOutdated() error {
	manifest, newer := d.manifest, d.newer
	if d.request.Restored || manifest.Sequence == 0 || newer.Sequence == 0 {
		return nil
	}
	return fmt.Errorf("%s is out of date: it has manifest %d (%s), and these keys have since signed %d (%s).\n"+
		"Publishing from it would take the machines back. Copy the channel from its server, "+
		"or publish with --restored, and with the --dist and --policy that the machines should have.\n"+
		"If these keys sign several channels, give each further one a --name",
		d.request.To, manifest.Sequence, describeOffer(manifest.Current.Version, manifest.Current.Policy.Name),
		newer.Sequence, describeOffer(newer.Version, newer.Policy))
}

// leftOut returns the options without which the draft changes what machines have, although the request doesn't say so.
func (d *draft) leftOut() (options []string) {
	newer, current := d.newer, d.manifest.Current
	if newer.Sequence > 0 && newer.Version != current.Version && !d.request.changesRelease() {
		options = append(options, "--dist")
	}
	if newer.Sequence > 0 && newer.Policy != current.Policy.Name && d.request.Policy == "" {
		options = append(options, "--policy")
	}
	return options
}

// checkNothingGoesBack keeps --restored alone from doing what it is there to prevent.
func (d *draft) checkNothingGoesBack() error {
	options, current := d.leftOut(), d.manifest.Current
	if options == nil || !d.request.Restored {
		return nil
	}
	return fmt.Errorf("the machines have %s, and this would take them to %s; give the %s that they should have",
		describeOffer(d.newer.Version, d.newer.Policy), describeOffer(current.Version, current.Policy.Name),
		strings.Join(options, " and "))
}

// checkNoRolloutFromBackup is for the machines outside a rollout, which would get what the backup offers.
func (d *draft) checkNoRolloutFromBackup() error {
	previous := d.manifest.Previous
	if d.newer.Sequence == 0 || previous == nil {
		return nil
	}
	return fmt.Errorf("the machines outside the rollout would go back to the backup's %s; "+
		"first publish what every machine should have, with --rollout 100",
		describeOffer(previous.Version, previous.Policy.Name))
}

func describeOffer(version, policyFile string) string {
	return "release " + cmp.Or(version, "none") + ", " + cmp.Or(policyFile, "no policy")
}

// changes compares the draft with the manifest that it continues from.
func (d *draft) changes(ctx context.Context, before channel.Manifest, ledger keys.Ledger) Changes {
	changes := Changes{Warnings: d.notices}
	for _, warning := range []string{d.ledgerWarning(before, ledger), d.rolloutWarning(before)} {
		if warning != "" {
			changes.Warnings = append(changes.Warnings, warning)
		}
	}
	oldPolicy, oldErr := d.outgoingPolicy(ctx, before)
	newPolicy, newErr := d.read(ctx, d.manifest.Current.Policy)
	err := cmp.Or(oldErr, newErr)
	if err != nil {
		// Publishing is the cure for a lost policy, so this must not fail.
		changes.Warnings = append(changes.Warnings, "the policies can't be compared: "+err.Error())
		return changes
	}
	changes.Policy = authoring.TeamPolicyChanges(oldPolicy, newPolicy)
	if d.request.Policy == "" {
		// A policy that stays has not been tested again.
		changes.Warnings = append(changes.Warnings, authoring.TeamPolicyDoubts(newPolicy)...)
	}
	return changes
}

// outgoingPolicy returns the policy that the machines have, and that this publish ends.
func (d *draft) outgoingPolicy(ctx context.Context, before channel.Manifest) ([]byte, error) {
	if d.newer.Sequence > 0 {
		none := channel.File{}
		for _, policy := range []channel.File{d.manifest.Current.Policy, before.Current.Policy, none} {
			if policy.Name == d.newer.Policy {
				return d.read(ctx, policy)
			}
		}
		return nil, fmt.Errorf("this folder lacks the machines' %s, so any of their rules may be dropped; "+
			"a machine has a copy in its state folder, as team.toml", d.newer.Policy)
	}
	// The machines outside a rollout have the older policy, and it is theirs that ends when the change reaches them.
	if before.Previous != nil && d.manifest.OfferFor(lastBucket).Policy != before.Previous.Policy {
		return d.read(ctx, before.Previous.Policy)
	}
	return d.read(ctx, before.Current.Policy)
}

// ledgerWarning is about later manifests that checkNotOutdated lets pass.
func (d *draft) ledgerWarning(before channel.Manifest, ledger keys.Ledger) string {
	newer, current := d.newer, d.manifest.Current
	isSameOffer := newer.Version == current.Version && newer.Policy == current.Policy.Name
	if newer.Sequence > 0 && !isSameOffer {
		return fmt.Sprintf("machines that have manifest %d (%s) will change to %s", newer.Sequence,
			describeOffer(newer.Version, newer.Policy), describeOffer(current.Version, current.Policy.Name))
	}
	unplaced := ledger.Newest("")
	if before.Sequence > 0 && unplaced.Sequence > max(before.Sequence, newer.Sequence) {
		return fmt.Sprintf("these keys have signed manifest %d, and this folder has %d; "+
			"if it is a restored backup, publish the newest release and policy again",
			unplaced.Sequence, before.Sequence)
	}
	return ""
}

// rolloutWarning is about a change that passes a rollout by, although the request does not mention it.
func (d *draft) rolloutWarning(before channel.Manifest) string {
	request := d.request
	if before.Previous == nil || request.Rollout != nil || request.First != nil {
		return ""
	}
	advice := fmt.Sprintf("; with --rollout %d it goes only to the first group", before.Rollout)
	switch {
	case request.Dist != "":
		return "this ends the rollout under way, and gives the release to every machine" + advice
	case request.BackTo != "" && request.Policy == "" && d.manifest.Current.Policy != before.Previous.Policy:
		return "this ends the rollout under way, and gives its policy to every machine; to call it off, " +
			"first go back to " + before.Previous.Version
	case request.BackTo != "" || request.Policy == "":
		return ""
	case before.Previous.Version == before.Current.Version:
		return "this policy goes to every machine, which leaves the rollout under way nothing to try" + advice
	}
	return "this policy goes to every machine, also outside the rollout under way" + advice
}
