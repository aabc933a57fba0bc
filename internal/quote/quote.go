// Package quote makes a person's text one word of a shell.
package quote

import "strings"

// PowerShell returns text as a string in which nothing is expanded. The typographic quotes end a string too.
func PowerShell(text string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}
