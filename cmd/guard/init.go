package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/installer"
)

func initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Start this project's .guard.toml from what is found in it",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			file, content := guard.StarterPolicy(dir)
			if _, err := os.Lstat(file); err == nil {
				return fmt.Errorf("%s already exists, and was left alone; edit it, then run `guard test`", file)
			}
			if err := installer.WriteFile(file, content, 0o644); err != nil {
				return err
			}
			fmt.Printf("Wrote %s. Add your rules, run `guard test`, and commit it.\n", plain(file))
			return nil
		},
	}
	return command
}
