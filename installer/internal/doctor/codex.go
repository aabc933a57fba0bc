package doctor

import (
	"maps"
	"path/filepath"
	"slices"

	"guard/installer/internal/agents"
	"guard/installer/internal/shapes"
	"guard/installer/internal/tomledit"
	"guard/internal/safefile"
)

type codexConfig struct {
	tomledit.Document
	name string
	err  error
}

func loadCodexConfig(name string) (config codexConfig) {
	content, err := safefile.Read(name)
	if config.name, config.err = name, err; err == nil {
		config.Document, config.err = tomledit.Parse(content)
	}
	return config
}

// codexHooksFile is the name under which Codex knows the profile's hooks.
func (s Subject) codexHooksFile() string {
	names := agents.CodexHooksFiles(s.Profile.Dir)
	if s.Profile.IsDefault && s.Site.Getenv(s.Profile.Variable) == "" {
		return names[0]
	}
	return names[len(names)-1]
}

func inspectCodex(n *Inspection) {
	target, system := n.Profile.User(n.Site)[0], agents.CodexSystemDir(n.Site)
	shape := target.Shape.(shapes.SharedJSON)
	covers := func(matcher string) bool { return matches(matcher, "|", "Bash") }
	n.collect(load(target.File, shape), shape.Entries[0], userScope, covers)
	user := loadCodexConfig(n.inProfile("config.toml"))
	codexTrust(n, user, shapes.CodexHooks(target.Content()))
	n.collect(load(filepath.Join(system, "hooks.json"), shape), shape.Entries[0], managedScope, covers)

	requirements := loadCodexConfig(filepath.Join(system, "requirements.toml"))
	layers := slices.Concat([]codexConfig{loadCodexConfig(filepath.Join(system, "config.toml")), user}, codexProjectLayers(n.Subject, user),
		[]codexConfig{loadCodexConfig(filepath.Join(system, "managed_config.toml")), requirements})
	decided := false
	for _, layer := range slices.Backward(layers) {
		if layer.err != nil {
			n.block(n.rejected(layer.name, layer.err), everyRoute)
		}
		for _, key := range []string{"hooks", "codex_hooks"} {
			if enabled, isSet := layer.Get("features", key).(bool); isSet && !decided {
				if decided = true; !enabled {
					n.block(switchedOff(layer.name, "[features] "+key+" = false"), everyRoute)
				}
			}
		}
	}
	if requirements.Get("allow_managed_hooks_only") == true {
		finding := switchedOff(requirements.name, "allow_managed_hooks_only")
		finding.Fix = "ask the administrator to run `guard install --system`"
		n.block(finding, unmanaged)
	}
	if !n.Quick && slices.ContainsFunc(n.Open(), unmanaged) {
		codexInventory(n, target.Content(), user)
	}
}

// codexTrust blocks each of the routes collected so far that has no valid trust record.
func codexTrust(n *Inspection, user codexConfig, hooks []shapes.CodexHook) {
	hooks = slices.DeleteFunc(hooks, func(hook shapes.CodexHook) bool { return !hook.Ours || !hook.IsBeforeTool() })
	for i, route := range n.routes[:min(len(n.routes), len(hooks))] {
		key := n.codexHooksFile() + hooks[i].Position
		only := func(other *Route) bool { return other == route }
		switch {
		case user.err != nil:
		case user.Get("hooks", "state", key, "enabled") == false:
			n.block(switchedOff(user.name, "enabled = false under [hooks.state]"), only)
		case user.Get("hooks", "state", key, "trusted_hash") != hooks[i].Hash:
			n.block(codexUntrusted(user.name), only)
		}
	}
}

func codexUntrusted(file string) Finding {
	return Finding{File: file, Cause: "guard's hook is not trusted, so Codex skips it", Fix: FixOurs + ", or approve it in Codex under /hooks"}
}

// codexProjectLayers returns a trusted project's files, from its top down to the working directory.
func codexProjectLayers(s Subject, user codexConfig) (layers []codexConfig) {
	dirs, root := upward(s.Cwd), s.repositoryRoot()
	for _, dir := range slices.Backward(dirs[:slices.Index(dirs, root)+1]) {
		trusted := slices.ContainsFunc([]string{dir, root, safefile.Destination(root), s.mainWorkTree()}, func(project string) bool {
			return user.Get("projects", project, "trust_level") == "trusted"
		})
		if name := filepath.Join(dir, ".codex", "config.toml"); trusted && name != user.name {
			layers = append(layers, loadCodexConfig(name))
		}
	}
	return layers
}

func codexProjects(s Subject) []string {
	projects, _ := loadCodexConfig(s.inProfile("config.toml")).Get("projects").(map[string]any)
	return slices.Sorted(maps.Keys(projects))
}
