package powershell

import (
	"path"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/planner"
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
	case name == "delete" && accessed.isCall:
		files := plan.Files{Paths: e.paths(withoutInherited(subject), false), Recursive: truthOf(arguments) == yes}
		e.change(plan.Delete, files, source)
	case name == "invoke" && e.reader.objectOf(subject).code != nil:
		e.at = e.reader.invoke(e.reader.objectOf(subject).code, argumentsOf(arguments), e.at).Next(e.at)
	case name == "foreach" && code != nil:
		e.at = e.reader.forEach("_", subject, code, e.at).Next(e.at)
	case name == "where":
		return filtered(subject)
	}
	for _, entry := range e.reader.objectOf(subject).entries {
		if strings.EqualFold(entry.parameter, accessed.name) {
			return entry.value
		}
	}
	return argv.UnknownWords()
}

// static follows a method of .NET. That starts from the process's folder, which Set-Location does not move.
func (e *evaluation) static(method string, arguments values, source string) values {
	if method == "io.path::gettemppath" {
		folder, _ := e.reader.planner.WindowsVariable("TEMP", e.at)
		return argv.Words(folder + "/")
	}
	if len(arguments) == 0 {
		return argv.UnknownWords()
	}
	first := argv.Words(paths.Resolve(e.reader.planner.World.Session().Dir, slashed(arguments[0].Text)))
	switch method {
	case "io.path::combine":
		return argv.Words(limited(path.Join(argv.Texts(e.paths(arguments, false))...)))
	case "environment::getfolderpath":
		if strings.EqualFold(arguments[0].Text, "UserProfile") {
			return argv.Words(e.at.Variables.Text("HOME"))
		}
	case "io.file::delete", "io.directory::delete":
		e.change(plan.Delete, plan.Files{Paths: first, Recursive: truthOf(arguments[1:]) == yes}, source)
	case "io.file::writealltext", "io.file::writealllines", "io.file::writeallbytes":
		e.change(plan.Write, plan.Files{Paths: first}, source)
	}
	return argv.UnknownWords()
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

// filtered returns what is left of values after a filter that can't be worked out.
func filtered(given values) values {
	if len(given) != 1 {
		return argv.UnknownWords()
	}
	return argv.Words(plan.Filtered(given[0].Text))
}

// redirect adds the files that a stage's redirections write, and reports whether its output goes to one.
func (e *evaluation) redirect(of *stage) (overwrites []string, diverts bool) {
	for _, redirection := range of.redirections {
		e.reader.planner.Spend(planner.WordCost)
		diverts = diverts || redirection.isOutput
		target := e.paths(e.of(redirection.target), false)
		if len(target) != 1 || strings.EqualFold(target[0].Text, "nul") || target[0].Text == "/dev/null" {
			continue
		}
		files := plan.Files{Paths: target, Appends: redirection.appends, Empties: of.name == nil}
		e.change(plan.Write, files, of.source)
		if redirection.isOutput && !redirection.appends {
			overwrites = append(overwrites, paths.Resolve(e.at.Dir, target[0].Text))
		}
	}
	return overwrites, diverts
}
