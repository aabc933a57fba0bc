package server

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/release/fleet/internal/api"
)

func TestEachTokenOpensOnlyItsOwnRoutes(t *testing.T) {
	f := newFleet(t)
	machine := f.enroll("a")
	for _, route := range []string{
		"GET " + api.StatusPath, "GET " + api.MachinesPath + "a", "DELETE " + api.MachinesPath + "a", "POST " + api.MachinesPath + "a/revoke",
		"GET " + api.RosterPath, "PUT " + api.RosterPath, "DELETE " + api.RosterPath, "GET " + api.BackupPath, "GET /metrics",
	} {
		for _, token := range []string{"", enrollToken, machine.Credential} {
			f.expect(401, route, token, nil, "GUARD_ADMIN_TOKEN")
		}
	}
	for _, route := range []string{"GET /", "GET /machine?id=a", "POST /machine", "GET /roster", "POST /roster"} {
		f.expect(303, route, "", nil)
		f.expect(401, route, enrollToken, nil)
	}
	for _, token := range []string{"", adminToken, enrollToken, machine.ID, machine.ID + ".", machine.Credential + "x"} {
		f.expect(401, "POST "+api.ReportPath, token, "{}", "enrol again")
	}
	f.expect(401, "POST "+api.EnrollPath, adminToken, "{}", "GUARD_ENROLL_TOKEN")
	f.expect(200, "GET /healthz", "", nil, "ok")
	if _, secret, _ := strings.Cut(machine.Credential, "."); f.storeHolds(secret) || !f.storeHolds(machine.ID) {
		t.Error("the store holds the credential itself")
	}
}

func TestOneMachineCannotSpeakForAnother(t *testing.T) {
	f := newFleet(t)
	victim := f.enroll("a")
	f.report(victim, switchedOff)
	f.report(f.enroll("b"), func(r *api.Report) { r.Machine = "a" })
	twin := f.enroll("a")
	f.report(twin)
	f.expectStates("a unprotected, a protected, b protected")
	f.expect(409, "DELETE "+api.MachinesPath+"a", adminToken, nil, victim.ID, twin.ID)

	f.expect(200, "POST "+api.MachinesPath+twin.ID+"/revoke", adminToken, nil)
	f.expect(401, "POST "+api.ReportPath, twin.Credential, "{}", "revoked")
	f.expectStates("a unprotected, a silent, b protected")
	if again := f.enroll("a"); again.ID != twin.ID || again.Credential == twin.Credential {
		t.Errorf("%v does not take the place of %v", again, twin)
	}
	f.expectStates("a unprotected, a never seen, b protected")
	f.report(victim, uninstalled)
	f.expect(401, "POST "+api.ReportPath, victim.Credential, "{}")
}

func TestACopiedCredentialCoversUpNoFault(t *testing.T) {
	f := newFleet(t)
	machine, fromCopy := f.enroll("a"), func(r *api.Report) { r.Machine = "copy" }
	f.report(machine, switchedOff)
	f.expect(409, "POST "+api.ReportPath, machine.Credential, `{"version":1,"machine":"copy","user":"dev","protected":true,"agents":[{"protected":true}]}`, "copied home folder")
	f.expectStates("a unprotected")
	f.wait(3 * time.Hour)
	f.report(machine, fromCopy)
	f.expect(200, "GET "+api.StatusPath, adminToken, nil, `"state":"protected","cause":"its last report came from dev@copy"`)
}

func TestBadRequestsGetAClearRefusal(t *testing.T) {
	f := newFleet(t)
	credential, report := f.enroll("a").Credential, "POST "+api.ReportPath
	for _, body := range []string{
		"", "{", "[]", "null", "{}", `{"version":"1"}`, `{"version":1,"machine":"a"}x`, strings.Repeat("[", 100_000),
		`{"version":1,"machine":"a","rules":[{"stops":-1}]}`, `{"version":1,"machine":"a","rules":[` + strings.Repeat("{},", api.MaxRules) + `{}]}`,
		`{"version":1,"machine":"a","update":{"checked":"2026-01-01T00:00:00+24:00"}}`,
	} {
		f.expect(400, report, credential, body, `"error":"th`)
	}
	f.expect(413, report, credential, strings.Repeat(" ", api.MaxReport+1), "256 KiB")
	f.expect(405, "GET "+api.ReportPath, credential, nil)
	f.expect(400, "POST "+api.EnrollPath, enrollToken, api.Identity{Machine: "a\x1b[2J", User: "dev"}, "control characters")
	f.expectStates("a never seen")
	f.expect(200, report, credential, `{"version":2,"machine":"a","from_a_later_release":true}`)
}

func TestAFloodHoldsUpNobodyElse(t *testing.T) {
	f := newFleet(t)
	noisy := f.enroll("noisy")
	for range perMinute {
		f.report(noisy)
		f.expect(401, "GET /metrics", "guess", nil)
	}
	f.expect(429, "POST "+api.ReportPath, noisy.Credential, "{}", "60 a minute")
	f.expect(429, "POST /login", "", "token=guess", "60 a minute")
	f.report(f.enroll("other"))
	f.expectStates("noisy protected, other protected")
}

func TestASessionEndsAndNoOtherSiteCanUseIt(t *testing.T) {
	f := newFleet(t)
	f.report(f.enroll("a"))
	_, _, header := f.send("POST /login", "", "token="+adminToken, "X-Forwarded-Proto", "https")
	cookie, flags, _ := strings.Cut(header.Get("Set-Cookie"), ";")
	if !strings.Contains(flags, "HttpOnly; Secure; SameSite") || strings.Contains(cookie, adminToken) {
		t.Error(cookie, flags)
	}
	for _, step := range []struct {
		route, site string
		want        int
	}{{"GET /", "none", 200}, {"POST /machine", "cross-site", 403}, {"POST /logout", "same-origin", 303}, {"GET /", "none", 303}} {
		if status, _, _ := f.send(step.route, "", "action=remove&id=a", "Cookie", cookie, "Sec-Fetch-Site", step.site); status != step.want {
			t.Errorf("%+v: got %d", step, status)
		}
	}
	f.expectStates("a protected")
}

func TestTheChannelServesPublishedFilesOnly(t *testing.T) {
	f := newFleet(t)
	f.publish(100)
	f.check(os.WriteFile(filepath.Join(f.channel.Dir, "signing.key"), []byte("secret"), 0o600))
	f.expect(200, "GET /channel/manifest.json", "", nil, "1.1.0")
	for _, name := range []string{"signing.key", "", "guard_missing", "guard_%2F..%2Fsigning.key"} {
		f.expect(404, "GET /channel/"+name, "", nil)
	}
	f.channel.Token = "private"
	f.expect(401, "GET /channel/manifest.json", "", nil, "GUARD_CHANNEL_TOKEN")
	f.expect(200, "GET /channel/manifest.json", "private", nil)
}
