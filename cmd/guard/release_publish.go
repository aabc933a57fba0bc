package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"guard/guard"
	"guard/internal/textfmt"
	"guard/release"
	"guard/scripts"
)

func newPublication() *release.Publication {
	return &release.Publication{
		Keys:       release.Keys{Password: passwordReader()},
		Lifetime:   90 * 24 * time.Hour,
		Templates:  scripts.Templates,
		OwnVersion: version,
		Announce:   printPublishChanges,
	}
}

func channelFlags(command *cobra.Command, publication *release.Publication) {
	command.Flags().StringVar(&publication.Keys.Dir, "keys", "", "the `folder` that keygen made")
	command.Flags().StringVar(&publication.To, "to", "", "the channel's `folder`")
	_ = command.MarkFlagRequired("keys") // It fails only for a flag that does not exist.
}

func publishCommand(here guard.Workstation) *cobra.Command {
	publication := newPublication()
	var rollout int
	var lifetime, fleetAddress string
	var first []string
	command := &cobra.Command{
		Use:   "publish --keys KEYS --to CHANNEL [--dist DIST] [--policy FILE] [--rollout PERCENT] [--first NAMES]",
		Short: "Sign a release, a policy or both into a channel; with neither, renew its expiry",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if command.Flags().Changed("rollout") {
				publication.Rollout = &rollout
			}
			publication.Lifetime, err = parseLifetime(lifetime)
			if err != nil {
				return err
			}
			if command.Flags().Changed("first") {
				publication.First, err = findFirstGroup(here, first, fleetAddress)
			}
			if err != nil {
				return err
			}
			return publish(*publication)
		},
	}
	channelFlags(command, publication)
	flags := command.Flags()
	flags.StringVar(&publication.Dist, "dist", "", "goreleaser's dist `folder`")
	flags.StringVar(&publication.Policy, "policy", "", "the team's policy `file`; without it the published one stays")
	flags.IntVar(&rollout, "rollout", 0,
		"give the change to this `percent` of the machines; alone, widen the rollout under way")
	flags.StringSliceVar(&first, "first", nil,
		"give the change first to these machines or people, by their `names` in the fleet or their rollout codes")
	flags.StringVar(&fleetAddress, "fleet", "",
		"the `URL` of the fleet that knows the names (default GUARD_FLEET, or the one that this machine reports to)")
	flags.StringVar(&publication.BackTo, "back-to", "", "go back to an earlier `version` of this channel")
	flags.StringVar(&publication.URL, "url", "",
		"the `address` at which the channel is served, for the install scripts; remembered")
	flags.StringVar(&publication.Name, "name", "", "the channel's `name`, when several share the keys (default stable)")
	flags.StringVar(&lifetime, "expires", "90d", "how long the manifest holds, as a `duration` such as 30d or 12h")
	flags.BoolVar(&publication.Adopt, "adopt", false,
		"continue from a manifest that was signed elsewhere, by a key that has since been revoked")
	flags.BoolVar(&publication.Restored, "restored", false,
		"continue from a channel folder that is older than what these keys have signed")
	flags.BoolVar(&publication.DryRun, "dry-run", false, "check and show the change, and sign and write nothing")
	command.MarkFlagsMutuallyExclusive("dist", "back-to")
	_ = command.MarkFlagRequired("to")
	return command
}

func parseLifetime(text string) (time.Duration, error) {
	lifetime, err := time.ParseDuration(text)
	// ParseDuration knows no days. 12 bits allow 11 years of them, and keep the product from overflowing.
	days, dayErr := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 12)
	if dayErr == nil {
		lifetime, err = time.Duration(days)*24*time.Hour, nil
	}
	if err != nil || lifetime <= 0 {
		return 0, fmt.Errorf("--expires %s: write a duration such as 30d or 12h", text)
	}
	return lifetime, nil
}

