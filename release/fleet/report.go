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
	var probed sync.Map
	if !joined.LiveProof && !joined.TeamLiveProof {
		clear(joined.Proofs)
	} else if mayProve {
		options.Live = func(agent, program string) bool {
			if program == "" {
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
		id := agent.(string)
		if slices.ContainsFunc(report.Agents, func(profile installer.AgentReport) bool { return profile.ID == id && profile.Proven != installer.Yes }) {
			delete(joined.Proofs, id)
		} else {
			joined.Proofs[id] = api.Proof{AgentVersion: version.(string), Time: report.Time}
		}
	}
	return report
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
