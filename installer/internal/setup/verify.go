package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"guard/guard"
	"guard/installer/internal/shapes"
	"guard/internal/process"
)

// VerifyError means that a stored command gave no answer, or a wrong one.
type VerifyError struct {
	// Expected is what the command should have done, in guard's own words.
	Expected string
	// Err may quote the command's output.
	Err error
}

func (e *VerifyError) Error() string {
	return fmt.Sprintf("the registered command does not %s (%v)", e.Expected, e.Err)
}

func (e *VerifyError) Unwrap() error { return e.Err }

// Verify runs a stored command as the agent would, with a minimal PATH. It must
// deny a canary in the agent's format and stay silent on a harmless command.
func (a Agent) Verify(ctx context.Context, site Site, launch shapes.Launch) error {
	ctx, cancel := context.WithTimeout(ctx, TimeoutSeconds*time.Second)
	defer cancel()
	dir := os.TempDir()
	env := process.MinimalEnv(site.Workstation.Home)
	for _, exchange := range guard.Exchanges(a.Description.ID, dir) {
		result, err := process.Run(ctx, dir, env, exchange.Payload, a.commandLine(site, launch)...)
		if err == nil && !exchange.Accepts(guard.Reply(result)) {
			err = result.Failure()
		}
		if err != nil {
			return &VerifyError{Expected: exchange.Expects, Err: err}
		}
	}
	return nil
}

// commandLine returns the program and arguments by which the agent would run a stored command.
func (a Agent) commandLine(site Site, launch shapes.Launch) []string {
	switch {
	case launch.Argv != nil:
		argv := slices.Clone(launch.Argv)
		if !strings.ContainsAny(argv[0], `/\`) {
			// A bare name would be looked up in guard's own PATH, and not in the minimal one.
			argv[0] = cmp.Or(process.Find(argv[0], "/usr/bin:/bin"), "/usr/bin/"+argv[0])
		}
		return argv
	case site.OS == "windows" && strings.HasPrefix(launch.Script, "try { "):
		return []string{"powershell", "-NoProfile", "-Command", launch.Script}
	case site.OS == "windows":
		return []string{launch.Program(), "hook", a.Description.ID}
	}
	script := launch.Script
	if a.ExpandsVariables {
		for _, entry := range site.Workstation.Env {
			name, value, _ := strings.Cut(entry, "=")
			script = strings.NewReplacer("${"+name+"}", value, "$"+name+"/", value+"/").Replace(script)
		}
	}
	shell := process.Find(cmp.Or(a.HookShell, "sh"), "/bin:/usr/bin")
	return []string{cmp.Or(shell, "/bin/sh"), "-c", script}
}
