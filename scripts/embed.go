// Package scripts holds the templates from which `guard release publish` writes a channel's install scripts.
package scripts

import "embed"

// Templates holds install.sh and install.ps1.
//
//go:embed install.sh install.ps1
var Templates embed.FS
