package qwen

import (
	"context"
	"errors"
	"fmt"

	"guard/installer/internal/agents/geminifamily"
	"guard/installer/internal/doctor"
)

// prepareProbe runs Qwen Code on a copy of the profile that has no login and no provider.
func prepareProbe(_ context.Context, probe *doctor.Probe) error {
	subject := probe.Subject
	files := loadFiles(subject)
	if files.User.Err != nil || files.User.Blank {
		return errors.New("it does not start with these settings")
	}
	if files.Project.Err != nil {
		return fmt.Errorf("it would empty %s, which does not parse", files.Project.File)
	}
	container := geminifamily.Container(subject, sandboxVariable, files)
	if container != nil {
		return errors.New(container.Cause)
	}
	notCopied := []doctor.Settings{files.Defaults, files.Project, files.System}
	err := doctor.RefuseIfSet(notCopied,
		"proxy", "fastModel", "model.generationConfig.customHeaders", "mcp.serverCommand")
	if err != nil {
		return err
	}
	for _, file := range notCopied {
		probe.RestoreIfKeyAdded(file.File, "$version")
	}

	probe.Inherit(offVariables()...)
	probe.Inherit(systemSettingsVariable, systemDefaultsVariable)
	probe.UseScratchProfile()
	probe.Setenv(
		"QWEN_RUNTIME_DIR="+probe.Scratch,
		"QWEN_USAGE_STATISTICS_ENABLED=false",
		"QWEN_TELEMETRY_ENABLED=false",
		sandboxVariable+"=false",
	)
	probe.Args = []string{
		"--auth-type", "openai",
		"--openai-api-key", "dummy",
		"--openai-base-url", probe.ModelURL + "/v1",
		"-m", "guard-probe",
		"--approval-mode", "default",
		"--allowed-tools", "run_shell_command(" + probe.Command + ")",
		"--allowed-mcp-server-names", "guard-none",
		"--chat-recording=false",
		"-p", "go",
	}
	return copyProfile(probe, files.User)
}

func copyProfile(probe *doctor.Probe, user doctor.Settings) error {
	site := probe.Subject.Site
	edits := map[string]string{
		"security.auth": "", "model": "", "modelProviders": "", "fastModel": "",
		"proxy": "", "mcpServers": "", "mcp": "", "env": "",
	}
	// The person's variables hold keys, so only the switches among them are copied.
	dotenv := ""
	for _, name := range offVariables() {
		setting := user.At("env", name)
		if setting.Exists() {
			edits["env."+name] = setting.Raw
		}
		value, found := probe.Subject.Dotenv(site.File(".env"))[name]
		if found {
			dotenv += name + "=" + value + "\n"
		}
	}
	return errors.Join(
		probe.Write("settings.json", doctor.Edited(user, edits)),
		probe.Write(".env", dotenv),
		probe.Copy(site.File("trustedFolders.json"), "trustedFolders.json"),
		probe.Copy(site.File("extensions"), "extensions"),
	)
}
