package recipe

import (
	"cmp"
	"strings"

	"guard/guard/internal/plan/argv"
)

// makeVariables holds the variables of one run of make. One that nothing sets may be in the environment: it is unknown.
type makeVariables struct {
	// values are not expanded yet. Those in fixed come from make's command line, and win.
	values   map[string]string
	fixed    map[string]string
	exported []string

	depth    int
	produced int
}

func (v *makeVariables) assign(name, operator, value string) {
	old, isSet := v.values[name]
	switch operator {
	case "?=":
		if isSet {
			return
		}
	case "+=":
		if !isSet {
			old = argv.Unknown
		}
		v.produced += len(old)
		if v.produced > maxExpansion {
			old = argv.Unknown
		}
		value = old + " " + value
	case ":=", "::=":
		value = strings.ReplaceAll(v.expand(value), "$", "$$")
	}
	v.values[name] = value
}

func (v *makeVariables) value(name string) string {
	value, isSet := v.fixed[name]
	if !isSet {
		value, isSet = v.values[name]
	}
	v.produced += len(value) + 1
	if !isSet && argv.IsVariableName(name) {
		return argv.Loaded(name)
	}
	if !isSet || v.depth >= maxNesting || v.produced > maxExpansion {
		return argv.Unknown
	}
	v.depth++
	defer func() { v.depth-- }()
	return v.expand(value)
}

// expand replaces references. A call of a function is the name of no variable, and so is unknown.
func (v *makeVariables) expand(text string) string {
	var expanded strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "$")
		expanded.WriteString(before)
		if rest == "" {
			return expanded.String()
		}
		text = rest[1:]
		switch rest[0] {
		case '$':
			expanded.WriteByte('$')
		case '(', '{':
			end := indexOutsideReferences(text, ")}")
			if end < 0 {
				return expanded.String() + argv.Unknown
			}
			expanded.WriteString(v.value(text[:end]))
			text = text[end+1:]
		default:
			expanded.WriteString(v.value(rest[:1]))
		}
	}
}

// setAutomatic sets $@, $< and $^ for a target's recipe.
func (v *makeVariables) setAutomatic(name string, prerequisites []prerequisite) {
	var names []string
	for _, needed := range prerequisites {
		names = append(names, needed.name)
	}
	v.values["@"] = name
	v.values["<"] = cmp.Or(names...)
	v.values["^"] = strings.Join(names, " ")
}

func (v *makeVariables) environment() []argv.Word {
	var entries []argv.Word
	for _, name := range v.exported[:min(len(v.exported), maxNesting)] {
		entries = append(entries, argv.Word{Text: name + "=" + v.value(name)})
	}
	return entries
}
