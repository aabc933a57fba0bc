package target

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
)

// address is where a client connects. Without a host it uses its default.
type address struct {
	host, database string
	// hostaddr and service are PostgreSQL's: a number that replaces the host, and a section of pg_service.conf.
	hostaddr, service string
}

// or fills what an address leaves open from another.
func (a address) or(other address) address {
	return address{
		host: cmp.Or(a.host, other.host), database: cmp.Or(a.database, other.database),
		hostaddr: cmp.Or(a.hostaddr, other.hostaddr), service: cmp.Or(a.service, other.service),
	}
}

// parseNameOrAddress is parseAddress for an argument that may also be just a database's name.
func parseNameOrAddress(text string) address {
	if !strings.Contains(text, "=") && !strings.Contains(text, "://") {
		return address{database: text}
	}
	return parseAddress(text)
}

// parseAddress reads a URL, or settings such as "host=db dbname=shop". Any other text is an unknown address.
func parseAddress(text string) address {
	scheme, rest, isURL := strings.Cut(text, "://")
	switch {
	case text == "":
		return address{}
	case strings.HasPrefix(text, "file:"), strings.HasPrefix(text, "sqlite"):
		file, _, _ := strings.Cut(text[strings.IndexByte(text, ':')+1:], "?")
		return address{host: "localhost", database: path.Base(file)}
	case isURL && !strings.Contains(scheme, "="):
		return parseURL(rest)
	case strings.HasPrefix(text, argv.Unknown):
		_, rest, _ = strings.Cut(text, "/")
		database, _, _ := strings.Cut(rest, "?")
		return address{host: argv.Unknown, database: database}
	case strings.Contains(text, "@tcp("):
		// Go's driver for MySQL writes user:password@tcp(host:port)/database.
		return parseURL(strings.NewReplacer("@tcp(", "@", ")/", "/").Replace(text))
	case strings.Contains(text, "="):
		return parseSettings(text)
	}
	return address{host: argv.Unknown}
}

// parseURL reads what follows the scheme. net/url refuses several hosts, and passwords as people really write them.
func parseURL(text string) address {
	text = text[endOfLogin(text):]
	settings := ""
	if start := strings.IndexAny(text, "?;"); start >= 0 {
		text, settings = text[:start], text[start+1:]
	}
	host, database, _ := strings.Cut(text, "/")
	return parseSettings(settings).or(address{host: hostName(host), database: database})
}

// endOfLogin returns the position after the @ that ends a user and password, or 0. A password may hold any character.
func endOfLogin(text string) int {
	last := strings.LastIndexByte(text, '@')
	start := strings.IndexAny(text, "?;")
	if start < 0 || last < start {
		return last + 1
	}
	// The last @ may be in a setting, as in host/shop?user=ann@example.com.
	end := strings.LastIndexByte(text[:start], '@') + 1
	host, _, _ := strings.Cut(text[end:start], "/")
	_, port, _ := strings.Cut(host, ":")
	key, _, _ := strings.Cut(text[strings.LastIndexAny(text[:last], "?;&")+1:last], "=")
	if strings.Trim(port, "0123456789") == "" && argv.NameSays(key, "user", "username", "password", "name") {
		return end
	}
	return last + 1
}

// parseSettings reads pairs with blanks, & or ; between them. A value in single quotes may hold those.
func parseSettings(text string) (found address) {
	for text != "" {
		var key, setting string
		key, text, _ = strings.Cut(strings.TrimLeft(text, " &;"), "=")
		text = strings.TrimLeft(text, " ")
		if quoted, isQuoted := strings.CutPrefix(text, "'"); isQuoted {
			setting, text, _ = strings.Cut(strings.ReplaceAll(quoted, `\'`, "_"), "'")
		} else {
			end := strings.IndexAny(text+" ", " &;")
			setting, text = text[:end], text[end:]
		}
		switch strings.ToLower(strings.TrimSpace(key)) {
		case "host", "server", "data source":
			found.host = setting
		case "hostaddr":
			found.hostaddr = setting
		case "service":
			found.service = setting
		case "dbname", "database", "databasename", "initial catalog":
			found.database = setting
		}
	}
	return found
}

