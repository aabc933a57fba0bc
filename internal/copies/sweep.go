package copies

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// sweptFile's time is when the last sweep finished.
const sweptFile = "swept"

// sweepIfDue costs three stats on a normal call. A sweep reads the whole store, so it runs only when a share
// is full or some hours have passed.
func (s Store) sweepIfDue(deadline time.Time) {
	if !s.isSweepDue() {
		return
	}
	const patience = 20 * time.Millisecond
	release, err := s.holdAlone(time.Now().Add(patience))
	if err != nil {
		return // The last of the hooks that are at work will sweep.
	}
	defer release()
	if s.isSweepDue() {
		_ = s.sweep(nil, deadline) // It stays due, so the next call carries on.
	}
}

// Tidy sweeps if that is due. The hourly job calls it, so that copies expire while no call is made.
func (s Store) Tidy(deadline time.Time) error {
	if !s.Exists() || !s.isSweepDue() {
		return nil
	}
	return s.sweepAlone(nil, nil, deadline)
}

func (s Store) isSweepDue() bool {
	swept, err := os.Stat(s.path(sweptFile))
	if err != nil || time.Since(swept.ModTime()).Abs() > min(s.Limits.MaxAge/4, 6*time.Hour) {
		return true
	}
	return slices.ContainsFunc(shares, func(of share) bool { return s.tallied(of) > s.shareBytes() })
}

// Forget removes records, and the contents that only they name. It first writes the remainders,
// which are the parts of those records that are to stay. It applies no limit.
func (s Store) Forget(ids []string, remainders []Record, deadline time.Time) error {
	s.Limits = NoLimits()
	return s.sweepAlone(ids, remainders, deadline)
}

func (s Store) sweepAlone(unwanted []string, remainders []Record, deadline time.Time) error {
	if err := s.create(); err != nil {
		return err
	}
	release, err := s.holdAlone(deadline)
	if err != nil {
		return err
	}
	defer release()
	for _, record := range remainders {
		if _, _, err := s.writeRecord(record); err != nil {
			return err
		}
	}
	return s.sweep(unwanted, deadline)
}

// sweep removes the records that are named, damaged, too old or past their share, and then what no record names.
// The caller holds the store alone.
func (s Store) sweep(unwanted []string, deadline time.Time) error {
	records, damaged, err := s.recordsBy(deadline)
	if err != nil {
		return err
	}
	doomed := damaged
	needed := map[string]bool{}
	sizes := map[share]int64{}
	for _, of := range shares {
		var candidates []Record
		for _, record := range records {
			switch {
			case record.share() != of:
			case slices.Contains(unwanted, record.ID) || time.Since(record.Time) > s.Limits.MaxAge:
				doomed = append(doomed, record.ID)
			default:
				candidates = append(candidates, record)
			}
		}
		size, surplus := s.fit(candidates, needed, s.tallied(of) > s.shareBytes())
		sizes[of] = size
		doomed = append(doomed, surplus...)
	}
	for _, id := range doomed {
		if err := os.Remove(s.path(recordsFolder, id)); err != nil {
			return err
		}
	}
	for _, folder := range []string{stagingFolder, contentsFolder} {
		if err := removeUnneeded(s.path(folder), needed, deadline); err != nil {
			return err
		}
	}
	return errors.Join(
		s.setTally(callShare, sizes[callShare]),
		s.setTally(snapshotShare, sizes[snapshotShare]),
		s.writeWhole(s.path(sweptFile), nil),
	)
}

// fit chooses which of a share's records stay: the newest, then the pinned ones, then the others by age.
// It adds their contents to needed, and returns their size and the ids of the rest.
func (s Store) fit(newestFirst []Record, needed map[string]bool, isFull bool) (size int64, surplus []string) {
	limit := s.shareBytes()
	if isFull {
		limit -= limit / 5 // Without this slack, every call to a full store would sweep.
	}
	var first, others []Record
	for i, record := range newestFirst {
		if i == 0 || record.Pinned {
			first = append(first, record)
		} else {
			others = append(others, record)
		}
	}
	for i, record := range append(first, others...) {
		const bytesPerEntry = 200
		cost := onDisk(int64(1+len(record.Entries)) * bytesPerEntry)
		fresh := map[string]bool{}
		for _, content := range record.contents() {
			if !needed[content.Hash] && !fresh[content.Hash] {
				fresh[content.Hash] = true
				cost += onDisk(content.Size)
			}
		}
		fits := size+cost <= limit || record.Pinned && size+cost <= s.shareBytes()
		if i > 0 && !fits {
			surplus = append(surplus, record.ID)
			continue
		}
		size += cost
		for hash := range fresh {
			needed[hash] = true
		}
	}
	return size, surplus
}

func removeUnneeded(folder string, needed map[string]bool, deadline time.Time) error {
	return filepath.WalkDir(folder, func(path string, file fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case file.IsDir() || needed[file.Name()]:
			return nil
		case time.Now().After(deadline):
			return errTooSlow
		}
		return os.Remove(path)
	})
}
