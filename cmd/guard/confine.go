package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"guard/installer"
	"guard/internal/process"
)

// confine gives a command with --system, and every program that it starts, an environment that is safe for root.
func confine(local *installer.Scope, command *cobra.Command) {
	if !local.System {
		return
	}
	given := local.Workstation
	*local = local.Confined()
	for _, name := range []string{"SSL_CERT_FILE", "SSL_CERT_DIR"} {
		if given.Getenv(name) != local.Workstation.Getenv(name) {
			warn("root ignores the paths in " + name + " that an ordinary user can change; use a copy below /etc.")
		}
	}
	os.Clearenv()
	setEnv(local.Workstation.Env)
	trustRememberedCertificates(*local, command)
	process.Restrict(func(program string) bool { return local.MayRun(program) == nil })
}

// setEnv sets NAME=value entries in this process.
func setEnv(entries []string) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value) // It fails only on a name that no variable can have.
	}
}
