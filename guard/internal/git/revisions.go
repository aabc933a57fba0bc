package git

import (
	"errors"
	"slices"
	"strings"
)

// spelledOut expands checkout's shorthand for the previous branch.
func spelledOut(revision string) string {
	if revision == "-" {
		return "@{-1}"
	}
	return revision
}

// IsRevision reports whether git reads name as a commit or tree.
func (c *Client) IsRevision(dir, name string) (bool, error) {
	if name = spelledOut(name); strings.HasPrefix(name, "-") {
		return false, nil
	}
	_, err := c.ask(dir, "rev-parse", "--verify", "--quiet", name+"^{tree}")
	if errors.Is(err, ErrRefused) {
		return false, nil
	}
	return err == nil, err
}

// Holds reports whether a revision has a file, given relative to the top of the work tree.
func (c *Client) Holds(dir, revision, file string) bool {
	_, err := c.ask(dir, "rev-parse", "--verify", "--quiet", spelledOut(revision)+":"+file)
	return err == nil
}

// Blob is one file of a revision or the index.
type Blob struct{ Path, id string }

// AddedIn lists the files that a revision has and HEAD lacks. A name that is no revision has none.
func (c *Client) AddedIn(root, revision string) (added []Blob) {
	if revision = spelledOut(revision); strings.HasPrefix(revision, "-") {
		return nil
	}
	output, _ := c.ask(root, "diff-tree", "-r", "-z", "--no-renames", "--diff-filter=A", "HEAD", revision, "--")
	for pair := range slices.Chunk(fields(output), 2) {
		// The two modes and the two ids come before the path.
		if facts := strings.Fields(pair[0]); len(facts) > 3 && len(pair) == 2 {
			added = append(added, Blob{pair[1], facts[3]})
		}
	}
	return added
}

// Differs reports whether the file in the work tree has other bytes than the blob.
func (c *Client) Differs(root string, blob Blob) bool {
	id, err := c.ask(root, "hash-object", "--no-filters", "--", blob.Path)
	return err == nil && strings.TrimSpace(id) != blob.id
}
