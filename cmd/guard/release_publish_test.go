package main

import (
	"runtime"
	"slices"
	"testing"

	"guard/release"
)

func TestTheInstallLineSuitsTheChannelsPlace(t *testing.T) {
	const powerShell = "powershell -ExecutionPolicy Bypass -File "
	want := map[string][]string{
		`C:\Ada's share\`: {powerShell + `'C:\Ada''s share\install.ps1'`},
		`\\files\guard`:   {powerShell + `'\\files\guard\install.ps1'`},
		"https://example.com/guard/": {
			"curl -fsSL https://example.com/guard/install.sh | sh", "irm https://example.com/guard/install.ps1 | iex",
		},
	}
	if runtime.GOOS != "windows" {
		want["/mnt/team share"] = []string{"sh '/mnt/team share/install.sh'"}
	}
	for place, lines := range want {
		published := release.Published{URL: place, Platforms: []string{"linux/amd64", "windows/amd64"}}
		if got := installLines(published, "channel"); !slices.Equal(got, lines) {
			t.Errorf("%s: want %q, got %q", place, lines, got)
		}
	}
}
