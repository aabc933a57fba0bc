package world

import (
	"slices"
	"strings"

	"guard/guard/internal/paths"
)

// Spelled returns a path with each name as the disk has it. Where the disk is case-blind,
// .GIT is .git, and every later comparison of paths can then be an exact one.
func (w *Live) Spelled(file string) string {
	if !w.session.Paths.CaseBlind || file == "" || file == paths.Dir(file) {
		return file
	}
	// Listing every folder above the project would cost each call too much.
	for _, known := range []string{w.session.Dir, w.session.Home} {
		if len(file) <= len(known) && strings.EqualFold(file, known[:len(file)]) && paths.Within(known[:len(file)], known) {
			return known[:len(file)]
		}
	}
	folder := w.Spelled(paths.Dir(file))
	name := file[strings.LastIndexByte(file, '/')+1:]
	entries := w.ReadDir(folder)
	// One folder on such a disk may still tell the cases apart, so the name as written comes first.
	position := slices.IndexFunc(entries, func(entry Entry) bool { return entry.Name == name })
	if position < 0 {
		position = slices.IndexFunc(entries, func(entry Entry) bool { return strings.EqualFold(entry.Name, name) })
	}
	if position >= 0 {
		name = entries[position].Name
	}
	return paths.Join(folder, name)
}
