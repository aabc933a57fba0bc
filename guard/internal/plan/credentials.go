package plan

import (
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
)

// A message quotes a command as it is written. But in `source .env; ssh web1 "psql $DATABASE_URL"`, the inner command
// is written by the shell, with a value that the agent has never seen.

// NoteAssignment remembers the credential, if any, in a value that a file gives a variable.
func (l *Line) NoteAssignment(name, value string) {
	const shortest, most = 6, 100
	credential := credentialIn(name, value)
	// A shorter one, or one on the line, is a common word such as postgres.
	if len(credential) >= shortest && len(l.credentials) < most && !strings.Contains(l.Text, credential) &&
		!slices.Contains(l.credentials, credential) {
		l.credentials = append(l.credentials, credential)
	}
}

func credentialIn(name, value string) string {
	_, address, _ := strings.Cut(value, "://")
	if endOfLogin := strings.LastIndexByte(address, '@'); endOfLogin >= 0 {
		return address[:endOfLogin]
	}
	isCredential := argv.NameSays(name, "password", "pgpassword", "pass", "pwd", "secret", "token", "key", "dsn") ||
		strings.Contains(strings.ToLower(value), "password=")
	if !isCredential || strings.Contains(value, argv.Unknown) {
		return ""
	}
	return value
}

// Conceal returns a text without the credentials that the line's files assign.
func (l *Line) Conceal(text string) string {
	// One may be a part of another, as a password is of a login.
	longestFirst := slices.SortedFunc(slices.Values(l.credentials), func(a, b string) int { return len(b) - len(a) })
	for _, credential := range longestFirst {
		text = strings.ReplaceAll(text, credential, "***")
	}
	return text
}
