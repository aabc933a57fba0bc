package server

import (
	"strings"
	"testing"

	"guard/release/fleet/internal/api"
)

func TestThePagesOfARetiredMachineSayWhatIsTrue(t *testing.T) {
	f := newFleet(t)
	f.expect(200, "GET /", adminToken, nil, "enroll-token")
	f.expect(200, "PUT "+api.RosterPath, adminToken, "bob@example.com")
	id := f.enrollAs("bob", "old")
	f.check(f.machines.Machines.Revoke(id))
	if page := f.expect(200, "GET /machine?id="+id, adminToken, nil); strings.Contains(page, "action=revoke") {
		t.Error("a revoked machine can be revoked")
	}
	f.check(f.machines.Machines.Remove(id))
	f.expect(404, "GET /machine?action=remove&id="+id, adminToken, nil, "It has been removed")
	f.expect(200, "GET /", adminToken, nil, "matches no enrolled machine")
}
