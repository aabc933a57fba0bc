package installer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/guard"
	"guard/installer/internal/agents"
	"guard/installer/internal/doctor"
	"guard/internal/process"
	"guard/internal/safefile"
	"guard/internal/statedir"
	"guard/internal/userconfig"
)

// RegisterOptions are the choices for Register.
type RegisterOptions struct {
	// DryRun writes nothing and fills in each change's Diff.
	DryRun bool
	// ConfigDirs are further profiles, each as AGENT=DIR. They are remembered.
	ConfigDirs []string
}

// begin locks the scope and reads its state.
func (s Scope) begin() (unlock func(), remembered *state, err error) {
	missing := safefile.MissingDirs(s.stateDir())
	if unlock, err = statedir.Lock(s.Workstation, s.System, "install", 2*time.Minute); err != nil {
		return nil, nil, err
	}
	if remembered, err = s.readState(); err != nil {
		unlock()
		return nil, nil, err
	}
	remembered.Dirs = append(remembered.Dirs, slices.DeleteFunc(missing, remembered.created)...)
	return unlock, remembered, nil
}

// Register puts guard into every profile of every agent that it finds, and runs
// each registered command. A file that fails is left alone, and the others are still done.
func (s Scope) Register(options RegisterOptions) (changes []Change, err error) {
	flagged, err := s.parseConfigDirs(options.ConfigDirs)
	if err != nil {
		return nil, err
	}
	remembered, err := s.readState()
	if !options.DryRun {
		var unlock func()
		if unlock, remembered, err = s.begin(); err == nil {
			defer unlock()
		}
	}
	if err != nil {
		return nil, err
	}
	binary, err := s.binaryToRegister(remembered, options.DryRun)
	if err != nil {
		return nil, err
	}
	files := editor{state: remembered, dryRun: options.DryRun, earlier: earlierEdits{}}
	for _, profile := range s.profiles(remembered, flagged) {
		changes = append(changes, s.registerProfile(profile, binary, files)...)
	}
	if options.DryRun {
		return changes, nil
	}
	remembered.rememberEnv(s.Workstation.Getenv)
	if !s.System {
		err = userconfig.Record(s.stateDir(), s.Workstation.Home, s.Workstation.Getenv)
	}
	return changes, errors.Join(err, remembered.save())
}

func (s Scope) registerProfile(profile agents.Profile, binary string, files editor) (changes []Change) {
	site := s.site(profile.Dir, binary)
	targets := s.targets(profile, site)
	for _, file := range filesOf(targets) {
		if profile.Named && s.isCommitted(file) {
			return []Change{{Agent: profile.ID, File: file, Status: Failed,
				Note: "it is committed in a project, where a personal path would break it for others; use a profile outside the repository"}}
		}
	}
	// XDG_CONFIG_HOME moves a default profile, and may be different by the time of the uninstall.
	moved := !s.System && profile.IsDefault && profile.Dir != profile.DefaultProfile(guard.Workstation{Home: s.Workstation.Home}).Dir
	if (profile.Named || moved) && !slices.Contains(files.Profiles[profile.ID], profile.Dir) {
		files.Profiles[profile.ID] = append(files.Profiles[profile.ID], profile.Dir)
	}
	for _, target := range targets {
		edited := files.edit(profile.ID, target)
		first := &edited[0]
		if first.Status != Failed && !files.dryRun {
			for _, launch := range target.Shape.Launches(target.Content()) {
				err := profile.Verify(site, launch)
				if first.Verified = err == nil; err != nil {
					first.Status, first.Note = Failed, err.Error()+"; run `guard install`"
				}
			}
		}
		if changes = append(changes, edited...); first.Status == Failed {
			// The later files rely on this one.
			break
		}
	}
	for n := range changes {
		if status := changes[n].Status; !profile.Reloads && (status == Added || status == Updated) {
			changes[n].Restart = profile.Name
		}
	}
	if !s.System && !files.dryRun && !slices.ContainsFunc(changes, func(change Change) bool { return change.Status == Failed }) {
		s.noteSwitch(profile, binary, &changes[0])
	}
	return changes
}

func filesOf(targets []agents.Target) (files []string) {
	for _, target := range targets {
		if files = append(files, target.File); target.Then != nil {
			files = append(files, target.Then(nil, nil).File)
		}
	}
	return files
}

// noteSwitch keeps "verified" from reading as "protected" when something switches the hook off in every folder.
func (s Scope) noteSwitch(profile agents.Profile, binary string, change *Change) {
	subject := s.subject(profile, binary, rootOf(s.Workstation.Home))
	subject.Quick = true
	if findings := doctor.Inspect(subject).Findings(); hasError(findings) {
		change.Note = fmt.Sprintf("but not in effect: %s (%s); see `guard doctor`", findings[0].Cause, findings[0].File)
	}
}

// isCommitted reports whether a project, as opposed to the person's dotfiles, tracks a file.
func (s Scope) isCommitted(file string) bool {
	git := process.Find("git", s.Workstation.Getenv("PATH"))
	root := filepath.Dir(file)
	for ; !exists(filepath.Join(root, ".git")); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return false
		}
	}
	if git == "" || root == filepath.Clean(s.Workstation.Home) || root == filepath.Dir(file) || strings.Contains(filepath.Base(root), "dotfiles") {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	result, err := process.Run(ctx, root, process.MinimalEnv(s.Workstation.Home), nil, git, "-c", "core.fsmonitor=", "ls-files", "--", ":(literal)"+file)
	return err == nil && result.Stdout != ""
}

func (s Scope) parseConfigDirs(flags []string) (map[string][]string, error) {
	flagged := map[string][]string{}
	for _, flag := range flags {
		id, dir, _ := strings.Cut(flag, "=")
		if rest, inHome := strings.CutPrefix(dir, "~/"); inHome {
			dir = filepath.Join(s.Workstation.Home, rest)
		}
		switch {
		case dir == "" || !slices.ContainsFunc(agents.All(), func(agent agents.Agent) bool { return agent.ID == id }):
			return nil, fmt.Errorf("--config-dir %s: write AGENT=DIR, such as claude-code=~/work/claude; `guard hook --help` lists the agents", flag)
		case s.System:
			return nil, fmt.Errorf("--config-dir %s names a person's profile, which --system does not touch; use one or the other", flag)
		}
		flagged[id] = append(flagged[id], dir)
	}
	return flagged, nil
}
