package snapshots

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"
	"time"

	"guard/internal/stamp"
)

// walk reads folders level by level, the likeliest first.
type walk struct {
	project  Project
	known    *state
	deadline time.Time
	// likely is read before queue.
	likely  []string
	queue   []string
	visited map[string]bool
}

func (w *walk) start(workingDir string) {
	w.known.folders = nil
	w.known.isCrowded = false
	w.likely = []string{w.project.Root}
	for _, place := range w.project.Places {
		switch {
		case isRegular(place):
			w.addFile(place)
		case w.project.holds(place):
			w.likely = append(w.likely, place)
		}
	}
	for _, file := range w.known.files {
		if w.project.holds(file.path) {
			w.likely = append(w.likely, path.Dir(file.path))
		}
	}
	if w.project.holds(workingDir) && !w.project.isInRebuildable(workingDir) {
		w.likely = append(w.likely, workingDir)
	}
}

// readChangedFolders reads the watched folders whose entries have changed, and queues their new folders.
func (w *walk) readChangedFolders() {
	// clockSlack covers a file system whose times are coarse.
	const clockSlack = 2 * time.Second
	for _, watched := range slices.Clone(w.known.folders) {
		if !watched.hasChanged() {
			continue
		}
		for _, child := range w.read(watched.path) {
			isNew := stamp.Of(child).Changed.After(watched.readAt.Add(-clockSlack))
			if isNew && !w.known.watches(child) {
				w.likely = append(w.likely, child)
			}
		}
	}
}

// run reads folders until the time is up, and leaves the rest in the queue.
func (w *walk) run(budget time.Duration) {
	end := time.Now().Add(budget)
	for len(w.likely)+len(w.queue) > 0 {
		now := time.Now()
		if now.After(w.deadline) || now.After(end) && len(w.visited) >= minFolders {
			break
		}
		dir := w.next()
		if w.visited[dir] || dir != w.project.Root && w.project.IsRebuildable(dir) {
			continue
		}
		for _, child := range w.read(dir) {
			if isLikelyFolder(path.Base(child)) {
				w.likely = append(w.likely, child)
			} else {
				w.queue = append(w.queue, child)
			}
		}
	}
	w.queue = slices.Concat(w.likely, w.queue)
	w.queue = w.queue[:min(len(w.queue), maxQueue)]
	w.likely = nil
}

func (w *walk) next() string {
	from := &w.queue
	if len(w.likely) > 0 {
		from = &w.likely
	}
	dir := (*from)[0]
	*from = (*from)[1:]
	return dir
}

// read adds a folder's files to the state, and returns its folders. Links to folders are not followed.
func (w *walk) read(dir string) (children []string) {
	w.visited[dir] = true
	now := time.Now()
	before := stamp.Of(dir)
	entries, holdsFile := 0, false
	for entry := range entriesOf(dir, before) {
		entries++
		name := dir + "/" + entry.Name()
		switch {
		case entry.IsDir():
			children = append(children, name)
		case w.project.wants(name):
			holdsFile = true
			w.addFile(name)
		}
	}
	slices.Sort(children)

	wasWatched := w.known.watches(dir)
	w.known.folders = slices.DeleteFunc(w.known.folders, func(old folder) bool { return old.path == dir })
	room := likeliestWatched
	if holdsFile || wasWatched {
		room = maxWatched
	}
	if before.Mode.IsDir() && entries <= maxWatchedEntries && len(w.known.folders) < room {
		watched := folder{path: dir, readAt: now}
		if before.IsSettled(now) {
			watched.version = before.Digest()
		}
		w.known.folders = append(w.known.folders, watched)
	}
	return children
}

func (w *walk) addFile(name string) {
	isFull := w.known.isCrowded && !w.project.IsDatabase(name)
	if isFull || w.known.find(name) != nil {
		return
	}
	real := realFile(name)
	if real != "" {
		w.known.add(real, w.project.IsDatabase)
	}
}

// entriesOf lists a folder in pieces, so that memory stays flat. A folder that can't be read is empty.
func entriesOf(dir string, found stamp.Stamp) iter.Seq[fs.DirEntry] {
	return func(yield func(fs.DirEntry) bool) {
		const piece = 500
		if !found.Mode.IsDir() {
			return
		}
		opened, err := os.Open(dir)
		if err != nil {
			return
		}
		defer func() { _ = opened.Close() }()
		for range maxEntries / piece {
			entries, err := opened.ReadDir(piece)
			for _, entry := range entries {
				if !yield(entry) {
					return
				}
			}
			if err != nil {
				return
			}
		}
	}
}
