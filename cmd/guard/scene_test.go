package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// scene is a scratch home with a repository in ~/site, in which destructive commands really run.
type scene struct {
	t          *testing.T
	home, site string
}

const sceneSetup = `set -e
git init -q -b main . && mkdir -p src/lib data docs
for file in src/app.js src/lib/util.js docs/guide.md README.md data/shop.db; do echo "first $file" >$file; done
printf 'results/\n.env\nnode_modules/\n*.log\n' >.gitignore
git add -A && git commit -qm first
`

func newScene(t *testing.T, setup string) scene {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs bash and GNU coreutils")
	}
	root, _ := filepath.EvalSymlinks(t.TempDir())
	s := scene{t: t, home: filepath.Join(root, "home"), site: filepath.Join(root, "home", "site")}
	if err := os.MkdirAll(s.site, 0o755); err != nil {
		t.Fatal(err)
	}
	if output, err := s.bash(sceneSetup + setup); err != nil {
		t.Fatalf("setup: %v: %s", err, output)
	}
	return s
}

func (s scene) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir = s.site
	command.Env = []string{
		"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + s.home,
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.invalid", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.invalid",
	}
	return command
}

func (s scene) bash(script string) (string, error) {
	output, err := s.command("bash", "-c", script).CombinedOutput()
	return string(output), err
}

// hook returns what the hook answers to a command from Claude Code. A pass is silence.
func (s scene) hook(command string) string { return s.hookFor("Bash", command) }

func (s scene) hookFor(tool, command string) string {
	s.t.Helper()
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": "scene", "cwd": s.site, "tool_name": tool,
		"tool_input": map[string]string{"command": command},
	})
	hook := s.command("guard", "hook", "claude-code")
	hook.Stdin = strings.NewReader(string(payload))
	answer, err := hook.Output()
	if err != nil {
		s.t.Fatal(err)
	}
	return string(answer)
}

// contents describes each file, link and folder of the home, apart from guard's own and the project's .git.
func (s scene) contents() map[string]string {
	found := map[string]string{}
	_ = filepath.WalkDir(s.home, func(name string, entry fs.DirEntry, err error) error {
		if name == filepath.Join(s.home, ".local") || name == filepath.Join(s.site, ".git") || err != nil {
			return fs.SkipDir
		}
		info, _ := entry.Info()
		described := info.Mode().String()
		if target, err := os.Readlink(name); err == nil {
			described += " " + target
		} else if info.Mode().IsRegular() {
			content, _ := os.ReadFile(name)
			described += fmt.Sprintf(" %.8x", sha256.Sum256(content))
		}
		found[strings.TrimPrefix(name, s.home)] = described
		return nil
	})
	return found
}

// missing lists what the home no longer has as it was. With contentOnly, a file that lives on under another name is not missing.
func (s scene) missing(before map[string]string, contentOnly bool) (names []string) {
	now := s.contents()
	elsewhere := map[string]bool{}
	for _, described := range now {
		elsewhere[described] = contentOnly
	}
	for name, described := range before {
		if now[name] != described && !elsewhere[described] {
			names = append(names, name)
		}
	}
	return names
}
