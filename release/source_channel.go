package release

import (
	"errors"
	"fmt"
	"time"
)

// channelSources describes the channel that is being joined, the one that was joined, and that for all users
// where it sets this install's rules.
func (p policySlot) channelSources() []policySource {
	sources := p.pendingSources()
	joined, err := p.subscription()
	switch {
	case errors.Is(err, ErrNoChannel) && p.System:
		return sources
	case errors.Is(err, ErrNoChannel):
		return append(sources, p.forAllUsers().channelSources()...)
	case err != nil:
		damaged := &problem{cause: "updates have stopped", detail: err.Error(), fix: "join the channel again"}
		return append(sources, policySource{slot: p, file: p.File(subscriptionName), damaged: damaged})
	}
	own := policySource{slot: p, file: p.File(subscriptionName), delivered: joined.Policy}
	own.freshness, own.stale = p.channelFreshness(joined)
	outranker := p.outranker(channelRank)
	if outranker == "" {
		return append(sources, own)
	}
	forAllUsers := p.forAllUsers()
	theirs, _ := forAllUsers.subscription() // Their policy may come from a repository.
	// Two installs on one channel differ only until both have synced.
	if joined.Policy != "" && !forAllUsers.holds(joined.Policy) && joined.Location != theirs.Location {
		own.outranked = &problem{
			cause: outranker + " is in force, and your channel's is not",
			fix:   "have an administrator add your channel's rules to it",
		}
	}
	return append(sources, own, policySource{slot: forAllUsers, delivered: theirs.Policy})
}

func (p policySlot) channelFreshness(joined subscription) (freshness, *problem) {
	status := joined.Status
	fresh := freshness{checked: status.Checked, failure: status.Error, expired: time.Now().After(status.Expires)}
	holds := "the rules still apply, but may be stale: last confirmed on " + fresh.date()
	if fresh.days() >= 2 {
		holds += fmt.Sprintf(", %d days ago", fresh.days())
	}
	stale := &problem{
		file:   joined.Location,
		cause:  "updates are not arriving; " + holds,
		detail: status.Error,
		fix:    p.retryAdvice(joined.Needs),
	}
	if status.Error == "" && !joined.NotBefore.IsZero() {
		stale.detail = "the last attempt met GitHub's rate limit"
	}
	if fresh.expired {
		stale.cause = "the channel expired on " + status.Expires.Local().Format(time.DateOnly) + "; " + holds
		stale.fix = "run `guard update`; if it fails, ask the publisher to renew the channel"
	}
	return fresh, stale
}

func (p policySlot) pendingSources() []policySource {
	pending, err := p.pendingJoin()
	if pending == nil && err == nil {
		return nil
	}
	missing := &problem{
		cause: "joining the team's channel failed, so its rules are missing",
		fix:   "run `guard install --channel URL --root-key root.pub`",
	}
	switch {
	case err != nil:
		missing.detail = "this file can't be read: " + err.Error()
	case pending.canRetry():
		missing.detail = pending.Location + ": " + pending.Error
		missing.fix = p.retryAdvice(pending.Needs)
	default:
		missing.detail = pending.Error
	}
	missing.fix += "; to give up on that channel, delete this file"
	return []policySource{{slot: p, file: p.File(pendingJoinName), missing: missing}}
}
