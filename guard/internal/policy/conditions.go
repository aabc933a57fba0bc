package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/programs"
	"guard/guard/internal/world"
)

// Situation answers what a rule asks about an action beyond its words. Answers
// can cost a look at the disk, so a rule asks only once the rest of it has matched.
type Situation interface {
	// Branches returns those that the command acts on, Remotes the repository's addresses,
	// and KubeContexts the one context. Each is nil when it is unknown.
	Branches() []string
	Remotes() []string
	KubeContexts() []string
	// Folders returns the real folder in which the command runs, and the top of its repository.
	Folders() (dir, top string)
	// Inherited returns a variable of the agent's own environment, or "".
	Inherited(name string) string
	// Account returns login@host, or nil if it is unknown. Today returns a day such as 2027-01-15.
	Account() []string
	Today() string
	Writes() []FileUse
	Reads() []FileUse
	// At returns the situation with the branch and the remotes of the repository that holds a file.
	At(file string) Situation
}

// The keys of when and unless.
const (
	onBranch      = "branch"
	onDir         = "dir"
	onRemote      = "remote"
	onKubeContext = "kube_context"
	onEnv         = "env"
	onWho         = "who"
)

var conditionKeys = []string{onBranch, onDir, onRemote, onKubeContext, onEnv, onWho}

// condition is one key of when or unless. It holds if one of its globs matches, and none with a "!" in front.
type condition struct {
	key string
	// variable is the name under env.
	variable string
	globs    []string
	isUnless bool
}

// truth is the value of a condition. The order makes "and" the minimum.
type truth int

const (
	fails truth = iota
	unknown
	holds
)

// conditionsAllow reports whether a rule has not ended, all of when holds, and not all of unless does.
// An unknown value activates nothing.
func (f InForce) conditionsAllow(command *plan.Command, situation Situation) bool {
	if f.Rule.Until != "" && f.Rule.HasEnded(situation.Today()) {
		return false
	}
	unless, hasUnless := holds, false
	for _, wanted := range f.Rule.conditions {
		value := f.evaluate(wanted, command, situation)
		if !wanted.isUnless && value != holds {
			return false
		}
		if wanted.isUnless {
			unless = min(unless, value)
			hasUnless = true
		}
	}
	return !hasUnless || unless == fails
}

func (f InForce) evaluate(wanted condition, command *plan.Command, situation Situation) truth {
	// If the condition holds, a stop applies or an exemption does not.
	tightens := wanted.isUnless == (f.Tier == Pass)
	matches := matchesName
	var values []string
	switch wanted.key {
	case onBranch:
		values = situation.Branches()
	case onKubeContext:
		values = situation.KubeContexts()
	case onRemote:
		values = situation.Remotes()
		matches = func(glob, address string) bool { return matchesName(world.ShortAddress(glob), address) }
	case onWho:
		values = situation.Account()
		matches = f.names
	case onDir:
		values = f.folderOf(situation)
		matches = isInFolder
	case onEnv:
		value, isOnLine := programs.VariableOnLine(command, wanted.variable)
		if !isOnLine && tightens {
			value = situation.Inherited(wanted.variable)
		}
		if value == "" {
			return fails
		}
		values = []string{value}
	}
	if values == nil {
		return unknown
	}
	return wanted.test(values, matches, tightens || wanted.key == onRemote)
}

// test holds the globs against several values, as for a push to two branches.
// With anyCounts one has to match, else all.
func (c condition) test(values []string, matches func(glob, value string) bool, anyCounts bool) truth {
	results := make([]truth, len(values))
	for i, value := range values {
		switch {
		case strings.Contains(value, argv.Unknown):
			results[i] = unknown
		case c.covers(value, matches):
			results[i] = holds
		}
	}
	switch {
	case len(results) == 0:
		return fails
	case anyCounts:
		return slices.Max(results)
	}
	return slices.Min(results)
}

// covers tests one value. A list of nothing but exceptions stands for every other value.
func (c condition) covers(value string, matches func(glob, value string) bool) bool {
	isCovered := c.hasOnlyExceptions()
	for _, glob := range c.globs {
		glob, isException := strings.CutPrefix(glob, "!")
		switch {
		case !matches(glob, value):
		case isException:
			return false
		default:
			isCovered = true
		}
	}
	return isCovered
}

func (c condition) hasOnlyExceptions() bool {
	return !slices.ContainsFunc(c.globs, func(glob string) bool { return !strings.HasPrefix(glob, "!") })
}

// matchesName holds a glob against a name that is no path, so that * also reaches across a slash.
func matchesName(glob, name string) bool {
	if argv.Wildcard(glob, name) {
		return true
	}
	withoutSlashes := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	return strings.ContainsAny(glob, "{[?") && doublestar.MatchUnvalidated(withoutSlashes(glob), withoutSlashes(name))
}

// folderOf returns where the command runs, from the policy's folder.
// A team's or a user's rule starts at the repository's top.
func (f InForce) folderOf(situation Situation) []string {
	dir, top := situation.Folders()
	if f.Layer.Dir != "" {
		top = f.Layer.Dir
	}
	switch {
	case dir == "":
		return nil
	case !paths.Within(top, dir):
		return []string{}
	}
	return []string{path.Clean("./" + dir[len(top):])}
}

// isInFolder reports whether a glob matches a folder or one above it. "." is the top alone.
func isInFolder(glob, folder string) bool {
	glob = path.Clean("./" + glob)
	return glob == folder || glob != "." && doublestar.MatchUnvalidated(glob+"/**", folder)
}
