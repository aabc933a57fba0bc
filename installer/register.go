package installer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/installer/internal/doctor"
	"guard/installer/internal/setup"
	"guard/installer/internal/shapes"
	"guard/internal/agent"
	"guard/internal/clock"
	"guard/internal/files"
	"guard/internal/git"
	"guard/internal/places"
	"guard/internal/process"
)

// Registrar writes guard's entries into the settings of one install's agents, and takes them out.
type Registrar struct{ scope Scope }

// RegisterOptions are the choices for Register.
type RegisterOptions struct {
	// DryRun writes nothing and fills in each change's Diff.
	DryRun bool
	// ConfigDirs are further profiles, each as AGENT=DIR. They are remembered.
	ConfigDirs []string
}

// Register puts guard into every profile of every agent that it finds, and runs
// each registered command. A file that fails is left alone, and the others are still done.
func (r Registrar) Register(options RegisterOptions) (changes []Change, err error) {
	flagged, err := r.parseConfigDirs(options.ConfigDirs)
	if err != nil {
		return nil, err
	}
	var remembered *state
	unlock := func() {}
	if options.DryRun {
		remembered, err = r.scope.readState()
	} else {
		unlock, remembered, err = r.scope.lockState()
	}
	if err != nil {
		return nil, err
	}
	defer unlock()
	binary, err := r.scope.Binaries().toRegister(remembered, options.DryRun)
	if err != nil {
		return nil, err
	}
	edits := editor{state: remembered, dryRun: options.DryRun, earlier: earlierEdits{}}
	profiles := r.scope.profiles(remembered)
	for _, profile := range profiles.all(flagged) {
		if !profiles.avoids(profile, binary) {
			changes = append(changes, r.registerProfile(profile, binary, edits)...)
		}
	}
	if options.DryRun {
		return changes, nil
	}
	r.startNoting(remembered, binary)
	remembered.rememberEnv(r.scope.Workstation.Getenv)
	r.scope.forgetUnusableEnv(remembered)
	if !r.scope.System {
		err = places.RecordConfigDir(r.scope.stateDir(), r.scope.Workstation.Home, r.scope.Workstation.Getenv)
	}
	err = errors.Join(err, remembered.save())
	return changes, errors.Join(err, r.scope.Doctor().CacheProtectedFolders(context.Background()))
}

// startNoting starts the time that coverage counts, unless the hooks run another guard, which may note no calls.
func (r Registrar) startNoting(remembered *state, binary string) {
	if !remembered.NotingSince.IsZero() && !clock.InFuture(remembered.NotingSince) {
		return
	}
	version, err := r.scope.Binaries().SelfTest(binary)
	if err == nil && version == r.scope.Version {
		remembered.NotingSince = time.Now().UTC()
	}
}

func (r Registrar) registerProfile(profile setup.Profile, binary string, edits editor) (changes []Change) {
	profiles := r.scope.profiles(edits.state)
	site, _ := profiles.site(profile, binary)
	targets := profiles.targets(profile, site)
	for _, file := range filesOf(targets) {
		if profile.Named && r.isCommitted(file) {
			const note = "it is committed in a project, where a personal path would break it for others; " +
				"use a profile outside the repository"
			return []Change{{Agent: site.Agent.ID, File: file, Status: Failed, Note: note}}
		}
	}
	profiles.remember(profile)
	isPersonal := !r.scope.System && !edits.dryRun
	var fault Finding
	if isPersonal && !edits.state.NotingSince.IsZero() {
		fault = r.scope.Doctor().beforeRepair(r.everywhere(profile, binary))
	}

	failed := false
	for _, target := range targets {
		edited := edits.edit(site.Agent.ID, target)
		// The target's own change comes before those that follow from it.
		own := &edited[0]
		if own.Status != Failed && !edits.dryRun && !shapes.IsExtra(target.Shape) {
			verify(profile, site, target, own)
		}
		changes = append(changes, edited...)
		failed = own.Status == Failed
		if failed {
			// The later files rely on this one.
			break
		}
	}
	for n, change := range changes {
		if !profile.Agent.Reloads && (change.Status == Added || change.Status == Updated) {
			changes[n].Restart = site.Agent.Name
		}
	}
	if isPersonal && !failed {
		r.noteEffect(profile, binary, fault, &changes[0])
		shareSightings(site)
	}
	return changes
}

