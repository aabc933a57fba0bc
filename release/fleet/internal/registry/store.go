package registry

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// The store has a record and the latest report of each machine, both by its id. Its version and the roster are in meta.
const (
	storeVersion   = 1
	metaBucket     = "meta"
	machinesBucket = "machines"
	reportsBucket  = "reports"
	versionKey     = "version"
	rosterKey      = "roster"
)

var errNewerStore = errors.New("was written by a newer guard; use that one")

// Store is the file, and the one writer that keeps it in step with memory.
type Store struct {
	file    string
	opened  fs.FileInfo
	db      *bolt.DB
	changes chan change
	closed  chan struct{}
	failing atomic.Bool

	// mutex guards all that load reads into memory. A change is applied and written under it.
	mutex sync.RWMutex
	// applying is held too while memory changes, but not while the disk is written.
	// It is enough for a reader that may see a change which the disk then refuses.
	applying sync.RWMutex
	load     func(*bolt.Tx) error
}

// put is one value to write. A nil value deletes its key.
type put struct {
	bucket, key string
	value       []byte
	// run, if set, is a write that depends on what is stored. It stands in place of the other fields.
	run func(*bolt.Tx) error
}

func encoded(bucket, key string, value any) put {
	content, _ := json.Marshal(value) // Records hold only text, numbers and times that came as JSON.
	return put{bucket: bucket, key: key, value: content}
}

func together(first, second put) put {
	return put{run: func(tx *bolt.Tx) error { return cmp.Or(write(tx, first), write(tx, second)) }}
}

// surviving turns a damaged file into an error: bbolt panics on a bad page, and faults on a missing one.
func surviving(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it is damaged: %v", cause)
		}
	}()
	return use()
}

// open creates the file if need be. It calls load now, and again after each write that fails.
func (s *Store) open(file string, load func(*bolt.Tx) error) error {
	s.file = file
	s.load = load
	s.changes = make(chan change)
	s.closed = make(chan struct{})
	err := surviving(s.openFile)
	if err == nil {
		err = s.read(load)
	}
	if err != nil {
		if s.db != nil {
			_ = s.db.Close() // The first failure is the one to tell.
		}
		return explainStore(file, err)
	}
	go s.writeChanges()
	return nil
}

func (s *Store) close() error {
	close(s.closed)
	return s.db.Close()
}

// read must not take the lock in use: a write may hold that while it waits for all readers.
func (s *Store) read(use func(*bolt.Tx) error) error {
	return surviving(func() error { return s.db.View(use) })
}

func (s *Store) openFile() (err error) {
	// bbolt would start afresh, and a fleet that has lost its roster looks well.
	if info, err := os.Stat(s.file); err == nil && info.Size() == 0 {
		return errors.New("it is empty")
	}
	s.db, err = bolt.Open(s.file, 0o600, &bolt.Options{Timeout: time.Second})
	if err != nil {
		return err
	}
	s.opened, err = os.Stat(s.file)
	if err != nil {
		return err
	}
	return s.db.Update(func(tx *bolt.Tx) error {
		if tx.Size() > s.opened.Size() {
			return errors.New("it is cut off")
		}
		buckets := []string{metaBucket, machinesBucket, reportsBucket, eventsBucket, announcedBucket}
		for _, name := range buckets {
			bucket, err := tx.CreateBucketIfNotExists([]byte(name))
			if err != nil {
				return err
			}
			// The walk finds a bad page now, and not at some machine's next report.
			_ = bucket.ForEach(func(_, _ []byte) error { return nil })
		}
		// The history is too large to walk at each start.
		for _, name := range []string{historyBucket, arrivalsBucket, loggedBucket, timelinesBucket} {
			_, err := tx.CreateBucketIfNotExists([]byte(name))
			if err != nil {
				return err
			}
		}
		var version int
		_ = json.Unmarshal(get(tx, metaBucket, versionKey), &version)
		if version > storeVersion {
			return errNewerStore
		}
		return cmp.Or(upgradeHistory(tx), write(tx, encoded(metaBucket, versionKey, storeVersion)))
	})
}

func explainStore(file string, err error) error {
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("another server is using %s; stop it, or give this one its own --data folder", file)
	case errors.Is(err, errNewerStore):
		return fmt.Errorf("%s %w", file, err)
	case errors.As(err, new(*fs.PathError)):
		return fmt.Errorf("the store can't be used (%w); check its owner, its permissions and the free space", err)
	}
	return fmt.Errorf(
		"%s can't be used (%w); restore a backup, or move it away and enrol every machine again",
		file,
		err,
	)
}

