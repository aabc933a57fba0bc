package query

import (
	"cmp"
	"slices"
	"strings"

	"guard/guard/internal/programs/target"
	"guard/internal/textfmt"
)

// session follows the statements that one client sends.
type session struct {
	dialect  dialect
	database string
	// created holds the tables that the session has made, and its "table column"s. They hold nothing from before.
	created       map[string]bool
	inTransaction bool
	// pending is what the open transaction would destroy, and lost what is gone for good.
	pending, lost Loss
}

func (d dialect) loss(sql, database string) Loss {
	client := session{dialect: d, database: database, created: map[string]bool{}}
	for _, words := range d.statements(textfmt.TrimBOM(sql)) {
		client.run(words)
	}
	return cmp.Or(client.lost, client.pending)
}

func (s *session) run(words []string) {
	verb, rest := words[0], words[1:]
	switch verb {
	case "begin", "start":
		s.inTransaction = true
	case "commit", "end":
		s.lost = cmp.Or(s.lost, s.pending)
		s.inTransaction = false
	case "rollback", "abort":
		if !slices.Contains(rest, "to") {
			s.pending = Loss{}
			s.inTransaction = false
		}
	case "use", `\c`, `\connect`:
		s.database = first(rest)
	case "create":
		rest = skipping(rest, "temp", "temporary", "unlogged")
		// With IF NOT EXISTS this records "if": the table may be an old one.
		if first(rest) == "table" {
			s.created[first(rest[1:])] = true
		}
	default:
		if verb == "alter" && first(rest) == "table" {
			s.noteColumns(skipping(rest[1:], "if", "exists", "only"))
		}
		loss := s.lossBy(verb, rest)
		if s.inTransaction && (!s.dialect.commitsOnDrop || verb == "delete" || verb == "update") {
			s.pending = cmp.Or(s.pending, loss)
		} else {
			s.lost = cmp.Or(s.lost, loss)
		}
	}
}

// noteColumns reads the rest of an ALTER TABLE, since a migration often adds a column and then fills it.
func (s *session) noteColumns(words []string) {
	for i, word := range words {
		if word == "add" {
			s.created[words[0]+" "+first(skipping(words[i+1:], "column", "if", "not", "exists"))] = true
		}
	}
}

func (s *session) lossBy(verb string, rest []string) Loss {
	switch what := s.destroyedBy(verb, rest); {
	case what == "":
		return Loss{}
	case what == aDatabase:
		return Loss{What: what, Database: first(skipping(rest[1:], "if", "exists"))}
	case target.IsTestName(s.database):
		// The statement has named another database.
		return Loss{What: what}
	default:
		return Loss{What: what, Database: s.database}
	}
}

const aDatabase = "a database"

// destroyedBy names the data that a statement destroys, or returns "".
func (s *session) destroyedBy(verb string, rest []string) string {
	if len(rest) == 0 {
		return ""
	}
	kind, names := rest[0], skipping(rest[1:], "if", "exists", "only")
	switch {
	case verb == "drop" && (kind == "database" || kind == "keyspace"):
		return when(!target.IsTestName(first(names)), aDatabase)
	case verb == "drop" && (kind == "schema" || kind == "owned"):
		return when(!target.IsTestName(first(names)) && !target.IsTestName(s.database), "a schema")
	case verb == "drop" && (kind == "table" || kind == "tables"):
		return when(s.anyMatters(names), "a table")
	case verb == "truncate":
		return when(s.anyMatters(skipping(rest, "table", "if", "exists", "only")), "every row of a table")
	case verb == "delete" && kind == "from":
		return when(!isNarrowed(names) && s.matters(first(names)), "every row of a table")
	case verb == "update" && slices.Contains(rest, "set"):
		table, column := first(skipping(rest, "only")), first(rest[slices.Index(rest, "set")+1:])
		takesAllRows := !isNarrowed(rest) && !slices.Contains(rest, "join")
		return when(takesAllRows && s.matters(table) && !s.created[table+" "+column], "a column of every row")
	case verb == "alter" && kind == "table":
		return when(dropsData(names) && s.matters(first(names)), "part of a table")
	case verb == "drop" && kind == "column":
		// Without semicolons, this is the end of an ALTER TABLE.
		return when(!target.IsTestName(s.database), "part of a table")
	}
	return ""
}

// isNarrowed is false for a statement without a condition, or with the `where true` that some servers demand.
func isNarrowed(words []string) bool {
	where := slices.Index(words, "where")
	if where < 0 {
		return slices.Contains(words, "limit")
	}
	condition := strings.Join(words[where+1:], " ")
	return condition != "true" && condition != "1 1"
}

// anyMatters looks at a list of tables with commas between them.
func (s *session) anyMatters(words []string) bool {
	for i, word := range words {
		if (i == 0 || words[i-1] == ",") && s.matters(word) {
			return true
		}
	}
	return false
}

func (s *session) matters(table string) bool {
	database, _, isQualified := strings.Cut(table, ".")
	if isQualified && target.IsTestName(database) {
		return false
	}
	// In MySQL the part before the dot is another database; elsewhere it is a schema of this one.
	isInTests := target.IsTestName(s.database) && (!isQualified || !s.dialect.likeMySQL)
	isTemporary := s.created[table] || strings.HasPrefix(table, "#") || database == "pg_temp"
	return !isInTests && !isTemporary
}

// dropsData tells an ALTER TABLE that drops a column or a partition from one that drops a constraint.
func dropsData(words []string) bool {
	for i, word := range words {
		if word != "drop" {
			continue
		}
		switch first(words[i+1:]) {
		case "constraint", "default", "not", "index", "key", "primary", "foreign", "check", "identity", "expression":
		default:
			return true
		}
	}
	return false
}

func skipping(words []string, skipped ...string) []string {
	for len(words) > 0 && slices.Contains(skipped, words[0]) {
		words = words[1:]
	}
	return words
}

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

// when returns what is lost if a condition holds, and otherwise "".
func when(holds bool, what string) string {
	if !holds {
		return ""
	}
	return what
}
