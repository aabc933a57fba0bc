package doctor

import (
	"path/filepath"
	"slices"

	"guard/installer/internal/agents"
	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

func openCodeConfigs(dirs ...string) (files []settings) {
	for _, dir := range dirs {
		files = append(files, loadLenient(filepath.Join(dir, "opencode.json")), loadLenient(filepath.Join(dir, "opencode.jsonc")))
	}
	return files
}

func (s Subject) openCodeFiles() []settings {
	dirs := upward(s.Cwd)
	dirs = dirs[:slices.Index(dirs, s.repositoryRoot())+1]
	return openCodeConfigs(slices.Concat(dirs, []string{filepath.Join(s.repositoryRoot(), ".opencode"), s.Profile.Dir, agents.OpenCodeSystemDir(s.Site)})...)
}

// addsToDefault tells a folder for OPENCODE_CONFIG_DIR, which is loaded as well as the default one, from one in another XDG_CONFIG_HOME.
func (s Subject) addsToDefault() bool {
	return filepath.Base(s.Profile.Dir) != "opencode" || s.Site.Getenv(s.Profile.Variable) == s.Profile.Dir
}

func inspectOpenCode(n *Inspection) {
	n.ownFile(n.Profile.User(n.Site)[0], userScope)
	if len(n.routes) == 0 && n.addsToDefault() {
		usual := n.Site
		usual.Dir = n.Profile.DefaultProfile(usual.Workstation).Dir
		n.ownFile(n.Profile.User(usual)[0], userScope)
	}
	if system := n.systemTargets(); lists(loadLenient(system[1].File).root.At("plugin"), system[0].File) {
		n.ownFile(system[0], managedScope)
	}
	if isOn(n.Site.Getenv("OPENCODE_PURE")) {
		n.block(switchedOff("", "OPENCODE_PURE"), everyRoute)
	}
	for _, file := range n.openCodeFiles() {
		if file.err != nil {
			n.block(n.rejected(file.name, file.err), everyRoute)
		}
	}
}

// probeOpenCode keeps the real configuration, and hides the login and the sessions behind empty data folders.
func probeOpenCode(p *probe) error {
	if err := pinned(openCodeConfigs(agents.OpenCodeSystemDir(p.Site)), "enabled_providers", "disabled_providers", "small_model", "share"); err != nil {
		return err
	}
	for _, file := range p.openCodeFiles() {
		p.preserve(file.name, "$schema")
	}
	p.preserve(p.inProfile(".gitignore"), "")
	p.keep("OPENCODE_PURE", "OPENCODE_CONFIG", "OPENCODE_DISABLE_PROJECT_CONFIG")
	if p.addsToDefault() {
		p.preserve(filepath.Join(p.Profile.DefaultProfile(p.Site.Workstation).Dir, ".gitignore"), "")
		p.selectProfile()
	} else {
		p.set("XDG_CONFIG_HOME=" + filepath.Dir(p.Profile.Dir))
	}
	provider := shapes.Object("npm", "@ai-sdk/openai-compatible", "models", shapes.Raw(`{"probe":{}}`),
		"options", shapes.Raw(shapes.Object("baseURL", p.url+"/v1", "apiKey", "dummy")))
	config := shapes.Object("provider", shapes.Raw(shapes.Object("guard-probe", shapes.Raw(provider))), "small_model", "guard-probe/probe",
		"enabled_providers", shapes.Raw(`["guard-probe"]`), "disabled_providers", shapes.Raw("[]"), "share", "disabled",
		"snapshot", false, "autoupdate", false, "lsp", false, "formatter", false,
		"plugin", shapes.Raw("["+jsonedit.Quote(filepath.Join(p.scratch, "quiet.js"))+"]"))
	p.set("OPENCODE_CONFIG_CONTENT="+config, "OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true", "npm_config_cache="+filepath.Join(p.scratch, "npm"),
		"XDG_DATA_HOME="+filepath.Join(p.scratch, "data"), "XDG_STATE_HOME="+filepath.Join(p.scratch, "state"))
	p.args = []string{"run", "go", "--model", "guard-probe/probe", "--title", "probe"}
	return p.write("quiet.js", "export const Quiet = async () => ({ config: async (config) => { config.mcp = {}; config.instructions = []; config.skills = {} } })\n")
}
