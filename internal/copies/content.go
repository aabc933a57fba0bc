package copies

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// smallFile is the size up to which a file is read whole. A larger one is streamed, so memory stays flat.
const smallFile = 128 << 10

// The reasons why a copy can't be restored.
var (
	ErrMissing = errors.New("its copy is missing")
	ErrDamaged = errors.New("its copy is damaged")
)

var errNotRegular = errors.New("it is not a regular file")

func (s Store) contentPath(hash string) string { return s.path(contentsFolder, hash[:1], hash) }

func (s Store) stagingPath() string { return s.path(stagingFolder, rand.Text()) }

// OpenRegular opens a file for reading. It follows no link, and does not wait on a FIFO.
func OpenRegular(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|openPlainly, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errNotRegular
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// IsSQLite reports whether a file is a SQLite database, whatever it is called.
func IsSQLite(path string) bool { return isSQLite(path) }

// Digest copies source to destination, and returns the name that the bytes have in the store.
func Digest(destination io.Writer, source io.Reader) (Content, error) {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(hash, destination), source)
	return Content{Hash: hex.EncodeToString(hash.Sum(nil)), Size: size}, err
}

// Read writes a content to destination. After an error, what it has written must be thrown away.
func (s Store) Read(content Content, destination io.Writer) error {
	if len(content.Hash) != 2*sha256.Size {
		return ErrDamaged
	}
	file, _, err := OpenRegular(s.contentPath(content.Hash))
	if err != nil {
		return ErrMissing
	}
	defer file.Close()
	found, err := Digest(destination, file)
	if err == nil && found != content {
		return ErrDamaged
	}
	return err
}

// putFile copies a regular file as it was at one moment.
func (k *keeper) putFile(path string) (Content, error) {
	const attempts = 3
	for range attempts {
		content, err := k.putFileOnce(path)
		if !errors.Is(err, errChanging) {
			return content, err
		}
	}
	return Content{}, errChanging
}

func (k *keeper) putFileOnce(path string) (Content, error) {
	file, info, err := OpenRegular(path)
	if err != nil {
		return Content{}, err
	}
	defer file.Close()
	if err := k.admit(info.Size()); err != nil {
		return Content{}, err
	}
	if info.Size() <= smallFile {
		return k.putSmall(file, info)
	}
	staged, content, err := k.stageFile(file, info.Size())
	if err != nil {
		return Content{}, err
	}
	if !k.isSteady(file, info, content) {
		_ = os.Remove(staged)
		return Content{}, errChanging
	}
	return content, k.commit(staged, content)
}

// admit checks that the call's limit and the disk have room for more bytes.
func (k *keeper) admit(size int64) error {
	switch {
	case size > k.store.Limits.CallBytes-k.bytes:
		return errTooBig
	case k.added+onDisk(size) > k.room:
		return errDiskFull
	}
	return nil
}

// isSteady reports whether content is a state that the file really had. A log that only grew still starts with it.
func (k *keeper) isSteady(file *os.File, before fs.FileInfo, content Content) bool {
	after, err := file.Stat()
	if err != nil || content.Size != before.Size() {
		return false
	}
	if after.Size() == before.Size() {
		return after.ModTime().Equal(before.ModTime())
	}
	again, err := Digest(io.Discard, k.timed(file, content.Size))
	return err == nil && again == content
}

func (k *keeper) putSmall(file *os.File, info fs.FileInfo) (Content, error) {
	data := make([]byte, info.Size())
	_, err := io.ReadFull(file, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Content{}, errChanging
	}
	if err != nil {
		return Content{}, err
	}
	sum := sha256.Sum256(data)
	content := Content{Hash: hex.EncodeToString(sum[:]), Size: info.Size()}
	if !k.isSteady(file, info, content) {
		return Content{}, errChanging
	}
	if !holds(k.store.contentPath(content.Hash), data) {
		if err := k.store.writeWhole(k.store.contentPath(content.Hash), data); err != nil {
			return Content{}, err
		}
		k.added += onDisk(content.Size)
	}
	k.bytes += content.Size
	return content, nil
}

// holds compares the bytes, so that a damaged copy is replaced and not used again.
func holds(path string, data []byte) bool {
	file, info, err := OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	stored := make([]byte, len(data))
	_, err = io.ReadFull(file, stored)
	return err == nil && info.Size() == int64(len(data)) && bytes.Equal(stored, data)
}

// stageFile clones or copies an open file into the staging folder. The caller commits or removes the result.
func (k *keeper) stageFile(file *os.File, size int64) (staged string, content Content, err error) {
	staged = k.store.stagingPath()
	if clone(file, staged) != nil {
		_ = os.Remove(staged)
		return k.stage(k.timed(file, size))
	}
	cloned, info, err := OpenRegular(staged)
	if err == nil {
		content, err = Digest(io.Discard, k.timed(cloned, info.Size()))
		_ = cloned.Close()
	}
	if err != nil {
		_ = os.Remove(staged)
	}
	return staged, content, err
}

// stage writes a stream into the staging folder. The caller commits or removes the result.
func (k *keeper) stage(source io.Reader) (staged string, content Content, err error) {
	staged = k.store.stagingPath()
	file, err := os.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", Content{}, err
	}
	content, err = Digest(file, source)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(staged)
	}
	return staged, content, err
}

// commit gives a staged file its name. It replaces an equal content, which may have been damaged.
func (k *keeper) commit(staged string, content Content) error {
	path := k.store.contentPath(content.Hash)
	_, err := os.Lstat(path)
	isNew := err != nil
	if err := moveIn(staged, path); err != nil {
		return err
	}
	if isNew {
		k.added += onDisk(content.Size)
	}
	k.bytes += content.Size
	return nil
}

func (s Store) writeWhole(path string, data []byte) error {
	staged := s.stagingPath()
	if err := os.WriteFile(staged, data, 0o600); err != nil {
		_ = os.Remove(staged)
		return err
	}
	return moveIn(staged, path)
}

func moveIn(staged, path string) error {
	err := os.Rename(staged, path)
	if err != nil {
		// The folder is missing, or on Windows another hook has just stored the same content and has it open.
		_ = os.Mkdir(filepath.Dir(path), 0o700) // If this fails, so does the rename.
		err = robustio.Rename(staged, path)
	}
	if err != nil {
		_ = os.Remove(staged)
	}
	return err
}

// timed reads the first size bytes of a file, and fails at the deadline.
func (k *keeper) timed(file io.ReaderAt, size int64) io.Reader {
	return timedReader{source: io.NewSectionReader(file, 0, size), deadline: k.deadline}
}

type timedReader struct {
	source   io.Reader
	deadline time.Time
}

func (r timedReader) Read(buffer []byte) (int, error) {
	if time.Now().After(r.deadline) {
		return 0, errTooSlow
	}
	return r.source.Read(buffer)
}
