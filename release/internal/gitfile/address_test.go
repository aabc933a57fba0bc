package gitfile

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAddresses(t *testing.T) {
	folder, _ := filepath.Abs("rules")
	for _, test := range []struct{ text, shown, refusal string }{
		{text: "git@example.com:team/rules.git", shown: "git@example.com:team/rules.git"},
		{text: " ssh://git@example.com/rules#stable\r\n", shown: "ssh://git@example.com/rules#stable"},
		{text: "https://ann:SECRET@example.com/rules", shown: "https://example.com/rules"},
		{text: "https://SECRET@example.com/rules", shown: "https://example.com/rules"},
		{text: "http://127.0.0.1:8000/rules", shown: "http://127.0.0.1:8000/rules"},
		{text: "HTTPS://SECRET@example.com/rules", shown: "HTTPS://example.com/rules"},
		{text: "https://example.com/rules?private_token=SECRET#v2", shown: "https://example.com/rules#v2"},
		{text: "https://ann:SECRET@example.com?token=SECRET@x", shown: "https://example.com"},
		{text: "ann:SECRET@example.com:rules", refusal: "only an https address"},
		{text: "ssh://ann:SECRET@example.com/rules", refusal: "only an https address"},
		{text: "ssh://git@example.com:2222/rules", shown: "ssh://git@example.com:2222/rules"},
		{text: "ssh://example.com/rules?token=SECRET", refusal: "only an https address"},
		{text: "rules?private_token=SECRET", shown: folder},
		{text: "https://example.com/rules#v2?private_token=SECRET", refusal: "put #BRANCH at the end"},
		{text: "rules#v2", shown: folder + "#v2"},
		{text: "http://ann:SECRET@example.com/rules", refusal: "use the https or ssh address"},
		{text: "git://example.com/rules", refusal: "use the https or ssh address"},
		{text: "https://ann:SECRET@exa mple.com/", refusal: "not a valid URL"},
		{text: "--upload-pack=touch x", refusal: "give the address"},
		{text: "ext::sh -c true", refusal: "give the address"},
		{text: "#main", refusal: "give the address"},
	} {
		address, err := ParseAddress(test.text)
		switch {
		case err == nil && (test.refusal != "" || address.String() != test.shown):
			t.Errorf("%q is shown as %q", test.text, address)
		case err != nil && (test.refusal == "" || !strings.Contains(err.Error(), test.refusal)):
			t.Errorf("%q: %v", test.text, err)
		case err != nil && strings.Contains(err.Error(), "SECRET"):
			t.Errorf("%q: %v repeats the password", test.text, err)
		}
	}
}
