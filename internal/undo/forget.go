package undo

import (
	"time"

	"guard/internal/copies"
)

// Forgetting is the copies that `--forget` would remove.
type Forgetting struct {
	// Records are cut down to what goes.
	Records []copies.Record
	// remainders are the other parts of those records, which stay under new ids.
	remainders []copies.Record
}

// PlanForget chooses every copy that the arguments stand for: with none, those of this project's calls.
func (h *History) PlanForget(arguments []string) (Forgetting, error) {
	targets, err := h.targets(arguments)
	if err != nil {
		return Forgetting{}, err
	}
	var forgetting Forgetting
	remainders := map[string]copies.Record{}
	for _, t := range targets {
		for _, record := range h.matching(t) {
			remainder, isCut := remainders[record.ID]
			if !isCut {
				remainder = h.byID(record.ID)
			}
			remainders[record.ID] = t.cut(remainder, false)
			forgetting.Records = append(forgetting.Records, record)
		}
	}
	for _, remainder := range remainders {
		if !holdsNothing(remainder) {
			forgetting.remainders = append(forgetting.remainders, remainder)
		}
	}
	return forgetting, nil
}

// Forget removes the copies from the disk.
func (h *History) Forget(forgetting Forgetting) error {
	var ids []string
	for _, record := range forgetting.Records {
		ids = append(ids, record.ID)
	}
	return h.store.Forget(ids, forgetting.remainders, time.Now().Add(10*patience))
}
