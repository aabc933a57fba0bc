package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"guard/guard"
	"guard/guard/authoring"
	"guard/installer"
	"guard/internal/textfmt"
	"guard/release"
	"guard/release/fleet/internal/api"
)

// These keep a report within the server's limit.
const (
	maxFindings = 50
	// longestID bounds a rule's id, which a cloned project chooses.
	longestID = 100
)

// Preview returns the report that a sync would send about the machine as it is now. It changes nothing.
func (m Machine) Preview(ctx context.Context) ([]byte, error) {
	joined, err := m.load()
	if err != nil {
		return nil, err
	}
	m.isDryRun = true
	report := m.currentReport(ctx, &joined)
	joined.drawSerial()
	report.Serial = joined.Serial
	return encode(report)
}

func encode(report api.Report) ([]byte, error) {
	content, err := json.MarshalIndent(report, "", "  ")
	return append(content, '\n'), err
}

// send delivers a report to the machine's server, and then its log's events and its accounts' reports.
// It notes the outcome in joined.
func (m Machine) send(ctx context.Context, joined *membership, report api.Report) error {
	report.Serial = m.nextSerial(joined)
	server := endpoint{url: joined.URL, token: joined.Credential}
	receipt, err := postReport(ctx, server, api.ReportPath, report)
	joined.Rejected = isUnauthorized(err)
	joined.UnsentRepairs = report.Repairs
	if err != nil {
		joined.Failure = err.Error()
		return err
	}
	joined.noteStored()
	joined.Failure = ""
	joined.TeamLiveProof = receipt.LiveProof
	if report.Uninstalled {
		return nil
	}
	if receipt.History {
		joined.UnsentRepairs = nil
		log := api.Batch{Identity: report.Identity, Serial: report.Serial, Events: m.wholeLog()}
		err = sendEvents(ctx, server, log, receipt.LastEvent)
	}
	if receipt.Accounts {
		err = errors.Join(err, m.sendAccounts(ctx, server, report))
	}
	return err
}

func postReport(ctx context.Context, server endpoint, path string, report api.Report) (api.Receipt, error) {
	body, err := json.Marshal(report)
	if err != nil {
		return api.Receipt{}, err
	}
	// The pointer tells a real receipt from any other JSON.
	var answer struct {
		api.Receipt
		LiveProof *bool `json:"live_proof"`
	}
	err = server.call(ctx, http.MethodPost, path, body, &answer)
	if err != nil {
		return api.Receipt{}, err
	}
	if answer.LiveProof == nil {
		return api.Receipt{}, server.notAFleet("gave no receipt")
	}
	answer.Receipt.LiveProof = *answer.LiveProof
	return answer.Receipt, nil
}

// currentReport examines the machine without starting any agent.
func (m Machine) currentReport(ctx context.Context, joined *membership) api.Report {
	found := m.examine(ctx, joined)
	return m.withOwnAccount(ctx, m.fleetReport(found, *joined))
}

// fleetReport turns doctor's report into the one that leaves the machine.
func (m Machine) fleetReport(found installer.Report, joined membership) api.Report {
	here := m.Scope.Workstation
	policy := authoring.Describe(here.PolicySources(), "")
	entries, logErr := here.Log(time.Now().UTC().AddDate(0, 0, -api.CountedDays))
	counts := guard.CountByRule(entries)
	found.Repairs = slices.Concat(joined.UnsentRepairs, found.Repairs)
	report := api.Report{
		Report:        m.publicDoctorReport(found),
		Identity:      m.identity(),
		Platform:      runtime.GOOS + "/" + runtime.GOARCH,
		GuardVersion:  cmp.Or(found.Binary.Version, m.Scope.Version),
		PolicyHash:    policy.TeamHash,
		PolicyFetched: release.PolicyFetched(m.Scope),
		PolicyEmpty:   release.PolicyIsEmpty(m.Scope),
		DisabledRules: []string{},
		LiftedRules:   countLifts(found.Lifted),
		Update:        m.publicChannelStatus(),
		Rules:         counts[:min(len(counts), api.MaxRules)],
		Proofs:        joined.Proofs,
	}
	if logErr == nil {
		report.Days = countByDay(entries)
		report.LastHookFailure = lastHookFailure(entries, time.Now())
	}
	for _, rule := range policy.Disabled {
		report.DisabledRules = append(report.DisabledRules, rule.ID)
	}
	return report
}

