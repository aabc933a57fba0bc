package undo

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"guard/internal/copies"
)

// UnknownError means that an argument is neither a record's id, nor a path or branch that one holds.
type UnknownError struct {
	Argument  string
	IsDamaged bool
}

func (e *UnknownError) Error() string {
	if e.IsDamaged {
		return fmt.Sprintf("the record %s is damaged, so nothing can be restored from it", e.Argument)
	}
	return fmt.Sprintf("there is no copy of %s; `guard undo --list` shows what was kept", e.Argument)
}

// target is what one argument stands for. With no field set, it is every call made in this project.
type target struct {
	id     string
	path   string
	branch string // a ref's full name
}

func (h *History) targets(arguments []string) ([]target, error) {
	if len(arguments) == 0 {
		return []target{{}}, nil
	}
	var targets []target
	for _, argument := range arguments {
		candidates := h.readings(argument)
		index := slices.IndexFunc(candidates, func(t target) bool { return len(h.matching(t)) > 0 })
		if argument == "" || index < 0 {
			return nil, &UnknownError{Argument: argument, IsDamaged: slices.Contains(h.Damaged, argument)}
		}
		targets = append(targets, candidates[index])
	}
	return targets, nil
}

// readings lists what an argument may mean, the likeliest first. A write through a link was kept under the real path.
func (h *History) readings(argument string) []target {
	file := filepath.ToSlash(filepath.Clean(argument))
	if !filepath.IsAbs(argument) {
		file = path.Join(h.dir, file)
	}
	return []target{
		{id: argument},
		{path: file},
		{path: path.Join(realPath(parent(file)), path.Base(file))},
		{path: realPath(file)},
		{branch: branchPrefix + argument},
	}
}

// matching returns the records that a target stands for, the newest first, each cut down to what it names.
func (h *History) matching(t target) []copies.Record {
	var matches []copies.Record
	for _, record := range h.records {
		isMatch := record.ID == t.id
		if t.id == "" {
			record = t.cut(record, true)
			isMatch = !holdsNothing(record) && (t.path != "" || h.isHere(record))
		}
		if isMatch {
			matches = append(matches, record)
		}
	}
	return matches
}

func holdsNothing(record copies.Record) bool {
	return len(record.Entries)+len(record.Refs)+len(record.NotKept) == 0
}

// cut returns the part of a record that the target names or, if named is false, the rest.
func (t target) cut(record copies.Record, named bool) copies.Record {
	isWhole := t.path == "" && t.branch == ""
	hasPath := func(file copies.Name) bool { return isWhole || t.path != "" && within(t.path, string(file)) }
	record.Entries = filter(record.Entries, func(entry copies.Entry) bool {
		isSidecar := slices.ContainsFunc(entry.Sidecars, func(sidecar copies.Sidecar) bool {
			return string(entry.Path)+sidecar.Suffix == t.path
		})
		return (hasPath(entry.Path) || isSidecar) == named
	})
	record.NotKept = filter(record.NotKept, func(name copies.Name) bool { return hasPath(name) == named })
	record.Refs = filter(record.Refs, func(ref copies.KeptRef) bool {
		return (isWhole || string(ref.Name) == t.branch) == named
	})
	return record
}

func filter[T any](items []T, isWanted func(T) bool) []T {
	var wanted []T
	for _, item := range items {
		if isWanted(item) {
			wanted = append(wanted, item)
		}
	}
	return wanted
}

// names reports whether the target is this very file or its call. The folder around a database does not name it.
func (t target) names(file string) bool { return t.id != "" || t.path == file }
