package programs

import (
	"strings"

	"guard/guard/internal/programs/query"
	"guard/guard/internal/programs/target"
)

// hostedDatabases are the tools of services that run databases. Their usual clients are in databases.
var hostedDatabases = []program{
	{
		names: "supabase", options: "workdir= db-url= f,file= project-ref=",
		pointsAt: &target.Service{Name: "--project-ref"},
		does: []operation{
			{does: Resets, forms: "db reset --db-url", at: supabaseURL},
			{does: Resets, forms: "db reset --linked"},
			{does: Resets, forms: "db reset, stop --no-backup", at: &target.Client{}},
			{does: Reads, forms: "--local"},
			{does: Destroys, what: aProject, forms: "projects delete"},
			{does: Destroys, what: aDatabase, forms: "branches delete"},
			{does: Destroys, what: aBucket, forms: "storage rm -r|--recursive"},
			{does: Destroys, what: byRestore, forms: "backups restore, migration* down --linked"},
			{does: Destroys, what: byRestore, forms: "migration* down --db-url", at: supabaseURL},
			{does: Changes, forms: "db push --db-url, migration* up --db-url", at: supabaseURL},
			{forms: "db query --db-url", sends: supabaseQuery, at: supabaseURL},
			{forms: "db query --linked", sends: supabaseQuery},
			{does: Deploys, forms: "functions deploy"},
			{does: TearsDown, forms: "functions delete"},
		},
	},
	{names: "neon neonctl", options: "project-id=", does: []operation{
		{does: Destroys, what: aProject, forms: "projects|project delete"},
		{does: Destroys, what: aDatabase, forms: "databases|database|db|branches|branch delete"},
		{does: Reads, forms: "--preserve-under-name"},
		{does: Destroys, what: byRestore, forms: "branches|branch reset|restore"},
	}},
	{names: "turso", does: []operation{
		{does: Destroys, what: aDatabase, forms: "db|group delete"},
		{
			forms: "db shell", at: target.Func(namedDatabase),
			sends: &statements{language: query.Postgres, operand: "#1"},
		},
	}},
	{names: "pscale", options: "org=", does: []operation{
		{does: Destroys, what: aDatabase, forms: "database|db delete"},
		{does: Destroys, what: byRestore, forms: "database|db restore-dump --overwrite-tables"},
		{does: Destroys, what: aBackup, forms: "backup delete"},
	}},
	// Two tools have this name: MongoDB's, and one for migrations.
	{names: "atlas", options: "u,url= env=", does: []operation{
		{does: Destroys, what: aDatabase, forms: "clusters|cluster delete"},
		{does: Destroys, what: byRestore, forms: "backups|backup restores|restore start automated|pointInTime"},
		{does: Destroys, what: aBackup, forms: "backups|backup snapshots|snapshot delete"},
		{does: Resets, forms: "schema clean", at: &target.App{URL: "--url", Stage: "--env"}},
		{does: Changes, forms: "schema|migrate apply", at: &target.App{URL: "--url", Stage: "--env"}},
	}},
	{names: "bq", options: "project_id= location= format=", pointsAt: anyService, does: []operation{
		{does: Reads, forms: "rm --job|--connection|--transfer_config|--routine|--reservation"},
		{does: Destroys, what: "a table or a data set", forms: "rm"},
		{forms: "query", sends: &statements{language: query.Postgres, operand: "#0"}},
	}},
}

var (
	supabaseURL   = &target.Client{URL: "--db-url"}
	supabaseQuery = &statements{language: query.Postgres, file: "file", operand: "#0"}
)

// namedDatabase locates a hosted database whose name, or else whose URL, is the first operand.
func namedDatabase(call target.Call) target.Target {
	name := call.Text("#0")
	if strings.Contains(name, "://") {
		return (&target.Client{URL: "#0"}).Locate(call)
	}
	return target.Target{Place: target.Remote, Database: name}
}
