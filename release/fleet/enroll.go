package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
	"guard/release/internal/transport"
)

const enrollTokenVariable = "GUARD_ENROLL_TOKEN"

var errNoEnrollToken = errors.New("set " + enrollTokenVariable + " to the fleet's enrolment token, and run this again")

// CheckURL refuses an address that no credential may be sent to.
func CheckURL(address string) error {
	_, err := transport.Check(address)
	return err
}

// Enroll trades GUARD_ENROLL_TOKEN for a credential, unless the machine has one that works, and sends a first report.
// If it gets no credential, the failure shows in Findings, and each Sync tries again.
func (m Machine) Enroll(ctx context.Context, address string) (name string, err error) {
	err = CheckURL(address)
	if err != nil {
		return "", err
	}
	unlock, err := m.lock(ctx, syncLock)
	if err != nil {
		return "", err
	}
	defer unlock()
	joined, _ := m.load() // Enrolling is the cure for a damaged file.
	report := m.currentReport(ctx, &joined)
	server := endpoint{url: strings.TrimRight(address, "/"), token: m.Scope.Workstation.Getenv(enrollTokenVariable)}
	err = m.enrollAndSend(ctx, &joined, server, report)
	err = errors.Join(err, m.save(joined))
	if joined.Pending != nil {
		return "", err
	}
	return cmp.Or(joined.Enrolled, report.Identity).Name(), err
}

// retryEnrolment tries joined.Pending again. A token in the environment replaces the stored one.
func (m Machine) retryEnrolment(ctx context.Context, joined *membership, report api.Report) error {
	token := cmp.Or(m.Scope.Workstation.Getenv(enrollTokenVariable), joined.Pending.Token)
	return m.enrollAndSend(ctx, joined, endpoint{url: joined.Pending.URL, token: token}, report)
}

// enrollAndSend gets the report to the server, with a new credential if it needs one.
// It notes the outcome in joined, which the caller saves.
func (m Machine) enrollAndSend(ctx context.Context, joined *membership, server endpoint, report api.Report) error {
	joined.Pending = nil
	// A home folder that was copied to a new machine brings the old machine's credential along.
	enrolledAs := cmp.Or(joined.Enrolled, report.Identity)
	isCopy := server.token != "" && roster.Key(enrolledAs) != roster.Key(report.Identity)
	if joined.URL == server.url && !isCopy {
		err := m.send(ctx, joined, report)
		if !isUnauthorized(err) {
			return err
		}
	}
	joined.FirstName = cmp.Or(joined.FirstName, joined.Enrolled)
	credential, err := requestCredential(ctx, server, api.Enrolment{
		Identity: report.Identity, Replaces: api.Succession(api.Hash(joined.Credential)), FirstName: joined.FirstName,
	})
	if err != nil {
		joined.Pending = &pendingEnrolment{URL: server.url, Failure: err.Error()}
		if !isUnauthorized(err) {
			joined.Pending.Token = server.token
		}
		return err
	}
	joined.URL = server.url
	joined.Credential = credential
	joined.Enrolled = report.Identity
	// The server gives a credential out only once, so it is saved before anything else can fail.
	err = m.save(*joined)
	if err != nil {
		return err
	}
	return m.send(ctx, joined, report)
}

func requestCredential(ctx context.Context, server endpoint, enrolment api.Enrolment) (string, error) {
	if server.token == "" {
		return "", errNoEnrollToken
	}
	body, err := json.Marshal(enrolment)
	if err != nil {
		return "", err
	}
	var enrolled api.Enrolled
	err = server.call(ctx, http.MethodPost, api.EnrollPath, body, &enrolled)
	if err != nil {
		return "", err
	}
	if enrolled.Credential == "" {
		return "", server.notAFleet("gave no credential")
	}
	return enrolled.Credential, nil
}
