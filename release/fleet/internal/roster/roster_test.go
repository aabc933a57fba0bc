package roster

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"guard/release/fleet/internal/api"
)

func names(t *testing.T, list string) string {
	t.Helper()
	reading, err := Parse([]byte(list))
	if err != nil {
		return err.Error()
	}
	var found []string
	for _, entry := range reading.Entries {
		found = append(found, entry.Name())
	}
	return strings.Join(found, " ")
}

func TestEveryWayOfSavingGivesTheSameNames(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Team\tHost\r\nWeb\tweb-1\r\nData\t開発機\r\n")
	for form, list := range map[string]string{
		"typed":               "web-1\n開発機",
		"BOM, CRLF and gaps":  "\uFEFFweb-1 \r\n\r\n\u00A0開発機\u200B\r\n,,\r\n",
		"old Mac":             "web-1\r開発機\r",
		"pasted":              "web-1\tWeb, front\n開発機\tData, back\n\t\n",
		"pasted, with a head": "Name\tComputer name\nWeb team\tweb-1\nData team\t開発機\n",
		"empty first column":  "\tweb-1\n\t開発機\n",
		"titles":              "Laptops, December\t\n\nTeam\tMachine\nWeb\tweb-1\nData\t開発機\n",
		"quoted":              "\"Owner\",\"HOSTNAME\"\n\"Web, \"\"front\"\"\nline\", \"web-1\"\nData,開発機\n",
		"a quote in a note":   "web-1\t13\" screen\n開発機\t16\" screen\n",
		"semicolons":          "sep=;\nhost;size\nweb-1;1,5\n開発機;2\n",
		"comments and twins":  "# who is expected\nweb-1\nWEB-1\n開発機\n",
		"logins":              "Full name,Username\nWeb team,web-1\nData team,開発機\n",
		"UTF-16":              wide,
		"two files joined":    "\uFEFFweb-1\n\uFEFF\u202A開発機\u202C\n",
		"a model and a host":  "Device,Hostname\nMacBook Pro,web-1\nThinkPad,開発機\n",
		"a title of one word": "Laptops\nTeam\tMachine\nWeb\tweb-1\nData\t開発機\n",
		"an asset and a host": "Asset,Host\nA-17,web-1\nA-18,開発機\n",
		"a code fence":        "```csv\nTeam,Host\nWeb,web-1\nData,開発機\n```\n",
		"a heading twice":     "machine\nweb-1\nmachine\n開発機\n",
	} {
		if got := names(t, list); got != "web-1 開発機" {
			t.Errorf("%s: %s", form, got)
		}
	}
}

func TestWhatIsUnclearNamesItsCause(t *testing.T) {
	for list, want := range map[string]string{
		"web-1\nWeb team\tweb-2\n":                        `line 2: "Web team" is not the name`,
		"team,host\nweb,web-1\ndata,\n":                   "line 3: it names no machine",
		"web-1\n\"web-2\nweb-3\n":                         "line 2",
		"web-1,\"open\nweb-2\n":                           "line 1: a quote is never closed",
		"web-1, db-2, lab\n":                              "line 1: it has several names",
		"web\tdata\n":                                     "line 1: it has several names",
		"web-1\nlaptop\nweb-2\n":                          "web-1 laptop web-2",
		"Name,Host\nAnn Lee,N/A\n":                        "line 2: it names no machine",
		"Host,Desk\nMacBook Pro,4\n":                      `line 2: "MacBook Pro" is not the name`,
		"Owner,Asset\nann,web-1\n":                        `line 1: it has several names; put each on a line of its own, or head`,
		"1,web-1\n2,web-2\n":                              "line 1: it has several names",
		"Manager email,Staff email\na@x.org,b@x.org":      "line 2: it has several addresses",
		"Email,Work email\na@x.org,b@x.org":               `line 1: the names could be under "Email" or under "Work email"`,
		"Name,Address,Manager email\nAnn,a@x.org,b@x.org": "line 2: it has several addresses",
		"Name,Email,Manager\nAnn,,b@x.org":                `line 2: it has no address under "Email"`,
		"dee@example.com\nuser,team\nann,web":             "line 2: it has several names",
		"Ann Lee,cy@example.com,ann@example.com":          "line 1: it has several addresses",
		"ann@example.com\nAnn@partner.com":                `line 2: "Ann@partner.com" and "ann@example.com" on line 1 both stand for the login "ann"`,
		"- web-1\n- web-2":                                `line 1: "- web-1" is not the name`,
		"caf\xe9\n":                                       "not UTF-8",
		"PK\x03\x04\x00":                                  "not UTF-8",
	} {
		if got := names(t, list); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", list, got, want)
		}
	}
}

func TestOtherColumnsBecomeTheNote(t *testing.T) {
	reading, err := Parse([]byte("user,machine,desk\nweb,dev@web-1,4\ndata,,5\n"))
	entries := reading.Entries
	if err != nil || len(entries) != 2 || entries[0].User != "dev" || entries[0].Note != "web, 4" || entries[1].User != "data" || entries[1].Note != "5" {
		t.Errorf("%+v, %v", entries, err)
	}
}

