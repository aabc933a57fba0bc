package release

import (
	"errors"
	"time"

	"guard/release/internal/channel"
)

// limitedUntil returns the end of the rate limit that caused a failure, and the zero time for any other outcome.
func limitedUntil(failure error) time.Time {
	limit, isLimit := errors.AsType[*channel.RateLimitError](failure)
	if !isLimit {
		return time.Time{}
	}
	return limit.Until
}

// mustWait reports whether a stored rate limit still holds. tokenFile names the token that met it.
func (s Subscriber) mustWait(until time.Time, tokenFile string) bool {
	left := time.Until(until)
	// A longer wait than any that is stored means that the clock was put back.
	isRunning := left > 0 && left <= channel.LongestWait
	// Another token has a limit of its own.
	return isRunning && s.token(tokenFile) == s.storedToken(tokenFile)
}

// postpone remembers a rate limit. It is no failure: doctor warns only once the rules have gone unconfirmed for days.
func (s Subscriber) postpone(joined subscription, until time.Time) (Result, error) {
	joined.NotBefore = until
	return Result{PostponedUntil: until}, s.save(joined)
}
