package main

import "strings"

const gitHubScheme = "github://"

func isGitHubChannel(location string) bool { return strings.HasPrefix(location, gitHubScheme) }

// gitHubInstallLine has gh fetch the install script and the binaries, since curl can't name a private asset.
func gitHubInstallLine(location string) string {
	repository := strings.TrimPrefix(location, gitHubScheme)
	download := "gh release download --repo " + repository +
		` --dir "$d" --pattern install.sh --pattern "guard_*_$(uname -s | tr A-Z a-z)_*"`
	return `d=$(mktemp -d) && ` + download + ` && sh "$d/install.sh" "$d" --channel ` + location + " --gh-login"
}
