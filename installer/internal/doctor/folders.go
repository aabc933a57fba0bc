package doctor

import (
	"path/filepath"
	"slices"
	"strings"
)

// Upward lists a path and the folders above it, the nearest first.
func Upward(path string) []string {
	paths := []string{path}
	for filepath.Dir(path) != path {
		path = filepath.Dir(path)
		paths = append(paths, path)
	}
	return paths
}

// AtHome reports whether the working directory is the home folder.
func (s Subject) AtHome() bool { return s.Resolve(s.Cwd) == s.Resolve(s.Home()) }

// RepositoryRoot returns the top of the work tree, or the working directory outside one.
func (s Subject) RepositoryRoot() string {
	return Once(s, "repository "+s.Cwd, func() string {
		for _, dir := range Upward(s.Cwd) {
			if s.Exists(filepath.Join(dir, ".git")) {
				return dir
			}
		}
		return s.Cwd
	})
}

// UpToRepositoryRoot lists the working directory and the folders above it, as far as RepositoryRoot.
func (s Subject) UpToRepositoryRoot() []string {
	dirs := Upward(s.Cwd)
	return dirs[:slices.Index(dirs, s.RepositoryRoot())+1]
}

// MainWorkTree returns the checkout with which a linked work tree shares its trust and
// local settings. For any other folder it returns RepositoryRoot.
func (s Subject) MainWorkTree() string {
	root := s.RepositoryRoot()
	dotGit := filepath.Join(root, ".git")
	if s.kindOf(dotGit) != otherPath {
		return root
	}
	// In a linked work tree, .git is a file that holds "gitdir: MAIN/.git/worktrees/NAME".
	link, _ := s.Read(dotGit) // Inspect reports a failure.
	gitDir := filepath.Clean(strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(root, gitDir)
	}
	if link == nil || filepath.Base(filepath.Dir(gitDir)) != "worktrees" {
		return root
	}
	return filepath.Join(gitDir, "..", "..", "..")
}

// OnlyRootWrites is what some agents demand of a system-wide file before they read it.
func (s Subject) OnlyRootWrites(path string) bool {
	// Under a test's system root, nothing is root's.
	if s.Site.Workstation.SystemRoot != "" {
		return true
	}
	return Once(s, "owner "+path, func() bool { return onlyRootWrites(path) })
}
