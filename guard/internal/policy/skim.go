package policy

import (
	"slices"
	"strings"
)

// Examples are a large part of a policy, and the hook, which reads the policy before every command, has no use
// for them. So the decoder steps over a list of examples that is plainly right. Any other is left to the parser.
//
// Each skip function returns the text after what it is named for, or "" if that does not come next.

// skimExamples steps over the stops and passes on the lines after an offset, and returns where they end.
func (d *decoder) skimExamples(offset int) int {
	if d.rule == nil || d.table != "" || d.skipping || d.parsesExamples {
		return offset
	}
	for {
		line := skipLineEnd(d.text[offset:])
		key := examplesKey(line)
		if key == "" || slices.Contains(d.seenKeys, key) {
			return offset
		}
		rest, hasTable := skipList(skipChar(line[len(key):], '='))
		if skipLineEnd(rest) == "" {
			return offset
		}
		d.seenKeys = append(d.seenKeys, key)
		if hasTable {
			d.noteContext(field{offset: len(d.text) - len(line)})
		}
		offset = len(d.text) - len(rest)
	}
}

func examplesKey(line string) string {
	switch {
	case strings.HasPrefix(line, "stops"):
		return "stops"
	case strings.HasPrefix(line, "passes"):
		return "passes"
	}
	return ""
}

func skipList(text string) (rest string, hasTable bool) {
	rest = skipChar(text, '[')
	for {
		rest = skipBlankLines(rest)
		switch {
		case strings.HasPrefix(rest, "]"):
			return rest[1:], hasTable
		case strings.HasPrefix(rest, "{"):
			hasTable = true
			rest = skipTable(rest)
		default:
			rest = skipString(rest)
		}
		if !strings.HasPrefix(rest, ",") {
			return skipChar(skipBlankLines(rest), ']'), hasTable
		}
		rest = rest[1:]
	}
}

// skipTable wants an example's subject first, and only its context after that.
func skipTable(text string) string {
	key, rest := cutKey(skipChar(text, '{'))
	isRight := key == "command" || key == "write" || key == "read" || key == "tool"
	for isRight {
		rest = skipString(rest)
		if !strings.HasPrefix(rest, ",") {
			return skipChar(rest, '}')
		}
		key, rest = cutKey(skipBlanks(rest[1:]))
		isRight = key == onBranch || key == onDir || key == onRemote || key == onKubeContext || key == "input"
	}
	return ""
}

// cutKey splits `key = value`.
func cutKey(text string) (key, value string) {
	length := max(0, strings.IndexByte(text, ' '))
	return text[:length], skipChar(text[length:], '=')
}

// skipString wants printable ASCII in quotes, with no escapes. It must not be empty, so """ starts none.
func skipString(text string) string {
	if !strings.HasPrefix(text, `"`) && !strings.HasPrefix(text, "'") {
		return ""
	}
	quote := text[0]
	for i := 1; i < len(text); i++ {
		char := text[i]
		if char == quote && i > 1 {
			return text[i+1:]
		}
		if char == quote || char < ' ' || char > '~' || char == '\\' {
			break
		}
	}
	return ""
}

// skipChar also skips the blanks around the character.
func skipChar(text string, char byte) string {
	text = skipBlanks(text)
	if text == "" || text[0] != char {
		return ""
	}
	return skipBlanks(text[1:])
}

func skipLineEnd(text string) string {
	if strings.HasPrefix(text, "\r\n") {
		text = text[1:]
	}
	return skipChar(text, '\n')
}

// skipBlanks and skipBlankLines accept that there are none.
func skipBlanks(text string) string {
	for text != "" && text[0] == ' ' {
		text = text[1:]
	}
	return text
}

func skipBlankLines(text string) string {
	text = skipBlanks(text)
	for text != "" && (text[0] == '\n' || text[0] == '\r') {
		text = skipLineEnd(text)
	}
	return text
}
