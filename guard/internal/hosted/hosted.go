// Package hosted knows which commands destroy data that is kept on another
// machine: in a database server, a bucket, a cloud account or a cluster.
//
// It goes by the command line alone, and reads no tool's configuration.
package hosted

import (
	"slices"

	"guard/guard/internal/plan"
)

// Loss is data that a command would destroy out of this machine's reach.
type Loss struct {
	// What names the data, such as "a table".
	What string
	// Where is the server or cluster, if the line names it. It never holds a password.
	Where string
}

// invocation is one command, with the plan that it is part of.
type invocation struct {
	command *plan.Command
	planned *plan.Plan
}

// LossOf returns what one of a plan's commands would destroy, or nil.
func LossOf(command *plan.Command, planned *plan.Plan) *Loss {
	call := invocation{command: command, planned: planned}
	switch command.Name {
	case "psql", "pgcli":
		return call.psql()
	case "dropdb":
		return call.dropdb()
	case "mysql", "mariadb", "mycli":
		return call.mysql()
	case "mysqladmin", "mariadb-admin":
		return call.mysqladmin()
	case "clickhouse", "clickhouse-client":
		return call.clickhouse()
	case "sqlcmd":
		return call.sqlcmd()
	case "cqlsh":
		return call.cqlsh()
	case "cockroach":
		return call.cockroach()
	case "mongosh", "mongo":
		return call.mongo()
	case "redis-cli", "valkey-cli":
		return call.redis()
	case "rclone":
		return call.rclone()
	case "mc", "mcli":
		return call.minio()
	case "kubectl", "oc":
		return call.kubectl()
	}
	return call.cloud()
}

// earlier returns the commands that come before this one in the plan, the nearest first.
func (c invocation) earlier() (commands []*plan.Command) {
	for _, action := range c.planned.Actions {
		if action.Command == c.command {
			break
		}
		if action.Kind == plan.Run {
			commands = append(commands, action.Command)
		}
	}
	slices.Reverse(commands)
	return commands
}

// env returns a value that the line exports to the command, or "".
func (c invocation) env(name string) string {
	value, _ := c.command.Getenv(name)
	return value
}
