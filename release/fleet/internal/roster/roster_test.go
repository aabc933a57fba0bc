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
		"full width":          "ｗｅｂ－１\n開発機",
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
		"kinds of machine":    "web-1,Laptop\n開発機,Laptop\n",
		"a model and a host":  "Device,Hostname\nMacBook Pro,web-1\nThinkPad,開発機\n",
		"Windows logins":      "User\nCORP\\web-1\nCORP\\開発機\n",
		"a title of one word": "Laptops\nTeam\tMachine\nWeb\tweb-1\nData\t開発機\n",
		"a Markdown fence":    "```csv\nTeam,Host\nWeb,web-1\nData,開発機\n```\n",
		"a fence, no heading": "```\nweb-1\n開発機\n```",
		"a Markdown table":    "| Team | **Host** |\n|:--|---|\n| Web, front | `web-1` |\n| Data, back | 開発機 |\n",
		"assets and owners":   "Owner,Asset\nAnn Lee,web-1\nBob Ray,開発機\n",
		"an asset and a host": "Asset,Host\nA-17,web-1\nA-18,開発機\n",
		"mail in a note":      "web-1,no email yet\n開発機,bob\n",
		"bullets":             "- web-1\n• 開発機\n",
		"a numbered list":     "1. web-1\n2) 開発機\n",
		"row numbers":         "1,web-1\n2,開発機\n",
		"Japanese headings":   "氏名,ホスト名\n山田,web-1\n佐藤,開発機\n",
		"Active Directory":    "#TYPE ADComputer\nDNSHostName,SamAccountName\nweb-1,WEB-1$\n開発機,DEV$\n",
		"a heading twice":     "machine\nweb-1\nmachine\n開発機\n",
	} {
		if got := names(t, list); got != "web-1 開発機" {
			t.Errorf("%s: %s", form, got)
		}
	}
}

