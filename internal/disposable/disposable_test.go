package disposable

import "testing"

func TestDetect(t *testing.T) {
	cases := []struct {
		env  map[string]string
		want string
	}{
		{nil, ""},
		{map[string]string{"CI": "true"}, "CI"},
		{map[string]string{"CI": "false"}, ""},
		{map[string]string{"CI": "0", "CODESPACES": "true"}, "CODESPACES"},
		{map[string]string{"GITHUB_COPILOT_GIT_TOKEN": "token"}, "GITHUB_COPILOT_GIT_TOKEN"},
		{map[string]string{"CI": "true", "COPILOT_AGENT_PROMPT": "Fix the build"}, "COPILOT_AGENT_PROMPT"},
		{map[string]string{Variable: "1"}, Variable},
		{map[string]string{Variable: "0", "CI": "true"}, ""},
	}
	for _, test := range cases {
		sign, found := Detect(func(name string) string { return test.env[name] })
		if sign.Variable != test.want || found != (test.want != "") {
			t.Errorf("%v: got %q, %v; want %q", test.env, sign.Variable, found, test.want)
		}
	}
}
