package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"guard/release"
	"guard/scripts"
)

// group is a command that only holds others. Cobra would answer a misspelt one with help and exit 0.
func group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	parent.AddCommand(commands...)
	return parent
}

func releaseCommand() *cobra.Command {
	return group("release", "Make keys and publish to a channel", keygenCommand(), publishCommand(), rotateCommand(), revokeCommand())
}

// passwordReader takes a key's password from the environment, the terminal or standard input, and asks once for each key.
func passwordReader() func(string, bool) (string, error) {
	piped, known, last := bufio.NewScanner(os.Stdin), map[string]string{}, ""
	return func(key string, fresh bool) (password string, err error) {
		password = cmp.Or(known[key], os.Getenv("GUARD_KEY_PASSWORD"))
		if key == "root" {
			password = cmp.Or(os.Getenv("GUARD_ROOT_PASSWORD"), password)
		}
		switch {
		case password != "":
		case term.IsTerminal(int(os.Stdin.Fd())):
			password, err = promptPassword(key, fresh)
		case piped.Scan():
			password = piped.Text()
		default:
			password = last
		}
		if known[key], last = password, password; err == nil && password == "" {
			err = fmt.Errorf("the %s key needs a password: type one, or set GUARD_KEY_PASSWORD (keygen also takes --no-password)", key)
		}
		return password, err
	}
}

func promptPassword(key string, fresh bool) (string, error) {
	ask := func(prompt string) ([]byte, error) {
		fmt.Fprint(os.Stderr, prompt)
		defer fmt.Fprintln(os.Stderr)
		return term.ReadPassword(int(os.Stdin.Fd()))
	}
	if !fresh {
		password, err := ask("Password of the " + key + " key: ")
		return string(password), err
	}
	password, err := ask("Choose a password for the new " + key + " key: ")
	if err != nil {
		return "", err
	}
	if again, err := ask("The same again: "); err != nil || string(again) != string(password) {
		return "", errors.New("the passwords differ; nothing was written")
	}
	return string(password), nil
}

func keygenCommand() *cobra.Command {
	var noPassword bool
	command := &cobra.Command{
		Use:   "keygen KEYS",
		Short: "Make a root key and a signing key in the folder KEYS",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			keys := release.Keys{Dir: args[0]}
			if !noPassword {
				keys.Password = passwordReader()
			}
			if err := keys.Generate(); err != nil {
				return err
			}
			var files table
			files.add(filepath.Join(keys.Dir, "root.pub"), "workstations pin this")
			files.add(filepath.Join(keys.Dir, "root.key"), "move it offline and back it up: only `guard release rotate` and `revoke` need it")
			files.add(filepath.Join(keys.Dir, "signing.key"), "signs each release")
			files.print("")
			return nil
		},
	}
	command.Flags().BoolVar(&noPassword, "no-password", false, "store the keys unencrypted")
	return command
}

func newPublication() *release.Publication {
	return &release.Publication{Keys: release.Keys{Password: passwordReader()}, Lifetime: 90 * 24 * time.Hour, Templates: scripts.Templates, OwnVersion: version}
}

func channelFlags(command *cobra.Command, publication *release.Publication) {
	command.Flags().StringVar(&publication.Keys.Dir, "keys", "", "the `folder` that keygen made")
	command.Flags().StringVar(&publication.To, "to", "", "the channel's `folder`")
	_ = command.MarkFlagRequired("keys") // It fails only for a flag that does not exist.
}

func publishCommand() *cobra.Command {
	publication := newPublication()
	var rollout int
	var lifetime string
	command := &cobra.Command{
		Use:   "publish --keys KEYS --to CHANNEL [--dist DIST] [--policy FILE] [--rollout PERCENT]",
		Short: "Sign a release, a policy or both into a channel; with neither, renew its expiry",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if command.Flags().Changed("rollout") {
				publication.Rollout = &rollout
			}
			if publication.Lifetime, err = parseLifetime(lifetime); err != nil {
				return err
			}
			return publish(*publication)
		},
	}
	channelFlags(command, publication)
	flags := command.Flags()
	flags.StringVar(&publication.Dist, "dist", "", "goreleaser's dist `folder`")
	flags.StringVar(&publication.Policy, "policy", "", "the team's policy `file`; without it the published one stays")
	flags.IntVar(&rollout, "rollout", 0, "give the change to this `percent` of the machines; alone, widen the rollout under way")
	flags.StringVar(&publication.BackTo, "back-to", "", "go back to an earlier `version` of this channel")
	flags.StringVar(&publication.URL, "url", "", "the `address` at which the channel is served, for the install scripts; remembered")
	flags.StringVar(&publication.Name, "name", "", "the channel's `name`, when several share the keys (default stable)")
	flags.StringVar(&lifetime, "expires", "90d", "how long the manifest holds, as a `duration` such as 30d or 12h")
	flags.BoolVar(&publication.Adopt, "adopt", false, "continue from a manifest that was signed elsewhere, by a key that has since been revoked")
	command.MarkFlagsMutuallyExclusive("dist", "back-to")
	_ = command.MarkFlagRequired("to")
	return command
}

