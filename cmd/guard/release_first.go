package main

import (
	"fmt"
	"strings"

	"guard/guard"
	"guard/release/fleet"
)

// findFirstGroup returns the rollout codes for --first, and shows whom they stand for.
func findFirstGroup(here guard.Workstation, names []string, fleetAddress string) ([]string, error) {
	ctx, stop := interruptible()
	defer stop()
	connect := func() (fleet.Admin, error) { return fleetAdmin(here, fleetAddress) }
	group, err := fleet.FindFirstGroup(ctx, names, connect)
	if err != nil {
		return nil, fmt.Errorf("--first: %w", err)
	}
	if len(group.Machines) > 0 {
		fmt.Println("Going first:", plain(strings.Join(group.Machines, ", ")))
	}
	if len(group.LeftOut) > 0 {
		warn("these have no rollout code, and follow the percentage: " + strings.Join(group.LeftOut, ", "))
	}
	return group.Codes, nil
}
