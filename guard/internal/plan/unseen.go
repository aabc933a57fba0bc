package plan

import "strings"

// A message quotes a command as it is written. But in `source .env; ssh web1 "psql $DATABASE_URL"`, the inner command
// is written by the shell, with a value that the agent has never seen. Any such value may be a credential.

// NoteUnseen remembers a value that a file gives a variable. It goes by parts, since the shell may trim a value.
func (l *Line) NoteUnseen(value string) {
	const shortest = 4
	isSeparator := func(char rune) bool { return strings.ContainsRune("@:/?&=;'\"\\ \t\n", char) }
	for part := range strings.FieldsFuncSeq(value, isSeparator) {
		if len(part) >= shortest {
			l.unseen = append(l.unseen, part)
		}
	}
}

// Quotable returns the command's source, or else that of the nearest one around it which has no unseen value.
func (c *Command) Quotable() string {
	source := c.Source
	for outer := c.Origin.WrittenBy; outer != nil; outer = outer.Origin.WrittenBy {
		for _, part := range c.Origin.Line.unseen {
			if strings.Contains(source, part) && !strings.Contains(outer.Source, part) {
				source = outer.Source
				break
			}
		}
	}
	return source
}
