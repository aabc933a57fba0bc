package agents

import (
	"strings"

	"guard/internal/safefile"
)

// Dotenv reads the assignments in a .env file, written NAME=value or NAME: value.
func Dotenv(name string) map[string]string {
	content, _ := safefile.Read(name)
	values := map[string]string{}
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		line, _, _ = strings.Cut(line, "#")
		if at := strings.IndexAny(line, "=:"); at > 0 {
			if words := strings.Fields(line[:at]); len(words) == 1 || len(words) == 2 && words[0] == "export" {
				values[words[len(words)-1]] = strings.Trim(strings.TrimSpace(line[at+1:]), "\"'`")
			}
		}
	}
	return values
}
