package webhook

import (
	"errors"
	"net/http"
	"strconv"
	"time"
)

const (
	// pollInterval is how often the queue is looked at, and so how long a first change waits for company.
	pollInterval = 5 * time.Second
	// longestBackoff counts in intervals.
	longestBackoff    = 10
	longestRetryAfter = time.Hour
)

// pace says when the next message is sent, and how many events it may hold.
type pace struct {
	wait      time.Duration
	batchSize int

	interval, poll time.Duration
	largestBatch   int
	// backoff is the wait after the next failure.
	backoff time.Duration
}

func newPace(interval time.Duration, largestBatch int) *pace {
	poll := min(interval, pollInterval)
	return &pace{
		wait: poll, batchSize: largestBatch,
		interval: interval, poll: poll, largestBatch: largestBatch, backoff: poll,
	}
}

// adjust takes the outcome of an attempt to send count events.
func (p *pace) adjust(count int, err error) {
	refused, _ := errors.AsType[statusError](err)
	switch {
	case err == nil:
		p.wait, p.backoff = p.poll, p.poll
		// A full batch has more behind it, which has waited already.
		if count == p.batchSize {
			return
		}
		// The queue is empty. A 413 that was a passing fault must not keep every later message small.
		p.batchSize = p.largestBatch
		if count > 0 {
			p.wait = p.interval
		}
	case refused.status == http.StatusRequestEntityTooLarge && count > 1:
		// The receiver is well, so there is no reason to back off.
		p.batchSize = count / 2
		p.wait = max(p.poll, refused.retryAfter)
	default:
		p.wait = max(p.backoff, refused.retryAfter)
		p.backoff = min(2*p.backoff, longestBackoff*p.interval)
	}
}

// retryAfter reads that header, which holds seconds or a date. Anything else gives zero.
func retryAfter(header string, now time.Time) time.Duration {
	date, err := http.ParseTime(header)
	if err == nil {
		return min(max(0, date.Sub(now)), longestRetryAfter)
	}
	seconds, _ := strconv.ParseUint(header, 10, 32) // A number that is too large gives the largest.
	return min(time.Duration(seconds)*time.Second, longestRetryAfter)
}
