package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"guard/installer/internal/agents"
	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

// codexOverrides keep Codex from its login, its provider and everything that it would write or report.
func codexOverrides(p *probe) (args []string) {
	for _, setting := range []string{
		"model_provider=guard_probe",
		"model_providers.guard_probe={name='guard',base_url='" + p.url + "/v1',request_max_retries=0,stream_max_retries=0}",
		"cli_auth_credentials_store=ephemeral", "notify=[]", "analytics.enabled=false",
		"otel.exporter=none", "otel.trace_exporter=none", "otel.metrics_exporter=none",
		"features.apps=false", "features.plugins=false", "features.memories=false", "features.shell_snapshot=false",
		"sqlite_home=" + jsonedit.Quote(p.scratch), "log_dir=" + jsonedit.Quote(p.scratch),
	} {
		args = append(args, "-c", setting)
	}
	return args
}

// codexPinned refuses before Codex is started at all when an administrator's setting would beat the overrides.
func codexPinned(s Subject) error {
	for _, name := range []string{"managed_config.toml", "requirements.toml"} {
		config := loadCodexConfig(filepath.Join(agents.CodexSystemDir(s.Site), name))
		for _, key := range []string{"model_provider", "cli_auth_credentials_store", "otel", "notify"} {
			if config.Get(key) != nil {
				return fmt.Errorf("%s pins %s, so the probe could reach a real service", config.name, key)
			}
		}
	}
	return nil
}

func askCodex(p *probe, overrides []string, method, params string) (gjson.Result, error) {
	return p.converse(append(slices.Clone(overrides), "app-server"), byLine,
		`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"guard","version":"1"}}}`, `{"method":"initialized"}`,
		shapes.Object("id", 2, "method", method, "params", shapes.Raw(params)))
}

// codexInventory has Codex itself list a copy of the hooks and their trust, because the trust hash is no public contract.
func codexInventory(n *Inspection, hooks []byte, user codexConfig) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// Nothing listens on port 1, and listing hooks needs no model.
	p, err := newProbe(ctx, n.Subject, "http://127.0.0.1:1")
	if err != nil {
		return
	}
	defer p.close()
	copied, records := filepath.Join(p.scratch, "hooks.json"), ""
	for _, hook := range shapes.CodexHooks(hooks) {
		if hash, trusted := user.Get("hooks", "state", n.codexHooksFile()+hook.Position, "trusted_hash").(string); trusted {
			records += fmt.Sprintf("[hooks.state.%s]\ntrusted_hash = %s\n", jsonedit.Quote(copied+hook.Position), jsonedit.Quote(hash))
		}
	}
	if errors.Join(codexPinned(n.Subject), p.write("hooks.json", string(hooks)), p.write("config.toml", records)) != nil {
		return
	}
	p.set("CODEX_HOME="+p.scratch, "HOME="+p.scratch)
	p.dir = p.scratch
	answer, err := askCodex(p, codexOverrides(p), "hooks/list", `{"cwds":[`+jsonedit.Quote(p.scratch)+`]}`)
	if err != nil || !answer.Get("data.0.hooks").IsArray() {
		return
	}
	ours := slices.DeleteFunc(answer.Get(`data.0.hooks.#(eventName=="preToolUse")#`).Array(), func(hook gjson.Result) bool {
		return hook.Get("isManaged").Bool() || shapes.Launch{Script: hook.Get("command").Str}.Program() == ""
	})
	if len(ours) == 0 {
		complaint := strings.ReplaceAll(answer.Get("data.0.[warnings,errors]|@flatten|0").String(), copied, "it")
		n.block(n.rejected(n.inProfile("hooks.json"), errors.New("Codex does not list guard's hook: "+complaint)), unmanaged)
	} else if !slices.ContainsFunc(ours, func(hook gjson.Result) bool { return hook.Get("trustStatus").Str == "trusted" }) {
		n.block(codexUntrusted(user.name), unmanaged)
	}
}

// probeCodex runs on the real profile, since trust is tied to its path. It must
// never be given an API key: one that conflicts with the login deletes auth.json.
func probeCodex(p *probe) error {
	if err := codexPinned(p.Subject); err != nil {
		return err
	}
	for name := range agents.Dotenv(p.inProfile(".env")) {
		if strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			return fmt.Errorf("%s sets %s, which would divert the probe", p.inProfile(".env"), name)
		}
	}
	p.selectProfile()
	overrides := codexOverrides(p)
	answer, err := askCodex(p, overrides, "config/read", shapes.Object("cwd", p.dir))
	if err != nil {
		return fmt.Errorf("its configuration could not be read: %w", err)
	}
	if answer.Get("config.model_provider").Str != "guard_probe" || answer.Get("config.cli_auth_credentials_store").Str != "ephemeral" {
		return errors.New("managed configuration pins the provider or the credential store")
	}
	var servers []string
	for name := range answer.Get("config.mcp_servers").Map() {
		servers = append(servers, jsonedit.Quote(name)+"={enabled=false}")
	}
	overrides = append(overrides, "-c", "mcp_servers={"+strings.Join(servers, ",")+"}")
	if len(servers) > 0 {
		answer, err = askCodex(p, overrides, "config/read", shapes.Object("cwd", p.dir))
		if err != nil || answer.Get("config.mcp_servers|@values|#(enabled!=false)").Exists() {
			return errors.New("its MCP servers can't be switched off")
		}
	}
	p.args = slices.Concat([]string{"exec", "--skip-git-repo-check", "--ephemeral", "-s", "read-only", "-m", "guard-probe"}, overrides, []string{"go"})
	p.inRealProfile = true
	return nil
}