func parseLifetime(text string) (time.Duration, error) {
	lifetime, err := time.ParseDuration(text)
	if days, dayErr := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 12); dayErr == nil {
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
	fmt.Printf("Published manifest %d to %s\n", published.Sequence, plain(publication.To))
	var lines table
	lines.add("release", published.Version+" for "+strings.Join(published.Platforms, ", "))
	if published.HasPolicy {
		lines.add("policy", "included")
	}
	if published.PreviousVersion != "" {
		lines.add("rollout", fmt.Sprintf("%d%% of the machines; the rest keep %s with its policy", published.Rollout, published.PreviousVersion))
	}
	lines.add("expires", published.Expires.Format(time.DateOnly)+"; publish again before then")
	switch {
	case strings.Contains(published.URL, "://"):
		lines.add("install", "curl -fsSL "+strings.TrimSuffix(published.URL, "/")+"/install.sh | sh")
	case published.URL != "":
		lines.add("install", "sh "+filepath.Join(published.URL, "install.sh"))
	default:
		lines.add("install", "sh "+filepath.Join(publication.To, "install.sh")+" (for a line with curl, publish with --url)")
	}
	lines.print("  ")
	if len(published.Dropped) > 0 {
		warn("this release has no binary for " + strings.Join(published.Dropped, ", ") + "; those machines will get neither it nor its policy")
	}
	if published.KeysExpire.Before(published.Expires) {
		warn("the list of signing keys expires on " + published.KeysExpire.Format(time.DateOnly) + "; run `guard release rotate` before then")
	}
	return nil
}

// keyChangeCommand signs the channel's manifest again after the change, since the old signature may be void now.
func keyChangeCommand(command *cobra.Command, change func(keys release.Keys, args []string) ([]string, error)) *cobra.Command {
	publication := newPublication()
	channelFlags(command, publication)
	command.Flags().StringVar(&publication.Keys.RootFile, "root", "", "the root key's `file` (default KEYS/root.key)")
	command.RunE = func(_ *cobra.Command, args []string) error {
		publication.Keys.Channel = publication.To
		inForce, err := change(publication.Keys, args)
		if err != nil {
			return err
		}
		return afterKeyChange(*publication, inForce)
	}
	return command
}

func afterKeyChange(publication release.Publication, inForce []string) error {
	fmt.Println("Signing keys now in force:", strings.Join(inForce, ", "))
	if publication.To == "" {
		fmt.Println("Workstations learn of this at the next `guard release publish`.")
		return nil
	}
	return publish(publication)
}

func rotateCommand() *cobra.Command {
	var keepOld bool
	command := keyChangeCommand(&cobra.Command{
		Use:   "rotate --keys KEYS [--root FILE] [--to CHANNEL]",
		Short: "Replace the signing key and revoke the old one (needs root.key)",
		Args:  cobra.NoArgs,
	}, func(keys release.Keys, _ []string) ([]string, error) { return keys.Rotate(keepOld) })
	command.Flags().BoolVar(&keepOld, "keep-old", false, "leave the earlier signing keys in force")
	return command
}

func revokeCommand() *cobra.Command {
	return keyChangeCommand(&cobra.Command{
		Use:   "revoke --keys KEYS [--root FILE] [--to CHANNEL] KEY-ID",
		Short: "Revoke one of several signing keys (needs root.key)",
		Args:  cobra.ExactArgs(1),
	}, func(keys release.Keys, args []string) ([]string, error) { return keys.Revoke(args[0]) })
}
