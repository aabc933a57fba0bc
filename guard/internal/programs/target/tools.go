package target

import (
	"cmp"

	"guard/guard/internal/plan/argv"
)

// Tool locates the database of an MCP tool, by the name of its server and by the fields of its input.
// Most servers have their address in settings of their own, which leaves it unknown.
func Tool(call Call, server string, field func(names ...string) string) Target {
	found := Target{Server: server, Noun: "MCP server", isCalledTest: saysTest(server)}
	if saysLocal(server) || argv.NameSays(server, "sqlite", "duckdb", "pglite") {
		found.Place = ThisMachine
	}
	if url := field("connectionString", "connection_string"); url != "" {
		found = call.at(parseAddress(url))
	}
	found.Database = cmp.Or(field("database", "databaseName", "database_name"), found.Database)
	return found
}
