package agents

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"guard/guard"
	"guard/installer/internal/shapes"
	"guard/internal/process"
)

// Verify runs a stored command as the agent would, with a minimal PATH. It must
// deny a canary in the agent's format and stay silent on a harmless command.
func (a Agent) Verify(s Site, launch shapes.Launch) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeoutSeconds*time.Second)
	defer cancel()
	dir := os.TempDir()
	for _, exchange := range guard.Exchanges(a.ID, dir) {
		result, err := process.Run(ctx, dir, process.MinimalEnv(s.Home), exchange.Payload, a.argvFor(s, launch)...)
		if err == nil && !exchange.Accepts(guard.Reply(result)) {
			err = result.Failure()
		}
		if err != nil {
			return fmt.Errorf("the registered command does not %s (%w)", exchange.Expects, err)
		}
	}
	return nil
}

func (a Agent) argvFor(s Site, launch shapes.Launch) []string {
	switch {
	case launch.Argv != nil:
		argv := append([]string{}, launch.Argv...)
		if !strings.ContainsAny(argv[0], `/\`) {
			// A bare name would be looked up in guard's own PATH, and not in the minimal one.
			argv[0] = cmp.Or(process.Find(argv[0], "/usr/bin:/bin"), "/usr/bin/"+argv[0])
		}
		return argv
	case s.OS == "windows" && strings.HasPrefix(launch.Script, "try { "):
		return []string{"powershell", "-NoProfile", "-Command", launch.Script}
	case s.OS == "windows":
		return []string{launch.Program(), "hook", a.ID}
	}
	script := launch.Script
	if a.ExpandsVariables {
		for _, entry := range s.Env {
			name, value, _ := strings.Cut(entry, "=")
			script = strings.NewReplacer("${"+name+"}", value, "$"+name+"/", value+"/").Replace(script)
		}
	}
	return []string{cmp.Or(process.Find(cmp.Or(a.Shell, "sh"), "/bin:/usr/bin"), "/bin/sh"), "-c", script}
}
