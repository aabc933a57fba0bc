package doctor

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"guard/installer/internal/agents"
	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
	"guard/internal/safefile"
)

// loadClaude also reads UTF-16, as Claude Code does and as Windows PowerShell writes it.
func loadClaude(name string, shape shapes.SharedJSON) settings {
	content, err := safefile.Read(name)
	if bytes.HasPrefix(content, []byte("\xFF\xFE")) {
		content, err = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(content)
	}
	return parsed(name, content, err, shape)
}

func claudeManaged(s Subject) (files []settings) {
	dir := agents.ClaudeSystemDir(s.Site)
	dropIns, _ := fs.Glob(os.DirFS(dir), "managed-settings.d/[^.]*.json")
	for _, name := range append([]string{"managed-settings.json"}, dropIns...) {
		// In a managed file a bad value costs only that value.
		files = append(files, loadClaude(filepath.Join(dir, name), shapes.SharedJSON{Grammar: jsonedit.Grammar{BOM: true}}))
	}
	return files
}

func inspectClaude(n *Inspection) {
	shape := agents.ClaudeShape(n.Site)
	if !n.Quick {
		shape = n.Profile.User(n.Site)[0].Shape.(shapes.SharedJSON)
	}
	covers := func(matcher string) bool {
		return matches(matcher, "|, ", "Bash") && (n.Site.OS != "windows" || matches(matcher, "|, ", "PowerShell"))
	}
	user := loadClaude(n.inProfile("settings.json"), shape)
	n.collect(user, shape.Entries[0], userScope, covers)
	files := []settings{user}
	for _, name := range slices.Compact([]string{
		filepath.Join(n.Cwd, ".claude", "settings.json"),
		filepath.Join(n.Cwd, ".claude", "settings.local.json"), filepath.Join(n.mainWorkTree(), ".claude", "settings.local.json"),
	}) {
		if name != user.name {
			files = append(files, loadClaude(name, shape))
			n.collect(files[len(files)-1], shape.Entries[0], projectScope, covers)
		}
	}
	lastWins := slices.Clone(n.routes)
	slices.Reverse(lastWins)
	shadow(lastWins, "if")
	managed := claudeManaged(n.Subject)
	for _, file := range managed {
		n.collect(file, shape.Entries[0], managedScope, covers)
	}
	for _, file := range managed {
		if file.err != nil {
			n.block(n.rejected(file.name, file.err), everyRoute)
		}
	}
	claudeSwitches(n, files, managed)
}

func claudeVariables() []string {
	return []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED", "CLAUDE_CODE_USE_COWORK_PLUGINS"}
}

// claudeState is .claude.json, which lies in the profile only when a variable names that.
func claudeState(s Subject) settings {
	if s.Profile.IsDefault && s.Site.Getenv(s.Profile.Variable) != s.Profile.Dir {
		return loadLenient(filepath.Join(s.Site.Home, ".claude.json"))
	}
	return loadLenient(s.inProfile(".claude.json"))
}

func claudeSwitches(n *Inspection, files, managed []settings) {
	if value, file := effective(managed, "disableAllHooks"); isTrue(value) {
		n.block(switchedOff(file, "disableAllHooks"), everyRoute)
	}
	// A project's committed file can switch hooks off, but not on again.
	switches := slices.DeleteFunc(slices.Concat(files, managed), func(file settings) bool {
		return file.name == filepath.Join(n.Cwd, ".claude", "settings.json") && !isTrue(file.root.At("disableAllHooks"))
	})
	if value, file := effective(switches, "disableAllHooks"); isTrue(value) {
		n.block(switchedOff(file, "disableAllHooks"), unmanaged)
	}
	managedOnly(n, managed)
	// A project's env has no effect on these.
	own := slices.Concat([]settings{claudeState(n.Subject), files[0]}, managed)
	for _, name := range claudeVariables() {
		if value, file := effective(own, "env", name); isOn(value.String()) {
			n.block(switchedOff(file, name), unmanaged)
		} else if isOn(n.Site.Getenv(name)) {
			n.block(switchedOff("", name), unmanaged)
		}
	}
	moved, file := effective(own, "env", n.Profile.Variable)
	if moved.Str != "" && safefile.Destination(filepath.Clean(moved.Str)) != safefile.Destination(n.Profile.Dir) {
		n.block(Finding{File: file, Cause: n.Profile.Variable + " under env hides this profile's hooks", Fix: "set that variable in the shell instead"}, unmanaged)
	}
	const prefix = "CLAUDE_CODE_SHELL_PREFIX"
	if value, file := effective(slices.Concat(files, managed), "env", prefix); value.Str != "" || n.Site.Getenv(prefix) != "" {
		n.block(Finding{File: file, Cause: prefix + " wraps guard's entry, which is in shell form", Fix: FixOurs},
			func(route *Route) bool { return route.Launch.Argv == nil })
	}
}

// managedOnly applies the two switches by which an administrator allows managed hooks alone.
func managedOnly(n *Inspection, managed []settings) {
	for _, name := range []string{"allowManagedHooksOnly", "strictPluginOnlyCustomization"} {
		// A value of the wrong type counts as the restrictive one.
		if value, file := effective(managed, name); lists(value, "hooks") || !value.IsArray() && value.String() != "" && value.String() != "false" {
			finding := switchedOff(file, name)
			finding.Fix = "ask the administrator to run `guard install --system`"
			n.block(finding, unmanaged)
		}
	}
}

func claudeProjects(s Subject) []string { return keysOf(claudeState(s).root.At("projects")) }

// probeClaude runs on the real profile. The first variable makes Claude Code
// ignore every gateway, token, proxy and key helper in its settings.
func probeClaude(p *probe) error {
	managed := claudeManaged(p.Subject)
	var quiet []any
	for _, name := range []string{"CLAUDE_CODE_ENABLE_TELEMETRY", "ENABLE_BETA_TRACING_DETAILED"} {
		if value, _ := effective(managed, "env", name); isOn(value.String()) {
			return errors.New("managed settings would export the probe to the organisation's telemetry")
		}
		quiet = append(quiet, name, "0")
	}
	p.keep(append(claudeVariables(), "CLAUDE_CODE_SHELL_PREFIX", "CLAUDE_CODE_GIT_BASH_PATH")...)
	p.selectProfile()
	p.set("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST=1", "ANTHROPIC_BASE_URL="+p.url, "ANTHROPIC_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "CLAUDE_CODE_MAX_RETRIES=0")
	p.args = []string{"-p", "go", "--no-session-persistence", "--permission-mode", "dontAsk", "--tools", "Bash"}
	overrides := []any{"env", shapes.Raw(shapes.Object(quiet...))}
	// With a managed list of servers the strict flag is refused, and only that list's servers can start.
	if list := filepath.Join(agents.ClaudeSystemDir(p.Site), "managed-mcp.json"); exists(list) {
		var denied []string
		for _, server := range keysOf(loadLenient(list).root.At("mcpServers")) {
			denied = append(denied, shapes.Object("serverName", server))
		}
		overrides = append(overrides, "deniedMcpServers", shapes.Raw("["+strings.Join(denied, ",")+"]"))
	} else {
		p.args = append(p.args, "--strict-mcp-config")
	}
	p.args, p.inRealProfile = append(p.args, "--settings", shapes.Object(overrides...)), true
	return nil
}
