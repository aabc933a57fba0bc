package rootonly

import "slices"

// This file judges Windows access lists. It has no system call, so that it is tested on every system.

// The accounts that count as root.
const (
	systemSID           = "S-1-5-18"
	administratorsSID   = "S-1-5-32-544"
	trustedInstallerSID = "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464"
)

const (
	// writeRights change a file, or add to a folder: FILE_WRITE_DATA, FILE_APPEND_DATA and GENERIC_WRITE.
	writeRights = 0x2 | 0x4 | 0x40000000
	// replaceRights are FILE_DELETE_CHILD, DELETE, WRITE_DAC, WRITE_OWNER and GENERIC_ALL.
	replaceRights = 0x40 | 0x10000 | 0x40000 | 0x80000 | 0x10000000
)

// AccessList is who owns a file or folder on Windows, and who is allowed what.
type AccessList struct {
	Owner  string
	IsDir  bool
	Grants []Grant
}

// Grant allows an account, given as its SID, some rights.
type Grant struct {
	Account string
	Rights  uint32
}

// Exposure ignores entries that deny, so it errs on the side of distrust. alsoRoot are further administrators.
func (l AccessList) Exposure(alsoRoot ...string) Exposure {
	roots := append([]string{systemSID, administratorsSID, trustedInstallerSID}, alsoRoot...)
	// An owner can always rewrite the list.
	if !slices.Contains(roots, l.Owner) {
		return Open
	}
	var rights uint32
	for _, grant := range l.Grants {
		if !slices.Contains(roots, grant.Account) {
			rights |= grant.Rights
		}
	}
	switch {
	case rights&(writeRights|replaceRights) == 0:
		return Closed
	case l.IsDir && rights&replaceRights == 0:
		return Shared
	}
	return Open
}
