package channel

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"
)

const (
	codePrefix = "rc-"
	codeBytes  = 8
)

// NewRolloutCode returns a name by which a manifest can put an install first.
// It is random, and not a hash of a host name or a login, because those can be guessed.
func NewRolloutCode() string {
	random := make([]byte, codeBytes)
	_, _ = rand.Read(random) // It never fails.
	return codePrefix + hex.EncodeToString(random)
}

// IsRolloutCode reports whether text has the form that NewRolloutCode gives.
func IsRolloutCode(text string) bool {
	digits, hasPrefix := strings.CutPrefix(text, codePrefix)
	return hasPrefix && len(digits) == 2*codeBytes && strings.Trim(digits, "0123456789abcdef") == ""
}

// GoesFirst reports whether an install is offered Current, by its bucket or by its rollout code.
func (m Manifest) GoesFirst(bucket int, code string) bool {
	_, isNamed := slices.BinarySearch(m.First, code)
	return m.Previous == nil || bucket < m.Rollout || isNamed
}

// OfferTo returns what an install should run. Its bucket, from 0 to 99, never changes.
func (m Manifest) OfferTo(bucket int, code string) Offer {
	if m.GoesFirst(bucket, code) {
		return m.Current
	}
	return *m.Previous
}

// OfferFor returns what an install without a rollout code should run.
func (m Manifest) OfferFor(bucket int) Offer { return m.OfferTo(bucket, "") }
