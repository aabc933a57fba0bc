package doctor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// container reports that Gemini CLI or Qwen Code restarts itself in a container
// that lacks guard's binary, where the hook fails open. It returns nil otherwise.
func (s Subject) container(variable string, files []settings, envFiles []string) *Finding {
	kind, file := s.variable(variable, envFiles)
	setting := variable
	if kind == "" {
		value, settingsFile := effective(files, "tools", "sandbox")
		if kind, file, setting = value.String(), settingsFile, "tools.sandbox"; value.IsObject() {
			if kind = ""; isTrue(value.At("enabled")) {
				kind = cmp.Or(value.At("command").Str, "true")
			}
		}
	}
	kind = strings.ToLower(strings.TrimSpace(kind))
	if !slices.Contains([]string{"docker", "podman", "runsc", "lxc"}, kind) && (kind != "true" && kind != "1" || s.Site.OS == "darwin") {
		return nil
	}
	mounts, _ := s.variable("SANDBOX_MOUNTS", envFiles)
	for mount := range strings.SplitSeq(mounts, ",") {
		from, rest, _ := strings.Cut(strings.TrimSpace(mount), ":")
		if to, _, _ := strings.Cut(rest, ":"); s.Site.OS == "linux" && cmp.Or(to, from) == from && slices.Contains(upward(s.Site.Binary), filepath.Clean(from)) {
			return nil
		}
	}
	return &Finding{
		File: cmp.Or(file, "environment"), Cause: setting + " runs the agent in a container, where guard's binary is missing",
		Fix: "on Linux, add " + filepath.Dir(s.Site.Binary) + " to SANDBOX_MOUNTS; elsewhere, use a sandbox that is no container",
	}
}
