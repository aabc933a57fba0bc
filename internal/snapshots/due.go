package snapshots

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"guard/internal/copies"
	"guard/internal/stamp"
)

const (
	// smallSize is the size up to which a file is copied at every change.
	smallSize = 8 << 20
	// retryInterval follows a copy that failed, so that a full disk gives no warning at every call.
	retryInterval = 30 * time.Second
)

// outcome is how the last try to copy a file ended.
type outcome int64

// The values are stored.
const (
	untried outcome = iota
	copied
	pinned
	failed
	tooLarge
)

// file is a database or protected file of the project.
type file struct {
	path    string
	outcome outcome
	triedAt time.Time
	// pinnedAt is when a conversation last got its first copy.
	pinnedAt time.Time
	// version is the digest of the file's stamps at the last copy, or unsettled.
	version int64
}

// unsettled stands for stamps so recent that another change might not alter them. It matches nothing.
const unsettled = 0

// sighting is how a file and its write-ahead log look now.
type sighting struct {
	exists  bool
	size    int64
	version int64
	// isSettled is set when any later change will alter the version.
	isSettled bool
}

func (k Keeper) look(name string) sighting {
	now := time.Now()
	main := stamp.Of(name)
	seen := sighting{exists: main.Mode.IsRegular() && main.Exists, size: main.Size, version: main.Digest()}
	seen.isSettled = main.IsSettled(now)
	if !seen.exists || !k.Project.IsDatabase(name) {
		return seen
	}
	// A mere reader makes an empty log, which is no change.
	log := stamp.Of(logOf(name))
	if log.Size > 0 {
		seen.size = max(seen.size, log.Size)
		seen.version += log.Digest()
		seen.isSettled = seen.isSettled && log.IsSettled(now)
	}
	return seen
}

// minInterval is the least time between two copies of a file: a second for each MiB, unless it is small.
func minInterval(size int64) time.Duration {
	if size <= smallSize {
		return 0
	}
	return time.Duration(size>>20) * time.Second
}

// need is what has to be done about a file.
type need int

const (
	needsNothing need = iota
	needsForgetting
	needsTooLargeMark
	// needsSharedPin means that an earlier conversation's first copy serves this one too.
	needsSharedPin
	needsPinnedCopy
	needsCopy
)

// needOf decides for a conversation that began at started.
func (k Keeper) needOf(known *file, seen sighting, started, now time.Time) need {
	isUnchanged := known.version != unsettled && known.version == seen.version
	isFirst := known.pinnedAt.Before(started)
	switch {
	case !seen.exists:
		return needsForgetting
	case seen.size > k.MaxBytes && known.outcome != tooLarge:
		return needsTooLargeMark
	case seen.size > k.MaxBytes || seen.size == 0:
		return needsNothing
	case known.outcome == failed && isWithin(known.triedAt, now, max(retryInterval, minInterval(seen.size))):
		return needsNothing
	case isFirst && isUnchanged && known.outcome == pinned && isWithin(known.triedAt, now, conversationLifetime):
		return needsSharedPin
	case isFirst:
		return needsPinnedCopy
	case isUnchanged || isWithin(known.triedAt, now, minInterval(seen.size)):
		return needsNothing
	}
	return needsCopy
}

// isWithin reports whether less than a span has passed since a time. A clock that was set back ends the span.
func isWithin(since, now time.Time, span time.Duration) bool {
	return now.Sub(since).Abs() < span
}

// dueFile is a file to copy, as it looked before the copy.
type dueFile struct {
	known *file
	seen  sighting
}

// copyDue copies what is due, and notes the outcomes in the state.
func (k Keeper) copyDue(known *state, call Call) error {
	started, _ := known.startOf(call)
	var first, later []dueFile
	for _, file := range slices.Clone(known.files) {
		seen := k.look(file.path)
		switch k.needOf(file, seen, started, call.Time) {
		case needsForgetting:
			known.forget(file)
		case needsTooLargeMark:
			file.outcome = tooLarge
		case needsSharedPin:
			file.pinnedAt = started
		case needsPinnedCopy:
			first = append(first, dueFile{file, seen})
		case needsCopy:
			later = append(later, dueFile{file, seen})
		}
	}
	var failures []error
	for _, batch := range k.batches(first) {
		failures = append(failures, k.copyBatch(batch, pinned, call, started))
	}
	for _, batch := range k.batches(later) {
		failures = append(failures, k.copyBatch(batch, copied, call, started))
	}
	return errors.Join(failures...)
}

// batches puts the small files together and first, so that a large one which runs out of time costs only itself.
func (k Keeper) batches(due []dueFile) (batches [][]dueFile) {
	slices.SortStableFunc(due, func(a, b dueFile) int { return cmp.Compare(a.seen.size, b.seen.size) })
	var room int64
	for _, file := range due {
		if file.seen.size > min(room, smallSize) {
			batches = append(batches, nil)
			room = k.MaxBytes / 2 // Logs count towards the limit too.
		}
		last := len(batches) - 1
		batches[last] = append(batches[last], file)
		room -= file.seen.size
	}
	return batches
}

func (k Keeper) copyBatch(batch []dueFile, wanted outcome, call Call, started time.Time) error {
	if time.Now().After(call.Deadline) {
		// The files stay due, and the next call copies them.
		return nil
	}
	names := make([]string, len(batch))
	for i, file := range batch {
		names[i] = file.known.path
	}
	err := k.Copy(names, wanted == pinned)
	notKept, isPartial := errors.AsType[*copies.NotKeptError](err)
	for _, file := range batch {
		file.known.triedAt = call.Time
		file.known.version = unsettled
		if err != nil && (!isPartial || slices.Contains(notKept.Names, file.known.path)) {
			file.known.outcome = failed
			continue
		}
		file.known.outcome = wanted
		if file.seen.isSettled {
			file.known.version = file.seen.version
		}
		if wanted == pinned {
			file.known.pinnedAt = started
		}
	}
	return err
}
