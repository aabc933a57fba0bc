package doctor

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"guard/installer/internal/jsonedit"
	"guard/internal/safefile"
)

func inspectCopilot(n *Inspection) {
	n.ownFile(n.Profile.User(n.Site)[0], userScope)
	if policy := n.systemTargets()[0]; n.Site.SystemRoot != "" || onlyRootWrites(policy.File) {
		n.ownFile(policy, managedScope)
	}
	for _, dir := range slices.Compact([]string{n.repositoryRoot(), n.Cwd}) {
		for _, folder := range []string{".claude", ".github/copilot"} {
			files := []settings{loadLenient(filepath.Join(dir, folder, "settings.json")), loadLenient(filepath.Join(dir, folder, "settings.local.json"))}
			value, file := effective(files, "disableAllHooks")
			if !isTrue(value) {
				continue
			}
			if finding := switchedOff(file, "disableAllHooks"); n.copilotTrusts() {
				n.block(finding, unmanaged)
			} else if !n.atHome() {
				finding.Cause += " once this folder is trusted"
				n.notes = append(n.notes, finding)
			}
		}
	}
	system := n.Site.SystemDir("/etc/github-copilot", "/Library/Application Support/GitHubCopilot", `C:\Program Files\GitHubCopilot`)
	managedOnly(n, []settings{loadLenient(filepath.Join(system, "managed-settings.json"))})
	user := loadLenient(n.inProfile("settings.json"))
	if len(user.root.At("disabledHooks").Children()) > 0 && !n.Quick && !copilotEnables(n.Subject) {
		n.block(switchedOff(user.name, "disabledHooks"), unmanaged)
	}
}

func copilotProjects(s Subject) (folders []string) {
	config := loadLenient(s.inProfile("config.json")).root
	for _, folder := range append(config.At("trustedFolders").Children(), config.At("trusted_folders").Children()...) {
		folders = append(folders, folder.Str)
	}
	return folders
}

func (s Subject) copilotTrusts() bool {
	return s.Site.Getenv("COPILOT_ALLOW_ALL") == "true" || s.Site.Getenv("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS") == "true" ||
		slices.ContainsFunc(copilotProjects(s), func(folder string) bool {
			return slices.Contains(append(upward(safefile.Destination(s.Cwd)), upward(s.mainWorkTree())...), safefile.Destination(folder))
		})
}

// mirrorCopilot copies the hooks and settings, but not the login, the trust or the MCP servers.
func mirrorCopilot(p *probe) error {
	p.set("COPILOT_HOME="+p.scratch, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL="+p.url+"/v1", "COPILOT_MODEL=guard-probe")
	return errors.Join(p.copyTree(p.inProfile("hooks"), "hooks"), p.copyTree(p.inProfile("settings.json"), "settings.json"))
}

// copilotEnables asks Copilot CLI's own inventory, since disabledHooks holds hashes that only it can compute.
func copilotEnables(s Subject) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	p, err := newProbe(ctx, s, "http://127.0.0.1:1")
	if err != nil {
		return false
	}
	defer p.close()
	if p.dir = p.scratch; mirrorCopilot(p) != nil {
		return false
	}
	answer, _ := p.converse([]string{"--headless", "--stdio"}, byLength,
		`{"jsonrpc":"2.0","id":1,"method":"hooks.discover","params":{"projectPaths":[`+jsonedit.Quote(p.scratch)+`]}}`)
	return slices.ContainsFunc(answer.Get("hooks").Array(), func(hook gjson.Result) bool {
		// The source is relative to the project when it lies inside it.
		return strings.HasSuffix(filepath.ToSlash(hook.Get("source").Str), "hooks/guard.json") && hook.Get("enabled").Bool()
	})
}

func probeCopilot(p *probe) error {
	// This loads the project's hooks and switches. Copying the trust would also start its MCP servers.
	if p.copilotTrusts() {
		p.set("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true")
	}
	p.args = []string{"-p", "go"}
	return mirrorCopilot(p)
}
