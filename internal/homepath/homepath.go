// Package homepath writes paths in the home folder the way people do, with a ~.
package homepath

import (
	"path/filepath"
	"strings"
)

// Shorten replaces the home folder with ~ in every path that text holds.
func Shorten(home, text string) string {
	// A home of "/" is the start of every path.
	if len(home) < 2 {
		return text
	}
	separator := string(filepath.Separator)
	return strings.ReplaceAll(text, filepath.Clean(home)+separator, "~"+separator)
}
