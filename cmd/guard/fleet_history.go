package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/internal/textfmt"
	"guard/release/fleet"
)

// historyFlags are those that `fleet events` and `fleet report` share.
type historyFlags struct {
	since, until  moment
	chosen        fleet.Selection
	asJSON, asCSV bool
}

func (h *historyFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(&h.since, "since", "start at an age such as 30d, or at a date")
	flags.Var(&h.until, "until", "end before an age or a date")
	flags.StringVar(&h.chosen.Machine, "machine", "", "only the machine or the person with this `name`")
	flags.StringVar(&h.chosen.Rule, "rule", "", "only the rule with this `id`")
	flags.BoolVar(&h.asJSON, "json", false, "print JSON")
	flags.BoolVar(&h.asCSV, "csv", false, "print CSV for a spreadsheet")
	command.MarkFlagsMutuallyExclusive("json", "csv")
}

func (h *historyFlags) selection() fleet.Selection {
	selection := h.chosen
	selection.Since = h.since.Time
	selection.Until = h.until.Time
	return selection
}

func fleetEventsCommand(here guard.Workstation) *cobra.Command {
	var flags historyFlags
	action := func(ctx context.Context, admin fleet.Admin, _ []string) error {
		switch {
		case flags.asCSV:
			return admin.WriteEventsCSV(ctx, flags.selection(), os.Stdout)
		case flags.asJSON:
			return admin.Events(ctx, flags.selection(), printEventAsJSON)
		}
		count := 0
		err := admin.Events(ctx, flags.selection(), func(event fleet.HistoryEvent) error {
			count++
			return printEvent(event)
		})
		if err == nil && count == 0 {
			fmt.Println("The history has no such event.")
		}
		return err
	}
	command := readingCommand(here, "events", "List the history, one event a line", cobra.NoArgs, action)
	flags.addTo(command)
	command.Flags().StringVar((*string)(&flags.chosen.Kind), "kind", "", "only this `kind` of event, such as override")
	return command
}

func printEventAsJSON(event fleet.HistoryEvent) error {
	line, err := json.Marshal(event)
	if err != nil {
		return err
	}
	_, err = fmt.Println(textfmt.EscapeJSON(string(line)))
	return err
}

// printEvent has columns of fixed widths, since a table would have to hold the whole history first.
func printEvent(event fleet.HistoryEvent) error {
	what := event.Details()
	if event.Rule != "" {
		what = event.Rule + "  " + what
	}
	when := event.Time.Local().Format(time.DateTime)
	_, err := fmt.Printf("%s  %-24s  %-8s  %s\n", when, plain(event.Name()), plain(string(event.Kind)), plain(what))
	return err
}

func fleetReportCommand(here guard.Workstation) *cobra.Command {
	const summary = "Show how long each machine was in each state, by default in the last 30 days"
	var flags historyFlags
	action := func(ctx context.Context, admin fleet.Admin, _ []string) error {
		audit, err := admin.Audit(ctx, flags.selection())
		switch {
		case err != nil:
			return err
		case flags.asCSV:
			return audit.WriteCSV(os.Stdout)
		case flags.asJSON:
			return printJSON(audit)
		}
		printAudit(audit)
		return nil
	}
	command := readingCommand(here, "report", summary, cobra.NoArgs, action)
	flags.addTo(command)
	return command
}

func printAudit(audit fleet.Audit) {
	const layout = "2006-01-02 15:04"
	fmt.Printf("From %s until %s: %s.\n",
		audit.Since.Local().Format(layout), audit.Until.Local().Format(layout),
		textfmt.Count(len(audit.Machines), "machine"))
	if len(audit.Machines)+len(audit.NeverSeen) == 0 {
		return
	}
	var lines table
	lines.add("machine", "unprotected", "silent", "outdated", "protected", "gaps", "unguarded calls", "overrides")
	for _, line := range audit.Machines {
		name := line.Name()
		if line.Removed {
			name += " (removed)"
		}
		lines.add(name,
			line.TimeIn("unprotected"), line.TimeIn("silent"), line.TimeIn("outdated"), line.TimeIn("protected"),
			strconv.Itoa(line.Gaps), strconv.Itoa(line.Unguarded), strconv.Itoa(line.Overrides))
	}
	for _, name := range audit.NeverSeen {
		lines.add(name.Name()+" (never seen)", "-", "-", "-", "-", "-", "-", "-")
	}
	lines.print("  ")
}

// days is a flag's duration, written as 400d.
type days time.Duration

func (d *days) Type() string { return "DAYS" }

func (d *days) String() string { return fmt.Sprintf("%.0fd", time.Duration(*d).Hours()/24) }

func (d *days) Set(text string) error {
	const longest = 36_500
	count, err := strconv.Atoi(strings.TrimSuffix(text, "d"))
	if err != nil || count < 1 || count > longest {
		return errors.New("write a number of days, such as 400d")
	}
	*d = days(time.Duration(count) * 24 * time.Hour)
	return nil
}