// countLifts reduces lifts to ids and counts, sorted by id. A file that lifts a rule in two ways counts once.
func countLifts(lifts []authoring.Lift) []api.LiftCount {
	byRule := map[string]api.LiftCount{}
	counted := map[authoring.Lift]bool{}
	for _, lift := range lifts {
		lift = authoring.Lift{Rule: lift.Rule, By: lift.By, File: lift.File}
		if counted[lift] {
			continue
		}
		counted[lift] = true
		count := byRule[lift.Rule]
		count.Rule = lift.Rule
		if lift.By == "user" {
			count.User++
		} else {
			count.Projects++
		}
		byRule[lift.Rule] = count
	}
	maps.DeleteFunc(byRule, func(id string, _ api.LiftCount) bool { return len(id) > longestID })
	byID := func(a, b api.LiftCount) int { return cmp.Compare(a.Rule, b.Rule) }
	counts := slices.SortedFunc(maps.Values(byRule), byID)
	return counts[:min(len(counts), api.MaxRules)]
}

// publicChannelStatus returns nil for a machine without a channel.
func (m Machine) publicChannelStatus() *release.Status {
	subscriber := m.subscriber()
	status, err := subscriber.Status()
	if err != nil {
		// A person's hooks also get the binary and the policy of the install for all users.
		subscriber.Scope.System = true
		status, err = subscriber.Status()
	}
	if err != nil {
		return nil
	}
	status.Error = m.hideHome(status.PublicError)
	status.PublicError = ""
	return &status
}

// publicDoctorReport drops whatever may quote a file or a program's output.
func (m Machine) publicDoctorReport(report installer.Report) installer.Report {
	report.Lifted = nil
	report.Exceptions = publicExceptions(report.Exceptions)
	report.Findings = m.publicFindings(slices.DeleteFunc(slices.Clone(report.Findings), isCommandsNotice))
	report.OtherProjects = m.publicFindings(report.OtherProjects)
	report.Repairs = m.publicRepairs(report.Repairs, report.Time)
	room := gapsPerProfile(report.Agents)
	agents := []installer.AgentReport{}
	for _, agent := range report.Agents {
		agent.Profile = m.hideHome(agent.Profile)
		agent.Findings = m.publicFindings(agent.Findings)
		agent.NotProvenReason = ""
		agent.UnreadTranscript = ""
		agent.CoverageUnknown = m.hideHome(agent.CoverageUnknown)
		agent.Gaps = m.publicGaps(agent.Gaps, room)
		agents = append(agents, agent)
	}
	report.Agents = agents
	return report
}

// publicExceptions keeps those that apply to this account in every folder, without the names in them.
func publicExceptions(exceptions []authoring.Exception) (public []authoring.Exception) {
	for _, exception := range exceptions {
		if exception.ForAccount && !exception.IsProjects() && len(public) < api.MaxExceptions {
			exception.Who, exception.NotWho = nil, nil
			public = append(public, exception)
		}
	}
	return public
}

// publicFindings copies the fields that may leave the machine, so a field that is added later stays private.
func (m Machine) publicFindings(findings []installer.Finding) []installer.Finding {
	public := []installer.Finding{}
	for _, finding := range findings[:min(len(findings), maxFindings)] {
		public = append(public, installer.Finding{
			Level: finding.Level,
			File:  m.hideHome(finding.File),
			Cause: m.hideHome(finding.Cause),
			Fix:   m.hideHome(finding.Fix),
		})
	}
	return public
}

func (m Machine) hideHome(text string) string {
	return textfmt.ShortenHome(m.Scope.Workstation.Home, text)
}

func (m Machine) identity() api.Identity {
	host, _ := os.Hostname()
	identity := api.Identity{Machine: cmp.Or(host, "unnamed"), User: filepath.Base(m.Scope.Workstation.Home)}
	account, err := user.Current()
	if err == nil && account.Username != "" {
		// Windows puts the domain first, as in DOMAIN\login.
		identity.User = account.Username[strings.LastIndex(account.Username, `\`)+1:]
	}
	return identity
}
