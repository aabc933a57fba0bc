// Package repo answers the questions about a git repository that need only a
// look at its files, and so cost no process.
package repo

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"guard/guard/internal/argv"
)

// FindUp returns the nearest folder at or above dir that holds name, or "".
func FindUp(dir, name string) string {
	for dir != "" && dir != "." {
		if _, err := os.Lstat(path.Join(dir, name)); err == nil {
			return dir
		}
		parent := path.Dir(dir)
		if parent == dir {
			break
		}
		dir = parent
	}
	return ""
}

// Root returns the top of the work tree that holds dir, or "".
func Root(dir string) string { return FindUp(dir, ".git") }

// Real returns file with symbolic links resolved, or as it is when it does not exist.
func Real(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil && file != "" {
		return filepath.ToSlash(resolved)
	}
	return file
}

// Concluding reports whether a merge, cherry-pick, revert or rebase is waiting for its commit.
func Concluding(root string) bool {
	if root == "" {
		return false
	}
	gitDir := path.Join(root, ".git")
	// In a linked work tree or a submodule, .git is a file that names the folder.
	if info, err := os.Stat(gitDir); err == nil && info.Mode().IsRegular() {
		link, _ := os.ReadFile(gitDir)
		gitDir = argv.Resolve(root, strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
	}
	for _, marker := range []string{"MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"} {
		if _, err := os.Lstat(path.Join(gitDir, marker)); err == nil {
			return true
		}
	}
	return false
}
