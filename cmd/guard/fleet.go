package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"guard/guard"
	"guard/internal/textfmt"
	"guard/release/fleet"
)

func fleetCommand(here guard.Workstation) *cobra.Command {
	oneArg := cobra.ExactArgs(1)
	const backedUp = "Wrote %s. To restore it, stop the server and put it in the data folder as fleet.db."
	return group("fleet", "See which of the team's machines are protected",
		fleetServeCommand(here),
		fleetStatusCommand(here),
		fleetShowCommand(here),
		fleetEventsCommand(here),
		fleetReportCommand(here),
		fleetTestWebhookCommand(here),
		fleetRosterCommand(here),
		adminCommand(here, "remove MACHINE", "Forget a retired machine, and end its credential",
			oneArg, removeFromFleet),
		adminCommand(here, "revoke MACHINE", "End a machine's credential, and keep it in the list",
			oneArg, revokeInFleet),
		adminCommand(here, "backup FILE", "Copy the running server's store to a file",
			oneArg, callAndConfirm(fleet.Admin.Backup, backedUp)),
	)
}

type adminAction func(ctx context.Context, admin fleet.Admin, args []string) error

// callAndConfirm calls a method with the command's one argument, and then prints confirmation with that argument.
func callAndConfirm(method func(fleet.Admin, context.Context, string) error, confirmation string) adminAction {
	return func(ctx context.Context, admin fleet.Admin, args []string) error {
		err := method(admin, ctx, args[0])
		if err != nil {
			return err
		}
		fmt.Printf(confirmation+"\n", plain(args[0]))
		return nil
	}
}

// revokeInFleet names the machine, since the argument may be a person.
func revokeInFleet(ctx context.Context, admin fleet.Admin, args []string) error {
	machine, err := admin.Detail(ctx, args[0])
	if err == nil {
		err = admin.Revoke(ctx, machine.ID)
	}
	if err == nil {
		fmt.Printf("Revoked the credential of %s.\n", plain(machine.Name()))
	}
	return err
}

// removeFromFleet also says which machines stay, since removing a person removes none of theirs.
func removeFromFleet(ctx context.Context, admin fleet.Admin, args []string) error {
	err := callAndConfirm(fleet.Admin.Remove, "Removed %s.")(ctx, admin, args)
	if err != nil {
		return err
	}
	staying, _ := admin.MachinesOf(ctx, args[0]) // The removal is done, whatever becomes of this.
	for _, machine := range staying {
		fmt.Printf("%s stays enrolled. If it is retired, run `guard fleet remove %[1]s`.\n", plain(machine))
	}
	return nil
}

// adminCommand makes a command that needs a server's address and its admin token.
func adminCommand(
	here guard.Workstation, use, summary string, args cobra.PositionalArgs, action adminAction,
) *cobra.Command {
	var address string
	command := &cobra.Command{
		Use: use, Short: summary, Long: summary + ". It needs GUARD_ADMIN_TOKEN.", Args: args,
		RunE: func(_ *cobra.Command, args []string) error {
			admin, err := fleetAdmin(here, address)
			if err != nil {
				return err
			}
			ctx, stop := interruptible()
			defer stop()
			return action(ctx, admin, args)
		},
	}
	command.Flags().StringVar(&address, "fleet", "",
		"the server's `URL` (default GUARD_FLEET, or the one that this machine reports to)")
	return command
}

// readingCommand makes a command for which the view token is enough.
func readingCommand(
	here guard.Workstation, use, summary string, args cobra.PositionalArgs, action adminAction,
) *cobra.Command {
	command := adminCommand(here, use, summary, args, action)
	command.Long = summary + ". It needs GUARD_ADMIN_TOKEN or GUARD_VIEW_TOKEN."
	return command
}

func fleetAdmin(here guard.Workstation, flagAddress string) (fleet.Admin, error) {
	admin := fleet.Admin{
		URL:   cmp.Or(flagAddress, here.Getenv("GUARD_FLEET"), member(*installerFor(here)).URL()),
		Token: cmp.Or(here.Getenv("GUARD_ADMIN_TOKEN"), here.Getenv("GUARD_VIEW_TOKEN")),
	}
	if admin.URL == "" {
		return admin, errors.New("this machine is in no fleet; " +
			"give the server's address with --fleet URL, or set GUARD_FLEET")
	}
	if admin.Token == "" {
		return admin, errors.New("set GUARD_ADMIN_TOKEN to the fleet's admin token; " +
			"a server that made its own keeps it in its data folder, as admin-token")
	}
	return admin, nil
}

func fleetRosterCommand(here guard.Workstation) *cobra.Command {
	const summary = "Show who should be in the fleet, or replace that list with a file, or with - for a paste"
	var empty bool
	action := func(ctx context.Context, admin fleet.Admin, args []string) error {
		if empty && len(args) == 0 {
			err := admin.ClearRoster(ctx)
			if err != nil {
				return err
			}
		}
		entries, err := getOrSetRoster(ctx, admin, args)
		if err != nil {
			return err
		}
		printRoster(entries)
		return nil
	}
	command := adminCommand(here, "roster [FILE]", summary, cobra.MaximumNArgs(1), action)
	command.Flags().BoolVar(&empty, "clear", false, "empty the roster")
	return command
}

// printRoster prints a table for a person, and into a pipe or a file the text that the command takes back.
func printRoster(entries []fleet.RosterEntry) {
	if term.IsTerminal(int(os.Stdout.Fd())) {
		var lines table
		for _, entry := range entries {
			lines.add(entry.Name(), cell{entry.Note, faint})
		}
		lines.print("  ")
	} else {
		fmt.Print(textfmt.EscapeLines(fleet.FormatRoster(entries)))
	}
	fmt.Fprintf(os.Stderr, "The roster has %s.\n", textfmt.Count(len(entries), "name"))
}

// getOrSetRoster replaces the roster if args names a file or -, and returns the roster that is now in force.
func getOrSetRoster(ctx context.Context, admin fleet.Admin, args []string) ([]fleet.RosterEntry, error) {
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
	entries, remarks, err := admin.ImportRoster(ctx, list)
	for _, remark := range remarks {
		fmt.Fprintln(os.Stderr, plain(remark))
	}
	return entries, err
}
