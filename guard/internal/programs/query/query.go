// Package query reads what a client sends to a database, and says which data that destroys.
package query

// Loss is what some statements destroy for good, outside test databases. The zero value is none.
type Loss struct {
	// What names the data, such as "a table".
	What string
	// Database holds it, or is "" if that is the server's default.
	Database string
}

// Language reads the statements of a session that starts in a database.
type Language func(statements, database string) Loss

// Postgres is the Language of PostgreSQL, and of any SQL whose server is unknown.
func Postgres(sql, database string) Loss { return dialect{}.loss(sql, database) }

// MySQL is also the Language of MariaDB and ClickHouse.
func MySQL(sql, database string) Loss {
	return dialect{commitsOnDrop: true, likeMySQL: true}.loss(sql, database)
}

// SQLServer is the Language of sqlcmd.
func SQLServer(sql, database string) Loss { return dialect{omitsSemicolons: true}.loss(sql, database) }

// Cassandra is the Language of cqlsh.
func Cassandra(sql, database string) Loss { return dialect{commitsOnDrop: true}.loss(sql, database) }
