package geminifamily

import (
	"path/filepath"

	"guard/installer/internal/doctor"
)

// TrustFile returns the usual place of the list of trusted folders.
func TrustFile(subject doctor.Subject) string { return subject.Site.File("trustedFolders.json") }

// Projects lists the folders that the agent has been used in.
func Projects(subject doctor.Subject) []string {
	trusted := subject.LoadLenient(TrustFile(subject)).Root
	used := subject.LoadLenient(subject.Site.File("projects.json")).At("projects")
	return append(doctor.Keys(trusted), doctor.Keys(used)...)
}

// trustRule is one entry in the list of trusted folders.
type trustRule struct {
	// path is the entry's key as it is written.
	path  string
	level string
	order int
}

// beats prefers the longer path and, of two that are equally long, the earlier.
func (r trustRule) beats(other trustRule) bool {
	if len(r.path) != len(other.path) {
		return len(r.path) > len(other.path)
	}
	return r.order < other.order
}

// TrustLevel returns the most specific entry of a trust file that covers the working directory, or "".
func TrustLevel(subject doctor.Subject, file string) string {
	rules := doctor.Once(subject, "trust "+file, func() map[string]trustRule { return rulesByFolder(subject, file) })
	var best trustRule
	for _, dir := range doctor.Upward(subject.Resolve(subject.Cwd)) {
		if rules[dir].beats(best) {
			best = rules[dir]
		}
	}
	return best.level
}

func rulesByFolder(subject doctor.Subject, file string) map[string]trustRule {
	rules := map[string]trustRule{}
	for order, entry := range subject.LoadLenient(file).Root.Children() {
		folder := filepath.Clean(entry.Key)
		if entry.Str == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		folder = subject.Resolve(folder)
		rule := trustRule{path: entry.Key, level: entry.Str, order: order}
		if rule.beats(rules[folder]) {
			rules[folder] = rule
		}
	}
	return rules
}
