package fleet

import (
	"errors"
	"fmt"
	"io/fs"

	"guard/installer"
	"guard/internal/files"
	"guard/release/fleet/internal/api"
)

const membershipVersion = 1

// membership is fleet.json, which only its owner can read.
type membership struct {
	Version    int    `json:"version"`
	URL        string `json:"url,omitempty"`
	Credential string `json:"credential,omitempty"`
	// Enrolled is who the credential was given to, and FirstName who an earlier one was given to first.
	Enrolled  api.Identity `json:"enrolled,omitzero"`
	FirstName api.Identity `json:"first_name,omitzero"`
	// Failure is why the last report was not stored, and Rejected says that the credential was the cause.
	Failure  string `json:"failure,omitempty"`
	Rejected bool   `json:"rejected,omitempty"`
	// Serial is that of the report under way. Between two reports it has no mark.
	Serial api.Serial `json:"serial,omitzero"`
	// UnsentRepairs go into each report until a server with a history has them: no later look would find them.
	UnsentRepairs []installer.Repair `json:"unsent_repairs,omitempty"`
	// LiveProof is this machine's choice, and TeamLiveProof the server's.
	LiveProof     bool                 `json:"live_proof,omitempty"`
	TeamLiveProof bool                 `json:"team_live_proof,omitempty"`
	Proofs        map[string]api.Proof `json:"proofs,omitempty"`
	// Unproven are the agents whose last proof failed.
	Unproven []string          `json:"unproven,omitempty"`
	Pending  *pendingEnrolment `json:"pending,omitempty"`
}

// pendingEnrolment is an enrolment that was asked for and has not succeeded yet.
type pendingEnrolment struct {
	URL string `json:"url"`
	// Token is the enrolment token. It is kept for the scheduled sync, until the server accepts or rejects it.
	Token   string `json:"token,omitempty"`
	Failure string `json:"failure"`
}

func (m Machine) file() string {
	return m.Scope.Workstation.State(m.Scope.System).File("fleet.json")
}

// load returns an empty membership for a machine that is in no fleet, and with an error too.
func (m Machine) load() (membership, error) {
	empty := membership{Version: membershipVersion}
	joined := empty
	err := files.ReadState(m.file(), membershipVersion, &joined)
	if errors.Is(err, fs.ErrNotExist) {
		return empty, nil
	}
	if err != nil {
		return empty, fmt.Errorf("%s can't be read (%w); enrol again with `guard install --fleet URL`", m.file(), err)
	}
	return joined, nil
}

func (m Machine) save(joined membership) error { return files.WriteState(m.file(), joined, 0o600) }
