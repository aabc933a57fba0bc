package registry

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"guard/release/fleet/internal/api"
)

// The history is on the disk alone. An event's place is its time and then its number.
// Numbers only rise, and are at least the microsecond at which the event was stored.
// So a restored store gives out none twice, and no event has a number below its time.
const (
	// historyBucket has each event by its place.
	historyBucket = "history"
	// arrivalsBucket has each event's time by its number.
	arrivalsBucket = "history_arrivals"
	// loggedBucket has the places of the gaps and the log's events, by id. That is of the latest update, if any.
	loggedBucket = "history_logged"
	// timelinesBucket has the places of all other events, by machine, kind and id.
	// It also lists a gap, without a place, under each record that has reported it.
	timelinesBucket = "history_timelines"

	// stampSize is that of a time or a number.
	stampSize = 8
)

// historyTx is the buckets in one transaction.
type historyTx struct{ events, arrivals, logged, timelines *bolt.Bucket }

func historyIn(tx *bolt.Tx) historyTx {
	h := historyTx{
		events:    tx.Bucket([]byte(historyBucket)),
		arrivals:  tx.Bucket([]byte(arrivalsBucket)),
		logged:    tx.Bucket([]byte(loggedBucket)),
		timelines: tx.Bucket([]byte(timelinesBucket)),
	}
	// These grow at their ends, where the usual half of a page would stay empty.
	h.events.FillPercent = 0.9
	h.arrivals.FillPercent = 1
	return h
}

func (s *Store) readHistory(use func(historyTx) error) error {
	return s.read(func(tx *bolt.Tx) error { return use(historyIn(tx)) })
}

func microseconds(moment time.Time) uint64 { return uint64(max(0, moment.UnixMicro())) }

func stamp(moment time.Time) []byte { return binary.BigEndian.AppendUint64(nil, microseconds(moment)) }

func timelinePrefix(machineID string, kind api.Kind) []byte {
	return []byte(machineID + "/" + string(kind) + "/")
}

func timelineKey(event api.HistoryEvent) []byte {
	return append(timelinePrefix(event.MachineID, event.Kind), cmp.Or(event.Updates, event.ID)...)
}

// index returns where an event's place is listed.
func (h historyTx) index(event api.HistoryEvent) (bucket *bolt.Bucket, key []byte) {
	if event.Kind.IsLogged() || event.Kind == api.KindGap {
		return h.logged, []byte(cmp.Or(event.Updates, event.ID))
	}
	return h.timelines, timelineKey(event)
}

func (h historyTx) at(place []byte) (event api.HistoryEvent, err error) {
	err = json.Unmarshal(h.events.Get(place), &event)
	return event, err
}

// appended is the write that adds events to the history.
func appended(now time.Time, events ...api.HistoryEvent) put {
	return put{run: func(tx *bolt.Tx) error {
		h := historyIn(tx)
		for _, event := range events {
			err := h.add(event, now)
			if err != nil {
				return err
			}
		}
		return nil
	}}
}

// add stores an event, unless one with its id is there. If it has news for that one, it is stored as an update.
func (h historyTx) add(event api.HistoryEvent, now time.Time) error {
	if event.ID == "" {
		return h.append(event, now)
	}
	if event.Kind == api.KindGap && h.timelines.Get(timelineKey(event)) == nil {
		err := h.timelines.Put(timelineKey(event), []byte{})
		if err != nil {
			return err
		}
	}
	index, key := h.index(event)
	place := index.Get(key)
	if place == nil {
		return h.append(event, now)
	}
	// A whole log may be sent again, and only a gap or an approval is worth reading the stored event for.
	if event.Kind != api.KindGap && event.Outcome != api.Approved {
		return nil
	}
	known, err := h.at(place)
	if err != nil {
		return err
	}
	event.Time = known.Time
	known.ID = event.ID
	if !hasNews(event, known) {
		return nil
	}
	event.Updates = event.ID
	event.ID = ""
	return h.append(event, now)
}

// hasNews is true of a gap that has changed, and of a question that the person has approved since.
func hasNews(event, known api.HistoryEvent) bool {
	if event.Kind == api.KindGap {
		// A clone goes on reporting its image's gap as it was.
		return event.Unguarded >= known.Unguarded && !reflect.DeepEqual(known.Incident(), event.Incident())
	}
	return event.Outcome == api.Approved && known.Outcome != api.Approved
}

// append gives an event that has no id its place as that.
func (h historyTx) append(event api.HistoryEvent, now time.Time) error {
	event.Time = event.Time.UTC().Truncate(time.Microsecond)
	number := max(h.arrivals.Sequence()+1, microseconds(now), microseconds(event.Time))
	place := binary.BigEndian.AppendUint64(stamp(event.Time), number)
	if event.ID == "" {
		event.ID = hex.EncodeToString(place)
	}
	content, err := json.Marshal(event)
	if err != nil {
		return err
	}
	index, key := h.index(event)
	return cmp.Or(
		h.events.Put(place, content),
		h.arrivals.Put(place[stampSize:], place[:stampSize]),
		h.arrivals.SetSequence(number),
		index.Put(key, place),
	)
}

// isUpdated reports whether a later event takes the place of a gap's.
func (h historyTx) isUpdated(place, event []byte) bool {
	id := cmp.Or(field(event, "updates"), field(event, "id"))
	return !bytes.Equal(h.logged.Get([]byte(id)), place)
}

func (h historyTx) delete(place []byte, event api.HistoryEvent) error {
	return cmp.Or(
		h.logged.Delete([]byte(cmp.Or(event.Updates, event.ID))),
		h.timelines.Delete(timelineKey(event)),
		h.arrivals.Delete(place[stampSize:]),
		h.events.Delete(place),
	)
}

// places lists those of a machine's events of one kind, the oldest first.
func (h historyTx) places(machineID string, kind api.Kind) (places [][]byte) {
	prefix := timelinePrefix(machineID, kind)
	cursor := h.timelines.Cursor()
	for key, place := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, place = cursor.Next() {
		if len(place) == 0 {
			place = h.logged.Get(key[len(prefix):])
		}
		if place != nil {
			places = append(places, place)
		}
	}
	slices.SortFunc(places, bytes.Compare)
	return places
}

// latest returns a machine's latest events of one kind, the newest first.
func (h historyTx) latest(machineID string, kind api.Kind, limit int) (events []api.HistoryEvent, err error) {
	places := h.places(machineID, kind)
	slices.Reverse(places)
	for _, place := range places[:min(len(places), limit)] {
		event, err := h.at(place)
		if err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	return events, nil
}

// machineIDs lists every machine that has a timeline, removed ones too.
func (h historyTx) machineIDs() (ids []string) {
	cursor := h.timelines.Cursor()
	for key, _ := cursor.First(); key != nil; {
		id, _, _ := bytes.Cut(key, []byte("/"))
		ids = append(ids, string(id))
		key, _ = cursor.Seek([]byte(string(id) + "/\xff"))
	}
	return ids
}
