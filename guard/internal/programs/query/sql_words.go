package query

import (
	"slices"
	"strings"
	"unicode"
)

// dialect holds the differences between servers that matter here.
type dialect struct {
	// commitsOnDrop is set where no transaction takes back a DROP or TRUNCATE.
	commitsOnDrop bool
	// likeMySQL is set where # starts a comment, and a backslash escapes a quote.
	likeMySQL bool
	// omitsSemicolons is set where a keyword is enough to start the next statement.
	omitsSemicolons bool
}

// LosesRows reports whether SQL deletes, drops or overwrites any data, however little.
func LosesRows(sql string) bool {
	isLossy := func(word string) bool { return slices.Contains([]string{"delete", "drop", "truncate", "update"}, word) }
	return slices.ContainsFunc(dialect{}.statements(sql), func(words []string) bool {
		return isLossy(words[0]) || (words[0] == "with" || words[0] == "alter") && slices.ContainsFunc(words, isLossy)
	})
}

// statements splits SQL into statements of lower-case words. Comments and the content of strings are left out.
func (d dialect) statements(sql string) (statements [][]string) {
	var words []string
	end := func() {
		if len(words) > 0 {
			statements = append(statements, words)
		}
		words = nil
	}
	for sql != "" {
		var text string
		switch char := sql[0]; {
		case strings.HasPrefix(sql, "--"), char == '#' && d.likeMySQL:
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql, "*/")
		case char == '\'':
			sql = d.afterString(sql[1:])
		case dollarQuote(sql) != "":
			quote := dollarQuote(sql)
			text, sql, _ = strings.Cut(sql[len(quote):], quote)
			// The body of DO runs now, unlike that of a function.
			if slices.Contains(words, "do") && !d.omitsSemicolons {
				statements = append(statements, dialect{omitsSemicolons: true}.statements(text)...)
			}
		case char == '\\':
			// A command of the client, such as \connect, ends with its line.
			end()
			text, sql, _ = strings.Cut(sql, "\n")
			words = strings.Fields(strings.ToLower(strings.TrimRight(text, "; \r")))
			end()
		case char == ';':
			end()
			sql = sql[1:]
		default:
			text, sql = cutWord(sql)
			if d.omitsSemicolons && startsStatement(text) {
				end()
			}
			if text != "" {
				words = append(words, text)
			}
		}
	}
	end()
	return statements
}

func (d dialect) afterString(sql string) string {
	for i := 0; i < len(sql); i++ {
		switch {
		case sql[i] == '\\' && d.likeMySQL:
			i++
		case sql[i] == '\'':
			return sql[i+1:]
		}
	}
	return ""
}

// dollarQuote returns the $$ or $tag$ with which a text starts, or "".
func dollarQuote(sql string) string {
	if sql[0] != '$' {
		return ""
	}
	rest := strings.TrimLeftFunc(sql[1:], unicode.IsLetter)
	if !strings.HasPrefix(rest, "$") {
		return ""
	}
	return sql[:len(sql)-len(rest)+1]
}

// cutWord takes a keyword, a name without its quotes, or a comma. It skips any other character.
func cutWord(sql string) (word, rest string) {
	if sql[0] == ',' {
		return ",", sql[1:]
	}
	var name strings.Builder
	for sql != "" {
		var part string
		switch char := sql[0]; {
		case char == '"' || char == '`':
			part, sql, _ = strings.Cut(sql[1:], sql[:1])
		case char == '[':
			part, sql, _ = strings.Cut(sql[1:], "]")
		case char > unicode.MaxASCII || char == '_' || char == '.' || char == '#' ||
			unicode.IsLetter(rune(char)) || unicode.IsDigit(rune(char)):
			part, sql = sql[:1], sql[1:]
		case name.Len() == 0:
			return "", sql[1:]
		default:
			return strings.ToLower(name.String()), sql
		}
		name.WriteString(part)
	}
	return strings.ToLower(name.String()), ""
}

func startsStatement(word string) bool {
	switch word {
	case "drop", "truncate", "delete", "create", "begin", "commit", "rollback", "use", "go", "select", "insert":
		return true
	}
	return false
}
