// Package wire holds the type behind guard.Reply. The released API names it by
// this package, so apidiff would count a move as a break.
package wire

// Reply is the hook process's output. An agent.Reply converts to it.
type Reply struct {
	Stdout, Stderr string
	ExitCode       int
}
