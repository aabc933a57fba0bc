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
func (i Installer) checkMachine(report *Report, subjects []doctor.Subject) {
	report.Findings = []Finding{}
	add := func(level, file, cause, detail, fix string) {
		report.Findings = append(report.Findings, Finding{Level: level, File: file, Cause: cause, Detail: detail, Fix: fix})
	}
	if len(subjects) == 0 {
		add(doctor.Error, "", "no agent was found", "looked for "+strings.Join(AgentNames(), ", "), "install one, then run `guard register-hooks`")
	}
	version, err := i.SelfTest(report.Binary.Path)
	if report.Binary.Version = version; err != nil {
		add(doctor.Error, report.Binary.Path, "the installed binary is missing or does not work", err.Error(), "run `guard install`")
	} else if version != i.Version {
		add(doctor.Warning, report.Binary.Path, fmt.Sprintf("the hooks run version %s, and this guard is %s", version, i.Version), "", "run `guard install` with the one that you want")
	}
	policy := i.Policy(report.Dir)
	report.Layers = policy.Layers
	for _, problem := range policy.Problems {
		place, detail, _ := strings.Cut(problem, ": ")
		add(doctor.Error, place, "this policy file has a mistake, so its rules are skipped", detail, "correct it; `guard test` checks it")
	}
	for _, notice := range policy.Notices {
		place, detail, _ := strings.Cut(notice, ": ")
		add(doctor.Warning, place, "this line of the policy does not work as written", detail, "change or remove it")
	}
	entries, _ := i.Log(time.Now().Add(-24 * time.Hour))
	if failures := slices.DeleteFunc(entries, func(entry guard.LogEntry) bool { return entry.Error == "" }); len(failures) > 0 {
		add(doctor.Warning, filepath.Join(i.StateDir(), "log.jsonl"), fmt.Sprintf("hook failures in the last day: %d", len(failures)),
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
