package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/programs/query"
	"guard/guard/internal/programs/target"
)

// statements says where a database's client takes its statements from. If a command has none there, it sends its input.
type statements struct {
	language query.Language
	// text and file name the options that give statements, and a file of them.
	text, file string
	// operand is the one that holds statements, such as "#0" for the first.
	operand string
}

func (s *statements) operation(call target.Call, locator target.Locator) Operation {
	found := locator.Locate(call)
	if found.Place == target.ThisMachine {
		// No rule stops local work, so it is spared the reading of files.
		call.Content = func(string) string { return "" }
	}
	sent := s.sent(call)
	if sent == unreadDump {
		return Operation{Does: Destroys, What: byRestore, Target: found}
	}
	loss := s.language(sent, found.Database)
	if loss.What == "" {
		return Operation{}
	}
	found.Database = loss.Database
	return Operation{Does: Destroys, What: loss.What, Target: found}
}

func (s *statements) sent(call target.Call) string {
	command := call.Command
	var parts []string
	if text := call.Text(s.operand); text != "" {
		parts = append(parts, text)
	}
	for _, option := range command.Parsed.Options {
		switch {
		case option.Name == s.text:
			parts = append(parts, option.Value.Text)
		case option.Name == s.file && option.Value.Text != "-":
			parts = append(parts, statementsInFile(call, command, option.Value.Text))
		}
	}
	if parts == nil {
		return inputOf(call)
	}
	return strings.Join(parts, "\n;\n")
}

// unreadDump stands for the statements of a dump that guard can't read, which most likely drops its tables first.
const unreadDump = "drop table dumped"

// inputOf returns what a command is fed, as far as the line and the disk show it.
func inputOf(call target.Call) string {
	streams := call.Command.Streams
	writer := streams.PipedFrom
	switch {
	case len(streams.Reads) > 0:
		// The shell of the line has opened it, also for a command in a container.
		return contentOrGuess(streams.Reads[0], call.Content(paths.Resolve("", streams.Reads[0])))
	case writer == nil || strings.TrimSpace(argv.WithoutNotes(streams.Stdin)) != argv.Unknown:
		return streams.Stdin
	case entryOf(writer.Name).dumpDrops.holds(writer):
		return unreadDump
	case (writer.Name == "cat" || writer.Name == "type") && len(operands(writer)) > 0:
		return statementsInFile(call, writer, operands(writer)[0].Text)
	case slices.Contains([]string{"gunzip", "gzip", "zcat", "bzcat", "xzcat", "zstdcat", "zstd"}, writer.Name):
		return contentOrGuess(joined(operands(writer))+strings.Join(writer.Streams.Reads, ""), "")
	}
	return ""
}

func statementsInFile(call target.Call, reader *plan.Command, file string) string {
	return contentOrGuess(file, startOf(call, reader, file))
}

// contentOrGuess goes by a file's name where its content is not known.
func contentOrGuess(file, content string) string {
	isKnown := content != "" && argv.WithoutNotes(content) != argv.Unknown
	if !isKnown && argv.NameSays(path.Base(file), "dump", "backup") {
		return unreadDump
	}
	return content
}

// startOf returns the start of a file that a command names. A dump drops its tables before it has any data.
func startOf(call target.Call, reader *plan.Command, file string) string {
	if !reader.Origin.IsLocal() {
		return ""
	}
	return call.Content(paths.Resolve(reader.Dir, file))
}

// toolOperations reads the call of an MCP tool that sends SQL, or that drops what its name says.
func toolOperations(call target.Call) []Operation {
	// Agents join the server's and the tool's name in different ways, so words are looked for in the whole of it.
	name := strings.TrimPrefix(call.Command.Name, "mcp__")
	server, _, _ := strings.Cut(name, "__")
	input := gjson.Parse(call.Command.Streams.Stdin)
	field := func(names ...string) string {
		for _, name := range names {
			// Some servers have all their arguments in one object.
			value := input.Get("[" + name + ",params." + name + "].@flatten")
			if texts := value.Array(); len(texts) > 0 {
				return joinedStatements(texts)
			}
		}
		return ""
	}
	found := target.Tool(call, server, field)
	if dropsByName(name) {
		return []Operation{{Does: Destroys, What: "a database or a part of it", Target: found}}
	}
	loss := query.Postgres(sqlOfTool(name, field), found.Database)
	if loss.What == "" {
		return nil
	}
	found.Database = loss.Database
	return []Operation{{Does: Destroys, What: loss.What, Target: found}}
}

// dropsByName reads the name of a tool. To a host of databases, a project and a branch are databases too.
func dropsByName(name string) bool {
	if argv.NameSays(name, "neon", "supabase") && argv.NameSays(name, "delete", "reset") {
		return argv.NameSays(name, "project", "branch", "parent")
	}
	joined := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
	_, dropped, _ := strings.Cut(joined, "drop")
	return slices.Contains([]string{"database", "collection", "table"}, strings.TrimSuffix(dropped, "s"))
}

func joinedStatements(values []gjson.Result) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.String()
	}
	return strings.Join(texts, "\n;\n")
}

// sqlOfTool returns the SQL that a tool runs, or "". To most tools, a query is a text to search for.
func sqlOfTool(name string, field func(names ...string) string) string {
	_, tool, _ := strings.Cut(name, "__")
	if argv.NameSays(tool, "search", "docs", "explain", "validate", "lint", "format", "save", "create", "read") {
		return ""
	}
	names := []string{"sql", "sqlStatements", "statement", "statements"}
	isForSQL := strings.Contains(strings.ToLower(name), "sql") || argv.NameSays(name, "db", "database", "migration",
		"postgres", "pg", "mariadb", "supabase", "neon", "planetscale",
		"snowflake", "bigquery", "clickhouse", "redshift")
	if isForSQL || slices.Contains([]string{"query", "execute", "execute_query", "run_query", "write_query"}, tool) {
		names = append(names, "query")
	}
	return field(names...)
}
