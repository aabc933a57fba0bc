package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// This file reads groups, and decides whom a rule's who names.

const groupsKey = "groups"

// groups holds the members of each group, by its name in lower case.
type groups map[string][]string

// spelledOut returns a group's members, or the name itself if it is no group.
func (g groups) spelledOut(name string) []string {
	if members, isGroup := g[name]; isGroup {
		return members
	}
	return []string{name}
}

// readGroups reads `groups = { infra = […] }`, and the same written with a dot or below [groups].
func (d *decoder) readGroups(f field) {
	name, isOneGroup := strings.CutPrefix(f.key, groupsKey+".")
	switch {
	case isOneGroup:
		d.readGroup(name, f)
	case f.value.Kind == unstable.InlineTable:
		eachMember(f.value, func(member field) { d.readGroup(member.key, member) })
	default:
		d.reject(f, `groups must be a table: groups = { infra = ["ann", "bob@build-3"] }`)
	}
}

func (d *decoder) readGroup(name string, f field) {
	d.needFormat2(f)
	name = strings.ToLower(name)
	members := d.texts(f)
	_, isTaken := d.layer.groups[name]
	switch {
	case isTaken:
		d.reject(f, "the group %q is set twice; keep one", name)
	case !isOneName(name) || strings.ContainsAny(name, "@*"):
		d.reject(f, "%q can't name a group; use letters, digits and hyphens", name)
	}
	for _, member := range members {
		if !isOneName(member) {
			d.reject(f, `%q in the group %q is not one login or login@host; write ["ann", "bob@build-3"]`, member, name)
		}
	}
	if d.layer.groups == nil {
		d.layer.groups = groups{}
	}
	d.layer.groups[name] = members
}

func isOneName(text string) bool { return text != "" && text[0] != '!' && !strings.Contains(text, ",") }

// names reports whether an entry of who is an account, or a group that holds it. A rule knows the groups
// of its own file and of the team, so no later layer can put someone into a team's exception.
func (f InForce) names(entry, account string) bool {
	entry = strings.ToLower(entry)
	members, isOwnGroup := f.Layer.groups[entry]
	if !isOwnGroup {
		members = f.teamGroups.spelledOut(entry)
	}
	return slices.ContainsFunc(members, func(member string) bool { return isAccount(member, account) })
}

// isAccount holds a glob against login@host, in any case. The glob may leave out the host, or the host's domain.
func isAccount(glob, account string) bool {
	glob, account = strings.ToLower(glob), strings.ToLower(account)
	// A directory's logins may have an @ of their own.
	at := strings.LastIndex(account, "@")
	if at < 0 {
		return matchesName(glob, account)
	}
	login := account[:at]
	shortHost, _, _ := strings.Cut(account[at+1:], ".")
	if !strings.Contains(glob, "@") {
		return matchesName(glob, login)
	}
	return matchesName(glob, login) || matchesName(glob, account) || matchesName(glob, login+"@"+shortHost)
}

// Who returns the entries of a rule's when.who and unless.who.
func (r *Rule) Who() (when, unless []string) {
	for _, wanted := range r.conditions {
		switch {
		case wanted.key != onWho:
		case wanted.isUnless:
			unless = append(unless, wanted.globs...)
		default:
			when = append(when, wanted.globs...)
		}
	}
	return when, unless
}

// MistakenNames has a notice for each name in a rule's who, or in its groups, that most likely matches nobody.
func (f InForce) MistakenNames() (notices Diagnostics) {
	known := groups{}
	maps.Copy(known, f.teamGroups)
	maps.Copy(known, f.Layer.groups)
	when, unless := f.Rule.Who()
	for _, entry := range slices.Concat(when, unless) {
		for _, doubt := range known.doubts(strings.ToLower(strings.TrimPrefix(entry, "!"))) {
			notices = append(notices, f.Layer.diagnostic(Notice, f.Rule.Line, "%s", doubt))
		}
	}
	return notices
}

func (g groups) doubts(name string) (doubts []string) {
	for _, member := range g.spelledOut(name) {
		login, host, _ := strings.Cut(member, "@")
		_, isGroup := g[strings.ToLower(member)]
		switch {
		case isGroup && !strings.EqualFold(member, name):
			doubts = append(doubts, fmt.Sprintf("%q in the group %q is taken for a login, since a group can't hold "+
				"another; name both in who", member, name))
		case strings.Count(host, ".") == 1 && !strings.HasSuffix(host, ".local"):
			doubts = append(doubts, fmt.Sprintf("%q is taken for login@host, and not for a mail address; "+
				"for that person on any machine, write their login, such as %q", member, login))
		}
	}
	if meant := g.mistypedAs(name); meant != "" {
		doubts = append(doubts, fmt.Sprintf(`%[1]q is no group, so it is taken for a login; did you mean %[2]q? `+
			`For a login, write "%[1]s@*"`, name, meant))
	}
	return doubts
}

// mistypedAs returns the group whose name a login nearly is, or "".
func (g groups) mistypedAs(name string) string {
	members := slices.Concat(slices.Collect(maps.Values(g))...)
	isMember := slices.ContainsFunc(members, func(member string) bool { return strings.EqualFold(member, name) })
	if _, isGroup := g[name]; isGroup || isMember || strings.ContainsAny(name, "@*?[{") {
		return ""
	}
	// Two edits lead from many a short login to a short group's name.
	maxTypos := min(2, (len(name)+1)/3)
	return nearestName(name, slices.Sorted(maps.Keys(g)), maxTypos)
}

// IsFor reports whether a rule can apply to an account, given as login@host or as "" if it is unknown.
func (f InForce) IsFor(account string) bool {
	// With a further condition in unless, those whom it names are spared only at times.
	isOtherUnless := func(c condition) bool { return c.isUnless && c.key != onWho }
	sparesAlways := !slices.ContainsFunc(f.Rule.conditions, isOtherUnless)
	for _, wanted := range f.Rule.conditions {
		if wanted.key != onWho || wanted.isUnless && !sparesAlways {
			continue
		}
		if account == "" || wanted.covers(account, f.names) == wanted.isUnless {
			return false
		}
	}
	return true
}
