// Package linkwalk follows a path one name at a time, as the system does, so that a caller can judge each step.
package linkwalk

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const maxLinks = 40

// ErrLoop means that a path has more links than a system follows.
var ErrLoop = errors.New("too many links")

// Walk calls visit for every folder, link and file on the way to an absolute path, before it touches that one.
// It stops at visit's first error. Otherwise it returns where the path leads, which need not exist.
func Walk(path string, visit func(step string) error) (destination string, err error) {
	current, names := split(path)
	err = visit(current)
	for links := 0; err == nil && len(names) > 0; {
		next := filepath.Join(current, names[0])
		names = names[1:]
		err = visit(next)
		if err != nil {
			break
		}
		target, notLink := os.Readlink(next)
		if notLink != nil {
			current = next
			continue
		}
		links++
		if links > maxLinks {
			return "", ErrLoop
		}
		top, targetNames := split(target)
		names = append(targetNames, names...)
		if filepath.IsAbs(target) {
			current = top
			err = visit(current)
		}
	}
	return current, err
}

// split keeps "..", which after a link means the parent of the link's target.
func split(path string) (top string, names []string) {
	volume := filepath.VolumeName(path)
	isSlash := func(char rune) bool { return char == '/' }
	return volume + string(filepath.Separator), strings.FieldsFunc(filepath.ToSlash(path[len(volume):]), isSlash)
}
