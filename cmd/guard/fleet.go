package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/release/fleet"
)

func fleetCommand(here guard.Workstation) *cobra.Command {
	return group("fleet", "See which of the team's machines are protected",
		fleetServeCommand(here), fleetStatusCommand(here), fleetShowCommand(here), fleetRosterCommand(here),
		adminCommand(here, "remove MACHINE", "Forget a retired machine, and end its credential", cobra.ExactArgs(1), acting(fleet.Admin.Remove, "Removed %s.")),
		adminCommand(here, "revoke MACHINE", "End a machine's credential, and keep it in the list", cobra.ExactArgs(1), acting(fleet.Admin.Revoke, "Revoked the credential of %s.")),
		adminCommand(here, "backup FILE", "Copy the running server's store to a file", cobra.ExactArgs(1),
			acting(fleet.Admin.Backup, "Wrote %s. To restore it, stop the server and put it in the data folder as fleet.db.")),
	)
}

type adminAction func(ctx context.Context, admin fleet.Admin, args []string) error

func acting(act func(fleet.Admin, context.Context, string) error, done string) adminAction {
	return func(ctx context.Context, admin fleet.Admin, args []string) error {
		err := act(admin, ctx, args[0])
		if err == nil {
			fmt.Printf(done+"\n", plain(args[0]))
		}
		return err
	}
}

// adminCommand is one that needs a server's address and its admin token.
func adminCommand(here guard.Workstation, use, summary string, args cobra.PositionalArgs, act adminAction) *cobra.Command {
	var address string
	command := &cobra.Command{
		Use: use, Short: summary, Long: summary + ". It needs GUARD_ADMIN_TOKEN.", Args: args,
		RunE: func(_ *cobra.Command, args []string) error {
			admin := fleet.Admin{URL: cmp.Or(address, here.Getenv("GUARD_FLEET"), member(*installerFor(here)).URL()), Token: here.Getenv("GUARD_ADMIN_TOKEN")}
			if admin.URL == "" {
				return errors.New("this machine is in no fleet; give the server's address with --fleet URL, or set GUARD_FLEET")
			}
			if admin.Token == "" {
				return errors.New("set GUARD_ADMIN_TOKEN to the fleet's admin token; a server that made its own keeps it in its data folder, as admin-token")
			}
			ctx, stop := interruptible()
			defer stop()
			return act(ctx, admin, args)
		},
	}
	command.Flags().StringVar(&address, "fleet", "", "the server's `URL` (default GUARD_FLEET, or the one that this machine reports to)")
	return command
}

func fleetRosterCommand(here guard.Workstation) *cobra.Command {
	const summary = "Show who should be in the fleet, or replace that list with a file, or with - for a paste"
	var empty bool
	command := adminCommand(here, "roster [FILE]", summary, cobra.MaximumNArgs(1), func(ctx context.Context, admin fleet.Admin, args []string) error {
		if empty && len(args) == 0 {
			if err := admin.ClearRoster(ctx); err != nil {
				return err
			}
		}
		entries, err := roster(ctx, admin, args)
		if err != nil {
			return err
		}
		var lines table
		for _, entry := range entries {
			lines.add(entry.Name(), cell{entry.Note, faint})
		}
		lines.print("  ")
		fmt.Printf("The roster has %s.\n", counted(len(entries), "name"))
		return nil
	})
	command.Flags().BoolVar(&empty, "clear", false, "empty the roster")
	return command
}

func roster(ctx context.Context, admin fleet.Admin, args []string) ([]fleet.RosterEntry, error) {
	if len(args) == 0 {
		return admin.Roster(ctx)
	}
	var list io.Reader = os.Stdin
	if args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		list = file
	}
	return admin.SetRoster(ctx, list)
}
