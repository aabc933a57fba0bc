package agents

import (
	"path/filepath"

	"guard/installer/internal/doctor"
	"guard/installer/internal/jsonedit"
	"guard/installer/internal/setup"
	"guard/installer/internal/shapes"
	"guard/internal/agent"
)

func droid() Agent {
	return Agent{
		Setup: setup.Agent{
			Description: agent.MustFind("droid"),
			Programs:    []string{"droid"},
			Folder:      ".factory",
			Subfolder:   ".factory",
			User:        droidUserTargets,
			System:      droidSystemTargets,
		},
		Doctor: doctor.Checks{OffSwitches: droidOffSwitches},
	}
}

// droidShape puts the entry into the list at path.
func droidShape(site setup.Site, path ...string) shapes.SharedJSON {
	handler := setup.CommandHandler(site.Command(), "timeout", setup.TimeoutSeconds)
	entry := shapes.Entry{Path: path, Grouped: true, Matcher: site.ToolList(), Handler: handler}
	return shapes.SharedJSON{Grammar: jsonedit.Grammar{Comments: true}, Entries: []shapes.Entry{entry}}
}

// droidUserTargets never creates hooks.json, which would hide the person's own hooks in settings.json.
func droidUserTargets(site setup.Site) []setup.Target {
	hooks := setup.Target{File: site.File("hooks.json"), Shape: droidShape(site, "PreToolUse")}
	settings := setup.Target{File: site.File("settings.json"), Shape: droidShape(site, "hooks", "PreToolUse")}
	return setup.FirstInEffect(site, hooks, settings)
}

func droidSystemFile(site setup.Site) string {
	dir := site.SystemDir(setup.SystemDirs{
		Linux:   "/etc/factory",
		MacOS:   "/Library/Application Support/Factory",
		Windows: `C:\Program Files\Factory`,
	})
	return filepath.Join(dir, "settings.json")
}

func droidSystemTargets(site setup.Site) []setup.Target {
	return []setup.Target{{File: droidSystemFile(site), Shape: droidShape(site, "hooks", "PreToolUse")}}
}

func droidOffSwitches(subject doctor.Subject) (switches []doctor.OffSwitch) {
	for _, dir := range []string{subject.Profile.Dir, filepath.Join(subject.Cwd, ".factory")} {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			file := filepath.Join(dir, name)
			switches = append(switches, doctor.OffSwitch{File: file, Path: []string{"hooksDisabled"}, OffWhen: true})
		}
	}
	managed := droidSystemFile(subject.Site)
	return append(switches, doctor.OffSwitch{File: managed, Path: []string{"allowManagedHooksOnly"}, OffWhen: true})
}
