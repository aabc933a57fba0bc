package target

import (
	"cmp"
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
)

// Client locates the server of a database's client. Each field lists sources.
type Client struct {
	// URL holds a whole address, and NameOrURL that or a database's name. Either outranks Host and Database.
	URL, NameOrURL string
	Host, Database string
}

// Locate implements Locator.
func (l *Client) Locate(call Call) Target {
	to, from := l.read(call)
	return call.at(to, from...)
}

func (l *Client) read(call Call) (address, []value) {
	url, either := call.first(l.URL), call.first(l.NameOrURL)
	host, database := call.first(l.Host), call.first(l.Database)
	named := parseNameOrAddress(either.text)
	if strings.HasPrefix(either.text, argv.Unknown) && call.likelyGivesURL(host.text != "") {
		named = parseAddress(either.text)
	}
	to := parseAddress(url.text).or(named).or(address{host: host.text, database: database.text})
	if to.host != host.text {
		return to, []value{url, either}
	}
	return to, []value{host, url, either}
}

// likelyGivesURL guesses by the names of the command's variables whether an unknown argument is a URL or a name.
func (c Call) likelyGivesURL(hasHost bool) bool {
	names := argv.VariablesIn(c.Command.Source)
	saysURL := func(name string) bool { return argv.NameSays(name, "url", "uri", "dsn", "conn", "connection") }
	saysName := func(name string) bool {
		return argv.NameSays(name, "name", "dbname", "pgdatabase") || name == "POSTGRES_DB"
	}
	looksLikeName := hasHost || c.Command.Origin.InContainer || slices.ContainsFunc(names, saysName)
	return !looksLikeName || slices.ContainsFunc(names, saysURL)
}

// Postgres locates the server of a program that is built on libpq, whose entry has the option --host.
type Postgres struct {
	// NameOrURL lists sources as in Client. Acts lists those of the database that it acts on, if that is another.
	NameOrURL, Acts string
}

// Locate follows libpq: the arguments come first, then the service's section, then the variables.
func (l *Postgres) Locate(call Call) Target {
	to, from := (&Client{NameOrURL: l.NameOrURL, Host: "--host"}).read(call)
	if service := call.first("$PGSERVICE"); to.service == "" && service.text != "" {
		to.service, from = service.text, append(from, service)
	}
	if to.service != "" {
		to = to.or(call.pgService(to.service))
	}
	hostaddr, host := call.first("$PGHOSTADDR"), call.first("$PGHOST")
	if to.hostaddr == "" {
		from = append(from, hostaddr)
	}
	if to.host == "" {
		from = append(from, host)
	}
	to = to.or(address{hostaddr: hostaddr.text, host: host.text, database: call.Text("$PGDATABASE")})
	to.database = cmp.Or(call.Text(l.Acts), to.database)
	return call.at(to, from...)
}

// pgService reads a section of pg_service.conf. Where there is none, its name has to stand for the host.
func (c Call) pgService(name string) address {
	file := cmp.Or(c.Text("$PGSERVICEFILE"), c.World.Session().Home+"/.pg_service.conf")
	content := ""
	if c.Command.Origin.IsLocal() {
		content = c.Content(paths.Resolve(c.Command.Dir, file))
	}
	_, section, found := strings.Cut("\n"+content, "\n["+name+"]")
	if !found {
		return address{host: name}
	}
	section, _, _ = strings.Cut(section, "\n[")
	return address{
		host: written(section, "host"), hostaddr: written(section, "hostaddr"), database: written(section, "dbname"),
	}
}

// Mongo locates the server of MongoDB's shell and tools, which also take host/database and replicaSet/host,host.
type Mongo struct {
	URL, NameOrURL string
}

// Locate implements Locator.
func (l *Mongo) Locate(call Call) Target {
	to, from := (&Client{URL: l.URL, NameOrURL: l.NameOrURL, Host: "--host", Database: "--db"}).read(call)
	if strings.ContainsAny(to.database, "/:") {
		to = parseURL(to.database)
	}
	if _, members, isSet := strings.Cut(to.host, "/"); isSet && !isLoopback(to.host) {
		to.host = members
	}
	return call.at(to, from...)
}
