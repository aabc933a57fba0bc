package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"guard/release"
)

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
			err := keys.Generate()
			if err != nil {
				return err
			}
			var files table
			files.add(filepath.Join(keys.Dir, "root.pub"), "workstations pin this")
			files.add(filepath.Join(keys.Dir, "root.key"),
				"move it offline and back it up: only `guard release rotate` and `revoke` need it")
			files.add(filepath.Join(keys.Dir, "signing.key"), "signs each release")
			files.print("")
			return nil
		},
	}
	command.Flags().BoolVar(&noPassword, "no-password", false, "store the keys unencrypted")
	return command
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

// keyChange changes the list of signing keys, and returns the ids that are now in force.
type keyChange func(keys release.Keys, args []string) (inForce []string, err error)

// keyChangeCommand signs the channel's manifest again after the change, since the old signature may be void now.
func keyChangeCommand(command *cobra.Command, change keyChange) *cobra.Command {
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
