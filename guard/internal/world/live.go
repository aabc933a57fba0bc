package world

import (
	"io"
	"io/fs"
	"os"
	"slices"

	"guard/guard/internal/world/kubeconfig"
	"guard/guard/internal/world/repo"
	"guard/guard/internal/world/staging"
	"guard/internal/files"
	"guard/internal/git"
	"guard/internal/process"
)

// maxEntries bounds the directory entries that globs and walks read for one call.
const maxEntries = 400_000

// Live is this machine as it is now. It serves one call, and remembers its answers for that long.
type Live struct {
	session     Session
	claims      staging.Store
	git         git.Client
	realPaths   map[string]string
	roots       map[string]string
	listings    map[string][]Entry
	kubeconfigs map[string]kubeconfig.Config
	entriesRead int
	ancestors   []process.Info
}

// NewLive returns the world of one call.
func NewLive(session Session, claims staging.Store) *Live {
	return &Live{
		session:     session,
		claims:      claims,
		realPaths:   map[string]string{},
		roots:       map[string]string{},
		listings:    map[string][]Entry{},
		kubeconfigs: map[string]kubeconfig.Config{},
	}
}

func (w *Live) Session() *Session { return &w.session }

func (w *Live) Stat(file string) File { return describe(os.Stat(file)) }

func (w *Live) Lstat(file string) File { return describe(os.Lstat(file)) }

// describe takes a path that can't be reached for a missing one, since the command can't reach it either.
func describe(info fs.FileInfo, err error) File {
	switch {
	case err != nil:
		return File{Kind: Missing}
	case info.Mode().IsRegular():
		return File{Kind: Regular, Size: info.Size(), Modified: info.ModTime()}
	case info.IsDir():
		return File{Kind: Folder, Modified: info.ModTime()}
	case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0:
		// A junction on Windows is irregular.
		return File{Kind: Link, Size: info.Size(), Modified: info.ModTime()}
	}
	return File{Kind: Special}
}

func (w *Live) Real(file string) string {
	resolved, known := w.realPaths[file]
	if !known {
		resolved = repo.Real(w.Spelled(file))
		w.realPaths[file] = resolved
	}
	return resolved
}

func (w *Live) ReadDir(dir string) []Entry {
	// Opening a pipe in a folder's place would wait forever.
	if w.entriesRead > maxEntries || w.Stat(dir).Kind != Folder {
		return nil
	}
	found, _ := os.ReadDir(dir) // What can't be listed can't be deleted by a glob either.
	w.entriesRead += len(found) + 1
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{Name: entry.Name(), IsFolder: entry.IsDir()}
	}
	return entries
}

func (w *Live) HasEntry(dir string, matches func(name string) bool) bool {
	if w.Stat(dir).Kind != Folder {
		return false
	}
	found, _ := os.ReadDir(dir) // What can't be listed has no entry to go by.
	return slices.ContainsFunc(found, func(entry fs.DirEntry) bool { return matches(entry.Name()) })
}

func (w *Live) ReadStart(name string, length int64) string {
	found := w.Stat(name)
	if found.Kind != Regular {
		return ""
	}
	if start, isRead := readStart(name, min(length, found.Size)); isRead {
		return start
	}
	return ""
}

func (w *Live) ReadFile(name string, limit int64) (string, bool) {
	found := w.Stat(name)
	if found.Kind != Regular || found.Size > limit {
		return "", false
	}
	return readStart(name, found.Size)
}

func readStart(name string, length int64) (string, bool) {
	file, _, err := files.Open(name, os.O_RDONLY)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }()
	content := make([]byte, length)
	_, err = io.ReadFull(file, content)
	return string(content), err == nil
}

func (w *Live) Root(dir string) string {
	root, known := w.roots[dir]
	if !known {
		root = git.Top(dir)
		w.roots[dir] = root
	}
	return root
}

func (w *Live) Git(call git.Invocation) Repository { return w.git.In(call) }

func (w *Live) Trouble() error { return w.git.Trouble() }

func (w *Live) Claims(root string) []staging.Claim { return w.claims.Read(root) }
