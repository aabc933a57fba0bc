// Package account reads the system's record of the account that runs guard. No variable changes its answers,
// so the hook can use it.
package account

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Record is an account's line in /etc/passwd.
type Record struct{ Login, ID, Home, Shell string }

// Parse reads a line of /etc/passwd, or of macOS's `id -P`, which has more fields in the middle.
func Parse(line string) (record Record, found bool) {
	const fewestFields = 7
	fields := strings.Split(strings.TrimSpace(line), ":")
	if len(fields) < fewestFields {
		return Record{}, false
	}
	last := len(fields) - 1
	return Record{Login: fields[0], ID: fields[2], Home: fields[last-1], Shell: fields[last]}, true
}

// All lists /etc/passwd below systemRoot. A directory service's accounts are not there.
func All(systemRoot string) (records []Record) {
	passwd, _ := os.ReadFile(filepath.Join(systemRoot, "/etc/passwd")) // Without the file, nobody is listed.
	for line := range strings.Lines(string(passwd)) {
		record, found := Parse(line)
		if found {
			records = append(records, record)
		}
	}
	return records
}

// Own returns the record of the account that runs guard, if All has it.
func Own(systemRoot string) (record Record, found bool) {
	for _, record := range All(systemRoot) {
		if record.ID == strconv.Itoa(os.Getuid()) {
			return record, true
		}
	}
	return Record{}, false
}

// Home returns the account's home folder, or "". With a systemRoot, which only tests have, nothing outside it is asked.
func Home(systemRoot string) string {
	record, found := Own(systemRoot)
	if found || systemRoot != "" {
		return record.Home
	}
	return homeFromSystem()
}
