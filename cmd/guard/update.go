package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/installer"
	"guard/release"
)

// channelClient draws download progress on a terminal.
func channelClient(local installer.Scope) release.Client {
	client, shown := release.Client{Installer: installer.Installer{
		Workstation: local.Workstation, System: local.System, Executable: local.Executable, Version: local.Version,
	}}, int64(-1)
	if isTerminal(os.Stderr) {
		client.Progress = func(done, total int64) {
			if percent := 100 * done / max(1, total); percent != shown {
				line := fmt.Sprintf("Downloading: %3d%% of %.1f MB", percent, float64(total)/1e6)
				if shown = percent; done >= total {
					// The result, or the failure, takes the line's place.
					line = strings.Repeat(" ", len(line)) + "\r"
				}
				fmt.Fprint(os.Stderr, "\r", line)
			}
		}
	}
	return client
}

func updateCommand(here guard.Workstation) *cobra.Command {
	local := installerFor(here)
	var check, rollback bool
	command := &cobra.Command{
		Use:   "update",
		Short: "Fetch the release and the team's policy from the channel",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return runUpdate(*local, check, rollback) },
	}
	systemFlag(command, local)
	command.Flags().BoolVar(&check, "check", false, "only report what an update would do")
	command.Flags().BoolVar(&rollback, "rollback", false, "go back to the previous binary, and stay there until the next release")
	command.MarkFlagsMutuallyExclusive("check", "rollback")
	return command
}

func runUpdate(local installer.Scope, check, rollback bool) error {
	ctx, stop := interruptible()
	defer stop()
	client := channelClient(local)
	act := client.Update
	if check {
		act = client.Check
	} else if rollback {
		act = client.Rollback
	}
	result, err := act(ctx)
	client.System = true
	if _, systemErr := client.Status(); errors.Is(err, release.ErrNoChannel) && systemErr == nil {
		return errors.New("the install for all users has the channel; run `sudo guard update --system`")
	}
	switch {
	case errors.Is(err, release.ErrNoChannel), err != nil && rollback:
		return err
	case err != nil:
		return fmt.Errorf("the update failed: %w", err)
	case rollback:
		fmt.Printf("Went back from %s to %s. This machine stays there until the next release.\n", plain(result.From), plain(result.To))
		if result.NewPolicy {
			fmt.Println("That version can't read the newest team policy, so the one before is back too.")
		}
	default:
		fmt.Println(plainLines(describeUpdate(result, !check)))
	}
	return nil
}

func describeUpdate(result release.Result, done bool) string {
	binary := fmt.Sprintf("guard %s is up to date.", result.From)
	switch {
	case !result.NewBinary:
	case result.Upgrade != "":
		binary = fmt.Sprintf("guard %s is available, and %s belongs to a package manager: run `%s`.", result.To, result.From, result.Upgrade)
	case result.Held:
		binary = fmt.Sprintf("guard %s stays: %s was rolled back on this machine.", result.From, result.To)
	case done:
		binary = fmt.Sprintf("Updated guard from %s to %s.", result.From, result.To)
	default:
		binary = fmt.Sprintf("guard %s is available, and this is %s: run `guard update`.", result.To, result.From)
	}
	switch {
	case result.NewPolicy && done:
		return binary + "\nUpdated the team's policy."
	case result.NewPolicy:
		return binary + "\nA new team policy is available."
	}
	return binary
}
