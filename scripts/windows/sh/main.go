// Command sh stands in for the shell that Git for Windows brings along. git starts it for local clones and filters.
package main

import (
	"os"

	"guard/internal/testshell"
)

func main() { os.Exit(testshell.Main(os.Args[1:])) }
