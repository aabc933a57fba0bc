package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"guard/installer"
	"guard/release/fleet/internal/api"
)

// accountTimeout keeps one account's hung agent or home folder from holding up the others' reports.
const accountTimeout = 2 * time.Minute

// maxExamination has room for a report and for a full log.
const maxExamination = api.MaxReport + 8<<20

// examination is what an account tells the install for all users, which itself opens none of the account's files.
type examination struct {
	api.Report
	Events []api.LoggedEvent `json:"events,omitempty"`
}

var errNoReport = errors.New("guard gave no report as that account")

// AccountFlag has `guard sync` print what ExamineAccount returns.
const AccountFlag = "examine-account"

// ExamineAccount returns what the install for all users sends for this account. It repairs nothing,
// but unlike Preview it keeps what it has learnt, so that the next hour's run need not read every transcript again.
func (m Machine) ExamineAccount(ctx context.Context) ([]byte, error) {
	// An account with an install of its own asks in its own sync, which knows its PATH.
	if !m.Scope.Installed() {
		m.Scope.Doctor().AskVersions(ctx, false)
	}
	joined, _ := m.load() // The account's own membership adds only its proofs.
	return json.Marshal(examination{Report: m.currentReport(ctx, &joined), Events: m.wholeLog()})
}

// withOwnAccount puts root's own agents into the report of the install for all users, which has root's name.
func (m Machine) withOwnAccount(ctx context.Context, report api.Report) api.Report {
	for _, account := range m.Scope.Accounts() {
		if account.Name != report.User {
			continue
		}
		own, usesAgent := m.accountReport(ctx, account)
		if !usesAgent {
			continue
		}
		isOwn := func(agent installer.AgentReport) bool {
			isSame := func(other installer.AgentReport) bool { return other.ID == agent.ID }
			return slices.ContainsFunc(own.Agents, isSame)
		}
		report.Agents = append(slices.DeleteFunc(report.Agents, isOwn), own.Agents...)
		report.OtherProjects = append(report.OtherProjects, own.OtherProjects...)
		if !own.Protected {
			report.Protected = false
			report.Findings = append(report.Findings, own.Findings...)
		}
	}
	return report
}

// sendAccounts reports for each other account that uses an agent, once the install's own report has been stored.
func (m Machine) sendAccounts(ctx context.Context, server endpoint, own api.Report) (err error) {
	for _, account := range m.Scope.Accounts() {
		if account.Name == own.User {
			continue
		}
		found, usesAgent := m.accountReport(ctx, account)
		if ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		if !usesAgent {
			continue
		}
		failure := sendAccount(ctx, server, own, account.Name, found)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("for the account %s: %w", account.Name, failure))
		}
	}
	return err
}

// sendAccount sends an account's report and then its log. The account could have written anything,
// so root says whose they are.
func sendAccount(ctx context.Context, server endpoint, own api.Report, name string, found examination) error {
	report := found.Report
	report.Identity = api.Identity{Machine: own.Machine, User: name}
	report.Serial = own.Serial
	report.Uninstalled = false
	receipt, err := postReport(ctx, server, api.AccountReportPath, report)
	if err != nil {
		return err
	}
	log := api.Batch{Identity: own.Identity, Serial: own.Serial, Account: name, Events: found.Events}
	return sendEvents(ctx, server, log, receipt.LastEvent)
}

// accountReport returns what a sync by the account would send. One that can't be examined is unprotected.
func (m Machine) accountReport(ctx context.Context, account installer.Account) (found examination, usesAgent bool) {
	ctx, cancel := context.WithTimeout(ctx, accountTimeout)
	defer cancel()
	output, err := m.examineAs(ctx, account)
	if err == nil && (json.Unmarshal(output, &found) != nil || found.Check() != nil) {
		err = errNoReport
	}
	if err == nil {
		return found, len(found.Agents) > 0
	}
	report := api.Report{GuardVersion: m.Scope.Version}
	report.Version = 1
	report.Time = time.Now().UTC().Truncate(time.Second)
	report.Findings = []installer.Finding{{
		Level: "error",
		Cause: "the install for all users could not examine this account: " + err.Error(),
		Fix:   "run `guard doctor` there as that account, and check that it owns its home folder",
	}}
	return examination{Report: report}, true
}

// examineAs returns no error that quotes a file or an output, since the error leaves the machine.
func (m Machine) examineAs(ctx context.Context, account installer.Account) ([]byte, error) {
	if !account.IsRoot() {
		return m.Scope.RunAs(ctx, account, maxExamination, "sync", "--"+AccountFlag)
	}
	scope, err := m.Scope.AsRoot(account)
	if err != nil {
		return nil, err
	}
	output, err := Machine{Scope: scope}.ExamineAccount(ctx)
	if err != nil {
		return nil, errNoReport
	}
	return output, ctx.Err()
}
