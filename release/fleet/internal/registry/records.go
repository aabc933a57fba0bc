package registry

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

// record is one enrolment.
type record struct {
	ID string `json:"id"`
	// Identity is fixed at enrolment, so that a report can't pass for another machine's.
	api.Identity
	// FirstName is the name under which its log was first sent, if that is another: before a rename, or its image's.
	FirstName api.Identity `json:"first_name,omitzero"`
	// CredentialHash is empty once the credential is revoked.
	CredentialHash string    `json:"credential_sha256,omitempty"`
	Enrolled       time.Time `json:"enrolled"`
	Received       time.Time `json:"received,omitzero"`
	// CloneOf is the id that a clone's credential was given to.
	// Host is that of the install that reports for an account.
	CloneOf string `json:"clone_of,omitempty"`
	Host    string `json:"host,omitempty"`
	// Serial is that of the latest report.
	Serial api.Serial `json:"serial,omitzero"`
	// Updated is when a report last showed another version or policy than the one before.
	Updated time.Time `json:"updated,omitzero"`
	Latest  digest    `json:"latest"`
	// LastEvent is the id of the last event that came from its log.
	LastEvent string `json:"last_event,omitempty"`
	timelineEnd
}

// timelineEnd is what a machine's state depends on of its history.
type timelineEnd struct {
	LastChange api.Change `json:"last_change,omitzero"`
	// HasProtection is set from when it is protected or outdated until LostProtection, when it is unprotected.
	HasProtection  bool      `json:"has_protection,omitempty"`
	LostProtection time.Time `json:"lost_protection,omitzero"`
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

func (m *record) firstName() api.Identity { return cmp.Or(m.FirstName, m.Identity) }

// eventID is the same whenever an entry of the log or a gap is sent: also after a removal, a rename or cloning.
func (m *record) eventID(sent string) string { return api.Hash(roster.Key(m.firstName()))[:12] + sent }

func (m *record) stored() put { return encoded(machinesBucket, m.ID, m) }

// records are the enrolled machines, in memory. The store's lock guards them.
type records struct {
	byID map[string]*record
	// named holds the ids that each user@machine has enrolled under.
	named map[string][]string
	// clones and accounts hold ids by their records' CloneOf and Host.
	clones, accounts map[string][]string
	holders          policyHolders
	// witnessed is the latest time that both a machine's clock and the server's have reached.
	witnessed time.Time
}

func (r *records) load(tx *bolt.Tx) error {
	*r = records{
		byID:     map[string]*record{},
		named:    map[string][]string{},
		clones:   map[string][]string{},
		accounts: map[string][]string{},
		holders:  newPolicyHolders(),
	}
	return tx.Bucket([]byte(machinesBucket)).ForEach(func(_, stored []byte) error {
		var machine record
		err := json.Unmarshal(stored, &machine)
		restoreCoverage(tx, &machine)
		r.keep(&machine)
		return err
	})
}

func (r *records) keep(machine *record) {
	r.byID[machine.ID] = machine
	r.holders.note(machine)
	key := roster.Key(machine.Identity)
	r.named[key] = append(r.named[key], machine.ID)
	if machine.CloneOf != "" {
		r.clones[machine.CloneOf] = append(r.clones[machine.CloneOf], machine.ID)
	}
	if machine.Host != "" {
		r.accounts[machine.Host] = append(r.accounts[machine.Host], machine.ID)
	}
}

// forget undoes keep.
func (r *records) forget(machine *record) {
	delete(r.byID, machine.ID)
	r.holders.forget(machine.ID)
	unlist := func(index map[string][]string, key string) {
		index[key] = slices.DeleteFunc(index[key], func(id string) bool { return id == machine.ID })
	}
	unlist(r.named, roster.Key(machine.Identity))
	unlist(r.clones, machine.CloneOf)
	unlist(r.accounts, machine.Host)
}
