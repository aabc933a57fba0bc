package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/argv"
)

// quoting says which characters a backslash escapes; unquoted, it escapes all.
type quoting string

const (
	unquoted       quoting = ""
	inDoubleQuotes quoting = "$`\"\\\n"
	inHereDocument quoting = "$`\\\n"
)

// fieldBuilder collects the arguments that words expand to.
type fieldBuilder struct {
	// joined turns off splitting, as in an assignment.
	joined  bool
	fields  []argv.Word
	text    strings.Builder
	glob    bool
	started bool
}

func (b *fieldBuilder) add(word argv.Word) {
	b.text.WriteString(word.Text)
	b.glob = b.glob || word.Glob
	b.started = true
}

func (b *fieldBuilder) end() {
	if b.joined {
		b.text.WriteByte(' ')
		return
	}
	if b.started {
		b.fields = append(b.fields, argv.Word{Text: b.text.String(), Glob: b.glob})
	}
	b.text.Reset()
	b.glob, b.started = false, false
}

// addValue adds the result of an expansion, which is split and globbed unless quoted.
func (b *fieldBuilder) addValue(value argv.Word, context quoting) {
	if context != unquoted || b.joined {
		b.add(value)
		return
	}
	for text := value.Text; text != ""; {
		blank := strings.IndexAny(text, " \t\n")
		if blank < 0 {
			blank = len(text)
		}
		if blank > 0 {
			b.add(argv.Word{Text: text[:blank], Glob: strings.ContainsAny(text[:blank], "*?[")})
		}
		if blank == len(text) {
			return
		}
		b.end()
		text = text[blank+1:]
	}
}

func (b *fieldBuilder) single() argv.Word { return argv.Word{Text: b.text.String(), Glob: b.glob} }

// fields expands words into arguments.
func (w *walker) fields(words []*syntax.Word) []argv.Word {
	builder := fieldBuilder{fields: make([]argv.Word, 0, len(words))}
	for _, word := range words {
		for _, parts := range w.braces(word) {
			before := len(builder.fields)
			w.parts(&builder, parts, unquoted)
			builder.end()
			w.spend(wordCost * (len(builder.fields) - before))
		}
	}
	return builder.fields
}

// join expands a word without splitting it.
func (w *walker) join(word *syntax.Word) argv.Word {
	builder := fieldBuilder{joined: true}
	if word != nil {
		w.parts(&builder, word.Parts, unquoted)
	}
	return builder.single()
}

func (w *walker) parts(builder *fieldBuilder, parts []syntax.WordPart, context quoting) {
	for i, part := range parts {
		if w.err != nil {
			return
		}
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			w.spend(len(text) + 1)
			if i == 0 && context == unquoted && (strings.Contains(text, "/") || len(parts) == 1) {
				text = w.tilde(builder, text)
			}
			if text != "" {
				builder.add(unescape(text, context))
			}
		case *syntax.SglQuoted:
			w.spend(len(part.Value) + 1)
			builder.add(argv.Word{Text: singleQuoted(part)})
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				builder.add(argv.Word{})
			}
			w.parts(builder, part.Parts, inDoubleQuotes)
		case *syntax.ParamExp:
			for n, value := range w.parameter(part) {
				if n > 0 {
					builder.end()
				}
				if w.spend(len(value.Text) + wordCost) {
					builder.addValue(value, context)
				}
			}
		case *syntax.CmdSubst:
			output := strings.TrimRight(w.substitute(part.Stmts), "\n")
			w.spend(len(output))
			builder.addValue(argv.Word{Text: output}, context)
		default:
			w.substitutionsIn(part)
			builder.add(argv.Word{Text: argv.Unknown})
		}
	}
}

func (w *walker) substitute(statements []*syntax.Stmt) (output string) {
	w.isolated(func() { output = w.list(statements, streams{stdin: argv.Unknown, captured: true}) })
	return output
}

// tilde expands a leading ~ into the builder and returns the rest of the text.
func (w *walker) tilde(builder *fieldBuilder, text string) string {
	if !strings.HasPrefix(text, "~") {
		return text
	}
	prefix, _, _ := strings.Cut(text, "/")
	value := argv.Unknown
	switch prefix {
	case "~":
		value = w.text("HOME")
	case "~+":
		value = w.text("PWD")
	}
	w.spend(len(value))
	builder.add(argv.Word{Text: value})
	return text[len(prefix):]
}

func unescape(text string, context quoting) argv.Word {
	if !strings.Contains(text, `\`) {
		return argv.Word{Text: text, Glob: context == unquoted && strings.ContainsAny(text, "*?[")}
	}
	var word argv.Word
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		escapes := text[i] == '\\' && i+1 < len(text) &&
			(context == unquoted || strings.IndexByte(string(context), text[i+1]) >= 0)
		if escapes {
			if i++; text[i] == '\n' {
				continue
			}
		} else if context == unquoted && strings.IndexByte("*?[", text[i]) >= 0 {
			word.Glob = true
		}
		plain = append(plain, text[i])
	}
	word.Text = string(plain)
	return word
}

func singleQuoted(part *syntax.SglQuoted) string {
	if !part.Dollar {
		return part.Value
	}
	return interpretEscapes(part.Value)
}

// interpretEscapes reads the backslash escapes of $'…' and printf.
func interpretEscapes(text string) string {
	var plain strings.Builder
	for text != "" {
		char, _, rest, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			char, rest = rune(text[0]), text[1:]
		}
		plain.WriteRune(char)
		text = rest
	}
	return plain.String()
}
