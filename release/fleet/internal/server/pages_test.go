package server

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/release/fleet/internal/api"
)

func TestRevokingAndRemovingAskFirstAndThenTell(t *testing.T) {
	f := newFleet(t)
	machine, admin := f.enroll("a"), f.visit()
	f.report(machine, switchedOff)
	f.expect(200, "PUT "+api.RosterPath, adminToken, "Host,Desk\na,desk 4")
	page := "GET /machine?id=" + machine.ID
	admin.sees(200, page, nil, "Roster note</dt><dd>desk 4")
	admin.sees(200, page+"&action=revoke", nil, "Revoke the credential of dev@a?")
	admin.sees(200, page+"&action=remove", nil, "Remove dev@a from the fleet?", "repairs nothing", "a is taken off the roster")
	f.report(machine, switchedOff)

	// The second time is a double click.
	for range 2 {
		admin.sees(200, "POST /machine", url.Values{"id": {machine.ID}, "action": {"revoke"}},
			"Revoked the credential of dev@a.", "disableAllHooks switches the hook off (~/.claude/settings.json); its credential was revoked")
	}
	f.expectStates("a unprotected")
	remove := url.Values{"id": {machine.ID}, "action": {"remove"}}
	for range 2 {
		admin.sees(200, "POST /machine", remove, "Removed dev@a, which was unprotected.", "a was taken off the roster")
	}
	f.visit().sees(200, "POST /machine", remove, "has already been removed")
	f.expect(404, "POST /machine", adminToken, remove.Encode())
	if strings.Contains(admin.sees(200, "GET /", nil), "Removed") {
		t.Error("the result shows on later visits")
	}
}

func TestAFixOnThePageHasTheServersAddress(t *testing.T) {
	f := newFleet(t)
	machine := f.enroll("a")
	f.report(machine, uninstalled)
	f.visit().sees(200, "GET /", nil, "--fleet "+f.URL+"<")
	_, _, header := f.send("POST /login", "", "token="+adminToken, "Referer", "https://tools.example.com/guard/login?next=roster")
	cookie, _, _ := strings.Cut(header.Get("Set-Cookie"), ";")
	behindProxy := visitor{f, cookie}
	behindProxy.sees(200, "GET /machine?id="+machine.ID, nil, "--fleet https://tools.example.com/guard<")
}

func TestSearchFindsIdsAndIgnoresAccents(t *testing.T) {
	f := newFleet(t)
	id := f.enrollAs("josé", "a")
	f.enrollAs("bjorn", "b")
	f.expect(200, "PUT "+api.RosterPath, adminToken, "Host,Name\na,Łukasz Mu\u0308ller")
	for word, want := range map[string]string{
		id: "josé@a", strings.ToUpper(id[:6]): "josé@a", "JOSE": "josé@a", "jose\u0301": "josé@a", "lukasz müller": "josé@a", "Bjørn": "bjorn@b",
	} {
		f.expect(200, "GET /?q="+url.QueryEscape(word), adminToken, nil, "1–1 of 1", want)
	}
}

func TestALoginLeadsToTheLinkAndNeverToAnotherSite(t *testing.T) {
	f := newFleet(t)
	_, _, header := f.send("GET /machine?id=x", "", nil)
	if got := header.Get("Location"); got != "login?next=machine%3Fid%3Dx" {
		t.Error(got)
	}
	for next, want := range map[string]string{
		"machine?id=x": "./machine?id=x", "?state=silent": "./?state=silent", "": "./",
		"//example.com": "./", "https://example.com/": "./", `/\example.com`: "./", "../x": "./", "a/../../b": "./", "javascript:x": "./",
	} {
		_, _, header := f.send("POST /login?next="+url.QueryEscape(next), "", "token="+adminToken)
		if got := header.Get("Location"); got != want {
			t.Errorf("%s leads to %s", next, got)
		}
	}
}

func TestThePagesWarnOfAStoreThatCannotBeWritten(t *testing.T) {
	const warning = "can’t write its store"
	f := newFleet(t)
	admin := f.visit()
	if strings.Contains(admin.sees(200, "GET /", nil), warning) {
		t.Error("a healthy store has the warning")
	}
	err := os.Remove(filepath.Join(f.data, "fleet.db"))
	if err != nil {
		t.Skip(err)
	}
	admin.sees(200, "GET /", nil, warning)
	admin.sees(500, "POST /roster", url.Values{"roster": {"my-text"}}, warning, "my-text")
}

func TestAnUnknownAddressLeadsBack(t *testing.T) {
	f := newFleet(t)
	f.expect(404, "GET /machines", "", nil, "no such page", `<a href="./">`)
	f.expect(404, "GET /machines/a/", "", nil, `href="./../../style.css"`)
}

// A workstation sends its old credential first, and enrols only when that is answered with 401.
func TestBadReportsFromOneAddressHoldUpNoEnrolment(t *testing.T) {
	f := newFleet(t)
	for range 2 * perMinute {
		f.expect(401, "POST "+api.ReportPath, "revoked.credential", "{}", "enrol again")
		f.send("POST "+api.EnrollPath, "guess", "{}")
	}
	f.report(f.enroll("a"))
	f.expectStates("a protected")
}
