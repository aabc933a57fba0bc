package rootonly

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// The access lists that guard sets, in SDDL. Administrators own the object, and nothing is inherited from above.
const (
	// secretList gives SYSTEM and the administrators everything, and nobody else anything.
	secretList = "O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)"
	// publicList also lets users read and run.
	publicList = secretList + "(A;OICI;0x1200a9;;;BU)"
)

const ownerAndList = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION

func exposureOnDisk(path string) (Exposure, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return Open, err
	}
	list, err := readAccessList(path)
	if err != nil {
		return Open, &fs.PathError{Op: "read the access list of", Path: path, Err: err}
	}
	list.IsDir = info.IsDir()
	return list.Exposure(permanentAdministrator()...), nil
}

// permanentAdministrator returns the running account if it never runs with fewer rights, as when UAC is off.
func permanentAdministrator() []string {
	token := windows.GetCurrentProcessToken()
	if !token.IsElevated() {
		return nil
	}
	limited, err := token.GetLinkedToken()
	if err == nil {
		_ = limited.Close()
		return nil
	}
	user, err := token.GetTokenUser()
	if err != nil {
		return nil
	}
	return []string{user.User.Sid.String()}
}

// readAccessList reads that of a link itself, and not of its target.
func readAccessList(path string) (list AccessList, err error) {
	const flags = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OPEN_REPARSE_POINT
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return list, err
	}
	handle, err := windows.CreateFile(name, windows.READ_CONTROL, share, nil, windows.OPEN_EXISTING, flags, 0)
	if err != nil {
		return list, err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	descriptor, err := windows.GetSecurityInfo(handle, windows.SE_FILE_OBJECT, ownerAndList)
	if err != nil {
		return list, err
	}
	owner, _, ownerErr := descriptor.Owner()
	entries, _, entriesErr := descriptor.DACL()
	if owner == nil || entries == nil {
		// Without a list everyone may do everything, and a list without an owner counts as open.
		return list, errors.Join(ownerErr, entriesErr)
	}
	list.Owner = owner.String()
	for n := range uint32(entries.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		err = windows.GetAce(entries, n, &entry)
		if err != nil {
			return list, err
		}
		isForChildren := entry.Header.AceFlags&windows.INHERIT_ONLY_ACE != 0
		if isForChildren || entry.Header.AceType == windows.ACCESS_DENIED_ACE_TYPE {
			continue
		}
		grant := Grant{Rights: uint32(entry.Mask)}
		// Other kinds of entry keep their account elsewhere, and count as a user's.
		if entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE {
			grant.Account = (*windows.SID)(unsafe.Pointer(&entry.SidStart)).String()
		}
		list.Grants = append(list.Grants, grant)
	}
	return list, nil
}

// IsRoot reports whether this process has an administrator's rights.
func IsRoot() bool { return windows.GetCurrentProcessToken().IsElevated() }

// Planted reports whether a user may have put a file into the state folder, or made that folder.
// It reads two access lists and no more, because the hook asks.
func Planted(file string) bool { return isOpen(file) || isOpen(filepath.Dir(file)) }

func isOpen(path string) bool {
	exposure, err := exposureOnDisk(path)
	return exposure == Open && !errors.Is(err, fs.ErrNotExist)
}

// Claim makes an existing state folder root's alone. isSecret picks the files that users must not read.
// What a user planted, be it the folder or a file in it, is renamed and never read.
func Claim(dir string, isSecret func(name string) bool) error {
	exposure, err := exposureOnDisk(dir)
	switch {
	case exposure == Open:
		err = setAside(dir, dir)
		if err == nil {
			err = Mkdir(dir)
		}
	case exposure == Shared:
		err = closeFolder(dir, isSecret)
	}
	if err != nil {
		return err
	}
	return Checker{}.Check(dir)
}

// closeFolder repairs a folder that an administrator made with the list that it inherits from C:\ProgramData.
func closeFolder(dir string, isSecret func(name string) bool) error {
	sortOut := func() error {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if isOpen(path) {
				err = errors.Join(err, setAside(path, dir))
			} else if isSecret(entry.Name()) {
				err = errors.Join(err, setList(path, secretList))
			}
		}
		return err
	}
	// A failure leaves the folder as it is, so the next run tries again.
	err := sortOut()
	if err != nil {
		return err
	}
	err = setList(dir, publicList)
	if err != nil {
		return err
	}
	// Until now a user could still add a file.
	return sortOut()
}

func setAside(path, stateDir string) error {
	return os.Rename(path, fmt.Sprintf("%s.untrusted-%d", stateDir, time.Now().UnixNano()))
}

func setList(path, list string) error {
	descriptor, err := windows.SecurityDescriptorFromString(list)
	if err != nil {
		return err
	}
	entries, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	const parts = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	return windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, parts, nil, nil, entries, nil)
}

// creation returns the arguments that give a new object its list from the first moment.
func creation(path, list string) (*uint16, *windows.SecurityAttributes, error) {
	name, nameErr := windows.UTF16PtrFromString(path)
	descriptor, listErr := windows.SecurityDescriptorFromString(list)
	attributes := &windows.SecurityAttributes{SecurityDescriptor: descriptor}
	attributes.Length = uint32(unsafe.Sizeof(*attributes))
	return name, attributes, errors.Join(nameErr, listErr)
}

// Mkdir creates a folder of the install for all users.
func Mkdir(dir string) error {
	name, attributes, err := creation(dir, publicList)
	if err == nil {
		err = windows.CreateDirectory(name, attributes)
	}
	if err != nil {
		return &fs.PathError{Op: "mkdir", Path: dir, Err: err}
	}
	return nil
}

// CreateSecret creates a new file that ordinary users can't read.
// In a person's folder, the inherited list sees to that.
func CreateSecret(path string) (*os.File, error) {
	if !IsRoot() || isOpen(filepath.Dir(path)) {
		return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	name, attributes, err := creation(path, secretList)
	if err != nil {
		return nil, err
	}
	const access = windows.GENERIC_READ | windows.GENERIC_WRITE
	handle, err := windows.CreateFile(name, access, 0, attributes, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "create", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}
