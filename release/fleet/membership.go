package fleet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"guard/installer"
	"guard/release/fleet/internal/api"
)

const membershipVersion = 1

// membership is fleet.json, which only its owner can read.
type membership struct {
	Version    int    `json:"version"`
	URL        string `json:"url,omitempty"`
	Credential string `json:"credential,omitempty"`
	// Enrolled is who the credential was given to.
	Enrolled api.Identity `json:"enrolled,omitzero"`
	// Failure is why the last report was not stored, and Rejected says that the credential was the cause.
	Failure  string `json:"failure,omitempty"`
	Rejected bool   `json:"rejected,omitempty"`
	// LiveProof is this machine's choice, and TeamLiveProof the server's.
	LiveProof     bool                 `json:"live_proof,omitempty"`
	TeamLiveProof bool                 `json:"team_live_proof,omitempty"`
	Proofs        map[string]api.Proof `json:"proofs,omitempty"`
	// Unproven are the agents whose last proof failed.
	Unproven []string `json:"unproven,omitempty"`
}

func (m Member) file() string { return filepath.Join(m.Dir(), "fleet.json") }

func (m Member) load() (membership, error) {
	joined := membership{Version: membershipVersion}
	content, err := os.ReadFile(m.file())
	if errors.Is(err, fs.ErrNotExist) {
		return joined, nil
	}
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &joined)
	}
	if err == nil && joined.Version > membershipVersion {
		err = errors.New("a newer guard wrote it")
	}
	if err != nil {
		return membership{Version: membershipVersion}, fmt.Errorf("%s can't be read (%w); enrol again with `guard install --fleet URL`", m.file(), err)
	}
	return joined, nil
}

// save writes nothing when nothing has changed.
func (m Member) save(joined membership) error {
	content, err := json.MarshalIndent(joined, "", "  ")
	if present, _ := os.ReadFile(m.file()); err != nil || bytes.Equal(bytes.TrimSpace(present), content) {
		return err
	}
	return installer.WriteFile(m.file(), append(content, '\n'), 0o600)
}
