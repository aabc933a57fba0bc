package policy

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Quote writes a text as a TOML string.
func Quote(text string) string {
	var quoted strings.Builder
	for _, char := range text {
		switch {
		case char == '"' || char == '\\':
			quoted.WriteString(`\` + string(char))
		case char < ' ' || char == 0x7f:
			fmt.Fprintf(&quoted, `\u%04X`, char)
		default:
			quoted.WriteRune(char)
		}
	}
	return `"` + quoted.String() + `"`
}

// WithIntended returns a valid policy file with a new intended list, and every other byte as it was.
func WithIntended(data []byte, entries []string) []byte {
	body := bytes.TrimPrefix(data, []byte("\uFEFF"))
	list := "intended = [\n"
	for _, entry := range entries {
		list += "  " + Quote(entry) + ",\n"
	}
	list += "]"
	// A new list goes after the last setting, or else at the top: below a section it would be a rule's key.
	from, to, text := 0, 0, list+"\n\n"
	var parser unstable.Parser
	for parser.Reset(body); parser.NextExpression() && parser.Expression().Kind == unstable.KeyValue; {
		node := parser.Expression()
		end := int(node.Raw.Offset + node.Raw.Length)
		if key := node.Key(); key.Next() && string(key.Node().Data) == "intended" {
			from, to, text = int(node.Raw.Offset), end, list
			break
		}
		if from = len(body); bytes.ContainsAny(body[end:], "\r\n") {
			from = end + bytes.IndexAny(body[end:], "\r\n")
		}
		to, text = from, "\n\n"+list
	}
	if bytes.Contains(body, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	shift := len(data) - len(body)
	return []byte(string(data[:shift+from]) + text + string(data[shift+to:]))
}
