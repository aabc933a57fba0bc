package copies

import (
	"os"
)

// block is what the smallest file takes on most disks. Sizes are counted in whole blocks.
const block = 4 << 10

func onDisk(size int64) int64 { return (size + block - 1) / block * block }

// share is one of the store's two halves. Neither pushes out the other's records.
type share string

const (
	callShare     share = "calls"
	snapshotShare share = "snapshots"
)

var shares = []share{callShare, snapshotShare}

func (r Record) share() share {
	if r.Snapshot {
		return snapshotShare
	}
	return callShare
}

func (s Store) shareBytes() int64 { return s.Limits.StoreBytes / int64(len(shares)) }

func (s Store) tallyPath(of share) string { return s.path(string(of) + ".tally") }

// tally counts disk space by appending one byte for each block. Many hooks can do that at once, and the
// file's length then gives the share's size with no listing. Each sweep corrects it.
func (s Store) tally(of share, size int64) {
	file, err := os.OpenFile(s.tallyPath(of), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	_, _ = file.Write(make([]byte, size/block))
	_ = file.Close()
}

func (s Store) setTally(of share, size int64) error {
	return s.writeWhole(s.tallyPath(of), make([]byte, size/block))
}

func (s Store) tallied(of share) int64 {
	info, err := os.Stat(s.tallyPath(of))
	if err != nil {
		return 0
	}
	return info.Size() * block
}

// Size returns about how many bytes the store takes.
func (s Store) Size() int64 {
	if s.Dir == "" {
		return 0
	}
	return s.tallied(callShare) + s.tallied(snapshotShare)
}

// room returns how many bytes may be written. It spares a twentieth of the disk, or 1 GiB if that is less.
func room(dir string) int64 {
	free, total, err := diskSpace(dir)
	if err != nil || total == 0 {
		const unknown = 1 << 60
		return unknown
	}
	return free - min(total/20, 1<<30)
}
