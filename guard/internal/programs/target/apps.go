package target

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
)

// The variables in which applications keep their database's address. The tool reads those that its project names,
// in code that guard does not run, so these are the ones that frameworks and their guides set up.
const (
	usualURLs = "$DATABASE_URL $DATABASE_URI $DB_URL $POSTGRES_URL $MYSQL_URL $MONGODB_URI $MONGODB_URL $MONGO_URI " +
		"$MONGO_URL $SQLALCHEMY_DATABASE_URI $SPRING_DATASOURCE_URL $TURSO_DATABASE_URL"
	usualHosts     = "$DB_HOST $DATABASE_HOST $POSTGRES_HOST $MYSQL_HOST $PGHOST"
	usualDatabases = "$DB_DATABASE $DB_NAME $DATABASE_NAME $POSTGRES_DB $MYSQL_DATABASE $PGDATABASE"
)

// App locates the database of a framework, a migration tool or a test runner.
type App struct {
	// URL lists the sources that come before the usual variables.
	URL string
	// Stage lists the sources that pick an environment such as "test", and DefaultStage is the one without them.
	Stage, DefaultStage string
	// StagePicksFile is set where a stage has no database of its own, and only picks the one .env file to load.
	StagePicksFile bool
	// EnvFiles are those that it loads from its folder, the one that wins first. * stands for the stage.
	EnvFiles string
}

// Locate implements Locator.
func (l *App) Locate(call Call) Target {
	stage := cmp.Or(call.Text(l.Stage), l.DefaultStage)
	if call.Command.Origin.IsLocal() {
		call.envFiles = l.filesFor(stage, call)
	}
	if url := call.first(l.URL + " " + usualURLs); url.text != "" {
		return l.inStage(call.at(parseAddress(url.text), url), stage, url.file)
	}
	host, database := call.first(usualHosts), call.first(usualDatabases)
	if host.text != "" || database.text != "" {
		found := call.at(address{host: host.text, database: database.text}, host, database)
		return l.inStage(found, stage, cmp.Or(host.file, database.file))
	}

	// The address is in a configuration file, or comes from a platform.
	found := call.byDefault()
	if found.Place != Remote {
		found = Target{}
	}
	supply := call.Command.Origin.Supply
	if supply.HidesVariables() {
		found.isCalledTest = saysTest(supply.Name)
		found.isCalledProduction = saysProduction(supply.Name)
		return found
	}
	isForTests := func(file string) bool { return saysTest(path.Base(file)) }
	if l.StagePicksFile {
		found.isCalledTest = len(call.envFiles) == 1 && isForTests(call.envFiles[0])
		return found
	}
	if saysTest(stage) || slices.ContainsFunc(supply.EnvFiles(), isForTests) {
		return Target{isCalledTest: true}
	}
	return found
}

// inStage adds what the stage and the name of the .env file say about an address.
func (l *App) inStage(found Target, stage, file string) Target {
	name := path.Base(file)
	// An address on another machine is used whatever the stage, which is how test runs come to empty live databases.
	isOwnDatabase := saysTest(stage) && !l.StagePicksFile && found.Place != Remote
	found.isCalledTest = found.isCalledTest || saysTest(name) || isOwnDatabase
	found.isCalledProduction = found.isCalledProduction || found.Place == Remote && saysProduction(name)
	return found
}

func (l *App) filesFor(stage string, call Call) (files []string) {
	if call.Command.Dir == "" || strings.Contains(stage, argv.Unknown) {
		return nil
	}
	if named := call.Text("$DOTENV_CONFIG_PATH"); named != "" && l.EnvFiles != "" {
		files = append(files, paths.Resolve(call.Command.Dir, named))
	}
	for name := range strings.FieldsSeq(l.EnvFiles) {
		// The loaders keep one person's settings out of tests.
		if stage == "" && strings.Contains(name, "*") || stage == "test" && name == ".env.local" {
			continue
		}
		file := paths.Join(call.Command.Dir, strings.Replace(name, "*", path.Base(stage), 1))
		if l.StagePicksFile && call.World.Stat(file).Exists() {
			return []string{file}
		}
		files = append(files, file)
	}
	return files
}
