package undo

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/internal/copies"
)

// History is the store's records, seen from one folder.
type History struct {
	// Damaged are the ids of the records that can't be read.
	Damaged []string
	// Progress, when set, is told of long work: what is being done, and how much of it is finished.
	Progress func(doing string, done, total int)

	store   copies.Store
	dir     string
	records []copies.Record // the newest first
	// restored holds the last undo of each path and ref, and tried the time of the last undo of each record.
	restored map[string]restoration
	tried    map[string]time.Time
	// These remember answers, since many records name the same files and projects.
	digests  map[string]copies.Content
	projects map[string]bool
}

type restoration struct {
	time time.Time
	from string // the record's id
}

// Open reads the records. The folder dir need not exist any more.
func Open(storeDir, dir string) (*History, error) {
	store := copies.Store{Dir: storeDir, Limits: copies.NoLimits()}
	records, damaged, err := store.Records()
	if err != nil {
		return nil, err
	}
	h := &History{
		Damaged: damaged, store: store, dir: realPath(dir), records: records,
		restored: map[string]restoration{}, tried: map[string]time.Time{},
		digests: map[string]copies.Content{}, projects: map[string]bool{},
	}
	for _, record := range slices.Backward(records) {
		for _, id := range record.Undoes {
			h.tried[id] = record.Time
			for _, name := range record.Restored[id] {
				h.restored[string(name)] = restoration{time: record.Time, from: id}
			}
		}
	}
	return h, nil
}

// Dir returns the real path of the folder from which the history is seen.
func (h *History) Dir() string { return h.dir }

func (h *History) report(doing string, done, total int) {
	if h.Progress != nil {
		h.Progress(doing, done, total)
	}
}

func (h *History) byID(id string) copies.Record {
	index := slices.IndexFunc(h.records, func(record copies.Record) bool { return record.ID == id })
	if index < 0 {
		return copies.Record{}
	}
	return h.records[index]
}

// isHere reports whether a call was made in this project.
func (h *History) isHere(record copies.Record) bool {
	project := record.Call.Project
	isSame, known := h.projects[project]
	if !known {
		isSame = isSameProject(filepath.ToSlash(project), h.dir)
		h.projects[project] = isSame
	}
	return isSame || filepath.ToSlash(record.Call.Dir) == h.dir
}

// isSameProject also accepts the folders above a project that is gone, since nobody can stand in it.
func isSameProject(project, dir string) bool {
	if project == "" {
		return false
	}
	if within(project, dir) {
		return repositoryOf(project) == repositoryOf(dir)
	}
	if !within(dir, project) {
		return false
	}
	root := repositoryOf(dir)
	return !exists(project) || root != "" && root == repositoryOf(project)
}

func repositoryOf(dir string) string {
	for !exists(path.Join(dir, ".git")) {
		if parent(dir) == dir {
			return ""
		}
		dir = parent(dir)
	}
	return dir
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

func parent(file string) string { return filepath.ToSlash(filepath.Dir(file)) }

// within reports whether file is dir or lies below it.
func within(dir, file string) bool {
	return file == dir || strings.HasPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}

// realPath resolves the links in as much of a path as exists.
func realPath(file string) string {
	resolved, err := filepath.EvalSymlinks(file)
	if err == nil {
		return filepath.ToSlash(resolved)
	}
	file = filepath.ToSlash(filepath.Clean(file))
	if parent(file) == file {
		return file
	}
	return path.Join(realPath(parent(file)), path.Base(file))
}
