package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"guard/installer/internal/agents"
	"guard/installer/internal/shapes"
)

type qwenFiles struct{ defaults, user, project, system settings }

func (q qwenFiles) all() []settings { return []settings{q.defaults, q.user, q.project, q.system} }

func (q qwenFiles) container(s Subject) *Finding {
	return s.container("QWEN_SANDBOX", q.all(), s.envFiles(".qwen"))
}

func loadQwen(s Subject) (q qwenFiles) {
	shape, system := agents.QwenShape(s.Site), agents.QwenSystemFile(s.Site)
	q.defaults = load(cmp.Or(s.Site.Getenv("QWEN_CODE_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json")), shape)
	q.user, q.system = load(s.inProfile("settings.json"), shape), load(system, shape)
	enabled, _ := effective(q.all(), "security", "folderTrust", "enabled")
	if !s.atHome() && (!isTrue(enabled) || s.trustLevel("") != "DO_NOT_TRUST") {
		q.project = load(filepath.Join(s.Cwd, ".qwen", "settings.json"), shape)
	}
	return q
}

func qwenSwitches() []string { return []string{"QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"} }

func inspectQwen(n *Inspection) {
	files, entry := loadQwen(n.Subject), agents.QwenShape(n.Site).Entries[0]
	covers := func(matcher string) bool {
		return matches(matcher, "", "run_shell_command") && matches(matcher, "", "monitor")
	}
	n.collect(files.project, entry, projectScope, covers)
	n.collect(files.user, entry, userScope, covers)
	n.collect(files.defaults, entry, managedScope, covers)
	n.collect(files.system, entry, managedScope, covers)
	qwenNeighbours(n, entry, files.project)
	qwenNeighbours(n, entry, files.user)
	qwenNeighbours(n, entry, files.defaults, files.system)
	shadow(n.routes, "name")
	n.blockBadMatchers(entry, files.all())
	for _, file := range []settings{files.defaults, files.user, files.system} {
		if file.err != nil {
			n.block(n.rejected(file.name, file.err), everyRoute)
		}
	}
	if value, file := effective(files.all(), "disableAllHooks"); isTruthy(value) {
		n.block(switchedOff(file, "disableAllHooks"), everyRoute)
	}
	for _, name := range qwenSwitches() {
		value, file := n.variable(name, n.envFiles(".qwen"))
		if setting, settingsFile := effective(files.all(), "env", name); value == "" {
			value, file = setting.String(), settingsFile
		}
		if isOn(value) {
			n.block(switchedOff(file, name), everyRoute)
		}
	}
	if contained := files.container(n.Subject); contained != nil {
		n.block(*contained, everyRoute)
	}
}

// qwenNeighbours finds the other hooks in one scope's files that displace or outvote guard's.
func qwenNeighbours(n *Inspection, entry shapes.Entry, files ...settings) {
	earlier, guardsFile := map[[2]string]string{}, ""
	for _, file := range files {
		for _, group := range file.root.At(entry.Path...).Children() {
			for _, hook := range group.At("hooks").Children() {
				matcher := group.At("matcher").Str
				identity := [2]string{hook.At("name").Str, matcher}
				switch {
				case shapes.LaunchOf(hook).Program() != "":
					if guardsFile = file.name; identity[0] != "" && earlier[identity] != "" {
						n.block(Finding{File: earlier[identity], Cause: "an earlier hook has the same name and matcher, so guard's is dropped", Fix: "rename that hook"},
							func(route *Route) bool { return route.File == file.name })
					}
				case guardsFile == file.name && matches(matcher, "|", "run_shell_command", "Bash", "Shell"):
					n.notes = append(n.notes, Finding{File: file.name, Cause: "another hook comes after guard's, and can overrule its ask", Fix: FixOurs})
				default:
					earlier[identity] = file.name
				}
			}
		}
	}
}

// probeQwen runs on a copy of the profile that has no login and no provider.
func probeQwen(p *probe) error {
	files := loadQwen(p.Subject)
	if files.user.err != nil || files.user.blank {
		return errors.New("it does not start with these settings")
	}
	if files.project.err != nil {
		return fmt.Errorf("it would empty %s, which does not parse", files.project.name)
	}
	if contained := files.container(p.Subject); contained != nil {
		return errors.New(contained.Cause)
	}
	shared := []settings{files.defaults, files.project, files.system}
	if err := pinned(shared, "proxy", "fastModel", "model.generationConfig.customHeaders", "mcp.serverCommand"); err != nil {
		return err
	}
	for _, file := range shared {
		p.preserve(file.name, "$version")
	}
	edits, ownEnv := map[string]string{}, ""
	for _, key := range []string{"security.auth", "model", "modelProviders", "fastModel", "proxy", "mcpServers", "mcp", "env"} {
		edits[key] = ""
	}
	// Of the person's variables, which hold keys, only the switches are copied.
	for _, name := range qwenSwitches() {
		if value := files.user.root.At("env", name); value.Exists() {
			edits["env."+name] = value.Raw
		}
		if value, found := agents.Dotenv(p.inProfile(".env"))[name]; found {
			ownEnv += name + "=" + value + "\n"
		}
	}
	p.keep(append(qwenSwitches(), "QWEN_CODE_SYSTEM_SETTINGS_PATH", "QWEN_CODE_SYSTEM_DEFAULTS_PATH")...)
	p.set("QWEN_HOME="+p.scratch, "QWEN_RUNTIME_DIR="+p.scratch, "QWEN_USAGE_STATISTICS_ENABLED=false", "QWEN_TELEMETRY_ENABLED=false", "QWEN_SANDBOX=false")
	p.args = []string{
		"--auth-type", "openai", "--openai-api-key", "dummy", "--openai-base-url", p.url + "/v1", "-m", "guard-probe", "--approval-mode", "default",
		"--allowed-tools", "run_shell_command(" + p.command + ")", "--allowed-mcp-server-names", "guard-none", "--chat-recording=false", "-p", "go",
	}
	return errors.Join(p.write("settings.json", edited(files.user, edits)), p.write(".env", ownEnv),
		p.copyTree(p.inProfile("trustedFolders.json"), "trustedFolders.json"), p.copyTree(p.inProfile("extensions"), "extensions"))
}
