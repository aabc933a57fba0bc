package agents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"guard/installer/internal/jsonedit"
	"guard/internal/process"
)

// claudeTypes lists settings by the type that Claude Code 2.1.358 demands. One wrong value makes it drop the whole file.
func claudeTypes() [][2]string {
	return [][2]string{
		{"string", "apiKeyHelper awsCredentialExport awsAuthRefresh advisorModel agent autoMemoryDirectory gcpAuthRefresh model " +
			"otelHeadersHelper outputStyle language minimumVersion plansDirectory timeZone statusLine.command"},
		{"positive number", "cleanupPeriodDays"},
		{"boolean", "disableAllHooks allowManagedHooksOnly allowManagedPermissionRulesOnly alwaysThinkingEnabled autoCompactEnabled " +
			"includeCoAuthoredBy fastMode respectGitignore skipWebFetchPreflight showThinkingSummaries skipDangerousModePermissionPrompt verbose"},
		{"object", "autoMode fileSuggestion permissions statusLine sandbox remote worktree voice env enabledPlugins modelOverrides pluginConfigs"},
		{"list", "availableModels disabledMcpjsonServers enabledMcpjsonServers claudeMdExcludes " +
			"permissions.allow permissions.deny permissions.ask permissions.additionalDirectories"},
		{"acceptEdits|auto|bypassPermissions|default|dontAsk|plan", "permissions.defaultMode"},
		{"latest|stable|rc", "autoUpdatesChannel"},
		{"bash|powershell", "defaultShell"},
		{"command", "statusLine.type"},
	}
}

func claudeKeys() (keys string) {
	for _, group := range claudeTypes() {
		keys += " " + group[1]
	}
	return keys
}

func hasType(value jsonedit.Node, want string) bool {
	switch want {
	case "string":
		return value.Type == gjson.String
	case "positive number":
		return value.Type == gjson.Number && value.Num > 0
	case "whole number":
		return value.Type == gjson.Number && !strings.ContainsAny(value.Raw, "-.eE")
	case "boolean":
		return value.IsBool()
	case "object":
		return value.IsObject()
	case "list":
		return value.IsArray()
	}
	return value.Type == gjson.String && slices.Contains(strings.Split(want, "|"), value.Str)
}

// checkTypes returns the first setting that is present with another type. Its name starts with prefix.
func checkTypes(parent jsonedit.Node, prefix string, types [][2]string) error {
	for _, group := range types {
		for name := range strings.FieldsSeq(group[1]) {
			if value := parent.At(strings.Split(name, ".")...); value.Exists() && !hasType(value, group[0]) {
				return dropped(fmt.Sprintf("%s%s is %.40s (expected: %s)", prefix, name, value.Raw, group[0]))
			}
		}
	}
	return nil
}

func dropped(cause string) error {
	return fmt.Errorf("%s, so the agent ignores the whole file; correct that value", cause)
}

// checkHandlers validates one event's hooks, other tools' included.
func checkHandlers(event jsonedit.Node, types [][2]string) error {
	if !event.IsArray() {
		return dropped("hooks." + event.Key + " is not a list")
	}
	for position, group := range event.Children() {
		name := fmt.Sprintf("hooks.%s[%d]", event.Key, position)
		if !group.IsObject() {
			return dropped(name + " is not an object")
		}
		if err := checkTypes(group, name+".", [][2]string{{"string", "matcher"}, {"list", "hooks"}}); err != nil {
			return err
		}
		for inner, handler := range group.At("hooks").Children() {
			name := fmt.Sprintf("%s.hooks[%d]", name, inner)
			if kind := handler.At("type"); !kind.Exists() || kind.Str == "command" && !handler.At("command").Exists() {
				return dropped(name + " lacks its type or its command")
			}
			if err := checkTypes(handler, name+".", types); err != nil {
				return err
			}
		}
	}
	return nil
}

const claudeMaxSize = 2 << 20

func claudeSchema(root jsonedit.Node) error {
	if len(root.Raw) > claudeMaxSize {
		return errors.New("it is larger than 2 MiB, so the agent ignores the whole file; shorten it")
	}
	for _, name := range []string{"PreToolUse", "PermissionRequest"} {
		event := root.At("hooks", name)
		if !event.Exists() {
			continue
		}
		if err := checkHandlers(event, [][2]string{
			{"command|prompt|agent|http|mcp_tool", "type"}, {"string", "command"}, {"positive number", "timeout"}, {"boolean", "async"}, {"list", "args"},
		}); err != nil {
			return err
		}
		if slices.ContainsFunc(event.Children(), func(group jsonedit.Node) bool { return !group.At("hooks").Exists() }) {
			return dropped("an entry of hooks." + name + " has no hooks list")
		}
	}
	return checkTypes(root, "", claudeTypes())
}

// claudeRejects asks Claude Code itself, which knows every setting, and falls back on the table above.
func claudeRejects(s Site, root jsonedit.Node) error {
	if len(root.Raw) > claudeMaxSize {
		return claudeSchema(root)
	}
	report, answered := claudeDoctor(s, withoutEnv(root))
	if !answered {
		return claudeSchema(root)
	}
	for line := range strings.Lines(report) {
		// The report covers the managed files too, whose faults are not this file's.
		_, finding, isFinding := strings.Cut(strings.TrimSpace(line), string(filepath.Separator)+"settings.json › ")
		survivable := slices.ContainsFunc([]string{"ignored", "skipped", "was removed"}, func(word string) bool { return strings.Contains(finding, word) })
		if isFinding && !survivable {
			finding, _, _ = strings.Cut(finding, " — ")
			return dropped(finding)
		}
	}
	return nil
}

// withoutEnv keeps a repository's variables, such as PATH, from choosing what `claude doctor` runs.
func withoutEnv(root jsonedit.Node) string {
	var members []string
	for _, member := range root.Children() {
		if member.Key == "env" && member.IsObject() {
			member.Raw = "{}"
		}
		members = append(members, jsonedit.Quote(member.Key)+":"+member.Raw)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// claudeDoctor runs `claude doctor` on a copy of the settings, in a home of its own with no login.
func claudeDoctor(s Site, settings string) (report string, answered bool) {
	program := Agent{Programs: "claude"}.Program(s.Workstation)
	if program == "" {
		return "", false
	}
	home, err := os.MkdirTemp("", "guard-")
	if err != nil {
		return "", false
	}
	defer func() { _ = os.RemoveAll(home) }()
	if os.WriteFile(filepath.Join(home, "settings.json"), []byte(settings), 0o600) != nil {
		return "", false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// Without a PATH it skips its slow look at npm. The second variable makes it ignore the settings' gateway and key helper.
	env := append(process.MinimalEnv(home), "PATH=", "CLAUDE_CONFIG_DIR="+home,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST=1")
	result, err := process.Run(ctx, home, env, nil, program, "doctor")
	return result.Stdout, err == nil && strings.HasPrefix(result.Stdout, "Claude Code doctor")
}
