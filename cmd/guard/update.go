package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/installer"
	"guard/release"
)

func channelClient(local installer.Scope) release.Subscriber {
	return release.Subscriber{Scope: local, Progress: downloadProgress()}
}

// downloadProgress returns a function that draws a download's progress, or nil if there is no terminal.
func downloadProgress() func(done, total int64) {
	if !isTerminal(os.Stderr) {
		return nil
	}
	drawn := int64(-1)
	return func(done, total int64) {
		percent := 100 * done / max(1, total)
		if percent == drawn {
			return
		}
		drawn = percent
		line := fmt.Sprintf("Downloading: %3d%% of %.1f MB", percent, float64(total)/1e6)
		if done >= total {
			// The line is erased, so that the result or the failure takes its place.
			line = strings.Repeat(" ", len(line)) + "\r"
		}
		fmt.Fprint(os.Stderr, "\r", line)
	}
}

// channelProblem says, for the start of an agent's session, why the team's rules are missing or stale, or returns "".
func channelProblem(local installer.Scope) string {
	for _, finding := range release.Findings(local) {
		if finding.Level == "error" {
			return finding.Cause
		}
	}
	status, err := channelClient(local).Status()
	if err != nil || time.Now().Before(status.Expires) {
		return ""
	}
	expiry := status.Expires.Local().Format(time.DateOnly)
	return "the team's channel expired on " + expiry + ", so its rules may be stale"
}

func updateCommand(here guard.Workstation) *cobra.Command {
	local := installerFor(here)
	var check, rollback bool
	command := &cobra.Command{
		Use:   "update",
		Short: "Fetch the newest release and team policy",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return runUpdate(*local, check, rollback) },
	}
	systemFlag(command, local)
	command.Flags().BoolVar(&check, "check", false, "only report what an update would do")
	command.Flags().BoolVar(&rollback, "rollback", false,
		"go back to the previous binary, and stay there until the next release")
	command.MarkFlagsMutuallyExclusive("check", "rollback")
	return command
}

func runUpdate(local installer.Scope, check, rollback bool) error {
	ctx, stop := interruptible()
	defer stop()
	if local.System && !check {
		err := local.Repair()
		if err != nil {
			return err
		}
	}
	err := updateFromChannel(ctx, local, check, rollback)
	var follows bool
	var followErr error
	if !rollback {
		follows, followErr = updateFollowed(ctx, local, check)
	}
	hasChannel := !errors.Is(err, release.ErrNoChannel)
	switch {
	case hasChannel:
		return joinFailures(err, followErr)
	case follows:
		return followErr
	case systemHasChannel(local):
		return errors.New("the install for all users has the channel; run `sudo guard update --system`")
	case systemFollows(local):
		return errors.New("the install for all users has the policy repository; run `sudo guard update --system`")
	}
	return err
}

func updateFromChannel(ctx context.Context, local installer.Scope, check, rollback bool) error {
	client := channelClient(local)
	action := client.Update
	switch {
	case check:
		action = client.Check
	case rollback:
		action = client.Rollback
	}
	result, err := action(ctx)
	switch {
	case errors.Is(err, release.ErrNoChannel), err != nil && rollback:
		return err
	case err != nil:
		return fmt.Errorf("the update failed: %w", err)
	case !result.PostponedUntil.IsZero():
		return errors.New(describeUpdate(result, false))
	case rollback:
		printRollback(result)
	default:
		fmt.Println(plainLines(describeUpdate(result, !check)))
	}
	return nil
}

func systemHasChannel(local installer.Scope) bool {
	local.System = true
	_, err := channelClient(local).Status()
	return err == nil
}

func systemFollows(local installer.Scope) bool {
	local.System = true
	return release.Follower{Scope: local}.Repository() != ""
}

func printRollback(result release.Result) {
	fmt.Printf("Went back from %s to %s. This machine stays there until the next release.\n",
		plain(result.From), plain(result.To))
	if result.NewPolicy {
		fmt.Println("That version can't read the newest team policy, so the one before is back too.")
	}
	if result.PolicySkipped {
		warn("that version can't read the team's policy, and had no earlier one, so the team's rules are not in force.")
	}
}

// describeUpdate says what an update has done or, unless done is set, what it would do.
func describeUpdate(result release.Result, done bool) string {
	text := describeBinaryUpdate(result, done)
	switch {
	case result.EmptyPolicy:
		return text + "\nUpdated the team's policy. It is empty now: it has no rules."
	case result.NewPolicy && done:
		return text + "\nUpdated the team's policy."
	case result.NewPolicy:
		return text + "\nA new team policy is available."
	}
	return text
}

func describeBinaryUpdate(result release.Result, done bool) string {
	switch {
	case !result.PostponedUntil.IsZero():
		until := result.PostponedUntil.Local().Format("15:04")
		return fmt.Sprintf("GitHub's rate limit is reached, so updates wait until %s.", until)
	case result.To == "":
		return fmt.Sprintf("guard %s stays: the channel holds a policy alone.", result.From)
	case !result.NewBinary:
		return fmt.Sprintf("guard %s is up to date.", result.From)
	case result.Upgrade != "":
		return fmt.Sprintf("guard %s is available, and %s belongs to a package manager: run `%s`.",
			result.To, result.From, result.Upgrade)
	case result.Held:
		return fmt.Sprintf("guard %s stays: %s was rolled back on this machine.", result.From, result.To)
	case done:
		return fmt.Sprintf("Updated guard from %s to %s.", result.From, result.To)
	default:
		return fmt.Sprintf("guard %s is available, and this is %s: run `guard update`.", result.To, result.From)
	}
}
