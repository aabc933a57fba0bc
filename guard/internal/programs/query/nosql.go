package query

import (
	"cmp"
	"regexp"
	"strings"

	"guard/guard/internal/programs/target"
)

// mongoCalls finds, in order, a change of database, a call that destroys data, and the text to step over.
func mongoCalls() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:getSiblingDB\(\s*["']|^\s*use[ (]+["']?)([\w-]+)["']?` +
		`|(\.drop(?:Database)?\(|\.(?:deleteMany|remove)\(\s*(?:\{\s*\}\s*)?\))` +
		`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//.*`)
}

// Mongo is the Language of mongosh.
func Mongo(script, database string) Loss {
	for _, match := range mongoCalls().FindAllStringSubmatch(script, -1) {
		database = cmp.Or(match[1], database)
		if destroys := match[2] != ""; destroys && !target.IsTestName(database) {
			return Loss{What: "a database or a collection", Database: database}
		}
	}
	return Loss{}
}

// Redis is the Language of redis-cli, with one command a line.
func Redis(script, _ string) Loss {
	for line := range strings.Lines(strings.ToLower(script)) {
		if verb := first(strings.Fields(line)); verb == "flushall" || verb == "flushdb" {
			return Loss{What: "every key"}
		}
	}
	return Loss{}
}
