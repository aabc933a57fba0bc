package snapshots

import (
	"slices"
	"strings"
	"time"

	"guard/internal/stamp"
)

const (
	// firstSearchTime is what a project's very first call may spend on the search, and searchTime any later one.
	firstSearchTime = 250 * time.Millisecond
	searchTime      = 20 * time.Millisecond
	// minFolders are read however busy the machine is, so that a small project is always searched whole.
	minFolders = 100
	// resumeInterval separates the parts of one search, and searchInterval its end from the next one's start.
	resumeInterval = time.Second
	searchInterval = 5 * time.Minute
	// maxEntries bounds what is read of one folder, and maxQueue the folders that wait for their turn.
	maxEntries = 50_000
	maxQueue   = 100_000
	// Every call checks the watched folders for new entries: the first ones of a search, and those with a known file.
	likeliestWatched = 12
	maxWatched       = 32
	// maxWatchedEntries leaves out a folder that would be slow to read at each change.
	maxWatchedEntries = 2000
)

// folder is a watched folder.
type folder struct {
	path   string
	readAt time.Time
	// version is the digest of its stamp at that time, or unsettled.
	version int64
}

func (f folder) hasChanged() bool {
	return f.version == unsettled || f.version != stamp.Of(f.path).Digest()
}

func isLikelyFolder(name string) bool {
	switch strings.ToLower(strings.TrimPrefix(name, ".")) {
	case "data", "db", "database", "databases", "sqlite", "prisma", "storage", "instance", "var", "state":
		return true
	}
	return false
}

func isRegular(name string) bool {
	found := stamp.Of(name)
	return found.Exists && found.Mode.IsRegular()
}

func (k Keeper) isSearchDue(known *state, call Call) bool {
	interval := searchInterval
	if known.isSearching {
		interval = resumeInterval
	}
	return k.Project.MaySearch && !isWithin(known.searchedAt, call.Time, interval)
}

// search adds new files to the state: those that the call names, those in changed folders, and a search's next part.
func (k Keeper) search(known *state, call Call, named []string, queueFile string) {
	_, isOldConversation := known.startOf(call)
	isNewPolicy := known.patterns != k.Project.Patterns
	if isNewPolicy {
		known.patterns = k.Project.Patterns
		known.files = slices.DeleteFunc(known.files, func(old *file) bool { return !k.Project.Protects(old.path) })
	}
	for _, name := range named {
		known.add(name, k.Project.IsDatabase)
	}
	if !k.Project.MaySearch {
		return
	}

	walk := walk{project: k.Project, known: known, deadline: call.Deadline, visited: map[string]bool{}}
	budget := searchTime
	if known.searchedAt.IsZero() || isNewPolicy {
		budget = firstSearchTime
	}
	isDue := k.isSearchDue(known, call)
	switch {
	case isNewPolicy || !known.isSearching && (isDue || !isOldConversation):
		walk.start(call.Dir)
	case isDue || !isOldConversation:
		walk.queue = readQueue(queueFile)
		walk.readChangedFolders()
	default:
		walk.readChangedFolders()
		walk.run(budget)
		if len(walk.queue) == 0 {
			return
		}
		// So much is new that the rest joins the search.
		walk.queue = append(walk.queue, readQueue(queueFile)...)
		budget = 0
	}
	walk.run(budget)
	known.searchedAt = call.Time
	known.isSearching = len(walk.queue) > 0
	writeQueue(queueFile, walk.queue)
}
