package setup

import (
	"embed"
	"strings"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

//go:embed run_guard.js
var runGuardSource string

// firstRelease holds the plugins that are on people's machines until their next sync. The files never change.
//
//go:embed first_release
var firstRelease embed.FS

// Plugin is for an agent whose hooks are JavaScript. glue is the agent's own part, which calls runGuard.
func Plugin(site Site, glue string) shapes.OwnFile {
	source := runGuardSource + "\n" + glue
	if site.FirstRelease {
		source = firstReleaseSource("run_guard") + "\n" + firstReleaseSource(site.Agent.ID)
	}
	if site.Project != nil {
		source = site.forProject(source)
	} else if len(site.OtherBinaries) > 0 {
		source = site.forSharedProfile(source)
	}
	fillIn := strings.NewReplacer(
		`"GUARD_BINARY"`, jsonedit.Quote(site.Binary),
		`"GUARD_AGENT"`, jsonedit.Quote(site.Agent.ID),
		`"GUARD_TOOLS"`, jsonedit.Quote(site.ToolList()),
		// A checkout on Windows may have changed the line ends.
		"\r\n", "\n",
	)
	content := []byte(fillIn.Replace(source))
	return shapes.OwnFile{Content: content, Launch: site.DirectLaunch(), Signature: site.signature()}
}

func firstReleaseSource(name string) string {
	source, _ := firstRelease.ReadFile("first_release/" + name + ".js") // An agent that came later has none.
	return string(source)
}
