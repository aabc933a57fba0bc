package recipe

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
)

// MakeCall is one run of make.
type MakeCall struct {
	// Target is "" for the default one.
	Target string
	Dir    string
	// Settings are the NAME=value words of its command line, and Env those of its environment.
	Settings []argv.Word
	Env      []argv.Word
	// Exists reports whether a target is a file, which may be up to date.
	Exists func(name string) bool
}

// makeRun collects the lines that make would run.
type makeRun struct {
	call    MakeCall
	file    *makefile
	isPhony map[string]bool
	visited map[string]bool
	lines   []Line
}

// Make returns the lines that a call runs from a Makefile, those of prerequisites first.
func Make(text string, call MakeCall) []Line {
	file := &makefile{variables: startingVariables(call), targets: map[string]*target{}}
	file.read(text)
	if !strings.HasSuffix(path.Base(firstWord(file.variables.value("SHELL"))), "sh") {
		return nil
	}
	run := makeRun{call: call, file: file, isPhony: map[string]bool{}, visited: map[string]bool{}}
	if phony := file.targets[".PHONY"]; phony != nil {
		for _, listed := range phony.prerequisites {
			run.isPhony[listed.name] = true
		}
	}
	goal := call.Target
	if goal == "" {
		goal = file.firstTarget
		if _, isChosen := file.variables.values[".DEFAULT_GOAL"]; isChosen {
			goal = file.variables.value(".DEFAULT_GOAL")
		}
	}
	run.build(prerequisite{name: goal}, 0)
	return run.lines
}

// firstWord returns the program of a setting such as "/usr/bin/env bash -e".
func firstWord(setting string) string {
	word, _, _ := strings.Cut(strings.TrimPrefix(setting, "/usr/bin/env "), " ")
	return word
}

func startingVariables(call MakeCall) makeVariables {
	variables := makeVariables{values: map[string]string{"RM": "rm -f"}, fixed: map[string]string{}}
	for _, word := range call.Env {
		name, value, _ := word.Assignment()
		variables.values[name] = value
	}
	// A make that a recipe starts gets the same settings.
	again := "make"
	for _, word := range call.Settings {
		name, value, _ := word.Assignment()
		variables.fixed[name] = value
		variables.exported = append(variables.exported, name)
		again += " " + argv.Quote(word.Text)
	}
	variables.values["MAKE"] = again
	variables.values["SHELL"] = "sh"
	variables.values["CURDIR"] = call.Dir
	return variables
}

func (r *makeRun) build(wanted prerequisite, depth int) {
	target := r.file.targets[wanted.name]
	if target == nil || r.visited[wanted.name] || depth > maxNesting || len(r.lines) >= maxLines {
		return
	}
	r.visited[wanted.name] = true
	for _, needed := range target.prerequisites {
		needed.unsure = needed.unsure || wanted.unsure
		r.build(needed, depth+1)
	}
	mayBeUpToDate := !r.isPhony[wanted.name] && r.call.Exists(wanted.name)
	for _, needed := range target.prerequisites {
		mayBeUpToDate = mayBeUpToDate && !r.isPhony[needed.name]
	}

	variables := &r.file.variables
	variables.setAutomatic(wanted.name, target.prerequisites)
	env := append(r.includedEnvFile(), variables.environment()...)
	inOneShell := r.file.targets[".ONESHELL"] != nil
	for i, line := range target.lines {
		line.Recipe = wanted.name
		line.Env = env
		line.Source, line.MayFail = withoutPrefixes(variables.expand(line.Source))
		line.Unsure = line.Unsure || wanted.unsure || mayBeUpToDate
		if inOneShell && i > 0 {
			whole := &r.lines[len(r.lines)-1]
			whole.Source += "\n" + line.Source
			whole.Unsure = whole.Unsure || line.Unsure
		} else {
			r.lines = append(r.lines, line)
		}
	}
}

// includedEnvFile returns the word for the one .env file that the Makefile includes. Of several, a condition picks.
func (r *makeRun) includedEnvFile() []argv.Word {
	files := slices.DeleteFunc(slices.Clone(r.file.included), func(file string) bool { return !plan.IsEnvFile(file) })
	if len(files) != 1 {
		return nil
	}
	return argv.Words(plan.EnvFile{Path: paths.Resolve(r.call.Dir, files[0])}.Text())
}
