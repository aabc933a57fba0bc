package policy

import (
	"fmt"
	"strings"
)

// Where to look up a name, when there are too many to list in a message.
const (
	keysAreListed  = "`guard help policy` lists the keys"
	rulesAreListed = "`guard rules` lists them"
)

// suggest returns the fix for a name that is not among the known ones.
func suggest(name string, known []string, whereListed string) string {
	const maxTypos, maxListed = 2, 10
	nearest := nearestName(name, known, maxTypos)
	switch {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(known) > maxListed:
		return whereListed
	}
	return "use one of " + strings.Join(known, ", ")
}

// nearestName returns the known name that differs least from one, or "" if each takes more than maxTypos edits.
func nearestName(name string, known []string, maxTypos int) (nearest string) {
	const maxCompared = 64
	name = strings.ToLower(name[:min(len(name), maxCompared)])
	nearestDistance := maxTypos + 1
	for _, candidate := range known {
		distance := editDistance(name, candidate)
		if distance < nearestDistance {
			nearest, nearestDistance = candidate, distance
		}
	}
	return nearest
}

// editDistance is the Levenshtein distance in bytes, computed one row of its table at a time.
func editDistance(a, b string) int {
	previous := make([]int, len(b)+1)
	current := make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range len(a) {
		current[0] = i + 1
		for j := range len(b) {
			replacing := previous[j]
			if a[i] != b[j] {
				replacing++
			}
			current[j+1] = min(replacing, current[j]+1, previous[j+1]+1)
		}
		previous, current = current, previous
	}
	return previous[len(b)]
}
