package registry

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"guard/internal/clock"
	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

// filter applies a selection to stored events without decoding them, which would take most of a search's time.
type filter struct {
	api.Selection
	// start and end bound the places.
	start, end []byte
	query      roster.Query
	// isNamed remembers the answer for each machine's id.
	isNamed map[string]bool
}

func (h *History) newFilter(selection api.Selection) filter {
	f := filter{Selection: selection, query: roster.NewQuery(selection.Machine), isNamed: map[string]bool{}}
	// What is too old may not be deleted yet.
	f.start = stamp(clock.Later(selection.Since, h.options.Now().Add(-h.options.keepHistory())))
	f.end = binary.BigEndian.AppendUint64(nil, math.MaxUint64)
	if !selection.Until.IsZero() {
		f.end = stamp(selection.Until)
	}
	return f
}

func field(event []byte, name string) string { return gjson.GetBytes(event, name).Str }

func identityOf(event []byte) api.Identity {
	return api.Identity{Machine: field(event, "machine"), User: field(event, "user")}
}

func (f filter) spans(place []byte) bool {
	return bytes.Compare(place, f.start) >= 0 && bytes.Compare(place, f.end) < 0
}

func (f filter) selects(event []byte) bool {
	return (f.Kind == "" || field(event, "kind") == string(f.Kind)) && f.hasRule(event) && f.hasMachine(event)
}

// hasRule is also true of a gap in which the rule would have stopped a call.
func (f filter) hasRule(event []byte) bool {
	if f.Rule == "" {
		return true
	}
	rule := field(event, "rule")
	if rule != "" {
		return rule == f.Rule
	}
	isRule := func(missed gjson.Result) bool { return missed.Str == f.Rule }
	return slices.ContainsFunc(gjson.GetBytes(event, "rules").Array(), isRule)
}

func (f filter) hasMachine(event []byte) bool {
	if f.Machine == "" {
		return true
	}
	id := field(event, "machine_id")
	isNamed, isKnown := f.isNamed[id]
	if !isKnown {
		isNamed = id == f.Machine || f.query.Matches(identityOf(event))
		f.isNamed[id] = isNamed
	}
	return isNamed
}

// EventsAfter returns the selected events that were stored after a cursor, which is 0 at first.
func (h *History) EventsAfter(cursor uint64, selection api.Selection, limit int) (api.EventPage, error) {
	// The store can't grow while it is being read, so a page ends after this many, even if none was selected.
	const mostRead = 100_000
	f := h.newFilter(selection)
	page := api.EventPage{Events: []api.HistoryEvent{}}
	err := h.store.readHistory(func(tx historyTx) error {
		first := binary.BigEndian.AppendUint64(nil, max(cursor+1, microseconds(selection.Since)))
		arrivals := tx.arrivals.Cursor()
		read := 0
		for number, moment := arrivals.Seek(first); number != nil; number, moment = arrivals.Next() {
			if len(page.Events) == limit || read == mostRead {
				page.More = true
				break
			}
			read++
			cursor = binary.BigEndian.Uint64(number)
			place := slices.Concat(moment, number)
			if !f.spans(place) || !f.selects(tx.events.Get(place)) {
				continue
			}
			event, err := tx.at(place)
			if err != nil {
				return err
			}
			page.Events = append(page.Events, event)
		}
		return nil
	})
	page.Cursor = strconv.FormatUint(cursor, 10)
	return page, err
}

// NewestEvents returns the selected events by their time, the newest first, after skipping some.
func (h *History) NewestEvents(selection api.Selection, skip, limit int) (events []api.HistoryEvent, err error) {
	f := h.newFilter(selection)
	err = h.store.readHistory(func(tx historyTx) error {
		cursor := tx.events.Cursor()
		var stored []byte
		place, _ := cursor.Seek(f.end)
		if place == nil {
			place, stored = cursor.Last()
		} else {
			place, stored = cursor.Prev()
		}
		for ; place != nil && f.spans(place) && len(events) < limit; place, stored = cursor.Prev() {
			if !f.selects(stored) {
				continue
			}
			if skip > 0 {
				skip--
				continue
			}
			var event api.HistoryEvent
			err := json.Unmarshal(stored, &event)
			if err != nil {
				return err
			}
			events = append(events, event)
		}
		return nil
	})
	return events, err
}
