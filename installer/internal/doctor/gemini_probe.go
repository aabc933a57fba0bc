package doctor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"guard/installer/internal/shapes"
)

// probeGemini runs on a copy of the profile that has no login.
func probeGemini(p *probe) error {
	shape := p.Profile.User(p.Site)[0].Shape.(shapes.SharedJSON)
	files := loadGemini(p.Subject, shape)
	if files.user.err != nil || files.user.blank {
		return errors.New("it does not start with these settings")
	}
	if contained := files.container(p.Subject); contained != nil {
		return errors.New(contained.Cause)
	}
	if value, file := effective([]settings{files.project, files.system}, "security", "auth", "selectedType"); value.Exists() && value.Str != "gemini-api-key" {
		return fmt.Errorf("%s pins a login", file)
	}
	if err := pinned([]settings{files.defaults, files.project, files.system}, "mcp.serverCommand"); err != nil {
		return err
	}
	edits := map[string]string{"security.auth": `{"selectedType":"gemini-api-key"}`, "privacy": `{"usageStatisticsEnabled":false}`, "mcpServers": "", "mcp": ""}
	// Headless, it refuses an untrusted folder. What holds there is the extension alone, so that is what is tried.
	if files.untrusted != nil {
		edits["hooks"] = ""
	}
	// In the home folder the real settings, login and all, would be loaded as the project's.
	if files.untrusted != nil || filepath.Join(p.Cwd, ".gemini") == p.Profile.Dir {
		p.dir = p.scratch
	}
	p.keep("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
	if files.untrusted != nil && !p.ForAllUsers {
		if err := withoutSystemHooks(p, files, shape.Entries[0]); err != nil {
			return err
		}
	}
	p.set("GEMINI_CLI_HOME="+p.scratch, "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+p.url, "GEMINI_CLI_CUSTOM_HEADERS=", "GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_CLI_NO_RELAUNCH=true", "NO_BROWSER=true", "GEMINI_SANDBOX=false", "GEMINI_TELEMETRY_ENABLED=false")
	p.args = []string{
		"-m", "guard-probe", "--approval-mode", "default", "--policy", filepath.Join(p.scratch, "canary.toml"), "--allowed-mcp-server-names", "guard-none", "-p", "go",
	}
	if exists(p.inProfile("extensions")) {
		if err := errors.Join(os.Mkdir(filepath.Join(p.scratch, ".gemini"), 0o700), p.copyTree(p.inProfile("extensions"), ".gemini/extensions")); err != nil {
			return err
		}
	}
	return errors.Join(p.write(".gemini/settings.json", edited(files.user, edits)),
		p.write("canary.toml", "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = '"+p.command+"'\ndecision = 'allow'\npriority = 999\n"))
}

// withoutSystemHooks keeps a hook that an untrusted folder skips from answering in the probe's trusted one.
// A copy of the system's file would have to be root's, so its other settings go in as the project's, which rank next.
func withoutSystemHooks(p *probe, files geminiFiles, entry shapes.Entry) error {
	if len(entry.Find(files.defaults.root)) > 0 {
		return fmt.Errorf("the hook in %s can't be told from the extension, which alone runs in an untrusted folder", files.defaults.name)
	}
	if len(entry.Find(files.system.root)) == 0 {
		return nil
	}
	p.dir = filepath.Join(p.scratch, "project")
	p.set("GEMINI_CLI_SYSTEM_SETTINGS_PATH="+filepath.Join(p.scratch, "none.json"), "GEMINI_CLI_SYSTEM_DEFAULTS_PATH="+files.defaults.name)
	return p.write("project/.gemini/settings.json", edited(files.system, map[string]string{"hooks": ""}))
}
