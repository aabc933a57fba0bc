package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"guard/guard"
	"guard/installer/internal/model"
	"guard/internal/process"
)

// ErrRan means that the agent's tool call ended without guard's deny.
var ErrRan = errors.New("the agent attempted the test command, and guard was not heard")

// CanProve reports whether the agent can be run against a scripted model.
func (s Subject) CanProve() bool { return s.Checks.Probe != nil }

// Prove has the real agent attempt a canary. It returns nil when guard's own
// reason came back, ErrRan when it did not, and any other error when nothing is proven.
func (s Subject) Prove(ctx context.Context) error {
	canary := guard.NewCanary()
	scripted, err := model.Start(model.Step{Command: canary.Command})
	if err != nil {
		return err
	}
	defer scripted.Close()
	probe, err := NewProbe(s, scripted.URL)
	if err != nil {
		return err
	}
	defer probe.Close()
	probe.Command = canary.Command
	err = probe.prepare(ctx)
	if err != nil {
		return err
	}

	run, err := probe.run(ctx, scripted.Answered)
	result, contacted := scripted.Result()
	switch {
	case strings.Contains(result, canary.Proof):
		return nil
	case result != "":
		return ErrRan
	case errors.Is(ctx.Err(), context.Canceled):
		return errors.New("it was interrupted")
	case ctx.Err() != nil:
		return errors.New("it did not finish in time")
	case err != nil:
		return err
	case contacted:
		return errors.New("it offered the model no shell, or ended before it ran one")
	}
	return fmt.Errorf("it exited with %d: %w", run.ExitCode, run.Failure())
}

// prepare refuses after a file that can't be read, since that may hold a setting that reaches a real service.
func (p *Probe) prepare(ctx context.Context) error {
	err := p.Subject.Checks.Probe(ctx, p)
	if len(p.Subject.cache.unreadable) > 0 {
		return p.Subject.cache.unreadable[0]
	}
	return err
}

// run starts the agent and waits for its end. answered is closed once the model has the tool's result.
func (p *Probe) run(ctx context.Context, answered <-chan struct{}) (process.Result, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-answered:
			if !p.InRealProfile {
				stop()
			}
		case <-running.Done():
		}
	}()

	var output bytes.Buffer
	command := p.command(running, p.Args)
	command.Stdout, command.Stderr = &output, &output
	command.WaitDelay = 2 * time.Second
	command.Cancel = func() error {
		if ctx.Err() != nil {
			// An agent that is cut short is first asked to end: only it knows the hooks that it has detached.
			err := command.Process.Signal(syscall.SIGTERM)
			if err == nil {
				return nil
			}
		}
		return process.KillAll(command)
	}
	err := command.Start()
	if err != nil {
		return process.Result{}, err
	}
	_ = command.Wait() // The exit code and the model say all that it would.
	_ = process.KillAll(command)
	return process.Result{Stdout: output.String(), ExitCode: command.ProcessState.ExitCode()}, nil
}