func publish(publication release.Publication) error {
	ctx, stop := interruptible()
	defer stop()
	published, err := publication.Publish(ctx)
	if err != nil {
		return err
	}
	outcome := "Published"
	if publication.DryRun {
		outcome = "Would publish"
	}
	fmt.Printf("%s manifest %d to %s\n", outcome, published.Sequence, plain(publication.To))
	printPublished(published, publication.To)
	return nil
}

func printPublishChanges(changes release.Changes) {
	if len(changes.Policy) > 0 {
		fmt.Println("The policy:")
	}
	for _, change := range changes.Policy {
		fmt.Println("  " + plain(change))
	}
	for _, warning := range changes.Warnings {
		warn(warning)
	}
}

func printPublished(published release.Published, folder string) {
	var lines table
	if published.Version == "" {
		lines.add("release", "none; each machine keeps the guard that it has")
	} else {
		lines.add("release", published.Version+" for "+strings.Join(published.Platforms, ", "))
	}
	if published.NewPolicy {
		lines.add("policy", "changed")
	} else if published.HasPolicy {
		lines.add("policy", "as before")
	}
	if published.PreviousVersion != "" {
		addRolloutLines(&lines, published)
	}
	if published.KeysExpire.Before(published.Expires) {
		lines.add("expires", published.KeysExpire.Format(time.DateOnly)+", with the list of signing keys")
	} else {
		lines.add("expires", published.Expires.Format(time.DateOnly)+"; publish again before then")
	}
	addJoiningLines(&lines, published, folder)
	lines.print("  ")
	if len(published.Dropped) > 0 {
		warn("this release has no binary for " + strings.Join(published.Dropped, ", ") +
			"; those machines will get neither it nor its policy")
	}
	if published.KeysExpire.Before(published.Expires) {
		warn("the list of signing keys expires on " + published.KeysExpire.Format(time.DateOnly) +
			"; run `guard release rotate` before then")
	}
}

func addJoiningLines(lines *table, published release.Published, folder string) {
	if published.Version == "" {
		// The install scripts have no binary to install.
		place, _ := syntax.Quote(cmp.Or(published.URL, folder), syntax.LangBash) // No path holds a NUL.
		lines.add("join", "guard install --channel "+place+" --root-key root.pub")
		return
	}
	for _, line := range installLines(published, folder) {
		lines.add("install", line)
	}
	if published.URL == "" {
		lines.add("", "for a line that installs over HTTPS, publish with --url")
	}
}

func addRolloutLines(lines *table, published release.Published) {
	reach := fmt.Sprintf("%d%% of the machines", published.Rollout)
	if published.Named > 0 {
		reach += fmt.Sprintf(", and %d named", published.Named)
	}
	lines.add("rollout", reach+"; the rest keep "+published.PreviousVersion+" with its policy")
	if published.Named == 0 {
		lines.add("", "in a small team that may be nobody; name who goes first with --first")
	}
}

// installLines are what a colleague types to install from the channel, each in the shell that can reach it.
func installLines(published release.Published, folder string) []string {
	if isGitHubChannel(published.URL) {
		return []string{gitHubInstallLine(published.URL)}
	}
	place := cmp.Or(published.URL, folder)
	if strings.Contains(place, "://") {
		address := strings.TrimSuffix(place, "/")
		lines := []string{"curl -fsSL " + address + "/install.sh | sh"}
		isWindows := func(platform string) bool { return strings.HasPrefix(platform, "windows/") }
		if slices.ContainsFunc(published.Platforms, isWindows) {
			lines = append(lines, "irm "+address+"/install.ps1 | iex")
		}
		return lines
	}
	hasDrive := strings.Index(place, ":") == 1
	if hasDrive || strings.HasPrefix(place, `\\`) || runtime.GOOS == "windows" {
		script := strings.TrimRight(place, `\/`) + `\install.ps1`
		return []string{"powershell -ExecutionPolicy Bypass -File " + textfmt.QuotePowerShell(script)}
	}
	script, _ := syntax.Quote(filepath.Join(place, "install.sh"), syntax.LangBash) // No path holds a NUL.
	return []string{"sh " + script}
}
