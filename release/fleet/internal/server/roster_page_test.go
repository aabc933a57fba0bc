package server

import (
	"html"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

// visitor is a browser's session, without the browser.
type visitor struct {
	*testFleet
	cookie string
}

func (f *testFleet) visit() *visitor {
	v := &visitor{testFleet: f}
	v.sees(200, "POST /login", url.Values{"token": {adminToken}})
	return v
}

// sees follows redirects, and returns the page's source.
func (v *visitor) sees(want int, route string, form url.Values, texts ...string) string {
	v.Helper()
	status, page, header := v.send(route, "", form.Encode(), "Cookie", v.cookie)
	if cookie := header.Get("Set-Cookie"); cookie != "" {
		v.cookie, _, _ = strings.Cut(cookie, ";")
	}
	if status == 303 {
		return v.sees(want, "GET /"+strings.TrimPrefix(header.Get("Location"), "./"), nil, texts...)
	}
	for _, text := range append(texts, "") {
		if status != want || !strings.Contains(html.UnescapeString(page), text) {
			v.Fatalf("%s: want %d and %q, got %d: %s", route, want, text, status, page)
		}
	}
	return page
}

var rosterFields = regexp.MustCompile(`(?s)name="revision" value="(\w*)".*?<textarea[^>]*>\n(.*?)</textarea>`)

// formIn returns what a browser sends for a roster page.
func formIn(page string) url.Values {
	fields := rosterFields.FindStringSubmatch(page)
	return url.Values{"revision": {fields[1]}, "roster": {strings.ReplaceAll(html.UnescapeString(fields[2]), "\n", "\r\n")}}
}

func (v *visitor) openRoster() url.Values { return formIn(v.sees(200, "GET /roster", nil)) }

func (f *testFleet) enrollAs(user, machine string) (id string) {
	enrolled, err := f.machines.Intake.Enroll(api.Enrolment{Identity: api.Identity{Machine: machine, User: user}})
	f.check(err)
	f.names.Store(enrolled.ID, machine)
	f.report(enrolled, func(r *api.Report) { r.User = user })
	return enrolled.ID
}

func randomList(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	name := func() string {
		return pick("", "", "", "", `CORP\`, "ann@", "@", "sep=", "#", "-", "- ", "mailto:") +
			pick("web", "WEB", "lab", "bob", "José", "開発機", "machine", "user", "note", "email", "o'neil", "a&amp;b", "N/A") +
			pick("", "", "", "-1", ".local", "@example.com", "@eu.example.com", "@lab", "@")
	}
	note := func() string {
		return pick("", "Ann Lee", `13" screen`, "\"a,\r\n\tb\"", `"""x"""`, "</textarea>", "\x1b[2J", "# 4", "```", "a|b;c", "\u202Ex", "--fleet URL", "note", name(),
			`"Lee, Ann" <ann@example.com>`, `a, "b" <b@example.com>`)
	}
	separator := pick("\t", ",", ";")
	heading := pick("", "Email", "Host", "machine,user,note", "User,Host", "Host,Work email", "Asset,Owner", "Name", "Login,Email")
	lines := []string{strings.ReplaceAll(heading, ",", separator)}
	for range 1 + random.IntN(6) {
		lines = append(lines, strings.Join([]string{name(), pick(name(), name(), ""), note(), note()}[:1+random.IntN(4)], separator))
	}
	return strings.Join(lines, pick("\n", "\r\n"))
}

func TestAnyRosterSavedAgainFromThePageIsTheSame(t *testing.T) {
	f, random := newFleet(t), rand.New(rand.NewPCG(15, 1))
	admin, accepted := f.visit(), 0
	for range 50_000 {
		list := randomList(random)
		first, err := roster.Parse([]byte(list))
		if err != nil || len(first.Entries) == 0 {
			continue
		}
		again, err := roster.Parse([]byte(roster.Format(first.Entries)))
		if err != nil || !slices.Equal(again.Entries, first.Entries) {
			t.Fatalf("%q\nwas %q\nis  %q, %v", list, first.Entries, again.Entries, err)
		}
		// Each save waits for the disk, so only a sample goes through the server.
		accepted++
		if accepted%100 == 0 {
			f.expect(200, "PUT "+api.RosterPath, adminToken, list)
			admin.sees(200, "POST /roster", admin.openRoster(), "Added: nobody. Taken off: nobody.")
			if got := f.machines.Roster.Entries(); !slices.Equal(got, first.Entries) {
				t.Fatalf("%q\nwas %q\nis  %q", list, first.Entries, got)
			}
		}
	}
	if accepted < 10_000 {
		t.Errorf("only %d lists were accepted", accepted)
	}
}

func TestCorrectingOneAddressChangesOnlyThatRow(t *testing.T) {
	f := newFleet(t)
	f.enrollAs("ann", "a")
	f.enrollAs("bob", "b")
	admin := f.visit()
	admin.sees(200, "POST /roster", url.Values{"roster": {"Name\tEmail\nAnn Lee\tann@example.com\nBob Ray\tbbo@example.com"}},
		"2 of 3 machines", `Took a mail address from the column "Email" in 2 rows.`)
	form := admin.openRoster()
	form.Set("roster", strings.Replace(form.Get("roster"), "bbo", "bob", 1))
	for range 2 {
		admin.sees(200, "POST /roster", form, "All 2 machines are protected", "Added: bob@example.com. Taken off: bbo@example.com.")
	}
}

func TestEveryoneOnASharedHostOrWithoutOneIsExpected(t *testing.T) {
	f := newFleet(t)
	f.enrollAs("ann@example.com", "lab")
	f.expect(200, "PUT "+api.RosterPath, adminToken, "Email,Host\nann@example.com,lab\nbob@example.com,lab\ncy@example.com,N/A\ndi@example.com,N/A")
	f.expectStates("cy@example.com never seen, di@example.com never seen, bob@lab never seen, ann@example.com@lab protected")
}

func TestAPersonOutlastsTheirLaptop(t *testing.T) {
	for list, person := range map[string]string{
		"Email\nbob@example.com": "bob@example.com",
		"bob@example.com":        "bob@example.com",
		"bob":                    "bob",
		"Host,Team,Email\nold,Web,bob@example.com":          "bob@example.com",
		"Host,User\nold,CORP\\bob":                          `CORP\bob`,
		"Host,Email\nold,bob@example.com\n,bob@example.com": "bob@example.com",
	} {
		f := newFleet(t)
		f.expect(200, "PUT "+api.RosterPath, adminToken, list)
		f.expect(200, "DELETE "+api.MachinesPath+f.enrollAs("bob", "old"), adminToken, nil)
		f.stop()
		f.start()
		f.expectStates(person + " never seen")
		f.enrollAs("bob", "new")
		f.expectStates("bob@new protected")
	}
}

func TestEveryCommandAndTheSearchKnowAPersonsNames(t *testing.T) {
	f := newFleet(t)
	f.enrollAs("ann", "laptop")
	f.enrollAs("bob", "desk")
	f.expect(200, "PUT "+api.RosterPath, adminToken, "ann@example.com")
	for _, name := range []string{"ann", "Ann@example.com", "ann@laptop"} {
		f.expect(200, "GET "+api.MachinesPath+name, adminToken, nil, `"machine":"laptop"`)
		f.expect(200, "GET /?q="+url.QueryEscape(name), adminToken, nil, "1–1 of 1", "ann@laptop")
	}
	f.expect(200, "DELETE "+api.MachinesPath+"ann@example.com", adminToken, nil)
	f.expect(404, "DELETE "+api.MachinesPath+"ann@example.com", adminToken, nil, "is a person", "ann@laptop")
	f.expectStates("bob@desk protected, ann@laptop protected")
}

func TestALeaverGoesByLoginOrByAddress(t *testing.T) {
	f := newFleet(t)
	f.expect(200, "PUT "+api.RosterPath, adminToken, "ann@example.com\nbob\ncy@example.com")
	f.expect(200, "DELETE "+api.MachinesPath+"Ann", adminToken, nil)
	f.expect(200, "DELETE "+api.MachinesPath+"bob@example.com", adminToken, nil)
	f.expect(404, "DELETE "+api.MachinesPath+"cy@partner.com", adminToken, nil)
	f.expectStates("cy@example.com never seen")
}

func TestAStaleFormOverwritesNothingAndLosesNothing(t *testing.T) {
	f := newFleet(t)
	f.expect(200, "PUT "+api.RosterPath, adminToken, "a")
	admin := f.visit()
	form := admin.openRoster()
	form.Set("roster", form.Get("roster")+"mine")
	f.expect(200, "PUT "+api.RosterPath, adminToken, "a\ntheirs")
	f.stop()
	f.start()

	page := admin.sees(401, "POST /roster", form, "Your login has ended", "mine")
	if strings.Contains(page, "theirs") {
		t.Error("the roster is shown without a login")
	}
	form = formIn(page)
	form.Set("token", "guess")
	admin.sees(401, "POST /roster", form, "not the admin token", "mine")
	form.Set("token", adminToken)
	page = admin.sees(409, "POST /roster", form, "has changed since", "Added: mine. Taken off: theirs.")
	f.expectStates("a never seen, theirs never seen")
	admin.sees(200, "POST /roster", formIn(page), "Saved the roster")
	f.expectStates("a never seen, mine never seen")
}

func TestThePageEmptiesTheRosterOnlyOnPurpose(t *testing.T) {
	f := newFleet(t)
	admin := f.visit()
	stale := admin.openRoster().Get("revision")
	f.expect(200, "PUT "+api.RosterPath, adminToken, "a\nb")
	admin.sees(400, "POST /roster", url.Values{"roster": {" "}}, "use “Empty the roster”")
	admin.sees(200, "GET /roster?action=empty", nil, "It has 2 names")
	admin.sees(409, "POST /roster", url.Values{"action": {"empty"}, "revision": {stale}}, "has changed since")
	f.expectStates("a never seen, b never seen")
	form := url.Values{"action": {"empty"}, "revision": admin.openRoster()["revision"]}
	for range 2 {
		admin.sees(200, "POST /roster", form, "Emptied the roster, which had 2 names.")
	}
	f.expectStates("")
}

func TestASaveFirstShowsHowEachRowWasUnderstood(t *testing.T) {
	f := newFleet(t)
	f.enrollAs("ann", "laptop")
	admin := f.visit()
	previewed := regexp.MustCompile(`name="previewed" value="(\w*)"`)
	form, page := admin.openRoster(), admin.sees(200, "GET /roster", nil)
	// The second text is a correction, which is shown in its turn.
	for _, text := range []string{"ann@example.com\r\nbbo@desk", "ann@example.com\r\nbob@desk"} {
		form.Set("roster", text)
		form.Set("previewed", previewed.FindStringSubmatch(page)[1])
		page = admin.sees(200, "POST /roster", form,
			"Nothing is saved yet", "a person, with the login ann", "ann@laptop", "on the machine desk", "no machine")
		f.expectStates("ann@laptop protected")
	}
	form.Set("previewed", previewed.FindStringSubmatch(page)[1])
	admin.sees(200, "POST /roster", form, "Saved the roster")
	f.expectStates("bob@desk never seen, ann@laptop protected")
}
