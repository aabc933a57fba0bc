package doctor

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"guard/installer/internal/agents"
	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

// geminiFiles are Gemini CLI's settings, the weakest first.
type geminiFiles struct {
	defaults, user, project, system settings
	// untrusted is why the folder is not trusted, or nil.
	untrusted *Finding
}

func (g geminiFiles) all() []settings { return []settings{g.defaults, g.user, g.project, g.system} }

func (g geminiFiles) container(s Subject) *Finding {
	return s.container("GEMINI_SANDBOX", g.all(), s.envFiles(".gemini"))
}

// rootOwned reports whether a system file counts: it and every folder above it must be root's.
func (s Subject) rootOwned(name string) bool {
	return s.Site.SystemRoot != "" || !slices.ContainsFunc(upward(name), func(path string) bool { return !onlyRootWrites(path) })
}

func loadGemini(s Subject, shape shapes.SharedJSON) (g geminiFiles) {
	system := agents.GeminiSystemFile(s.Site)
	if defaults := cmp.Or(s.Site.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json")); s.rootOwned(defaults) {
		g.defaults = load(defaults, shape)
	}
	if s.rootOwned(system) {
		g.system = load(system, shape)
	}
	g.user = load(s.inProfile("settings.json"), shape)
	g.untrusted = geminiUntrusted(s, g.all())
	if project := filepath.Join(s.Cwd, ".gemini", "settings.json"); g.untrusted == nil && project != g.user.name {
		g.project = load(project, shape)
	}
	return g
}

func geminiUntrusted(s Subject, files []settings) *Finding {
	untrusted := func(file, cause, fix string) *Finding {
		return &Finding{Level: expected, File: cmp.Or(file, "environment"), Cause: cause + ", so hooks in the settings are skipped", Fix: fix}
	}
	trust, file := s.variable("GEMINI_CLI_TRUST_WORKSPACE", s.envFiles(".gemini")[:1])
	enabled, _ := effective(files, "security", "folderTrust", "enabled")
	switch level := s.trustLevel(s.Site.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH")); {
	case s.Site.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		return untrusted("", "GEMINI_RESTRICTED_MODE makes the folder untrusted", "unset it")
	case trust == "false":
		return untrusted(file, "GEMINI_CLI_TRUST_WORKSPACE makes the folder untrusted", "unset it")
	case trust == "true" && file == "", enabled.Type == gjson.False, strings.HasPrefix(level, "TRUST_"):
		return nil
	}
	return untrusted(s.inProfile("trustedFolders.json"), "this folder is not trusted", "trust it in Gemini CLI, or "+FixOurs)
}

func inspectGemini(n *Inspection) {
	targets := n.Profile.User(n.Site)
	shape := targets[0].Shape.(shapes.SharedJSON)
	files, entry := loadGemini(n.Subject, shape), shape.Entries[0]
	covers := func(matcher string) bool { return matches(matcher, "", "run_shell_command") }
	for i, kind := range []scope{managedScope, userScope, projectScope, managedScope} {
		n.collect(files.all()[i], entry, kind, covers)
	}
	skipped := files.untrusted
	if n.ForAllUsers {
		// Nothing that an administrator can install covers this, so it is no fault of that install.
		skipped, n.notes = nil, append(n.notes, Finding{File: files.system.name, Cause: "hooks for all users are skipped in untrusted folders", Fix: "have whoever uses Gemini CLI run `guard install` too"})
	}
	if hooks := files.project.root.At("hooks"); hooks.Exists() && !hooks.IsObject() {
		skipped = &Finding{File: files.project.name, Cause: `"hooks" is not an object, which hides the person's hooks`, Fix: "remove it"}
	}
	if skipped != nil {
		n.block(*skipped, everyRoute)
		for _, route := range n.routes {
			route.applies = false
		}
	}
	geminiExtension(n, files, targets[1], load(targets[2].File, shapes.SharedJSON{}), entry, covers)
	shadow(n.routes, "name")
	n.blockBadMatchers(entry, files.all())
	for _, file := range files.all() {
		if file.blank {
			file.err = errors.New("it is empty")
		}
		if file.err != nil {
			n.block(n.rejected(file.name, file.err), everyRoute)
		}
		n.blockNamed(file)
	}
	if value, file := effective(files.all(), "hooksConfig", "enabled"); value.Exists() && !value.Bool() {
		n.block(switchedOff(file, "hooksConfig.enabled"), everyRoute)
	}
	if contained := files.container(n.Subject); contained != nil {
		n.block(*contained, everyRoute)
	}
}

// blockNamed applies one file's list of disabled hooks. The lists of all files add up.
func (n *Inspection) blockNamed(file settings) {
	disabled := file.root.At("hooksConfig", "disabled")
	// One name works without the list around it, and variables are replaced.
	names := func(name string) bool {
		return strings.Contains(disabled.Str, name) ||
			slices.ContainsFunc(disabled.Children(), func(element jsonedit.Node) bool { return n.expanded(element.Str) == name })
	}
	if names("guard") || len(n.routes) > 0 {
		n.block(switchedOff(file.name, "hooksConfig.disabled"), func(route *Route) bool {
			return names(cmp.Or(route.handler.At("name").Str, route.Launch.Script))
		})
	}
}

func (s Subject) expanded(text string) string {
	return os.Expand(text, func(reference string) string {
		name, fallback, _ := strings.Cut(reference, ":-")
		return cmp.Or(s.Site.Getenv(name), fallback, "$"+reference)
	})
}

// blockBadMatchers is for Gemini CLI and Qwen Code, where anyone's matcher that is not a string silences all hooks of its event.
func (n *Inspection) blockBadMatchers(entry shapes.Entry, files []settings) {
	for _, file := range files {
		for _, group := range file.root.At(entry.Path...).Children() {
			if matcher := group.At("matcher"); isTruthy(matcher) && matcher.Type != gjson.String && len(group.At("hooks").Children()) > 0 {
				n.block(Finding{File: file.name, Cause: "a hook's matcher is not a string, so no hook runs", Fix: `write it as one string, such as "a|b"`}, everyRoute)
			}
		}
	}
}

func geminiExtension(n *Inspection, files geminiFiles, manifest agents.Target, hooks settings, entry shapes.Entry, covers func(string) bool) {
	if !manifest.Shape.(shapes.OwnFile).Intact(manifest.Content()) {
		n.absent = append(n.absent, Finding{File: manifest.File, Cause: "guard's extension for untrusted folders is missing or damaged", Fix: FixOurs})
		return
	}
	n.collect(hooks, entry, userScope, covers)
	inExtension := func(route *Route) bool { return route.File == hooks.name }
	enablement, enabled := loadLenient(n.inProfile("extensions", "extension-enablement.json")), true
	for _, rule := range enablement.root.At("guard", "overrides").Children() {
		folder, below := strings.CutSuffix(strings.TrimPrefix(rule.Str, "!"), "*")
		if cwd := filepath.ToSlash(n.Cwd) + "/"; below && strings.HasPrefix(cwd, folder) || cwd == folder {
			enabled = !strings.HasPrefix(rule.Str, "!")
		}
	}
	if !enabled {
		n.block(switchedOff(enablement.name, "disabling the guard extension"), inExtension)
	}
	if value, file := effective(files.all(), "security", "allowedExtensions"); len(value.Children()) > 0 {
		n.block(switchedOff(file, "security.allowedExtensions"), inExtension)
	}
}
