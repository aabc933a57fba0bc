package git

import "os/exec"

// killWithChildren leaves the default, which ends git alone: Windows has no process groups to signal.
func killWithChildren(*exec.Cmd) {}
