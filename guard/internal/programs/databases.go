package programs

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/query"
	"guard/guard/internal/programs/target"
)

const (
	postgresOptions = "h,host= p,port= U,username= "
	mysqlOptions    = "h,host= P,port= u,user= p,password? S,socket= login-path= protocol= default-character-set= "
	mysqlHost       = "--host --login-path $MYSQL_HOST"
	mongoOptions    = "host= port= u,username= p,password= authenticationDatabase= authenticationMechanism= "
)

// databases are the clients and tools of databases.
var databases = []program{
	{names: "sqlite3 duckdb", sql: sqlOnFile},
	{
		names: "psql pgcli",
		options: postgresOptions + "c,command= d,dbname= f,file= v,set,variable= o,output= L,log-file= P,pset= " +
			"F,field-separator= R,record-separator= T,table-attr= u,user=",
		pointsAt: &target.Postgres{NameOrURL: "--dbname #0"},
		does:     []operation{{sends: &statements{language: query.Postgres, text: "command", file: "file"}}},
	},
	{
		names: "dropdb", options: postgresOptions + "maintenance-db=",
		pointsAt: &target.Postgres{NameOrURL: "--maintenance-db", Acts: "#0"},
		does:     []operation{{does: Destroys, what: aDatabase}},
	},
	{
		names: "pg_restore", options: postgresOptions + "c,clean d,dbname= l,list f= F= j= L= n= N= t= T= I= P= S=",
		pointsAt: &target.Postgres{NameOrURL: "--dbname"},
		does: []operation{
			{does: Reads, forms: "--list"},
			{does: Destroys, what: byRestore, forms: "--clean --dbname"},
		},
	},
	{
		names: "pg_dump pg_dumpall", options: "f,file,output= c,clean h= p= U= d= F= n= N= T= t= E= e= S= Z= j=",
		changes: dumped, dumpDrops: dumpsClean,
	},
	{
		names: "mysql mariadb mycli", options: mysqlOptions + "e,execute= D,database=",
		pointsAt: &target.Client{NameOrURL: "--database #0", Host: mysqlHost},
		does:     []operation{{sends: &statements{language: query.MySQL, text: "execute"}}},
	},
	{
		names: "mysqladmin mariadb-admin", options: mysqlOptions,
		pointsAt: &target.Client{Host: mysqlHost, Database: "#0"},
		does:     []operation{{does: Destroys, what: aDatabase, forms: "drop"}},
	},
	{
		names: "mysqldump mariadb-dump", options: "r,result-file,output= t,no-create-info h= P= u= p? S= w=",
		changes: dumped, dumpDrops: dumpsTables,
	},
	{
		names: "clickhouse", options: clickHouseOptions, pointsAt: clickHouse,
		does: []operation{{forms: "client", sends: clickHouseStatements}},
	},
	{
		names: "clickhouse-client", options: clickHouseOptions, pointsAt: clickHouse,
		does: []operation{{sends: clickHouseStatements}},
	},
	{
		names: "sqlcmd", options: "S,server= d,database-name= q,Q,query= i,input-file= U= P= o= v= H= h= s= t= l= w=",
		pointsAt: &target.Client{Host: "--server $SQLCMDSERVER", Database: "--database-name $SQLCMDDBNAME"},
		does:     []operation{{sends: &statements{language: query.SQLServer, text: "query", file: "input-file"}}},
	},
	{
		names: "cqlsh", options: "e,execute= k,keyspace= u,username= p,password= f,file= cqlshrc= request-timeout=",
		pointsAt: &target.Client{Host: "#0 $CQLSH_HOST", Database: "--keyspace"},
		does:     []operation{{sends: &statements{language: query.Cassandra, text: "execute", file: "file"}}},
	},
	{
		names: "cockroach", options: "e,execute= f,file= host= url= d,database= u,user= certs-dir=",
		pointsAt: &target.Client{URL: "--url $COCKROACH_URL", Host: "--host $COCKROACH_HOST", Database: "--database"},
		does: []operation{
			{forms: "sql", sends: &statements{language: query.Postgres, text: "execute", file: "file"}},
		},
	},
	{
		names: "mongosh mongo", options: mongoOptions + "eval= f,file= apiVersion= tlsCAFile= tlsCertificateKeyFile=",
		pointsAt: &target.Mongo{NameOrURL: "#0"},
		does:     []operation{{sends: &statements{language: query.Mongo, text: "eval", file: "file"}}},
	},
	{
		names: "mongorestore mongoimport", options: mongoOptions + "h,host= uri= d,db= c,collection=",
		pointsAt: &target.Mongo{URL: "--uri mongodb*://*"},
		does:     []operation{{does: Reads, forms: "--dryRun"}, {does: Destroys, what: byRestore, forms: "--drop"}},
	},
	{
		names: "redis-cli valkey-cli", leading: true,
		options: "h= p= s= a= u= n= r= i= d= D= t= user= pass= cacert= cacertdir= cert= key= sni= pattern= eval= " +
			"cluster=",
		pointsAt: &target.Client{URL: "-u", Host: "-h"},
		does: []operation{
			{
				forms: "--cluster=call", at: &target.Client{Host: "#0"},
				sends: &statements{language: query.Redis, operand: "#1"},
			},
			{sends: &statements{language: query.Redis, operand: "#0"}},
		},
	},
}

const clickHouseOptions = "h,host= port= u,user= password= d,database= q,query= queries-file= f,format= " +
	"C,config-file="

var (
	clickHouse           = &target.Client{NameOrURL: "#0", Host: "--host $CLICKHOUSE_HOST", Database: "--database"}
	clickHouseStatements = &statements{language: query.MySQL, text: "query", file: "queries-file"}
)

func dumpsClean(command *plan.Command) bool { return command.Parsed.Has("clean") }

func dumpsTables(command *plan.Command) bool {
	return !command.Parsed.Has("no-create-info", "skip-add-drop-table", "skip-opt", "compact")
}

func dumped(command *plan.Command) []plan.Action {
	return write(command, plan.Files{Paths: command.Parsed.Values("output"), Regenerates: true})
}

func sqlOnFile(command *plan.Command) (file argv.Word, sql string, opens bool) {
	// These programs write a long option with one dash or with two.
	takesValue := []string{"cmd", "c", "s", "init", "f", "separator", "newline", "nullvalue", "vfs", "mmap", "maxsize"}
	var statements []string
	lastOption := ""
	for _, arg := range command.Args {
		option := ""
		switch {
		case slices.Contains(takesValue, lastOption):
			statements = append(statements, arg.Text)
		case strings.HasPrefix(arg.Text, "-") && !strings.Contains(arg.Text, " "):
			option = strings.TrimLeft(arg.Text, "-")
		case !opens:
			file, opens = arg, true
		default:
			statements = append(statements, arg.Text)
		}
		if option == "readonly" {
			return argv.Word{}, "", false
		}
		lastOption = option
	}
	if address, isAddress := strings.CutPrefix(file.Text, "file:"); isAddress {
		file.Text, _, _ = strings.Cut(strings.TrimPrefix(address, "//"), "?")
	}
	var script strings.Builder
	for line := range strings.Lines(strings.Join(append(statements, command.Streams.Stdin), "\n;\n")) {
		// A command of the program's own, such as .headers, ends with its line.
		if !strings.HasPrefix(line, ".") {
			script.WriteString(line)
		}
	}
	return file, script.String(), opens
}
