// Package target works out where a command points: at this machine, a test, another machine, or production.
//
// A program's entry has a Locator, which says where that tool takes its address from. The line comes first, and
// then what the tool itself would read: the agent's environment, the project's .env files, the kubeconfig.
// Nothing of an address leaves this package but the names of its host and its database.
package target

import (
	"strings"
	"unicode"

	"guard/guard/internal/plan/argv"
)

// Place says on which machine a target is.
type Place int

const (
	// Unknown is for an address that exists only at run time. It may be a live service.
	Unknown Place = iota
	// Unnamed is for a tool that is as often used for local work, when nothing says where it points.
	Unnamed
	// ThisMachine includes its containers, emulators and clusters.
	ThisMachine
	Remote
)

// Target is what a command acts on.
type Target struct {
	Place Place
	// Server is a host, or the name of what Noun says, such as a "cluster" or an "app".
	Server, Noun string
	Database     string
	// Source is the file or variable that gave the address. It is "" for the line.
	Source string

	// These are set by a name beside the address, such as that of its variable or its file.
	isCalledTest, isCalledProduction bool
	// isNameless is set when its names must not be shown.
	isNameless bool
}

// Locator finds the target of one program. Most are a struct that lists the sources which the program reads.
// Such a list has spaces between, and the first source with a value counts: "--host $PGHOST #0" is an option as the
// program's entry names it, a variable, and the first operand after the subcommand.
// Any other source is a wildcard for an operand, such as "*://*".
type Locator interface {
	Locate(Call) Target
}

// Func is a Locator that needs code.
type Func func(Call) Target

// Locate calls the function.
func (f Func) Locate(call Call) Target { return f(call) }

// IsTest reports whether the target is there for tests, and so holds nothing to lose.
func (t Target) IsTest() bool {
	// Elsewhere, a database that is just called test may be MongoDB's default, and hold anything.
	isLocalTest := t.Place == ThisMachine && (saysTest(t.Database) || t.Database == inMemory)
	return IsTestName(t.Database) || isLocalTest || t.isCalledTest && !t.saysProduction()
}

// IsProduction reports whether the address has the word prod, prd or production. A tunnel's is a local one.
func (t Target) IsProduction() bool { return t.saysProduction() && !t.IsTest() }

// IsElsewhere reports whether the target is, or may be, a live service on another machine.
func (t Target) IsElsewhere() bool { return (t.Place == Remote || t.Place == Unknown) && !t.IsTest() }

func (t Target) saysProduction() bool {
	return t.isCalledProduction || saysProduction(t.Server) || saysProduction(t.Database)
}

// String names the target in a message, or is "" if it has no name.
func (t Target) String() string {
	if t.isNameless {
		return ""
	}
	server := shown(t.Server)
	switch {
	case server != "" && t.Noun != "":
		server = "the " + t.Noun + " " + server
	case t.Place == ThisMachine:
		server = "this machine"
	}
	database := shown(t.Database)
	switch {
	case database == "":
		return server
	case server == "":
		return "the database " + database
	}
	return "the database " + database + " on " + server
}

// shown returns a name if it is a plain one. Anything else may be a part of an address that was misread.
func shown(name string) string {
	const longest = 100
	isOdd := func(char rune) bool {
		return !unicode.IsLetter(char) && !unicode.IsDigit(char) && !strings.ContainsRune("._-:/@", char)
	}
	// A context may be called admin@shop or arn:aws:eks:…, but both signs together are a login.
	isAddress := strings.Contains(name, "://") || strings.Contains(name, ":") && strings.Contains(name, "@")
	if len(name) > longest || isAddress || strings.ContainsFunc(name, isOdd) {
		return ""
	}
	return name
}

// IsTestName knows the databases shop_test, Django's test_shop, and the shop_test_2 of a parallel run.
func IsTestName(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
	return strings.HasPrefix(name, "test_") || strings.HasSuffix(strings.TrimRight(name, "_0123456789"), "_test")
}

// inMemory is SQLite's name for a database that ends with its process.
const inMemory = ":memory:"

func saysTest(name string) bool {
	return argv.NameSays(name, "test", "tests", "testing", "testdb") || strings.Contains(strings.ToLower(name), "e2e")
}

func saysLocal(name string) bool {
	return argv.NameSays(name, "local", "localhost", "localstack", "emulator", "azurite")
}

func saysProduction(name string) bool {
	name = argv.WithoutNotes(name)
	return argv.NameSays(name, "prod", "production", "prd") && !argv.NameSays(name, "non", "pre")
}