// inPlace fails once the file was deleted or replaced: what is written then is gone at the next start.
func (s *Store) inPlace() error {
	if info, err := os.Stat(s.file); err != nil || !os.SameFile(info, s.opened) {
		return fmt.Errorf("%s was removed or replaced while the server ran; restart the server", s.file)
	}
	return nil
}

func get(tx *bolt.Tx, bucket, key string) []byte { return tx.Bucket([]byte(bucket)).Get([]byte(key)) }

// decode leaves into as it is if nothing is stored.
func decode(tx *bolt.Tx, bucket, key string, into any) error {
	stored := get(tx, bucket, key)
	if stored == nil {
		return nil
	}
	return json.Unmarshal(stored, into)
}

func write(tx *bolt.Tx, entry put) error {
	if entry.run != nil {
		return entry.run(tx)
	}
	if entry.value == nil {
		return tx.Bucket([]byte(entry.bucket)).Delete([]byte(entry.key))
	}
	return tx.Bucket([]byte(entry.bucket)).Put([]byte(entry.key), entry.value)
}

// change alters the registry's memory, and returns the writes that make it last. It alters nothing when it fails.
type change struct {
	apply func() ([]put, error)
	done  chan error
}

// commit returns once the change is on the disk.
func (s *Store) commit(apply func() ([]put, error)) error {
	next := change{apply, make(chan error, 1)}
	select {
	case s.changes <- next:
		return <-next.done
	case <-s.closed:
		return errors.New("the server is stopping")
	}
}

// writeChanges puts all the changes that are waiting into one transaction. Unlike
// bbolt's own batching this waits for none, and never applies one twice.
func (s *Store) writeChanges() {
	const largestBatch = 256
	for {
		var batch []change
		select {
		case first := <-s.changes:
			batch = append(batch, first)
		case <-s.closed:
			return
		}
		for waiting := true; waiting && len(batch) < largestBatch; {
			select {
			case next := <-s.changes:
				batch = append(batch, next)
			default:
				waiting = false
			}
		}
		s.writeBatch(batch)
	}
}

func (s *Store) writeBatch(batch []change) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var puts []put
	refusals := make([]error, len(batch))
	s.applying.Lock()
	for n, next := range batch {
		var own []put
		own, refusals[n] = next.apply()
		puts = append(puts, own...)
	}
	s.applying.Unlock()
	var err error
	// A batch of refusals says nothing about the disk.
	if len(puts) > 0 {
		err = surviving(func() error { return s.writeAll(puts) })
		s.failing.Store(err != nil)
		if err != nil {
			// Memory must not show what the disk refused.
			s.applying.Lock()
			err = errors.Join(err, s.read(s.load))
			s.applying.Unlock()
		}
	}
	for n, next := range batch {
		next.done <- errors.Join(refusals[n], err)
	}
}

func (s *Store) writeAll(puts []put) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		for _, entry := range puts {
			err := write(tx, entry)
			if err != nil {
				return err
			}
		}
		return s.inPlace()
	})
}

// Healthy reports whether the last write reached the disk, and the store is still there.
func (s *Store) Healthy() bool { return !s.failing.Load() && s.inPlace() == nil }

// Backup writes a consistent copy of the store to checksum, and then hands it to send. It is made first, because
// the store can't grow while it is being read, and a slow line would hold up every request.
func (s *Store) Backup(checksum io.Writer, send func(content io.Reader, size int64)) error {
	// The copy lies beside the store, since the temporary folder is often held in memory.
	snapshot, err := os.CreateTemp(filepath.Dir(s.file), "backup-")
	if err != nil {
		return err
	}
	// A file without a name is freed even if the server is killed. Windows removes only a closed one.
	_ = os.Remove(snapshot.Name())
	defer func() {
		_ = snapshot.Close()
		_ = os.Remove(snapshot.Name())
	}()
	var size int64
	err = s.db.View(func(tx *bolt.Tx) error {
		size, err = tx.WriteTo(snapshot)
		return err
	})
	if err != nil {
		return err
	}
	_, err = io.Copy(checksum, io.NewSectionReader(snapshot, 0, size))
	if err != nil {
		return err
	}
	send(io.NewSectionReader(snapshot, 0, size), size)
	return nil
}
