package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/guard/authoring"
	"guard/installer"
	"guard/internal/agent"
	"guard/internal/files"
)

func initCommand(here guard.Workstation) *cobra.Command {
	var remind bool
	var howTo string
	command := &cobra.Command{
		Use:   "init",
		Short: "Start this project's .guard.toml from what is found in it",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return initProject(here, remind || howTo != "", howTo)
		},
	}
	command.Flags().BoolVar(&remind, "reminder", false,
		"add a start-up hook to "+agent.ReminderFile()+
			" that tells whoever has no guard how to install it")
	command.Flags().StringVar(&howTo, "reminder-text", "",
		"how to install it, as `TEXT` for the reminder (default: this machine's channel and fleet)")
	return command
}

func initProject(here guard.Workstation, remind bool, howTo string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	starter := authoring.StarterPolicy(dir)
	file := starter.File
	_, err = os.Lstat(file)
	exists := err == nil
	if !exists && starter.Borrowed != "" {
		if !remind {
			return fmt.Errorf("%s already exists, and a new policy here would take it out of force; "+
				"edit it, or copy it to %s", starter.Borrowed, file)
		}
		exists = true
	}
	if exists && !remind {
		return fmt.Errorf("%s already exists, and was left alone; edit it, then run `guard test`", file)
	}
	if !exists {
		if err := files.WriteFile(file, starter.Content, 0o644); err != nil {
			return err
		}
		fmt.Printf("Wrote %s. Add your rules, run `guard test`, and commit it.\n", plain(file))
		printProposals(starter)
	}
	if remind {
		return addReminder(*installerFor(here), filepath.Dir(starter.File), howTo)
	}
	fmt.Println("To tell colleagues who open this repository without guard how to get it, run `guard init --reminder`.")
	return nil
}

// printProposals names the rules of a new policy, so that nobody is stopped by one that they never saw.
func printProposals(starter authoring.Starter) {
	if len(starter.Active) > 0 {
		fmt.Println("  Switched on:", strings.Join(starter.Active, ", "))
	}
	if len(starter.Drafts) > 0 {
		fmt.Println("  Commented out, for you to choose:", strings.Join(starter.Drafts, ", "))
	}
}

func addReminder(local installer.Scope, root, howTo string) error {
	if howTo == "" {
		howTo = installLine(local)
	}
	message := "This repository relies on guard to stop accidental commands, and it is not installed here. " +
		"To install it: " + howTo
	if err := printChanges(local, []installer.Change{installer.AddReminder(root, message)}, nil); err != nil {
		return err
	}
	fmt.Printf("Commit it. Without guard, %s then says at its start:\n  %s\n", agent.ForReminder().Name, plain(message))
	return nil
}

// installLine is the way that this machine came by guard, without its tokens or its paths.
func installLine(local installer.Scope) string {
	client, options, curl := channelClient(local), "", "curl -fsSL "
	var tokens []string
	if client.IsPrivate() {
		// On standard input the token stays out of the process list.
		curl = `echo "Authorization: Bearer $GUARD_CHANNEL_TOKEN" | curl -fsSL -H @- `
		tokens = append(tokens, "GUARD_CHANNEL_TOKEN")
	}
	if address := member(local).URL(); address != "" {
		options = " --fleet " + address
		tokens = append(tokens, "GUARD_ENROLL_TOKEN")
	}
	line := "run `go run ./cmd/guard install" + options + "` in a clone of guard"
	channel := client.Location()
	status, _ := client.Status() // A machine without a channel has none.
	switch {
	case status.Version == "" && status.PolicyHash != "":
		line += ", and join the team's channel"
	case isGitHubChannel(channel):
		line = "run `" + gitHubInstallLine(channel) + options + "`"
		tokens = slices.DeleteFunc(tokens, func(name string) bool { return name == "GUARD_CHANNEL_TOKEN" })
	case strings.Contains(channel, "://"):
		line = "run `" + curl + channel + "/install.sh | sh -s -- " + channel + options + "`"
	}
	if len(tokens) > 0 {
		line += ", with the team's " + strings.Join(tokens, " and ") + " exported"
	}
	return line + "."
}
