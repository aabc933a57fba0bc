package doctor

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"guard/installer/internal/agents"
	"guard/installer/internal/shapes"
	"guard/internal/safefile"
)

// ownFile adds the route through a file that is guard's alone, if it is intact.
func (n *Inspection) ownFile(target agents.Target, kind scope) {
	own, content := target.Shape.(shapes.OwnFile), target.Content()
	switch {
	case own.Intact(content):
		n.routes = append(n.routes, &Route{File: target.File, Launch: own.Launch, managed: kind == managedScope})
	case kind == managedScope:
	case content == nil:
		n.absent = append(n.absent, missing(target.File))
	case own.SwitchedOff != nil && own.SwitchedOff(content):
		n.absent = append(n.absent, switchedOff(target.File, "a setting inside guard's file"))
	default:
		n.absent = append(n.absent, Finding{File: target.File, Cause: "guard's file has been changed or damaged", Fix: FixOurs})
	}
}

// inspectOthers serves the agents whose every file must be just as guard would write it.
func inspectOthers(n *Inspection) {
	n.upToDate(n.Profile.User(n.Site), userScope)
	if n.Profile.System != nil {
		n.upToDate(n.systemTargets(), managedScope)
	}
	for _, known := range offSwitches(n.Subject) {
		if value := loadLenient(known.file).root.At(known.path...); value.Type == known.off {
			n.block(switchedOff(known.file, strings.Join(known.path, ".")), unmanaged)
		}
	}
}

func (n *Inspection) upToDate(targets []agents.Target, kind scope) {
	var routes []*Route
	for _, target := range targets {
		content, err := safefile.Read(target.File)
		var wanted []byte
		if err == nil {
			wanted, err = target.Shape.Add(content, shapes.Memo{})
		}
		own, isOwn := target.Shape.(shapes.OwnFile)
		switch {
		case isOwn && own.Intact(content) && target.Mode&0o100 != 0 && n.Site.OS != "windows" && !isExecutable(target.File):
			// That is how Cline's editor extension switches a hook off.
			n.absent = append(n.absent, Finding{File: target.File, Cause: "guard's script is not executable, which switches the hook off", Fix: "run `chmod +x` on it"})
		case isOwn && own.Intact(content), !isOwn && err == nil && safefile.Same(content, wanted):
			for _, launch := range target.Shape.Launches(content) {
				routes = append(routes, &Route{File: target.File, Launch: launch, managed: kind == managedScope})
			}
			continue
		case kind == managedScope:
		case isOwn:
			n.ownFile(target, kind)
		case err != nil:
			n.absent = append(n.absent, n.rejected(target.File, err))
		case len(target.Shape.Launches(content)) > 0:
			n.absent = append(n.absent, Finding{File: target.File, Cause: "guard's entry has been changed, or is there twice", Fix: FixOurs})
		default:
			n.absent = append(n.absent, missing(target.File))
		}
		return
	}
	n.routes = append(n.routes, routes...)
}

func isExecutable(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode()&0o100 != 0
}

type offSwitch struct {
	file string
	path []string
	off  gjson.Type
}

// offSwitches lists the documented ones.
func offSwitches(s Subject) (switches []offSwitch) {
	add := func(file string, off gjson.Type, path ...string) {
		switches = append(switches, offSwitch{file, path, off})
	}
	switch s.Profile.ID {
	case "droid":
		for _, dir := range []string{s.Profile.Dir, filepath.Join(s.Cwd, ".factory")} {
			add(filepath.Join(dir, "settings.json"), gjson.True, "hooksDisabled")
			add(filepath.Join(dir, "settings.local.json"), gjson.True, "hooksDisabled")
		}
		add(s.Profile.System(s.Site)[0].File, gjson.True, "allowManagedHooksOnly")
	case "antigravity":
		add(s.inProfile("hooks.json"), gjson.False, "guard", "enabled")
	case "cline":
		add(filepath.Join(s.Site.Home, ".cline", "data", "globalState.json"), gjson.False, "hooksEnabled")
	case "vscode":
		files := []string{filepath.Join(s.Cwd, ".vscode", "settings.json")}
		for _, dir := range []string{".config", "Library/Application Support", "AppData/Roaming"} {
			files = append(files, filepath.Join(s.Site.Home, dir, "Code", "User", "settings.json"))
		}
		for _, file := range files {
			add(file, gjson.False, "chat.useHooks")
			add(file, gjson.False, "chat.hookFilesLocations", "~/.copilot/hooks")
		}
	}
	return switches
}
