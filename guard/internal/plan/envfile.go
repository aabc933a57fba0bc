package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
)

// EnvFile stands for what a line takes out of a .env file, as by `grep DATABASE_URL .env | cut -d= -f2-`.
// The values are not part of a plan, which passes this along as a note on an unknown value, as it does a Listing.
type EnvFile struct {
	Path string
	// Picked are the variables that a filter looks for, or parts of their names. Without any, all come through.
	Picked []string
}

const (
	envFileNote = "e_"
	// envFileFacts are in hex, since a note has only letters and digits.
	envFileFacts = "%x_%x"
)

// IsEnvFile goes by the usual names: .env, .env.production, prod.env.
func IsEnvFile(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env")
}

// Text returns the unknown value that stands for it.
func (f EnvFile) Text() string {
	return argv.Noted(envFileNote + fmt.Sprintf(envFileFacts, f.Path, " "+strings.Join(f.Picked, " ")))
}

// EnvFileIn returns the file that a text stands for, if it stands for one and nothing else.
func EnvFileIn(text string) (file EnvFile, found bool) {
	before, note, after, _ := argv.CutNote(text)
	facts, isEnvFile := strings.CutPrefix(note, envFileNote)
	if !isEnvFile || before != "" || after != "" {
		return EnvFile{}, false
	}
	var picked string
	_, err := fmt.Sscanf(facts, envFileFacts, &file.Path, &picked)
	file.Picked = strings.Fields(picked)
	return file, err == nil
}

// Passes reports whether a variable's line comes through the filters.
func (f EnvFile) Passes(name string) bool {
	isPartOfName := func(picked string) bool { return strings.Contains(name, picked) }
	return len(f.Picked) == 0 || slices.ContainsFunc(f.Picked, isPartOfName)
}
