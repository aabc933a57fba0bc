package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"guard/guard"
	"guard/installer/internal/jsonedit"
	"guard/installer/internal/model"
	"guard/internal/process"
	"guard/internal/safefile"
)

// ErrRan means that the agent's tool call ended without guard's deny.
var ErrRan = errors.New("the agent attempted the test command, and guard was not heard")

// probe is one run of an agent that can reach nothing but a model on loopback.
type probe struct {
	Subject
	ctx context.Context
	// url is the model's, and command the canary that it will ask for.
	url, command     string
	program, scratch string
	dir              string
	env, args        []string
	// inRealProfile lets the agent finish and tidy up. In a copy it is stopped as soon as it has answered.
	inRealProfile bool
	restore       []func()
}

// CanProve reports whether the agent can be run against a scripted model.
func (s Subject) CanProve() bool { return expertFor(s.Profile.ID).probe != nil }

// Prove has the real agent attempt a canary. It returns nil when guard's own
// reason came back, ErrRan when it did not, and any other error when nothing is proven.
func (s Subject) Prove(ctx context.Context) error {
	canary := guard.NewCanary()
	scripted, err := model.Start(canary.Command)
	if err != nil {
		return err
	}
	defer scripted.Close()
	running, stop := context.WithCancel(ctx)
	defer stop()
	p, err := newProbe(running, s, scripted.URL)
	if err != nil {
		return err
	}
	defer p.close()
	p.command = canary.Command
	if err := expertFor(s.Profile.ID).probe(p); err != nil {
		return err
	}
	go func() {
		select {
		case <-scripted.Answered:
			if !p.inRealProfile {
				stop()
			}
		case <-running.Done():
		}
	}()
	run, err := p.run(ctx)
	switch result, contacted := scripted.Result(); {
	case strings.Contains(result, canary.Proof):
		return nil
	case result != "":
		return ErrRan
	case errors.Is(ctx.Err(), context.Canceled):
		return errors.New("it was interrupted")
	case ctx.Err() != nil:
		return errors.New("it did not finish in time")
	case err != nil:
		return err
	case contacted:
		return errors.New("it offered the model no shell, or ended before it ran one")
	}
	return fmt.Errorf("it exited with %d: %w", run.ExitCode, run.Failure())
}

// run asks an agent that is cut short to end, before it is killed: only it knows the hooks that it has detached.
func (p *probe) run(deadline context.Context) (process.Result, error) {
	var output bytes.Buffer
	command := process.Command(p.ctx, p.dir, p.env, append([]string{p.program}, p.args...)...)
	command.Stdout, command.Stderr, command.WaitDelay = &output, &output, 2*time.Second
	command.Cancel = func() error {
		if deadline.Err() != nil && command.Process.Signal(syscall.SIGTERM) == nil {
			return nil
		}
		return process.KillAll(command)
	}
	if err := command.Start(); err != nil {
		return process.Result{}, err
	}
	_, _ = command.Wait(), process.KillAll(command) // The exit code and the model say all that they would.
	return process.Result{Stdout: output.String(), ExitCode: command.ProcessState.ExitCode()}, nil
}

// newProbe starts from an allow-list, so that no inherited key, token or gateway reaches the agent.
func newProbe(ctx context.Context, s Subject, url string) (*probe, error) {
	p := &probe{Subject: s, ctx: ctx, url: url, dir: s.Cwd, program: s.Profile.Program(s.Site.Workstation)}
	if p.program == "" {
		return nil, errors.New("its program is not on PATH")
	}
	scratch, err := os.MkdirTemp("", "guard-probe-")
	if err != nil {
		return nil, err
	}
	p.scratch = safefile.Destination(scratch)
	p.keep(strings.Fields(`HOME PATH USER LOGNAME SHELL LANG LC_ALL SSL_CERT_FILE XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME
		ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR NVM_DIR VOLTA_HOME USERPROFILE APPDATA LOCALAPPDATA SystemRoot ComSpec PATHEXT ProgramData ProgramFiles`)...)
	// Whatever else the agent tries to reach ends at the model's server, which refuses it.
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"} {
		p.set(name + "=" + url)
	}
	temporary := filepath.Join(p.scratch, "temporary")
	p.set("NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1", process.ProbeVariable+"=1", "TMPDIR="+temporary, "TEMP="+temporary, "TMP="+temporary)
	return p, os.Mkdir(temporary, 0o700)
}

func (p *probe) close() {
	for _, restore := range p.restore {
		restore()
	}
	_ = os.RemoveAll(p.scratch)
}

func (p *probe) set(entries ...string) { p.env = append(p.env, entries...) }

func (p *probe) keep(names ...string) {
	for _, name := range names {
		if value := p.Site.Getenv(name); value != "" {
			p.set(name + "=" + value)
		}
	}
}

func (p *probe) selectProfile() {
	if !p.Profile.IsDefault || p.Site.Getenv(p.Profile.Variable) == p.Profile.Selector() {
		p.set(p.Profile.Variable + "=" + p.Profile.Selector())
	}
}

func (p *probe) write(name, content string) error {
	name = filepath.Join(p.scratch, name)
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600))
}

// copyTree copies a file or folder into the scratch folder. An agent would write through a link.
func (p *probe) copyTree(from, to string) error {
	const maxDepth = 8
	info, err := os.Stat(from)
	if err != nil || strings.Count(filepath.ToSlash(to), "/") > maxDepth || info.Name() == "node_modules" || info.Name() == ".git" || info.Name() == ".env" {
		return nil //nolint:nilerr // What the agent could not read either is left out.
	}
	if !info.IsDir() {
		content, _ := safefile.Read(from)
		return errors.Join(p.write(to, string(content)), os.Chmod(filepath.Join(p.scratch, to), info.Mode().Perm()|0o600))
	}
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		err = errors.Join(err, p.copyTree(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
	}
	return err
}

// preserve undoes an agent's housekeeping: a file that it creates, or one that it rewrites to add a key.
func (p *probe) preserve(name, addedKey string) {
	before, err := safefile.Read(name)
	if name == "" || err != nil {
		return
	}
	original := loadLenient(name)
	p.restore = append(p.restore, func() {
		after, _ := safefile.Read(name)
		if safefile.Same(before, after) {
			return
		}
		without := map[string]string{gjson.Escape(addedKey): ""}
		onlyThatKey := func() bool {
			return jsonedit.Node{Result: gjson.Parse(edited(loadLenient(name), without))}.Equals(edited(original, without))
		}
		if addedKey == "" && before == nil || addedKey != "" && onlyThatKey() {
			_ = safefile.Swap(name, after, before, 0o644) // The agent would make the same change at its next start.
		}
	})
}

// edited returns settings as plain JSON with paths set, or removed where the value is empty.
func edited(file settings, edits map[string]string) string {
	text := file.root.Raw
	if text == "" {
		text = "{}"
	}
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		// A key that is there twice must go twice. sjson fails only on an empty path.
		for previous := ""; text != previous; {
			previous = text
			text, _ = sjson.Delete(text, path)
		}
		if edits[path] != "" {
			text, _ = sjson.SetRaw(text, path, edits[path])
		}
	}
	return text
}

// pinned refuses a probe when a file that outranks it sets one of these paths.
func pinned(files []settings, paths ...string) error {
	for _, path := range paths {
		if value, file := effective(files, strings.Split(path, ".")...); value.Exists() {
			return fmt.Errorf("%s sets %s, so the probe could reach a real service", file, path)
		}
	}
	return nil
}
