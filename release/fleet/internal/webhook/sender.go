// Package webhook tells a team what has changed in its fleet: in Slack, in Teams, or as plain JSON.
//
// The registry queues the events, and this package delivers them in order, each at least once.
package webhook

import (
	"context"
	"errors"
	"log"
	"time"

	"guard/release/fleet/internal/registry"
)

// Sender takes the outbox's events to a receiver.
type Sender struct {
	Outbox   *registry.Outbox
	Receiver *Receiver
	// Interval is the least time from one message to the next.
	Interval time.Duration
	Log      *log.Logger
}

// Run delivers until ctx ends.
func (s Sender) Run(ctx context.Context) {
	next := newPace(s.Interval, s.Receiver.format.batchSize)
	for sleep(ctx, next.wait) {
		count, err := s.deliver(ctx, next.batchSize)
		if ctx.Err() != nil {
			return
		}
		s.record(err)
		next.adjust(count, err)
	}
}

// deliver sends the oldest events as one message, and returns how many it tried.
func (s Sender) deliver(ctx context.Context, limit int) (int, error) {
	// A store that can't be written must not stop what is already queued.
	queueErr := s.Outbox.Queue()
	events, err := s.Outbox.Events(limit)
	if err != nil || len(events) == 0 {
		return 0, errors.Join(queueErr, err)
	}
	err = s.Receiver.send(ctx, events)
	if err != nil {
		return len(events), err
	}
	return len(events), s.Outbox.Delivered(len(events))
}

// record shows the outcome in the status, and logs it if it is a new one.
func (s Sender) record(err error) {
	failure := ""
	if err != nil {
		failure = err.Error()
	}
	changed := s.Outbox.SetFailure(failure)
	switch {
	case changed && err != nil:
		s.Log.Printf("warning: the webhook is failing, and will be tried again: %v", err)
	case changed:
		s.Log.Print("The webhook works again")
	}
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
