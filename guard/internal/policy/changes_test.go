package policy

import (
	"fmt"
	"strings"
	"testing"
)

func TestChanges(t *testing.T) {
	rule := func(tier, command string) string {
		return fmt.Sprintf("[[%s]]\nid = \"a\"\ncommand = %q\nreason = \"No.\"\n", tier, command)
	}
	exceptInfra := func(members string) string {
		return "groups.infra = [" + members + "]\n" + rule("deny", "make") + `unless.who = "infra"`
	}
	for _, test := range []struct{ before, after, want string }{
		{rule("deny", "make"), "# A comment.\n" + rule("deny", "make"), ""},
		{rule("deny", "make"), rule("ask", "make"), `loosens the rule "a" from deny to ask`},
		{rule("deny", "make"), rule("deny", "make prod"), `changes the rule "a", which may stop less`},
		{rule("deny", "make prod"), rule("deny", "make"), `tightens the rule "a"`},
		{rule("deny", "make"), "", `drops the deny rule "a"`},
		{`enable = ["cloud"]`, `disable = ["b"]`, `loosens: takes "cloud" out of enable; loosens: disables "b"`},
		{`disable = ["b"]`, `protect = ["*.csv"]`, `adds "*.csv" to protect; takes "b" out of disable`},
		{"", "report_commands = true", "turns on report_commands, which sends commands to the fleet"},
		{"", "keep_days = 1", "changes the limits of the copies for `guard undo`"},
		{exceptInfra(`"ann", "bob"`), exceptInfra(`"ann"`), `takes "bob" out of the group "infra"`},
		{
			exceptInfra(`"ann"`), exceptInfra(`"ann", "cy"`),
			`adds "cy" to the group "infra"; loosens: changes the group "infra", so that "a" stops less`,
		},
		{
			rule("pass", "make") + "until = 2027-01-15", rule("pass", "make") + "until = 2026-01-15",
			`narrows or shortens the [[pass]] "a"`,
		},
		{exceptInfra(`"ann"`), "", `drops the deny rule "a"`},
	} {
		got := strings.Join(Changes(Team, []byte(test.before), []byte(test.after)), "; ")
		if got != test.want {
			t.Errorf("%q to %q: got %q, want %q", test.before, test.after, got, test.want)
		}
	}
}

func TestNamesThatMatchNobodyGetANotice(t *testing.T) {
	known := groups{"infra": {"ann", "bob@build-3.local", "cy@a.example.com"}, "all": {"infra"}, "hired": {"cy@example.com"}}
	for name, want := range map[string]string{
		"infra": "", "ann": "", "zoe": "",
		"infar":           `did you mean "infra"?`,
		"all":             "a group can't hold another",
		"hired":           `write their login, such as "cy"`,
		"dee@example.com": "not for a mail address",
	} {
		if got := strings.Join(known.doubts(name), ""); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
