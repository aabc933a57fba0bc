package copies

import (
	"os"
	"strings"
)

// SidecarSuffixes end the names of the files that SQLite keeps beside a database.
// An undo removes those that it finds, and then restores those that the entry has.
var SidecarSuffixes = []string{"-wal", "-journal", "-shm"}

// isSQLite reports whether a regular file starts as a SQLite database does.
func isSQLite(path string) bool {
	const magic = "SQLite format 3\x00"
	file, _, err := OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = file.ReadAt(start, 0)
	return err == nil && string(start) == magic
}

// databaseOf returns the database that a sidecar belongs to, and any other path as it is.
// A journal means nothing without its database, so the two are kept and restored as one.
func databaseOf(path string) string {
	for _, suffix := range SidecarSuffixes {
		database, isSidecar := strings.CutSuffix(path, suffix)
		if isSidecar && isSQLite(database) {
			return database
		}
	}
	return path
}

// hasSidecars reports whether a SQLite database has a journal beside it, whatever it is called.
func hasSidecars(path string) bool {
	for _, suffix := range SidecarSuffixes {
		if _, err := os.Lstat(path + suffix); err == nil {
			return isSQLite(path)
		}
	}
	return false
}

// putDatabase copies a database or a protected file, with its sidecars.
func (k *keeper) putDatabase(path string) (Content, []Sidecar, error) {
	content, err := k.putFile(path)
	if err != nil || !isSQLite(path) {
		return content, nil, err
	}
	var sidecars []Sidecar
	for _, suffix := range SidecarSuffixes {
		kept, err := k.putFile(path + suffix)
		if IsAbsent(err) {
			continue
		}
		if err != nil {
			return Content{}, nil, err
		}
		sidecars = append(sidecars, Sidecar{Suffix: suffix, Content: kept})
	}
	return content, sidecars, nil
}
