// Package fleet keeps a workstation protected without anyone's attention, and shows a team which of its machines are.
//
// Reports are the machines' own word: they reveal drift and accidents, not an owner who lies.
package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"guard/installer"
	"guard/release"
	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
	"guard/release/internal/transport"
)

const (
	// syncLock keeps a sync from undoing an uninstall, or from running twice.
	syncLock = "sync"
	// updateLock is the one that package release takes.
	updateLock   = "update"
	lockPatience = 5 * time.Minute
)

// Member is a workstation's side of the fleet. It works without a server too, as self-repair.
type Member struct{ release.Client }

// lock waits for the named lock, or until ctx ends.
func (m Member) lock(ctx context.Context, name string) (unlock func(), err error) {
	type outcome struct {
		unlock func()
		err    error
	}
	taken := make(chan outcome)
	go func() {
		unlock, err := m.Lock(name, lockPatience)
		select {
		case taken <- outcome{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case result := <-taken:
		return result.unlock, result.err
	case <-ctx.Done():
		return nil, fmt.Errorf("interrupted while waiting for another guard's %s", name)
	}
}

// URL is the address of the server that this machine reports to, or "".
func (m Member) URL() string {
	joined, _ := m.load()
	return joined.URL
}

// CheckURL refuses an address that no credential may be sent to.
func CheckURL(address string) error {
	_, err := transport.Check(address)
	return err
}

// Enroll trades GUARD_ENROLL_TOKEN for a credential, unless the machine has one that works, and sends a first report.
func (m Member) Enroll(ctx context.Context, address string) (name string, err error) {
	unlock, err := m.lock(ctx, syncLock)
	if err != nil {
		return "", err
	}
	defer unlock()
	joined, _ := m.load() // Enrolling is the cure for a damaged file.
	report := m.report(ctx, &joined, false)
	token := m.Getenv("GUARD_ENROLL_TOKEN")
	// A home folder that was copied to a new machine brings the old one's credential along.
	enrolledAs := cmp.Or(joined.Enrolled, report.Identity)
	isCopy := token != "" && roster.Key(enrolledAs) != roster.Key(report.Identity)
	if address = strings.TrimRight(address, "/"); joined.URL == address && !isCopy {
		if err := m.send(ctx, &joined, report); !isUnauthorized(err) {
			return enrolledAs.Name(), errors.Join(err, m.save(joined))
		}
	}
	if token == "" {
		return "", errors.New("set GUARD_ENROLL_TOKEN to the fleet's enrolment token, and run this again")
	}
	enrolment, err := json.Marshal(api.Enrolment{Identity: report.Identity, Replaces: api.Succession(api.Hash(joined.Credential))})
	if err != nil {
		return "", err
	}
	server := endpoint{address, token}
	var enrolled api.Enrolled
	if err := server.call(ctx, http.MethodPost, api.EnrollPath, enrolment, &enrolled); err != nil {
		return "", err
	} else if enrolled.Credential == "" {
		return "", server.notAFleet("gave no credential")
	}
	joined.URL, joined.Credential, joined.Enrolled = address, enrolled.Credential, report.Identity
	if err := m.save(joined); err != nil {
		return "", err
	}
	err = m.send(ctx, &joined, report)
	return report.Name(), errors.Join(err, m.save(joined))
}

// SetLiveProof says whether a sync starts each agent whose version has changed, to prove the hook.
func (m Member) SetLiveProof(on bool) error {
	unlock, err := m.Lock(syncLock, lockPatience)
	if err != nil {
		return err
	}
	defer unlock()
	joined, err := m.load()
	if err != nil {
		return err
	}
	joined.LiveProof = on
	return m.save(joined)
}

// send notes the outcome in joined.
func (m Member) send(ctx context.Context, joined *membership, report api.Report) error {
	body, err := encode(report)
	var receipt struct {
		LiveProof *bool `json:"live_proof"`
	}
	server := endpoint{joined.URL, joined.Credential}
	if err == nil {
		err = server.call(ctx, http.MethodPost, api.ReportPath, body, &receipt)
	}
	if err == nil && receipt.LiveProof == nil {
		err = server.notAFleet("gave no receipt")
	}
	if joined.Rejected = isUnauthorized(err); err != nil {
		joined.Failure = err.Error()
		return err
	}
	joined.Failure, joined.TeamLiveProof = "", *receipt.LiveProof
	return nil
}

// Findings adds to the channel's findings whether reports are getting through.
func (m Member) Findings() []installer.Finding {
	findings := m.Client.Findings()
	joined, err := m.load()
	if err != nil {
		joined.URL, joined.Failure = m.file(), err.Error()
	}
	if joined.Failure == "" {
		return findings
	}
	fix := "run `guard sync`"
	if err != nil || joined.Rejected {
		fix = "set GUARD_ENROLL_TOKEN, and run `guard install --fleet " + cmp.Or(m.URL(), "URL") + "`"
	}
	return append(findings, installer.Finding{Level: "warning", File: joined.URL, Cause: "the last report did not reach the fleet", Detail: joined.Failure, Fix: fix})
}

// Uninstall is the installer's, followed by a last report. unreported says why that one was not stored.
func (m Member) Uninstall(ctx context.Context) (changes []installer.Change, unreported, err error) {
	if m.Installed() {
		// Either would put the binary and the hooks back.
		for _, name := range []string{syncLock, updateLock} {
			unlock, err := m.lock(ctx, name)
			if err != nil {
				return nil, nil, err
			}
			defer unlock()
		}
	}
	joined, unreported := m.load()
	if joined.URL == "" {
		changes, err = m.Installer.Uninstall()
		return changes, unreported, err
	}
	// The policy and the channel's state are about to go.
	last := m.describe(installer.Report{Version: 1, Time: time.Now().UTC().Truncate(time.Second)}, joined)
	if changes, err = m.Installer.Uninstall(); m.Installed() {
		last = m.report(ctx, &joined, false)
	} else {
		last.Uninstalled = true
	}
	return changes, m.send(ctx, &joined, last), err
}
