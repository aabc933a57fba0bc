package git

import (
	"slices"
	"strconv"
	"strings"
)

// These questions go by the remote-tracking branches, and so use no network.

// Commits is a number of commits, with the newest few.
type Commits struct {
	Count  int
	Newest []Commit
}

// Commit is one commit. Its ID is shortened.
type Commit struct{ ID, Author, Subject string }

// Overwritten returns the commits of a branch such as origin/main that a revision lacks. An empty one lacks all.
func (r *Repository) Overwritten(branch, revision string) (Commits, error) {
	if revision == "" {
		return r.commits("refs/remotes/" + branch)
	}
	return r.commits("refs/remotes/"+branch, "^"+revision)
}

// Orphaned returns the commits of a remote's branch that none of its branches has once some are deleted.
func (r *Repository) Orphaned(remote, branch string, deleted []string) (Commits, error) {
	revisions := []string{"refs/remotes/" + remote + "/" + branch, "--not"}
	for _, gone := range append([]string{"HEAD"}, deleted...) {
		revisions = append(revisions, "--exclude="+remote+"/"+gone)
	}
	return r.commits(append(revisions, "--remotes="+remote+"/*")...)
}

// OnlyOnRemote returns the commits of a remote's branches that no local branch has.
func (r *Repository) OnlyOnRemote(remote string) (Commits, error) {
	if r.Setting("remote."+remote+".fetch") == "" {
		return Commits{}, ErrRejected
	}
	return r.commits("--remotes="+remote+"/*", "--not", "--branches")
}

func (r *Repository) commits(revisions ...string) (found Commits, err error) {
	count, err := r.ask(slices.Concat([]string{"rev-list", "--count"}, revisions, []string{"--"})...)
	found.Count, _ = strconv.Atoi(strings.TrimSpace(count))
	if found.Count == 0 {
		return found, err
	}
	log := []string{"log", "--no-show-signature", "--max-count=3", "--encoding=UTF-8", "--format=%h%n%an%n%s", "-z"}
	output, err := r.ask(slices.Concat(log, revisions, []string{"--"})...)
	for _, record := range fields(output) {
		id, rest, _ := strings.Cut(record, "\n")
		author, subject, _ := strings.Cut(rest, "\n")
		found.Newest = append(found.Newest, Commit{ID: id, Author: author, Subject: subject})
	}
	return found, err
}
