package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

// put is one value to write. A nil value deletes its key.
type put struct {
	bucket, key string
	value       []byte
}

func encoded(bucket, key string, value any) put {
	content, _ := json.Marshal(value) // Records hold only text, numbers and times that came as JSON.
	return put{bucket, key, content}
}

func openStore(file string) (db *bolt.DB, err error) {
	db, err = bolt.Open(file, 0o600, &bolt.Options{Timeout: time.Second})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("another server is using %s; stop it, or give this one its own --data folder", file)
	} else if err != nil {
		return nil, fmt.Errorf("%s can't be opened (%w); check its permissions, or restore a backup", file, err)
	}
	err = db.Update(func(tx *bolt.Tx) error {
		for _, name := range []string{metaBucket, machinesBucket, reportsBucket} {
			if _, err := tx.CreateBucketIfNotExists([]byte(name)); err != nil {
				return err
			}
		}
		var version int
		if _ = json.Unmarshal(get(tx, metaBucket, versionKey), &version); version > storeVersion {
			return fmt.Errorf("%s was written by a newer guard; use that one", file)
		}
		return write(tx, encoded(metaBucket, versionKey, storeVersion))
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func get(tx *bolt.Tx, bucket, key string) []byte { return tx.Bucket([]byte(bucket)).Get([]byte(key)) }

func write(tx *bolt.Tx, entry put) error {
	if entry.value == nil {
		return tx.Bucket([]byte(entry.bucket)).Delete([]byte(entry.key))
	}
	return tx.Bucket([]byte(entry.bucket)).Put([]byte(entry.key), entry.value)
}

// load reads everything but the reports into memory.
func (r *Registry) load() error {
	return r.db.View(func(tx *bolt.Tx) error {
		r.machines, r.named, r.roster = map[string]*record{}, map[string][]string{}, nil
		if stored := get(tx, metaBucket, rosterKey); stored != nil {
			if err := json.Unmarshal(stored, &r.roster); err != nil {
				return err
			}
		}
		return tx.Bucket([]byte(machinesBucket)).ForEach(func(_, stored []byte) error {
			var machine record
			err := json.Unmarshal(stored, &machine)
			r.keep(&machine)
			return err
		})
	})
}

// change alters the registry's memory, and returns the writes that make it last. It alters nothing when it fails.
type change struct {
	apply func() ([]put, error)
	done  chan error
}

// commit returns once the change is on the disk.
func (r *Registry) commit(apply func() ([]put, error)) error {
	next := change{apply, make(chan error, 1)}
	select {
	case r.changes <- next:
		return <-next.done
	case <-r.closed:
		return errors.New("the server is stopping")
	}
}

// writeChanges puts all the changes that are waiting into one transaction. Unlike
// bbolt's own batching this waits for none, and never applies one twice.
func (r *Registry) writeChanges() {
	const largestBatch = 256
	for {
		var batch []change
		select {
		case first := <-r.changes:
			batch = append(batch, first)
		case <-r.closed:
			return
		}
		for waiting := true; waiting && len(batch) < largestBatch; {
			select {
			case next := <-r.changes:
				batch = append(batch, next)
			default:
				waiting = false
			}
		}
		r.writeBatch(batch)
	}
}

func (r *Registry) writeBatch(batch []change) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var puts []put
	refusals := make([]error, len(batch))
	for n, next := range batch {
		var own []put
		own, refusals[n] = next.apply()
		puts = append(puts, own...)
	}
	err := r.db.Update(func(tx *bolt.Tx) error {
		for _, entry := range puts {
			if err := write(tx, entry); err != nil {
				return err
			}
		}
		return nil
	})
	if r.failing.Store(err != nil); err != nil {
		// Memory must not show what the disk refused.
		err = errors.Join(err, r.load())
	}
	for n, next := range batch {
		next.done <- errors.Join(refusals[n], err)
	}
}

// Healthy reports whether the last write reached the disk.
func (r *Registry) Healthy() bool { return !r.failing.Load() }

// Backup writes a consistent copy of the store, whose size it announces first.
func (r *Registry) Backup(to io.Writer, announce func(size int64)) error {
	return r.db.View(func(tx *bolt.Tx) error {
		announce(tx.Size())
		_, err := tx.WriteTo(to)
		return err
	})
}