func TestNamesAreStoredAsTypedAndInterpretedWhenMatched(t *testing.T) {
	ann := api.Identity{Machine: "web-1.local", User: "ann"}
	for name, want := range map[string]bool{
		"ANN": true, `CORP\ann`: true, "Ann@example.com": true, "ann@eu.example.com": true, "ann@WEB-1": true,
		"web-1": true, "ｗｅｂ－１": true, "web-1.local": true,
		"ann.lee": false, "bob@web-1": false, "ann@examplecom": false, "ann@web-2.local": false, "web": false,
	} {
		reading, err := Parse([]byte(name))
		if err != nil || reading.Entries[0].Name() != name {
			t.Fatalf("%s is stored as %v, %v", name, reading.Entries, err)
		}
		onRoster, asQuery := len(NewIndex(reading.Entries).SatisfiedBy(ann)) > 0, NewQuery(name).Matches(ann)
		if onRoster != want || asQuery != want {
			t.Errorf("%s matches on the roster: %v, and as a query: %v", name, onRoster, asQuery)
		}
	}
}

func TestAStoredLoginOnAHostIsNoMailAddress(t *testing.T) {
	index := NewIndex([]Entry{{Identity: api.Identity{Machine: "web.us", User: "ann"}}})
	for machine, want := range map[string]int{"web.us": 1, "laptop": 0} {
		if got := index.SatisfiedBy(api.Identity{Machine: machine, User: "ann"}); len(got) != want {
			t.Errorf("ann@%s satisfies %v", machine, got)
		}
	}
}

func TestPeopleAreReadAsPeopleAndNoneIsDropped(t *testing.T) {
	const annAndBob = "ann@example.com on , bob@example.com on "
	for _, test := range []struct{ list, want string }{
		{"ann@example.com\nbob@example.com", annAndBob},
		{"Ann Lee <ann@example.com>\nmailto:bob@example.com", annAndBob},
		{"Ann Lee\tann@example.com\nBob Ray\tbob@example.com", annAndBob},
		{"Ann,ann@example.com\nbob@example.com,Bob", annAndBob},
		{"Name,Work email\nAnn Lee,ann@example.com\nBob Ray,bob@example.com", annAndBob},
		{"Email,Host\nann@example.com,—\nbob@example.com,N/A", annAndBob},
		{"Host,Contact\nann@example.com,\nTBD,bob@example.com", annAndBob},
		{"Ann Lee <ann@example.com>; Ray, Bob <bob@example.com>", annAndBob},
		{"Lee, Ann <ann@example.com>\nRay, Bob <bob@example.com>", annAndBob},
		{"User,Email\nAnn Lee,ann@example.com\nBob Ray,bob@example.com", annAndBob},
		{"Manager,Email\ncy@example.com,ann@example.com\ncy@example.com,bob@example.com", annAndBob},
		{"Email Address [Required],Recovery Email\nann@example.com,a@x.org\nbob@example.com,b@x.org", annAndBob},
		{"userPrincipalName,Manager email\nann@example.com,a@x.org\nbob@example.com,a@x.org", annAndBob},
		{"Name,Staff email\nAnn Lee,ann@example.com\nBob Ray,bob@example.com", annAndBob},
		{"yo@examplecom, zed@example.com", "yo on examplecom, zed@example.com on "},
		{"Login,Email\nann,ann@example.com\n,bob@example.com", "ann on , bob@example.com on "},
		{"ann@a\nann@b.local\nann@10.0.0.1", "ann on a, ann on b.local, ann on 10.0.0.1"},
		{"mail-1\nann@example.com", " on mail-1, ann@example.com on "},
		{"Email,Host\nann@example.com,lab\nbob@example.com,LAB", "ann on lab, bob on LAB"},
		{"Host,User\nlab,ann\nlab,bob\nweb,cy\nnone,di", "ann on lab, bob on lab,  on web, di on "},
		{"User,Host\nann,lab\nAnn,lab", " on lab"},
	} {
		reading, err := Parse([]byte(test.list))
		var got []string
		for _, entry := range reading.Entries {
			got = append(got, entry.User+" on "+entry.Machine)
		}
		if err != nil || strings.Join(got, ", ") != test.want {
			t.Errorf("%q: got %q, %v", test.list, got, err)
		}
	}
}

func TestTheReadingSaysWhatCameFromWhere(t *testing.T) {
	reading, err := Parse([]byte("Name,Email,Host\nAnn Lee,,lab\nBob Ray,,lab\n,cy@example.com,N/A"))
	const want = `Took a machine from the column "Host" in 2 rows. Took a mail address from the column "Email" in 1 row.`
	if got := strings.Join(reading.Remarks, " "); err != nil || got != want {
		t.Fatalf("got %s, %v", got, err)
	}
	if len(reading.Entries) != 2 || reading.Entries[0].Note != "Ann Lee; Bob Ray" {
		t.Errorf("%+v", reading.Entries)
	}
}
