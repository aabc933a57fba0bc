package programs

import (
	"slices"

	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/query"
	"guard/guard/internal/programs/target"
)

// Where the applications of each kind find their database.
var (
	anyApp  = &target.App{EnvFiles: ".env"}
	nodeApp = &target.App{URL: "--url --connection", Stage: "--env $NODE_ENV", EnvFiles: stageFiles}
	testRun = &target.App{
		URL: "$TEST_DATABASE_URL $DATABASE_URL_TEST $DATABASE_TEST_URL", DefaultStage: "test", EnvFiles: stageFiles,
	}
	railsApp = &target.App{
		Stage: "--environment $RAILS_ENV $RACK_ENV", DefaultStage: "development", EnvFiles: stageFiles,
	}
	// Without a file .env.testing, --env=testing leaves Laravel with the database of .env.
	laravelApp  = &target.App{Stage: "--env $APP_ENV", StagePicksFile: true, EnvFiles: ".env.* .env"}
	laravelTest = &target.App{DefaultStage: "testing", StagePicksFile: true, EnvFiles: ".env.* .env"}
	symfonyApp  = &target.App{
		Stage: "--env $APP_ENV", DefaultStage: "dev", EnvFiles: ".env.*.local .env.* .env.local .env",
	}
	rustApp = &target.App{URL: "--database-url", EnvFiles: ".env"}
	// Prisma ignores NODE_ENV, and migrates through the direct address where there is one.
	prismaApp      = &target.App{URL: "--url $DIRECT_URL $POSTGRES_URL_NON_POOLING", EnvFiles: ".env prisma/.env"}
	shadowDatabase = &target.Client{URL: "--shadow-database-url"}
)

// ownAsShadow finds the project's own database where a scratch one belongs.
func ownAsShadow(call target.Call) string {
	own, shadow := prismaApp.Locate(call), shadowDatabase.Locate(call)
	isSame := own.Database != "" && own.Database == shadow.Database && own.Server == shadow.Server
	variables := argv.InheritedIn(optionText(call.Command.Parsed, "shadow-database-url"))
	if isSame || slices.Contains(variables, "DATABASE_URL") {
		return aDatabase
	}
	return ""
}

const stageFiles = ".env.*.local .env.local .env.* .env"

