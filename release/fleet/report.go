package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"guard/guard"
	"guard/installer"
	"guard/release/fleet/internal/api"
)

// mostFindings keeps a report within the server's limit.
const mostFindings = 50

// Preview returns the report that a sync would send about the machine as it is now. It changes nothing.
func (m Member) Preview(ctx context.Context) ([]byte, error) {
	joined, err := m.load()
	if err != nil {
		return nil, err
	}
	return encode(m.report(ctx, &joined, false))
}

func encode(report api.Report) ([]byte, error) {
	content, err := json.MarshalIndent(report, "", "  ")
	return append(content, '\n'), err
}

func (m Member) report(ctx context.Context, joined *membership, mayProve bool) api.Report {
	return m.describe(m.examine(ctx, joined, mayProve), *joined)
}

// examine runs doctor in the home folder, so that the answer is the same whoever starts the
// sync. A proof counts for its agent's version; one that fails is tried again every time.
func (m Member) examine(ctx context.Context, joined *membership, mayProve bool) installer.Report {
	options := installer.DoctorOptions{Dir: m.Home, Findings: m.Client.Findings()}
	var probed, gone sync.Map
	if !joined.LiveProof && !joined.TeamLiveProof {
		joined.Proofs, joined.Unproven = nil, nil
	} else if mayProve {
		options.Live = func(agent, program string) bool {
			if program == "" {
				gone.Store(agent, true)
				return false
			}
			version := cmp.Or(m.AgentVersion(ctx, program), "unknown")
			if version != joined.Proofs[agent].AgentVersion {
				probed.Store(agent, version)
			}
			return version != joined.Proofs[agent].AgentVersion
		}
	}
	report := m.Doctor(ctx, options)
	for agent, version := range probed.Range {
		joined.noteProof(report, agent.(string), version.(string))
	}
	// An agent whose program is gone can never be proven again.
	joined.Unproven = slices.DeleteFunc(joined.Unproven, func(agent string) bool { _, isGone := gone.Load(agent); return isGone })
	// Without this, a report that starts no agent would take a failed proof back.
	for n, agent := range report.Agents {
		if agent.Protected && agent.Proven == installer.NotChecked && slices.Contains(joined.Unproven, agent.ID) {
			report.Protected, agent.Protected, agent.Proven = false, false, installer.NotProven
			agent.Findings = append(agent.Findings, installer.Finding{Level: "error", File: agent.Profile, Cause: "its last live proof failed", Fix: "run `guard sync`, which tries again"})
			report.Agents[n] = agent
		}
	}
	return report
}

func (joined *membership) noteProof(report installer.Report, agent, version string) {
	proven, failed := true, false
	for _, profile := range report.Agents {
		if profile.ID == agent && profile.Proven != installer.Yes {
			proven, failed = false, failed || !profile.Protected
		}
	}
	delete(joined.Proofs, agent)
	if joined.Unproven = slices.DeleteFunc(joined.Unproven, func(id string) bool { return id == agent }); failed {
		joined.Unproven = slices.Sorted(slices.Values(append(joined.Unproven, agent)))
	} else if proven {
		if joined.Proofs == nil {
			joined.Proofs = map[string]api.Proof{}
		}
		joined.Proofs[agent] = api.Proof{AgentVersion: version, Time: report.Time}
	}
}

// describe turns doctor's report into the one that leaves the machine.
func (m Member) describe(found installer.Report, joined membership) api.Report {
	policy := m.Policy("")
	entries, _ := m.Log(time.Now().AddDate(0, 0, -api.CountedDays)) // An unreadable log has no counts.
	counts := guard.CountByRule(entries)
	report := api.Report{
		Report: m.withoutContents(found), Identity: m.identity(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		GuardVersion: cmp.Or(found.Binary.Version, m.Version), PolicyHash: policy.TeamHash, DisabledRules: []string{},
		Rules: counts[:min(len(counts), api.MaxRules)], Proofs: joined.Proofs,
	}
	for _, rule := range policy.Disabled {
		report.DisabledRules = append(report.DisabledRules, rule.ID)
	}
	status, err := m.Status()
	if err != nil {
		// A person's hooks also get the binary and the policy of the install for all users.
		m.System = true
		status, err = m.Status()
	}
	if err == nil {
		// The first two clauses are guard's own words. What follows may quote a file.
		clauses := strings.SplitN(status.Error, ": ", 3)
		status.Error, report.Update = m.Shown(strings.Join(clauses[:min(len(clauses), 2)], ": ")), &status
	}
	return report
}

// withoutContents drops whatever may quote a file or a program's output.
func (m Member) withoutContents(report installer.Report) installer.Report {
	strip := func(findings []installer.Finding) []installer.Finding {
		stripped := []installer.Finding{}
		for _, finding := range findings[:min(len(findings), mostFindings)] {
			stripped = append(stripped, installer.Finding{Level: finding.Level, File: m.Shown(finding.File), Cause: m.Shown(finding.Cause), Fix: m.Shown(finding.Fix)})
		}
		return stripped
	}
	report.Findings, report.OtherProjects = strip(report.Findings), strip(report.OtherProjects)
	report.Agents = append([]installer.AgentReport{}, report.Agents...)
	for n, agent := range report.Agents {
		agent.Profile, agent.Findings, agent.NotProvenReason = m.Shown(agent.Profile), strip(agent.Findings), ""
		report.Agents[n] = agent
	}
	return report
}

func (m Member) identity() api.Identity {
	host, _ := os.Hostname()
	identity := api.Identity{Machine: cmp.Or(host, "unnamed"), User: filepath.Base(m.Home)}
	if account, err := user.Current(); err == nil && account.Username != "" {
		identity.User = account.Username[strings.LastIndex(account.Username, `\`)+1:] // Windows puts the domain first.
	}
	return identity
}