// everywhere is a profile as it works outside any project.
func (r Registrar) everywhere(profile setup.Profile, binary string) doctor.Subject {
	return r.scope.Doctor().subject(profile, binary, rootOf(r.scope.Workstation.Home))
}

// verify runs the commands that a file now holds, and records the outcome in its change.
func verify(profile setup.Profile, site setup.Site, target setup.Target, change *Change) {
	content, _ := files.Read(target.File) // A file that can't be read back is not called verified.
	for _, launch := range target.Shape.Launches(content) {
		evidence, err := profile.Agent.Verify(context.Background(), site, launch)
		change.Verified = err == nil && evidence != setup.NotTried
		change.ShellEvidence = string(evidence)
		if err == nil {
			continue
		}
		fix := "run `guard install`"
		// An install leaves that mode alone, because some agents switch a hook off with it.
		if errors.Is(err, fs.ErrPermission) && slices.Contains(launch.Argv, target.File) {
			fix = "run `chmod +x` on it"
		}
		change.Status, change.Note = Failed, err.Error()+"; "+fix
		return
	}
}

// noteEffect keeps "verified" from reading as "protected" when something switches the hook off in every folder.
// Otherwise it notes the repair of the fault that the profile had before, if it had one.
func (r Registrar) noteEffect(profile setup.Profile, binary string, before Finding, change *Change) {
	finding, found := quickError(r.everywhere(profile, binary))
	switch {
	case found:
		change.NotInEffect = true
		change.Note = fmt.Sprintf("but not in effect: %s (%s); see `guard doctor`", finding.Cause, finding.File)
	case before.Cause != "":
		change.Repair = &Repair{Agent: change.Agent, Profile: profile.Dir, Cause: before.Cause}
	}
}

// isCommitted reports whether a project, as opposed to the person's dotfiles, tracks a file.
func (r Registrar) isCommitted(file string) bool {
	root, home := git.NativeTop(filepath.Dir(file)), r.scope.Workstation.Home
	program := process.Find("git", r.scope.Workstation.Getenv("PATH"))
	if root == "" || program == "" {
		return false
	}
	if root == filepath.Clean(home) || root == filepath.Dir(file) || strings.Contains(filepath.Base(root), "dotfiles") {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	runner := git.Runner{Path: program, Env: process.MinimalEnv(home)}
	listed, err := runner.Output(ctx, root, nil, "ls-files", "--", git.Literal(file))
	return err == nil && listed != ""
}

// parseConfigDirs maps agents' ids to the folders that --config-dir names.
func (r Registrar) parseConfigDirs(flags []string) (map[string][]string, error) {
	flagged := map[string][]string{}
	for _, flag := range flags {
		id, dir, _ := strings.Cut(flag, "=")
		rest, inHome := strings.CutPrefix(dir, "~/")
		if inHome {
			dir = filepath.Join(r.scope.Workstation.Home, rest)
		}
		_, known := agent.Find(id)
		if dir == "" || !known {
			return nil, fmt.Errorf("--config-dir %s: write AGENT=DIR, such as %s=~/work/settings; "+
				"`guard hook --help` lists the agents", flag, agent.All()[0].ID)
		}
		if r.scope.System {
			return nil, fmt.Errorf("--config-dir %s names a person's profile, which --system does not touch; "+
				"use one or the other", flag)
		}
		flagged[id] = append(flagged[id], dir)
	}
	return flagged, nil
}
