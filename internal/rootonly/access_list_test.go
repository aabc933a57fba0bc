package rootonly

import "testing"

func TestAccessListExposure(t *testing.T) {
	const (
		users, dev              = "S-1-5-32-545", "S-1-5-21-1-2-3-1001"
		full, readAndRun        = 0x1f01ff, 0x1200a9
		modify, addToProgramDir = 0x1301bf, 0x116
	)
	list := func(owner string, isDir bool, usersRights uint32) AccessList {
		grants := []Grant{{systemSID, full}, {administratorsSID, full}, {users, usersRights}}
		return AccessList{Owner: owner, IsDir: isDir, Grants: grants}
	}
	for name, test := range map[string]struct {
		list AccessList
		want Exposure
	}{
		"guard's own folder":            {list(administratorsSID, true, readAndRun), Closed},
		"Program Files":                 {list(trustedInstallerSID, true, readAndRun), Closed},
		"ProgramData":                   {list(systemSID, true, readAndRun|addToProgramDir), Shared},
		"a folder that a user planted":  {list(dev, true, readAndRun), Open},
		"a folder made below the drive": {list(administratorsSID, true, modify), Open},
		"a file that users append to":   {list(administratorsSID, false, 0x4), Open},
		"users may rewrite the list":    {list(administratorsSID, true, 0x40000), Open},
		"no list":                       {AccessList{}, Open},
	} {
		if got := test.list.Exposure(); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
