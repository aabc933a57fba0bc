package argv

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Syntax describes how one program reads its options.
type Syntax struct {
	// Options lists them with spaces between: "a,all" takes no value,
	// "m,message=" needs one, and "S,gpg-sign?" takes one only when attached.
	// An option is reported under its last name. Unlisted ones take no value.
	Options string
	// Leading ends the options at the first operand, as wrappers do.
	Leading bool
	// Abbreviated accepts any unambiguous prefix of a long option.
	Abbreviated bool
}

// Option is one parsed option. "--no-force" is Name "force", Negated.
type Option struct {
	Name    string
	Value   Word
	Negated bool
}

// Parsed is a command line as its program would see it.
type Parsed struct {
	Options  []Option
	Operands []Word
	// Separator is the number of operands before "--", or -1 without one.
	Separator int
}

// Parse splits args into options and operands.
func (s Syntax) Parse(args []Word) Parsed {
	parsed := Parsed{Separator: -1}
	for len(args) > 0 {
		text := args[0].Text
		switch {
		case text == "--":
			parsed.Separator = len(parsed.Operands)
			parsed.Operands = append(parsed.Operands, args[1:]...)
			return parsed
		case len(text) < 2 || text[0] != '-' || args[0].Opaque():
			if s.Leading {
				parsed.Operands = args
				return parsed
			}
			parsed.Operands = append(parsed.Operands, args[0])
			args = args[1:]
		case text[1] == '-':
			args = s.long(&parsed, text[2:], args[1:])
		default:
			args = s.bundle(&parsed, text[1:], args[1:])
		}
	}
	return parsed
}

func (s Syntax) long(parsed *Parsed, text string, rest []Word) []Word {
	spelling, value, attached := strings.Cut(text, "=")
	option := Option{Value: Word{Text: value}}
	name, arity := s.find(spelling, s.Abbreviated)
	if positive, negated := strings.CutPrefix(spelling, "no-"); name == "" && negated {
		name, _ = s.find(positive, s.Abbreviated)
		option.Negated = name != ""
	}
	if option.Name = name; name == "" {
		option.Name = spelling
	}
	if arity == '=' && !attached && len(rest) > 0 {
		option.Value, rest = rest[0], rest[1:]
	}
	parsed.Options = append(parsed.Options, option)
	return rest
}

func (s Syntax) bundle(parsed *Parsed, letters string, rest []Word) []Word {
	for letters != "" {
		_, size := utf8.DecodeRuneInString(letters)
		option := Option{Name: letters[:size]}
		letters = letters[size:]
		name, arity := s.find(option.Name, false)
		if name != "" {
			option.Name = name
		}
		if arity != 0 {
			if letters == "" && arity == '=' && len(rest) > 0 {
				option.Value, rest = rest[0], rest[1:]
			} else {
				option.Value.Text, letters = letters, ""
			}
		}
		parsed.Options = append(parsed.Options, option)
	}
	return rest
}

// find scans the description on each call, so that a Syntax costs nothing at start-up.
func (s Syntax) find(spelling string, abbreviated bool) (name string, arity byte) {
	candidates := 0
	for entry := range strings.FieldsSeq(s.Options) {
		names := strings.TrimRight(entry, "=?")
		var entryArity byte
		if len(names) < len(entry) {
			entryArity = entry[len(names)]
		}
		canonical := names[strings.LastIndexByte(names, ',')+1:]
		for alias := range strings.SplitSeq(names, ",") {
			if alias == spelling {
				return canonical, entryArity
			}
			if abbreviated && canonical != name && strings.HasPrefix(alias, spelling) {
				name, arity = canonical, entryArity
				candidates++
			}
		}
	}
	if candidates != 1 {
		return "", 0
	}
	return name, arity
}

// TakesValue reports whether an argument such as "--env" or "-fe" ends with a listed option that needs a value.
func (s Syntax) TakesValue(option string) bool {
	return len(s.Parse(Words(option, "value")).Operands) == 0
}

// Has reports whether any of the named options is in effect.
func (p Parsed) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := p.Value(name)
		return found
	})
}

// Value returns the last value given for an option.
func (p Parsed) Value(name string) (Word, bool) {
	for _, option := range slices.Backward(p.Options) {
		if option.Name == name {
			return option.Value, !option.Negated
		}
	}
	return Word{}, false
}

// Last returns which of several options that cancel each other is in effect, or "".
func (p Parsed) Last(names ...string) string {
	for _, option := range slices.Backward(p.Options) {
		if !option.Negated && slices.Contains(names, option.Name) {
			return option.Name
		}
	}
	return ""
}

// Values returns every value given for an option.
func (p Parsed) Values(name string) []Word {
	var values []Word
	for _, option := range p.Options {
		if option.Name == name && !option.Negated {
			values = append(values, option.Value)
		}
	}
	return values
}

// Split returns the operands before and after "--".
func (p Parsed) Split() (before, after []Word) {
	if p.Separator < 0 {
		return p.Operands, nil
	}
	return p.Operands[:p.Separator:p.Separator], p.Operands[p.Separator:]
}
