package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/installer"
)

// installerFor returns the installer of the person's own scope.
func installerFor(here guard.Workstation) *installer.Installer {
	executable, _ := os.Executable() // Without it, only copying the binary fails, and says so.
	return &installer.Installer{Workstation: here, Executable: executable, Version: version}
}

func systemFlag(command *cobra.Command, local *installer.Installer) {
	command.Flags().BoolVar(&local.System, "system", false, "act on the install for all users (needs root)")
}

type installOptions struct {
	installer.RegisterOptions
	binDir, channel, rootKey string
}

func installCommand(here guard.Workstation) *cobra.Command {
	local := installerFor(here)
	var options installOptions
	command := &cobra.Command{
		Use:   "install",
		Short: "Put guard in a stable place and register it with every agent",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return install(*local, options) },
	}
	systemFlag(command, local)
	configDirFlag(command, &options.RegisterOptions)
	command.Flags().StringVar(&options.binDir, "bin-dir", "", "put the binary in `DIR` (default ~/.local/bin)")
	command.Flags().StringVar(&options.channel, "channel", "", "take releases and the team's policy from this `URL-or-DIR`; a private one takes GUARD_CHANNEL_TOKEN")
	command.Flags().StringVar(&options.rootKey, "root-key", "", "the channel's root.pub `FILE`, or the key itself")
	return command
}

// withBuiltInChannel fills in what the build knows, but never moves a machine that has joined a channel.
func (o installOptions) withBuiltInChannel(local installer.Installer) (installOptions, error) {
	if _, err := channelClient(local).Status(); err != nil || o.rootKey != "" {
		o.channel = cmp.Or(o.channel, builtInChannel)
	}
	if o.channel != "" {
		o.rootKey = cmp.Or(o.rootKey, builtInRootKey)
	}
	if (o.channel == "") != (o.rootKey == "") {
		return o, errors.New("--channel and --root-key go together; ask the publisher for the address and root.pub")
	}
	return o, nil
}

func join(local installer.Installer, options installOptions) error {
	if options.channel == "" {
		return nil
	}
	ctx, stop := interruptible()
	defer stop()
	result, err := channelClient(local).Join(ctx, options.channel, options.rootKey)
	if err != nil {
		return fmt.Errorf("guard is installed, but has not joined the channel: %w", err)
	}
	fmt.Printf("Joined the channel at %s, which offers %s.\n", plain(options.channel), plain(result.To))
	if result.NewPolicy {
		fmt.Println("Fetched the team's policy.")
	}
	return nil
}

func install(local installer.Installer, options installOptions) error {
	options, err := options.withBuiltInChannel(local)
	if err != nil {
		return err
	}
	binary, err := local.Place(options.binDir)
	if err != nil {
		return err
	}
	if _, err := local.SelfTest(binary.Path); err != nil {
		return fmt.Errorf("%s fails its self-test: %w", binary.Path, err)
	}
	if binary.Manager == "" {
		fmt.Printf("Installed guard %s at %s\n", version, plain(local.Shown(binary.Path)))
	} else {
		fmt.Printf("Using guard %s at %s, which belongs to %s\n", version, plain(binary.Path), binary.Manager)
	}
	changes, err := local.Register(options.RegisterOptions)
	if err == nil && len(changes) == 0 {
		showSelfTest(local)
	}
	err = joinFailures(reportRegistration(local, changes, err), join(local, options))
	if dir := filepath.Dir(binary.Path); !slices.Contains(filepath.SplitList(local.Getenv("PATH")), dir) {
		fmt.Printf("The hooks don't need it, but to run guard by name, add %s to your PATH.\n", plain(local.Shown(dir)))
	}
	return err
}

func showSelfTest(local installer.Installer) {
	fmt.Println("Self-test:")
	var results table
	for _, command := range []string{"git add -A", "git status"} {
		if verdict, err := local.Check(command, os.TempDir()); err == nil && verdict.Stops() {
			results.add(cell{"stopped", red}, command, strings.Join([]string{verdict.Tier, verdict.Rule}, ", "))
		} else if err == nil {
			results.add(cell{"passed", green}, command)
		}
	}
	results.print("  ")
}

// joinFailures joins the failures of independent steps, so that one which was already printed hides no other.
func joinFailures(failures ...error) error {
	return cmp.Or(errors.Join(slices.DeleteFunc(slices.Clone(failures), func(err error) bool { return errors.Is(err, errReported) })...), errors.Join(failures...))
}
