package powershell

import (
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/shell"
)

// access follows the members and methods that give a path, run a block or change files.
func (e *evaluation) access(expression *access) values {
	members := expression.members
	var value values
	if class, isStatic := expression.subject.(*typeName); isStatic {
		value = e.static(class.name+"::"+members[0].name, e.ofAll(members[0].arguments), expression.source)
		members = members[1:]
	} else {
		value = e.of(expression.subject)
	}
	for _, member := range members {
		value = e.member(value, member, expression.source)
	}
	return value
}

func (e *evaluation) member(subject values, accessed member, source string) values {
	arguments := e.ofAll(accessed.arguments)
	code := e.reader.objectOf(arguments).code
	switch name := accessed.name; {
	case name == "fullname" || name == "path" || name == "providerpath" || name == "pspath" || name == "tostring":
		return withoutInherited(subject)
	case name == "trim" && len(subject) == 1 && len(arguments) == 0:
		return argv.Words(strings.TrimSpace(subject[0].Text))
	case name == "trimend" && len(subject) == 1 && len(arguments) > 0 && argv.AllKnown(arguments):
		characters := strings.Join(argv.Texts(arguments), "")
		return argv.Words(strings.TrimRight(withoutInherited(subject)[0].Text, characters))
	case (name == "parent" || name == "directory" || name == "directoryname") && isOneAbsolutePath(subject):
		return argv.Words(paths.Dir(subject[0].Text))
	case name == "delete" && accessed.isCall:
		files := plan.Files{Paths: e.paths(withoutInherited(subject), false), Recursive: truthOf(arguments) == yes}
		e.change(plan.Delete, files, source)
	case name == "id" && plan.IsProcessListing(joined(subject)):
		return subject
	case name == "kill" && accessed.isCall && plan.IsProcessListing(joined(subject)):
		e.at = e.reader.kill(subject, source, e.at).Next(e.at)
	case name == "invoke" && e.reader.objectOf(subject).code != nil:
		e.at = e.reader.invoke(e.reader.objectOf(subject).code, argumentsOf(arguments), e.at).Next(e.at)
	case name == "foreach" && code != nil:
		e.at = e.reader.forEach("_", subject, code, e.at).Next(e.at)
	case name == "where":
		return e.someOf(subject)
	case name == "" && !accessed.isCall && (len(subject) > 1 || plan.IsListing(joined(subject))):
		// This is an index into a list.
		return e.someOf(subject)
	}
	for _, entry := range e.reader.objectOf(subject).entries {
		if strings.EqualFold(entry.parameter, accessed.name) {
			return entry.value
		}
	}
	return argv.UnknownWords()
}

func isOneAbsolutePath(given values) bool {
	return len(given) == 1 && !given[0].Glob && paths.Resolve("", given[0].Text) == given[0].Text && given[0].Text != ""
}

// change adds what the shell itself does to files.
func (e *evaluation) change(kind plan.Kind, files plan.Files, source string) {
	e.at = e.reader.planner.ChangeFiles(e.at.Shell(source), kind, files, e.at)
}

// withoutInherited returns values for a place where an empty one is an error, and so does no harm.
func withoutInherited(given values) values {
	kept := make(values, len(given))
	for i, value := range given {
		kept[i] = value
		if _, name := argv.IfEmpty(value.Text); name != "" {
			kept[i].Text = argv.WithoutNotes(value.Text)
		}
	}
	return kept
}

// redirect adds the files that a stage's redirections write, and reports whether its output goes to one.
func (e *evaluation) redirect(of *stage) (overwrites []string, diverts bool) {
	for _, redirection := range of.redirections {
		e.reader.planner.Spend(shell.WordCost)
		diverts = diverts || redirection.isOutput
		target := e.paths(e.of(redirection.target), false)
		if len(target) != 1 || strings.EqualFold(target[0].Text, "nul") || target[0].Text == "/dev/null" {
			continue
		}
		files := plan.Files{Paths: target, Appends: redirection.appends, Empties: of.name == nil && !redirection.appends}
		e.change(plan.Write, files, of.source)
		if redirection.isOutput && !redirection.appends {
			overwrites = append(overwrites, paths.Resolve(e.at.Dir, target[0].Text))
		}
	}
	return overwrites, diverts
}