// migrators are the frameworks, migration tools and test runners, which act on their project's database.
var migrators = []program{
	{names: "prisma", options: "schema= url= file= shadow-database-url=", pointsAt: prismaApp, does: []operation{
		{does: Resets, forms: "migrate reset, db push --force-reset|--accept-data-loss"},
		// Prisma empties its shadow database.
		{does: Resets, forms: "migrate diff --shadow-database-url", finds: ownAsShadow, at: shadowDatabase},
		{does: Changes, forms: "migrate diff --shadow-database-url", at: shadowDatabase},
		{does: Changes, forms: "migrate dev|deploy, db push|seed"},
		{forms: "db execute", sends: &statements{language: query.Postgres, file: "file"}},
	}},
	{
		names: "drizzle-kit", options: "config= url=", pointsAt: &target.App{URL: "--url", EnvFiles: ".env"},
		does: []operation{{does: Resets, forms: "push|push:* --force"}, {does: Changes, forms: "push|push:*|migrate"}},
	},
	{names: "knex", options: "env= connection= knexfile= cwd=", pointsAt: nodeApp, does: []operation{
		{does: Resets, forms: "migrate:rollback --all"},
		{does: Changes, forms: "migrate:latest|migrate:up|migrate:down|migrate:to|migrate:rollback|seed:run"},
	}},
	{names: "sequelize sequelize-cli", options: "env= url= config=", pointsAt: nodeApp, does: []operation{
		{does: Resets, forms: "db:drop|db:migrate:undo:all"},
		{does: Changes, forms: "db:migrate|db:migrate:undo|db:seed*"},
	}},
	{names: "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm", pointsAt: nodeApp, does: []operation{
		{does: Resets, forms: "schema:drop"},
		{does: Changes, forms: "migration:run|migration:revert|schema:sync"},
	}},
	// Without --run, a command for the schema only prints.
	{names: "mikro-orm", options: "r,run to=", pointsAt: nodeApp, does: []operation{
		{does: Resets, forms: "schema:drop|schema:fresh --run, migration:fresh, migration:down --to=0"},
		{does: Changes, forms: "schema:update --run, migration:up|migration:down|seeder:run"},
	}},
	{names: "ace", options: "batch=", pointsAt: nodeApp, does: []operation{
		{does: Resets, forms: "db:wipe|db:truncate|migration:fresh|migration:refresh|migration:reset, " +
			"migration:rollback --batch=0"},
		{does: Changes, forms: "migration:run|migration:rollback|db:seed"},
	}},
	{names: "payload", pointsAt: nodeApp, does: []operation{
		{does: Resets, forms: "migrate:fresh|migrate:refresh|migrate:reset"},
		{does: Changes, forms: "migrate|migrate:down"},
	}},
	{names: "rails", options: "e,environment=", takesVariables: true, pointsAt: railsApp, does: railsTasks},
	{names: "artisan", options: "env= database=", pointsAt: laravelApp, does: []operation{
		{does: Changes, forms: "migrate:refresh --step"},
		{does: Resets, forms: "migrate:fresh|migrate:refresh|migrate:reset|db:wipe"},
		{does: Changes, forms: "migrate|migrate:rollback|db:seed"},
		{does: Changes, forms: "test", at: laravelTest},
	}},
	// Symfony takes any abbreviation of a command. These are the customary ones.
	{names: "console symfony", tracks: "console", options: "e,env= f,force", pointsAt: symfonyApp, does: []operation{
		{does: Changes, forms: "doctrine:fixtures:load|d:f:l --append"},
		{does: Resets, forms: "doctrine:fixtures:load|d:f:l, " +
			"doctrine:database:drop|d:d:d|doctrine:schema:drop|d:s:d --force"},
		{does: Changes, forms: "doctrine:migrations:migrate|d:m:m, doctrine:schema:update|d:s:u --force"},
	}},
	{names: "wp drush", options: "path= url=", does: []operation{
		{does: Resets, forms: "db reset|drop|clean, site empty, sql:drop|sql-drop"},
	}},
	{
		names: "manage.py django-admin django", options: "settings= database=",
		pointsAt: &target.App{Stage: "--settings $DJANGO_SETTINGS_MODULE", EnvFiles: ".env"},
		does: []operation{
			{does: Reads, forms: "--plan|--check"},
			{does: Changes, forms: "migrate --fake"},
			{does: Resets, forms: "flush|reset_db|reset_schema, migrate * zero"},
			{does: Changes, forms: "migrate|loaddata|test"},
		},
	},
	{names: "alembic", options: "c,config= n,name= x=", pointsAt: anyApp, does: []operation{
		{does: Reads, forms: "--sql"},
		{does: Resets, forms: "downgrade base"},
		{does: Changes, forms: "upgrade|downgrade"},
	}},
	{names: "flask", options: "A,app= e,env-file=", pointsAt: anyApp, does: []operation{
		{does: Reads, forms: "--sql"},
		{does: Resets, forms: "db downgrade base"},
		{does: Changes, forms: "db upgrade|downgrade"},
	}},
	{names: "mix", pointsAt: &target.App{Stage: "$MIX_ENV"}, does: []operation{
		{does: Publishes, forms: "hex.publish", at: anyService},
		{does: Resets, forms: "ecto.drop|ecto.reset, do ** ecto.drop*|ecto.reset*, ecto.rollback --all"},
		{does: Changes, forms: "ecto.migrate|ecto.rollback|ecto.setup"},
	}},
	{
		names: "flyway liquibase", options: "url=", hasOneDashOptions: true,
		pointsAt: &target.App{URL: "--url $FLYWAY_URL $LIQUIBASE_COMMAND_URL"},
		does: []operation{
			{does: Resets, forms: "clean|dropAll|drop-all"},
			{does: Changes, forms: "migrate|undo|update|rollback|rollback-count"},
		},
	},
	{
		names: "migrate", options: "database= path= source=", hasOneDashOptions: true,
		pointsAt: &target.App{URL: "--database"},
		does:     []operation{{does: Resets, forms: "drop, down --all"}, {does: Changes, forms: "up|down|goto"}},
	},
	{
		names: "goose", options: "dir= table= env=", hasOneDashOptions: true,
		pointsAt: &target.App{URL: "*://* *dbname=* $GOOSE_DBSTRING", EnvFiles: ".env"},
		// The agent of the same name has none of these words.
		does: []operation{
			{does: Resets, forms: "reset, down-to 0, " + gooseDatabase + "reset, " + gooseDatabase + "down-to 0"},
			{does: Changes, forms: gooseSteps + ", " + gooseDatabase + gooseSteps},
		},
	},
	{
		// --env names the variable with the address, such as TEST_DATABASE_URL.
		names: "dbmate", options: "u,url= e,env=",
		pointsAt: &target.App{URL: "--url", Stage: "--env", EnvFiles: ".env"},
		does:     []operation{{does: Resets, forms: "drop"}, {does: Changes, forms: "up|migrate|rollback|down|load"}},
	},
	{names: "diesel", options: "database-url= a,all", pointsAt: rustApp, does: []operation{
		{does: Resets, forms: "database|db drop|reset, migration revert|redo --all"},
		{does: Changes, forms: "setup, database|db setup, migration run|revert|redo"},
	}},
	{names: "sqlx", options: "D,database-url= target-version=", pointsAt: rustApp, does: []operation{
		{does: Resets, forms: "database|db drop|reset, migrate|mig revert --target-version=0"},
		{does: Changes, forms: "database|db setup, migrate|mig run|revert"},
	}},
	{names: "sea-orm-cli sea", options: "u,database-url= d,migration-dir=", pointsAt: rustApp, does: []operation{
		{does: Resets, forms: "migrate fresh|refresh|reset"},
		{does: Reads, forms: "migrate status|generate|init"},
		{does: Changes, forms: "migrate"},
	}},
	{names: "pytest py.test unittest jest vitest mocha ava rspec", pointsAt: testRun, does: []operation{
		{does: Reads, forms: "list|typecheck, --collect-only|--co|--fixtures|--markers, " +
			"--listTests|--showConfig|--clearCache|--typecheck.only"},
		{does: Changes},
	}},
	{names: "playwright", pointsAt: testRun, does: []operation{
		{does: Reads, forms: "--list"},
		{does: Changes, forms: "test"},
	}},
	{names: "phpunit pest", pointsAt: laravelTest, does: []operation{{does: Changes}}},
}

const (
	// gooseDatabase is the driver and the address, which come first unless variables give them.
	gooseDatabase = "postgres|mysql|sqlite3|mssql|redshift|clickhouse|turso * "
	gooseSteps    = "up|up-to|up-by-one|down|down-to|redo"
)

// railsTasks are those of rails and rake, which run several in one command.
var railsTasks = []operation{
	{does: Reads, forms: "generate|g, -T|-n|-D|--tasks"},
	// These take the database of every stage.
	{does: Resets, forms: "** db:drop:all|db:purge:all|db:reset:all", at: anyApp},
	{does: Resets, forms: "** db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset, " +
		"** db:schema:load*|db:structure:load*|db:truncate_all|db:seed:replant, db:migrate VERSION=0"},
	{does: Changes, forms: "** db:migrate|db:migrate:up|db:migrate:down|db:migrate:redo|db:rollback, " +
		"** db:seed|db:setup|db:prepare|db:fixtures:load"},
	{does: Changes, forms: "test|test:*|spec|db:test:prepare", at: testRun},
}
