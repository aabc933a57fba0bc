package fleet

import (
	"fmt"
	"strings"
	"testing"

	"guard/release/fleet/internal/api"
)

func TestNamesBecomeRolloutCodes(t *testing.T) {
	machine := func(id, name, code string) api.Machine {
		return api.Machine{ID: id, Identity: api.ParseName(name), RolloutCode: code}
	}
	machines := []api.Machine{
		machine("id1", "ann@laptop-1.local", "A"), machine("id2", "ann@desk", "B"), machine("id3", "ann@old", ""),
		machine("id4", "bob@desk", "C"), machine("id5", "ann.lee@web.us", "D"), machine("", "expected", ""),
	}
	for name, want := range map[string]string{
		"laptop-1": "[A] []", "LAPTOP-1.local": "[A] []", "id4": "[C] []", "desk": "[B C] []", "bob@desk": "[C] []",
		"ann": "[A B] [ann@old]", "ann@example.com": "[A B] [ann@old]", "ann.lee": "[D] []",
		"old": "has no rollout code", "expected": "has enrolled", "laptop": "has enrolled",
	} {
		var group FirstGroup
		err := group.add(name, machines)
		got := fmt.Sprint(group.Codes, group.LeftOut, err)
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
