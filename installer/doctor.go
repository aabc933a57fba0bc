package installer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"guard/installer/internal/agents"
	"guard/installer/internal/doctor"
)

// liveDeadline is for a busy machine. An idle one needs about a quarter of it.
const liveDeadline = 60 * time.Second

// DoctorOptions are the choices for Doctor.
type DoctorOptions struct {
	// Dir is the folder whose project settings count.
	Dir string
	// Findings are those of other parts, such as the channel, which count like doctor's own.
	Findings []Finding
	// Live picks the agents that are really started. Nil starts none.
	Live func(agent, program string) bool
	// Progress hears of each live probe as it ends. Calls do not overlap.
	Progress func(AgentReport)
}

// Doctor gathers the evidence that each agent would call guard. It changes nothing.
func (s Scope) Doctor(ctx context.Context, options DoctorOptions) Report {
	report := Report{Version: reportVersion, Time: time.Now().UTC().Truncate(time.Second), Dir: options.Dir, Binary: s.Binary()}
	subjects := s.subjects(options.Dir, report.Binary.Path)
	report.Agents = make([]AgentReport, len(subjects))
	ctx, cancel := context.WithTimeout(ctx, liveDeadline)
	defer cancel()
	var running sync.WaitGroup
	var reporting sync.Mutex
	for n, subject := range subjects {
		running.Go(func() {
			agent := examine(subject)
			if options.Live != nil && options.Live(agent.ID, subject.Profile.Program(s.Workstation)) {
				prove(ctx, subject, &agent)
				if reporting.Lock(); options.Progress != nil && subject.CanProve() {
					options.Progress(agent)
				}
				reporting.Unlock()
			}
			report.Agents[n] = agent
		})
	}
	s.checkMachine(&report, subjects)
	report.Findings = append(report.Findings, options.Findings...)
	running.Wait()
	report.Protected = !hasError(report.Findings) && !slices.ContainsFunc(report.Agents, func(agent AgentReport) bool { return !agent.Protected })
	return report
}

func (s Scope) subjects(dir, binary string) (subjects []doctor.Subject) {
	remembered, _ := s.readState()
	for _, profile := range s.profiles(remembered, nil) {
		if s.System {
			profile = profile.DefaultProfile(s.Workstation)
		}
		subjects = append(subjects, s.subject(profile, binary, dir))
	}
	return subjects
}

func (s Scope) subject(profile agents.Profile, binary, dir string) doctor.Subject {
	return doctor.Subject{Profile: profile, Site: s.site(profile.Dir, binary), Cwd: dir, SystemBinary: s.systemBinary(), ForAllUsers: s.System}
}

// rootOf is a folder that belongs to no project.
func rootOf(path string) string { return filepath.VolumeName(path) + string(filepath.Separator) }

func hasError(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(finding Finding) bool { return finding.Level == doctor.Error })
}

func examine(subject doctor.Subject) AgentReport {
	inspection := doctor.Inspect(subject)
	agent := AgentReport{
		ID: subject.Profile.ID, Name: subject.Profile.Name, Profile: subject.Profile.Dir, Tested: subject.Profile.Tested,
		Registered: No, Answers: NotChecked, Proven: NotChecked, Findings: append([]Finding{}, inspection.Findings()...),
	}
	since := subject.LastCall()
	if agent.Seen = since.UTC().Truncate(time.Second); len(inspection.Open()) == 0 {
		return agent
	}
	agent.Registered, agent.Answers = Yes, No
	var silent []Finding
	for _, route := range inspection.Open() {
		if err := subject.Profile.Verify(subject.Site, route.Launch); err != nil {
			silent = append(silent, Finding{Level: doctor.Error, File: route.File, Cause: "the registered command does not answer", Detail: err.Error(), Fix: doctor.FixOurs})
			continue
		}
		agent.Answers, agent.Protected = Yes, true
		if info, err := os.Stat(route.File); err == nil && since.IsZero() {
			since = info.ModTime()
		}
		break
	}
	for _, finding := range silent {
		if agent.Protected {
			finding.Level = doctor.Warning
		}
		agent.Findings = append(agent.Findings, finding)
	}
	if used := subject.UsedSince(since); agent.Protected && !used.IsZero() {
		agent.Findings = append(agent.Findings, Finding{
			Level: doctor.Warning, File: agent.Profile, Cause: fmt.Sprintf("%s was in use at %s without calling guard", agent.Name, used.Local().Format("2006-01-02 15:04")),
			Fix: "restart its sessions, drop any flag that skips hooks, and run `guard doctor --live`",
		})
	}
	return agent
}

// prove counts "not proven" against an agent that can be proven: being unable to check is not being protected.
func prove(ctx context.Context, subject doctor.Subject, agent *AgentReport) {
	if agent.Proven = NotProven; !subject.CanProve() {
		agent.NotProvenReason = "guard has no live probe for it"
		return
	}
	finding := Finding{Level: doctor.Error, File: agent.Profile}
	switch err := subject.Prove(ctx); {
	case err == nil:
		agent.Proven = Yes
		return
	case errors.Is(err, doctor.ErrRan):
		if agent.Proven = No; !agent.Protected {
			return
		}
		finding.Cause, finding.Fix = err.Error(), "look for a switch, plugin or other hook that doctor does not know of"
	default:
		if agent.NotProvenReason = err.Error(); !agent.Protected {
			return
		}
		finding.Cause, finding.Detail, finding.Fix = "not proven", err.Error(), "ask the agent to run `echo guard-canary-1`, which guard must stop"
	}
	agent.Protected, agent.Findings = false, append(agent.Findings, finding)
}

// Degraded returns one line for the start of an agent's session, or "" when all is well. It starts no program.
func (s Scope) Degraded(agent, dir string) string {
	policy := s.Workstation.Policy(dir)
	if problems := slices.Concat(policy.Problems, policy.Notices); len(problems) > 0 {
		return problems[0]
	}
	for _, known := range agents.All() {
		if known.ID != agent {
			continue
		}
		subject := s.subject(known.ProfileInUse(s.Workstation), s.Binary().Path, dir)
		subject.Quick = true
		if findings := doctor.Inspect(subject).Findings(); hasError(findings) {
			return fmt.Sprintf("commands are not checked: %s: %s", findings[0].File, findings[0].Cause)
		}
	}
	return ""
}
