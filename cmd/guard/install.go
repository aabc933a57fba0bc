package main

import (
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
	binDir string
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
	return command
}

func install(local installer.Installer, options installOptions) error {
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
	err = reportRegistration(local, changes, err)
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