// hostName drops the scheme, user, port and path of an address. Of several hosts it keeps the first, which is tried.
func hostName(text string) string {
	if strings.Contains(text, "://") {
		return parseAddress(text).host
	}
	text = text[strings.LastIndexByte(text, '@')+1:]
	// SQL Server's form is [tcp:]host[\instance][,port].
	text, _, _ = strings.Cut(strings.ReplaceAll(strings.TrimPrefix(text, "tcp:"), `\`, ","), ",")
	if bracketed, isBracketed := strings.CutPrefix(text, "["); isBracketed {
		text, _, _ = strings.Cut(bracketed, "]")
	}
	if strings.Count(text, ":") == 1 {
		text, _, _ = strings.Cut(text, ":")
	}
	return text
}

// isLoopback reports whether a host's name leads back to the machine that uses it. A path is a socket or a folder.
func isLoopback(host string) bool {
	host = strings.ToLower(host)
	number, err := netip.ParseAddr(host)
	if err == nil {
		return number.IsLoopback() || number.IsUnspecified()
	}
	startsIt := func(start string) bool { return strings.HasPrefix(host, start) }
	if host == "" || slices.ContainsFunc([]string{"/", "%2f", ".", "(local"}, startsIt) {
		return true
	}
	domains := []string{
		"localhost", "localhost.localstack.cloud", "docker.internal", "containers.internal", "orb.local",
	}
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) })
}

// isServiceName knows what Compose files call their services, which is how a development container reaches them.
func isServiceName(host string) bool {
	switch host {
	case "db", "database", "postgres", "postgresql", "pgsql", "mysql", "mariadb", "mongo", "mongodb", "redis", "valkey",
		"clickhouse", "mssql", "sqlserver", "cassandra", "minio", "dynamodb", "moto", "verdaccio":
		return true
	}
	return saysLocal(host) || saysTest(host) || argv.NameSays(host, "registry")
}

// at returns the target that an address leads to from where the command runs. from are the values that it is made of.
func (c Call) at(to address, from ...value) Target {
	host := hostName(cmp.Or(to.hostaddr, to.host))
	isOneLabel := !strings.ContainsAny(host, ".:")
	found := Target{Place: Remote, Server: host}
	switch {
	case host == "":
		found = c.byDefault()
	case isLoopback(host), isOneLabel && isServiceName(host) && !strings.Contains(host, argv.Unknown):
		if found = c.RunsOn(); found.Place == ThisMachine {
			found.Server = host
		}
	case strings.Contains(host, argv.Unknown):
		found = c.byVariableNames(from)
		found.isCalledProduction = found.isCalledProduction || saysProduction(host)
	case isOneLabel && c.Command.Origin.InContainer:
		found = c.RunsOn()
	}
	found.Database = to.database
	for _, part := range from {
		found.Source = cmp.Or(found.Source, part.source)
		found.isCalledTest = found.isCalledTest || slices.ContainsFunc(part.variables, saysTest)
		found.isCalledProduction = found.isCalledProduction || slices.ContainsFunc(part.variables, saysProduction)
	}
	return found
}

// byVariableNames judges an unknown address by what its variables are called.
func (c Call) byVariableNames(from []value) Target {
	// After `source .env`, or with ${NAME:?}, only the source text still has the name.
	names := addressNames(argv.VariablesIn(c.Command.Source))
	if len(names) == 0 {
		for _, part := range from {
			names = append(names, part.variables...)
		}
	}
	all := func(says func(string) bool) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !says(name) })
	}
	found := Target{isCalledProduction: slices.ContainsFunc(names, saysProduction), isCalledTest: all(saysTest)}
	if all(saysLocal) {
		found.Place = ThisMachine
	}
	return found
}

// addressNames picks the variables that most likely hold an address, and not a password or a table.
func addressNames(names []string) []string {
	for _, hints := range [][]string{
		{"url", "uri", "dsn", "host", "pghost", "endpoint", "server", "conn", "connection", "context", "registry"},
		{"db", "database"},
	} {
		isOther := func(name string) bool { return !argv.NameSays(name, hints...) }
		if picked := slices.DeleteFunc(slices.Clone(names), isOther); len(picked) > 0 {
			return picked
		}
	}
	return names
}
