// Package textfmt words, quotes and escapes text for people to read, in the terminal and on the fleet page alike.
package textfmt

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark, which editors and shells on Windows put at the start of UTF-8 text.
const BOM = "\uFEFF"

// TrimBOM returns text without the byte order marks at its start. Each program in a pipe may have added one.
func TrimBOM[T string | []byte](text T) T {
	for len(text) >= len(BOM) && string(text[:len(BOM)]) == BOM {
		text = text[len(BOM):]
	}
	return text
}

// Clean returns a file's text in UTF-8 with line feeds, however it was saved.
// Windows PowerShell and SQL Server's tools write UTF-16, with a byte order mark.
func Clean(saved string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), saved) // Bad bytes are replaced, not refused.
	return strings.ReplaceAll(strings.ReplaceAll(TrimBOM(text), "\r\n", "\n"), "\r", "\n")
}
