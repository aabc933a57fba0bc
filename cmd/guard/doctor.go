package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/installer"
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

Exits 0 only if an agent was found and every one is protected.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return runDoctor(*local, options) },
	}
	command.Flags().BoolVar(&options.live, "live", false, "start each agent against a scripted model: no account, no tokens")
	command.Flags().BoolVar(&options.fix, "fix", false, "first repair guard's own entries and files; never changes an off switch")
	command.Flags().BoolVar(&options.asJSON, "json", false, "print the report as JSON")
	return command
}

// interruptible lets deferred clean-up run when the person presses Ctrl-C.
func interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func runDoctor(local installer.Installer, options doctorOptions) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if options.fix {
		repair(local)
	}
	examination := installer.DoctorOptions{Dir: dir, Findings: channelClient(local).Findings()}
	if options.live {
		fmt.Fprintln(os.Stderr, "Starting each agent against a scripted model on loopback. Your other hooks run too.")
		start := time.Now()
		examination.Live = func(string, string) bool { return true }
		examination.Progress = func(agent installer.AgentReport) {
			fmt.Fprintf(os.Stderr, "  %s finished after %.1fs\n", agent.Name, time.Since(start).Seconds())
		}
	}
	ctx, stop := interruptible()
	defer stop()
	report := local.Doctor(ctx, examination)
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
func repair(local installer.Installer) {
	changes, err := local.Register(installer.RegisterOptions{})
	if err != nil {
		warn(err.Error())
	}
	for _, change := range changes {
		switch change.Status {
		case installer.Unchanged:
		case installer.Failed:
			warn(local.Shown("could not repair " + change.File + ": " + change.Note))
		default:
			fmt.Fprintln(os.Stderr, "repaired", plain(local.Shown(change.File)))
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

func ago(moment time.Time) string {
	switch age := time.Since(moment); {
	case moment.IsZero():
		return "never"
	case age < time.Minute:
		return "just now"
	case age < 2*time.Hour:
		return fmt.Sprintf("%.0f min ago", age.Minutes())
	case age < 48*time.Hour:
		return fmt.Sprintf("%.0f h ago", age.Hours())
	default:
		return fmt.Sprintf("%.0f days ago", age.Hours()/24)
	}
}

func printReport(local installer.Installer, report installer.Report) {
	var agents table
	agents.add("AGENT", "PROFILE", "REGISTERED", "ANSWERS", "SEEN", "PROVEN")
	unprotected, documented := 0, false
	for _, agent := range report.Agents {
		name := agent.Name
		if !agent.Tested {
			name, documented = name+" *", true
		}
		if !agent.Protected {
			unprotected++
		}
		agents.add(name, local.Shown(agent.Profile), evidence(agent.Registered), evidence(agent.Answers), ago(agent.Seen), evidence(agent.Proven))
	}
	if len(report.Agents) > 0 {
		agents.print("")
	}
	if documented {
		fmt.Println(faint.paint("* supported from its documentation alone"))
	}
	for _, agent := range report.Agents {
		printFindings(local, agent.Name, agent.Findings)
		if agent.NotProvenReason != "" && agent.Protected {
			fmt.Printf("%s is not proven: %s.\n", agent.Name, plain(agent.NotProvenReason))
		}
	}
	printFindings(local, "", append(report.Findings, report.OtherProjects...))
	var layers []string
	for _, layer := range report.Layers {
		layers = append(layers, layer.Name)
	}
	fmt.Printf("\nguard %s at %s; policy: %s\n", plain(report.Binary.Version), plain(local.Shown(report.Binary.Path)), strings.Join(layers, ", "))
	switch {
	case report.Protected:
		fmt.Println(green.paint("Protected: " + counted(len(report.Agents), "agent") + "."))
	case unprotected > 0:
		fmt.Println(red.paint(fmt.Sprintf("Not protected: %d of %s.", unprotected, counted(len(report.Agents), "agent"))))
	default:
		fmt.Println(red.paint("Not protected: see the error above."))
	}
}

func printFindings(local installer.Installer, agent string, findings []installer.Finding) {
	for _, finding := range findings {
		level := yellow.paint(finding.Level + ":")
		if finding.Level == "error" {
			level = red.paint(finding.Level + ":")
		}
		fmt.Println("\n"+level, plain(local.Shown(strings.TrimPrefix(agent+": "+finding.Cause, ": "))))
		var lines table
		for _, line := range [][2]string{{"file", finding.File}, {"why", finding.Detail}, {"fix", finding.Fix}} {
			if line[1] != "" {
				lines.add(cell{line[0], faint}, local.Shown(line[1]))
			}
		}
		lines.print("  ")
	}
}

// onSessionStart returns the one line that the person sees when the guard is degraded.
func onSessionStart(here guard.Workstation, agent, dir string) string {
	local := installerFor(here)
	if local.IsProbe() {
		return ""
	}
	problem := local.Degraded(agent, dir)
	if status, err := channelClient(*local).Status(); problem == "" && err == nil && time.Now().After(status.Expires) {
		problem = "the team's channel expired on " + status.Expires.Local().Format(time.DateOnly) + ", so its rules may be stale"
	}
	if problem != "" {
		return plain(local.Shown("guard is degraded: " + problem + ". Run `guard doctor`."))
	}
	return ""
}
