package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/guard/coverage"
	"guard/installer"
	"guard/internal/textfmt"
	"guard/release"
)

type doctorOptions struct{ live, fix, asJSON bool }

func doctorCommand(here guard.Workstation) *cobra.Command {
	local := installerFor(here)
	var options doctorOptions
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Show whether every agent would really call guard",
		Long: `Reports four kinds of evidence for each agent, in this folder:

  registered  the settings, read as the agent reads them, lead to guard
  answers     the stored command denies a test command, and passes a harmless one
  seen        when the agent last really called the hook
  proven      with --live: the real agent was started, and guard stopped it

It also compares each agent's transcripts with the calls that the hook saw. A conversation with unguarded
calls is an error until its cause is repaired, a later one is guarded, or --live proves the hook.

Exits 0 only if an agent was found and every one is protected.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return runDoctor(*local, options) },
	}
	command.Flags().BoolVar(&options.live, "live", false,
		"start each agent against a scripted model: no account, no tokens")
	command.Flags().BoolVar(&options.fix, "fix", false,
		"first repair guard's own entries and files; never changes an off switch")
	command.Flags().BoolVar(&options.asJSON, "json", false, "print the report as JSON")
	return command
}

func runDoctor(local installer.Scope, options doctorOptions) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if options.fix {
		repair(local)
	}
	examination := installer.DoctorOptions{
		Dir:         dir,
		Findings:    member(local).Findings(),
		ChannelKeys: release.ChannelKeys(local),
	}
	if options.live {
		fmt.Fprintln(os.Stderr, "Starting each agent against a scripted model on loopback. Your other hooks run too.")
		start := time.Now()
		examination.Live = func(installer.AgentReport, string) bool { return true }
		examination.Progress = func(agent installer.AgentReport) {
			fmt.Fprintf(os.Stderr, "  %s finished after %.1fs\n", agent.Name, time.Since(start).Seconds())
		}
	}
	ctx, stop := interruptible()
	defer stop()
	report := local.Doctor().Examine(ctx, examination)
	err = local.Doctor().CacheProtectedFolders(ctx)
	if err != nil {
		warn("the hourly sync will report the protected folders as they were before: " + err.Error())
	}
	err = local.Doctor().RememberProfiles()
	if err != nil {
		warn("the hourly sync will not know of this shell's profiles: " + err.Error())
	}
	if options.asJSON {
		err = printJSON(report)
	} else {
		printReport(local, report)
	}
	if err == nil && !report.Protected {
		return errReported
	}
	return err
}

// repair leaves failures to the report that follows, which names them with their fix.
func repair(local installer.Scope) {
	if local.Doctor().HasLostState() {
		warn("nothing was repaired, because a new state would hide that the old one is gone; run `guard install`")
		return
	}
	changes, err := local.Registrar().Register(installer.RegisterOptions{})
	if err != nil {
		warn(err.Error())
	}
	for _, change := range changes {
		switch change.Status {
		case installer.Unchanged:
		case installer.Failed:
			warn(shown(local, "could not repair "+change.File+": "+change.Note))
			printEntry(os.Stderr, local, change)
		default:
			fmt.Fprintln(os.Stderr, "repaired", plain(shown(local, change.File)))
		}
	}
}

func evidence(value string) cell {
	switch value {
	case installer.Yes:
		return cell{value, green}
	case installer.No:
		return cell{"NO", red}
	case installer.NotChecked:
		return cell{"-", faint}
	}
	return cell{value, yellow}
}

func printEvidence(report installer.Report, shown func(string) string) {
	var agents table
	agents.add("AGENT", "PROFILE", "REGISTERED", "ANSWERS", "SEEN", "PROVEN")
	documented := false
	for _, agent := range report.Agents {
		name := agent.Name
		if !agent.Tested || agent.ShellEvidence == installer.Documented {
			name, documented = name+" *", true
		}
		seen := textfmt.Ago(agent.Seen, time.Now())
		agents.add(name, shown(agent.Profile),
			evidence(agent.Registered), evidence(agent.Answers), seen, evidence(agent.Proven))
	}
	if len(report.Agents) > 0 {
		agents.print("")
	}
	if documented {
		fmt.Println(faint.paint("* supported from its documentation alone on this system"))
	}
	printCoverage(report.Agents, shown)
	for _, agent := range report.Agents {
		printFindings(agent.Name, agent.Findings, shown)
		if agent.ShellEvidence == installer.NotTried {
			fmt.Println(plain(agent.Name + "'s shell is not here to try, so guard was run without it."))
		}
		if agent.NotProvenReason != "" && agent.Protected {
			fmt.Println(plain(agent.Name + " is not proven: " + agent.NotProvenReason + "."))
		}
	}
	printFindings("", slices.Concat(report.Findings, report.OtherProjects), shown)
}

// printCoverage leaves out the agents that have not been used.
func printCoverage(agents []installer.AgentReport, shown func(string) string) {
	var lines table
	isEmpty := true
	for _, agent := range agents {
		switch {
		case agent.CoverageUnknown == installer.CountedElsewhere,
			!coverage.IsKnownFor(agent.ID) && agent.Seen.IsZero():
			continue
		case agent.Coverage != nil && agent.Coverage.Calls > 0:
			lines.add(agent.Name, agent.Coverage.Describe())
		case agent.CoverageUnknown != "":
			lines.add(agent.Name, cell{"unknown: " + agent.CoverageUnknown, faint})
			if agent.UnreadTranscript != "" {
				lines.add("", cell{shown(agent.UnreadTranscript), faint})
			}
		default:
			continue
		}
		isEmpty = false
	}
	if !isEmpty {
		fmt.Printf("\nCoverage in the last %d days:\n", coverage.Days)
		lines.print("  ")
	}
}

func printReport(local installer.Scope, report installer.Report) {
	printEvidence(report, func(text string) string { return shown(local, text) })
	printLifts(report.Lifted, func(text string) string { return shown(local, text) })
	printExceptions(report.Exceptions)
	unprotected := 0
	for _, agent := range report.Agents {
		if !agent.Protected {
			unprotected++
		}
	}
	agents := textfmt.Count(len(report.Agents), "agent")
	var layers []string
	for _, layer := range report.Layers {
		if layer.Name == "team" && release.PolicyIsEmpty(local) {
			layer.Name += " (empty)"
		}
		layers = append(layers, layer.Name)
	}
	fmt.Printf("\nguard %s at %s; policy: %s\n",
		plain(report.Binary.Version), plain(shown(local, report.Binary.Path)), strings.Join(layers, ", "))
	printStore(local, report.Copies)
	switch {
	case slices.ContainsFunc(report.Agents, isUnchecked):
		fmt.Println(red.paint("Not checked: doctor was interrupted."))
	case report.Protected:
		fmt.Println(green.paint("Protected: " + agents + "."))
	case unprotected > 0:
		fmt.Println(red.paint(fmt.Sprintf("Not protected: %d of %s.", unprotected, agents)))
	default:
		fmt.Println(red.paint("Not protected: see the error above."))
	}
}

// isUnchecked is for an interrupted doctor. A profile that a sync skips on purpose has a finding that says so.
func isUnchecked(agent installer.AgentReport) bool {
	return agent.Registered == installer.NotChecked && len(agent.Findings) == 0
}

func printFindings(agent string, findings []installer.Finding, shown func(string) string) {
	for _, finding := range findings {
		level := yellow.paint(plain(finding.Level) + ":")
		if finding.Level == "error" {
			level = red.paint("error:")
		}
		fmt.Println("\n"+level, plain(shown(strings.TrimPrefix(agent+": "+finding.Cause, ": "))))
		var lines table
		for _, line := range [][2]string{{"file", finding.File}, {"why", finding.Detail}, {"fix", finding.Fix}} {
			if line[1] != "" {
				lines.add(cell{line[0], faint}, shown(line[1]))
			}
		}
		lines.print("  ")
	}
}
