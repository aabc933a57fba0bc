package installer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/guard"
	"guard/installer/internal/doctor"
)

// checkMachine fills in what is not about one agent: the binary, the policy, recent failures and other projects.
func (s Scope) checkMachine(report *Report, subjects []doctor.Subject) {
	report.Findings = []Finding{}
	add := func(level, file, cause, detail, fix string) {
		report.Findings = append(report.Findings, Finding{Level: level, File: file, Cause: cause, Detail: detail, Fix: fix})
	}
	if len(subjects) == 0 {
		add(doctor.Error, "", "no agent was found", "looked for "+strings.Join(AgentNames(), ", "), "install one, then run `guard register-hooks`")
	}
	version, err := s.SelfTest(report.Binary.Path)
	if report.Binary.Version = version; err != nil {
		add(doctor.Error, report.Binary.Path, "the installed binary is missing or does not work", err.Error(), "run `guard install`")
	} else if version != s.Version {
		add(doctor.Warning, report.Binary.Path, fmt.Sprintf("the hooks run version %s, and this guard is %s", version, s.Version), "", "run `guard install` with the one that you want")
	}
	policy := s.Workstation.Policy(report.Dir)
	report.Layers = policy.Layers
	for _, mistake := range policy.Mistakes {
		place := mistake.File
		if mistake.Line > 0 {
			place += fmt.Sprint(":", mistake.Line)
		}
		if mistake.SkipsLayer {
			add(doctor.Error, place, "this policy file has a mistake, so its rules are skipped", mistake.Text, "correct it; `guard test` checks it")
		} else {
			add(doctor.Warning, place, "this line of the policy does not work as written", mistake.Text, "change or remove it")
		}
	}
	entries, _ := s.Workstation.Log(time.Now().Add(-24 * time.Hour))
	if failures := slices.DeleteFunc(entries, func(entry guard.LogEntry) bool { return entry.Error == "" }); len(failures) > 0 {
		add(doctor.Warning, filepath.Join(s.Workstation.StateDir(), "log.jsonl"), fmt.Sprintf("hook failures in the last day: %d", len(failures)),
			"the latest: "+failures[len(failures)-1].Error, "see `guard log`")
	}
	report.OtherProjects = otherProjects(subjects, report.Dir)
}

// otherProjects looks at every folder that any agent has been used in, for each agent.
func otherProjects(subjects []doctor.Subject, current string) []Finding {
	const mostProjects = 300
	var dirs []string
	for _, subject := range subjects {
		dirs = append(dirs, subject.Projects()...)
	}
	slices.Sort(dirs)
	dirs = slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return dir == current || !filepath.IsAbs(dir) || !exists(dir) })
	findings := []Finding{}
	for _, subject := range subjects {
		// What is wrong everywhere is no fault of a project's.
		subject.Quick, subject.Cwd = true, rootOf(current)
		everywhere := doctor.Inspect(subject).Findings()
		for _, dir := range dirs[:min(len(dirs), mostProjects)] {
			subject.Cwd = dir
			for _, finding := range doctor.Inspect(subject).Findings() {
				if finding.Level != doctor.Error || slices.ContainsFunc(everywhere, func(general Finding) bool { return general.File == finding.File }) {
					continue
				}
				finding.Level, finding.Cause = doctor.Warning, subject.Profile.Name+" is unprotected in this project: "+finding.Cause
				if !slices.Contains(findings, finding) {
					findings = append(findings, finding)
				}
			}
		}
	}
	return findings
}
