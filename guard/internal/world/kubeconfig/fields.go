package kubeconfig

import (
	"iter"
	"strings"

	"guard/internal/textfmt"
)

// The YAML libraries compile expressions when the program starts, which every call of the hook would pay for.
// A kubeconfig needs only this much of the language: keys, their nesting, and values on the key's own line.

// field is a key with its value, which is "" for a map or a list.
type field struct {
	key, value string
	// depth is greater for a key inside another's value.
	depth int
}

// fields yields the keys of a text in YAML, in its block or its flow style, which includes JSON.
func fields(text string) iter.Seq[field] {
	return func(yield func(field) bool) {
		// In brackets, the depth counts on from the column of the outermost one.
		brackets, opened := 0, 0
		for line := range strings.Lines(textfmt.Clean(text)) {
			for rest := line; ; {
				rest = strings.TrimLeft(rest, " \t\r\n,-")
				if rest == "" || rest[0] == '#' {
					break
				}
				if brackets == 0 {
					opened = len(line) - len(rest)
				}
				if change := nesting(rest[0]); change != 0 {
					brackets = max(0, brackets+change)
					rest = rest[1:]
					continue
				}
				found := field{depth: opened + max(0, brackets-1)}
				var isKey bool
				found.key, rest = cutScalar(rest, brackets > 0)
				rest, isKey = strings.CutPrefix(strings.TrimLeft(rest, " "), ":")
				if !isKey {
					continue
				}
				found.value, rest = cutScalar(strings.TrimLeft(rest, " \t"), brackets > 0)
				if !yield(found) {
					return
				}
			}
		}
	}
}

func nesting(char byte) int {
	switch char {
	case '{', '[':
		return 1
	case '}', ']':
		return -1
	}
	return 0
}

// cutScalar takes a quoted or plain text. It takes nothing of a bracket or a comment.
func cutScalar(text string, inBrackets bool) (scalar, rest string) {
	if text == "" || nesting(text[0]) != 0 || text[0] == '#' {
		return "", text
	}
	if text[0] == '"' || text[0] == '\'' {
		for end := 1; end < len(text); end++ {
			if text[end] == text[0] {
				return text[1:end], text[end+1:]
			}
			if text[end] == '\\' && text[0] == '"' {
				end++
			}
		}
		return "", ""
	}
	// A colon ends a key only before a blank, so that a name such as arn:aws:eks:… stays whole.
	end := len(strings.TrimRight(text, " \t\r\n"))
	for _, mark := range []string{": ", " #"} {
		if position := strings.Index(text[:end], mark); position >= 0 {
			end = position
		}
	}
	end = len(strings.TrimSuffix(text[:end], ":"))
	if inBrackets {
		if position := strings.IndexAny(text[:end], ",}]"); position >= 0 {
			end = position
		}
	}
	return strings.TrimSpace(text[:end]), text[end:]
}
