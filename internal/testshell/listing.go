package testshell

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// This file holds the utilities with which a test looks at files.

func ls(c call) error {
	entries, err := os.ReadDir(c.path(append(c.operands, ".")[0]))
	for _, entry := range entries {
		if c.flags == "A" || !strings.HasPrefix(entry.Name(), ".") {
			fmt.Fprintln(c.shell.Stdout, entry.Name())
		}
	}
	return err
}

// tail is `tail -c +N FILE`.
func tail(c call) error {
	first, err := strconv.Atoi(c.operands[0])
	content, readErr := os.ReadFile(c.path(c.operands[1]))
	if err != nil || readErr != nil {
		return errors.Join(err, readErr)
	}
	_, err = c.shell.Stdout.Write(content[min(max(first-1, 0), len(content)):])
	return err
}

// grep is `grep -rl TEXT FOLDER`, and succeeds even if it finds nothing.
func grep(c call) error {
	folder := os.DirFS(c.path(c.operands[1]))
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		if bytes.Contains(content, []byte(c.operands[0])) {
			fmt.Fprintln(c.shell.Stdout, filepath.ToSlash(filepath.Join(c.operands[1], name)))
		}
		return err
	})
}
