package registry

import (
	"maps"
	"regexp"
	"strings"
	"sync"
	"time"

	"guard/release/fleet/internal/api"
)

// strangers are machines that report with a credential which this store never gave out, as after a restore.
// Anyone can send such a report, so they are only counted: nothing that they say is kept or shown.
type strangers struct {
	mutex sync.Mutex
	// lastSeen is by the credential's Succession, which its machine gives when it enrols again.
	lastSeen map[string]time.Time
}

// noteRefusal counts a refused credential, unless its machine was revoked or removed on purpose.
func (i *Intake) noteRefusal(credential string) {
	const mostCounted = 1000
	isWellFormed, _ := regexp.MatchString(`^[a-z2-7]{12}\.[A-Z2-7]{26}$`, credential)
	id, _, _ := strings.Cut(credential, ".")
	if !isWellFormed || i.records.byID[id] != nil {
		return
	}
	wasRemoved := false
	_ = i.store.readHistory(func(h historyTx) error {
		wasRemoved = len(h.places(id, api.KindState)) > 0
		return nil
	})
	i.strangers.mutex.Lock()
	defer i.strangers.mutex.Unlock()
	if !wasRemoved && len(i.strangers.lastSeen) < mostCounted {
		i.strangers.lastSeen[api.Succession(api.Hash(credential))] = i.options.Now()
	}
}

func (s *strangers) forget(succession string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.lastSeen, succession)
}

// count leaves out those that have not tried for a day.
func (s *strangers) count(now time.Time) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.lastSeen, func(_ string, seen time.Time) bool { return now.Sub(seen) > day })
	return len(s.lastSeen)
}
