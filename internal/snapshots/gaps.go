package snapshots

import "guard/internal/stamp"

// Gaps is what the projects have that is not being kept.
type Gaps struct {
	TooLarge []LargeFile
	// Crowded holds the projects with more than MaxFiles databases and protected files.
	Crowded []string
}

// LargeFile is a database or protected file that is over the limit.
type LargeFile struct {
	Path string
	Size int64
}

// FindGaps reads what is remembered in dir, and leaves out what has since gone or shrunk.
// It does not look at the projects and files that avoid picks.
func FindGaps(dir string, avoid func(path string) bool) (gaps Gaps) {
	for _, name := range stateFiles(dir) {
		known, err := parseState(readStored(name))
		if err != nil || avoid(known.root) {
			continue
		}
		if known.isCrowded && stamp.Of(known.root).Exists {
			gaps.Crowded = append(gaps.Crowded, known.root)
		}
		for _, file := range known.files {
			if file.outcome != tooLarge || avoid(file.path) {
				continue
			}
			size := max(stamp.Of(file.path).Size, stamp.Of(logOf(file.path)).Size)
			if size > known.maxBytes {
				gaps.TooLarge = append(gaps.TooLarge, LargeFile{Path: file.path, Size: size})
			}
		}
	}
	return gaps
}
