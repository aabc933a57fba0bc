package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/internal/textfmt"
	"guard/release/fleet"
)

func fleetStatusCommand(here guard.Workstation) *cobra.Command {
	var asJSON bool
	const summary = "List the machines, the worst first, and exit 1 unless all are protected"
	action := func(ctx context.Context, admin fleet.Admin, _ []string) error {
		status, err := admin.Status(ctx)
		if err != nil {
			return err
		}
		if asJSON {
			err = printJSON(status)
		} else {
			printStatus(status, admin)
		}
		if !asJSON && status.Webhook != nil && status.Webhook.Error != "" {
			warn(fmt.Sprintf("the webhook has been failing since %s, with %s waiting: %s",
				status.Webhook.FailingSince.Local().Format("2006-01-02 15:04"),
				textfmt.Count(status.Webhook.Waiting, "event"), status.Webhook.Error))
		}
		if !asJSON && status.Refused > 0 {
			fmt.Printf("The server refuses the reports of %s that it does not know, as after a restore. "+
				"They are not counted here. Enrol them again with `guard install --fleet %s`.\n",
				textfmt.Count(status.Refused, "machine"), plain(admin.URL))
		}
		if err == nil && !status.Protected {
			return errReported
		}
		return err
	}
	command := readingCommand(here, "status", summary, cobra.NoArgs, action)
	command.Flags().BoolVar(&asJSON, "json", false, "print the status as JSON")
	return command
}

func stateCell(state fleet.State) cell {
	switch state {
	case "protected":
		return cell{string(state), green}
	case "unprotected":
		return cell{string(state), red}
	default:
		return cell{string(state), yellow}
	}
}

func printStatus(status fleet.Status, admin fleet.Admin) {
	if len(status.Machines) == 0 {
		fmt.Printf("No machine has enrolled. On each, set GUARD_ENROLL_TOKEN and run `guard install --fleet %s`.\n",
			plain(admin.URL))
		return
	}
	var lines table
	lines.add("STATE", "MACHINE", "LAST REPORT", "VERSION", "CAUSE")
	for _, machine := range status.Machines {
		lastReport := textfmt.Ago(machine.LastReport, status.Time)
		guardVersion := cmp.Or(machine.GuardVersion, "-")
		name := machine.Name()
		if machine.CloneOf != "" {
			name += " (clone " + machine.ID + ")"
		}
		lines.add(stateCell(machine.State), name, lastReport, guardVersion, machine.Cause)
		if machine.Fix != "" {
			lines.add("", "", "", "", cell{"fix: " + admin.Advice(machine.Fix), faint})
		}
	}
	lines.print("")
	var totals []string
	for _, state := range fleet.States() {
		if count := status.Totals[state]; count > 0 {
			totals = append(totals, stateCell(state).paint(fmt.Sprint(count, " ", state)))
		}
	}
	fmt.Printf("\n%s: %s.\n", textfmt.Count(len(status.Machines), "machine"), strings.Join(totals, ", "))
	printFleetCoverage(status)
	printRollout(status)
	if channel := status.Channel; channel != nil && channel.Renewal != "" {
		lastDay := channel.Expires.Format(time.DateOnly)
		fmt.Printf("The channel's last day is %s: %s.\n", lastDay, plain(channel.Renewal))
	}
}

func printRollout(status fleet.Status) {
	channel, rollout := status.Channel, status.Rollout
	if channel == nil || rollout == nil || channel.Rollout >= 100 {
		return
	}
	reach := fmt.Sprintf("%d%%", channel.Rollout)
	if rollout.Named > 0 {
		reach += fmt.Sprintf(" and %d named", rollout.Named)
	}
	for _, release := range status.Releases {
		if rollout.Binary != nil && release.Version == channel.Version {
			fmt.Printf("Rollout of %s at %s: offered to %s, running on %d.\n",
				plain(release.Version), reach, textfmt.Count(release.Offered, "machine"), release.Machines)
		}
	}
	if rollout.Policy != nil {
		fmt.Printf("Rollout of a new policy at %s: offered to %s, in force on %d.\n",
			reach, textfmt.Count(rollout.Policy.Offered, "machine"), rollout.Policy.Installed)
	}
	for _, warning := range rollout.Warnings {
		fmt.Printf("The first group does worse. %s.\n", plain(warning))
	}
}

func fleetShowCommand(here guard.Workstation) *cobra.Command {
	var asJSON bool
	const summary = "Show one machine's evidence and its recent changes of state"
	action := func(ctx context.Context, admin fleet.Admin, args []string) error {
		detail, err := admin.Detail(ctx, args[0])
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(detail)
		}
		printDetail(detail, admin)
		return nil
	}
	command := readingCommand(here, "show MACHINE", summary, cobra.ExactArgs(1), action)
	command.Flags().BoolVar(&asJSON, "json", false, "print it as JSON")
	return command
}

func printDetail(detail fleet.Detail, admin fleet.Admin) {
	var facts, history table
	facts.add(cell{"machine", faint}, detail.Name()+" ("+detail.ID+")")
	facts.add(cell{"state", faint}, stateCell(detail.State))
	addFact := func(name, value string) {
		if value != "" {
			facts.add(cell{name, faint}, value)
		}
	}
	addFact("cause", detail.Cause)
	addFact("fix", admin.Advice(detail.Fix))
	addFact("clone of", detail.CloneOf)
	addFact("reported by", detail.Host)
	addFact("roster note", detail.Note)
	addFact("last report", textfmt.Ago(detail.LastReport, time.Now()))
	addFact("version", detail.GuardVersion)
	addFact("coverage", detail.Coverage.String())
	if detail.Report != nil {
		addFact("agents", agentVersions(detail.Report.Agents))
		addFact("disabled rules", strings.Join(detail.Report.DisabledRules, ", "))
	}
	facts.print("")
	fmt.Println()
	if detail.Report != nil {
		printEvidence(detail.Report.Report, func(text string) string { return text })
	}
	printIncidents(detail.Incidents)
	for _, change := range detail.History {
		history.add(cell{change.Time.Local().Format("2006-01-02 15:04"), faint}, stateCell(change.State), change.Cause)
	}
	if len(detail.History) > 0 {
		fmt.Println("\nChanges of state:")
		history.print("  ")
	}
}
