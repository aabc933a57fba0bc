package registry

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"guard/release/fleet/internal/api"
)

// upgradeHistory makes events of the changes of state that earlier releases kept in each record, and drops those.
func upgradeHistory(tx *bolt.Tx) error {
	var events []api.HistoryEvent
	var puts []put
	err := tx.Bucket([]byte(machinesBucket)).ForEach(func(_, stored []byte) error {
		var machine struct {
			record
			// Changes are the newest first.
			Changes []api.Change `json:"history"`
		}
		err := json.Unmarshal(stored, &machine)
		for _, change := range slices.Backward(machine.Changes) {
			events = append(events, machine.enter(change))
		}
		if len(machine.Changes) > 0 {
			puts = append(puts, machine.stored())
		}
		return err
	})
	slices.SortStableFunc(events, func(a, b api.HistoryEvent) int { return a.Time.Compare(b.Time) })
	for _, entry := range append(puts, appended(time.Time{}, events...)) {
		err = cmp.Or(err, write(tx, entry))
	}
	return err
}