func TestWhatIsUnclearNamesItsCause(t *testing.T) {
	for list, want := range map[string]string{
		"web-1\nWeb team\tweb-2\n":       `line 2: "Web team" is not the name`,
		"team,host\nweb,web-1\ndata,\n":  "line 3: it names no machine",
		"web-1\n\"web-2\nweb-3\n":        "line 2",
		"web-1,\"open\nweb-2\n":          "line 1: a quote is never closed",
		"web-1, db-2, lab\n":             "line 1: it has several names",
		"Ann Lee <ann@example.com>, bob": "line 1: it has several names",
		"web\tdata\n":                    "line 1: it has several names",
		"web-1\nlaptop\nweb-2\n":         "web-1 laptop web-2",
		"Name,Host\nAnn Lee,N/A\n":       "line 2: it names no machine",
		"Device,Desk\nMacBook Pro,4\n":   `line 2: "MacBook Pro", in the column "Device", is not`,
		"caf\xe9\n":                      "not UTF-8",
		"PK\x03\x04\x00":                 "not UTF-8",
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

func TestAMailAddressStandsForItsLogin(t *testing.T) {
	reading, err := Parse([]byte("Name\tE-mail\nWeb team\tWeb@example.com\nOps, EU\tops@eu.example.com\nOps, US\tops@us.example.com\n"))
	if err != nil {
		t.Fatal(err)
	}
	for login, want := range map[string]int{"web": 1, "ops": 0, "ops@eu.example.com": 1} {
		if got := NewIndex(reading.Entries).SatisfiedBy(api.Identity{Machine: "laptop", User: login}); len(got) != want {
			t.Errorf("%s satisfies %v", login, got)
		}
	}
}

func TestPeopleAreReadAsPeopleAndNoneIsDropped(t *testing.T) {
	const annAndBob = "ann@example.com on , bob@example.com on "
	for list, want := range map[string]string{
		"ann@example.com\nbob@example.com":                                                          annAndBob,
		"Ann Lee <ann@example.com>\nBob Ray <bob@example.com>":                                      annAndBob,
		"Ann Lee\tann@example.com\nBob Ray\tbob@example.com":                                        annAndBob,
		"Name,Work email\nAnn Lee,ann@example.com\nBob Ray,bob@example.com":                         annAndBob,
		"Team,E-mail (office)\nWeb,ann@example.com\nData,bob@example.com":                           annAndBob,
		"Name,Contact\nAnn Lee,ann@example.com\nBob Ray,bob@example.com":                            annAndBob,
		"Asset,Owner\nMacBook Pro,ann@example.com\nThinkPad X1,bob@example.com":                     annAndBob,
		"Asset,Email\nA-17,ann@example.com\nA-18,bob@example.com":                                   annAndBob,
		"Email,Host\nann@example.com,N/A\nbob@example.com,n/a":                                      annAndBob,
		"Email,Host\nann@example.com,—\nbob@example.com,TBD":                                        annAndBob,
		"Ann Lee <ann@example.com>; Ray, Bob <bob@example.com>":                                     annAndBob,
		`"Lee, Ann" <ann@example.com>, "Bob" <bob@example.com>,`:                                    annAndBob,
		"Lee, Ann <ann@example.com>\nRay, Bob <bob@example.com>":                                    annAndBob,
		"mailto:ann@example.com\n[Bob](mailto:bob@example.com)":                                     annAndBob,
		"Ann,ann@example.com\nBob,bob@example.com":                                                  annAndBob,
		"User,Email\nAnn Lee,ann@example.com\nBob Ray,bob@example.com":                              annAndBob,
		"Account,Email\nWeb,ann@example.com\nWeb,bob@example.com":                                   annAndBob,
		"Email,Laptop\nann@example.com,yes\nbob@example.com,no":                                     annAndBob,
		"user.id,user.login\n00u1,ann@example.com\n00u2,bob@example.com":                            annAndBob,
		"Manager email,Staff email\ncy@example.com,ann@example.com\ncy@example.com,bob@example.com": annAndBob,
		"Ann Lee,cy@example.com,ann@example.com\nBob Ray,cy@example.com,bob@example.com":            annAndBob,

		"Host,User,Email\nlab,Ann Lee,ann@example.com\nlab,Bob Ray,bob@example.com": "ann on lab, bob on lab",
		"Login,Email\nann,ann@example.com\n,bob@example.com":                        "ann on , bob@example.com on ",
		"4711,Web\n4712,Web":         " on 4711,  on 4712",
		"web-1, web-2,\nweb-3":       " on web-1,  on web-2,  on web-3",
		"web-1,desk-4\nweb-2,desk-5": " on web-1,  on web-2",

		"ann@eu.example.com\nbob@eu.example.com\ncy@example.co.jp": "ann@eu.example.com on , bob@eu.example.com on , cy@example.co.jp on ",
		"ann@a.example.com\nann@b.local\nann@10.0.0.1":             "ann on a.example.com, ann on b.local, ann on 10.0.0.1",
		"machine\nann@web.us":                                      "ann on web.us",
		"mail-1\nann@example.com":                                  " on mail-1, ann@example.com on ",
		"Email,Host\nann@example.com,lab\nbob@example.com,LAB":     "ann on lab, bob on LAB",
		"lab,ann@example.com\nlab,bob@example.com":                 "ann on lab, bob on lab",
		"Asset,Owner\nlab,ann\nlab,bob\nweb,cy\nnone,di":           "ann on lab, bob on lab,  on web, di on ",
		"User,Host\nann,lab\nAnn,lab":                              " on lab",
	} {
		reading, err := Parse([]byte(list))
		var got []string
		for _, entry := range reading.Entries {
			got = append(got, entry.User+" on "+entry.Machine)
		}
		if err != nil || strings.Join(got, ", ") != want {
			t.Errorf("%q: got %q, %v", list, got, err)
		}
	}
}

func TestTheReadingSaysWhatCameFromWhere(t *testing.T) {
	for list, want := range map[string]string{
		"Email,Host\na@example.com,lab\nb@example.com,lab\nc@example.com,N/A": `Took a machine from the column "Host" in 2 rows. ` +
			`Took a mail address from the column "Email" in 1 row. Lines 2, 3: several people have the same machine`,
		"a\nb\nA":                        "Took a machine or a login from column 1 in 3 rows. Line 3: an earlier row has the same name",
		"web-1\nweb-2, web-3":            "Line 2: took every name on the line",
		"Laptop,Workstation\nlap-1,ws-1": `Kept the column "Laptop" as a note`,
		"machine\nann@example.com":       "Line 2: this was read as a login on a host",
	} {
		reading, err := Parse([]byte(list))
		if got := strings.Join(reading.Remarks, " "); err != nil || !strings.Contains(got, want) {
			t.Errorf("%q: got %s, %v", list, got, err)
		}
	}
	reading, _ := Parse([]byte("Name,Host\nAnn Lee,lab\nBob Ray,lab"))
	if len(reading.Entries) != 1 || reading.Entries[0].Note != "Ann Lee; Bob Ray" {
		t.Errorf("%+v", reading)
	}
}
