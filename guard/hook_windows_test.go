package guard

import (
	"strings"
	"testing"
)

func TestQwenCodesCommandsAreReadAsCmd(t *testing.T) {
	here := newWorkstation(t)
	// PowerShell would read each of these the other way.
	for command, wantStop := range map[string]bool{
		"if not exist nothing git add -A": true,
		"echo first; git add -A":          false,
	} {
		reply := send(here, "qwen-code", command, here.Home)
		if strings.Contains(reply.Stdout, "git-add-all") != wantStop {
			t.Errorf("%s: got %+v", command, reply)
		}
	}
}
