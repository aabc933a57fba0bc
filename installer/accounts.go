package installer

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"guard/guard"
	"guard/installer/internal/agents"
	"guard/internal/account"
	"guard/internal/files"
	"guard/internal/places"
	"guard/internal/process"
)

// Account is someone who may use an agent on a machine with an install for all users.
type Account struct {
	Name, Home string
	// owner has the account's rights, and folder is the one that shows its use of an agent.
	owner  process.User
	folder string
}

// IsRoot reports whether the account has the rights of the install for all users itself.
func (a Account) IsRoot() bool { return a.owner.ID == os.Geteuid() }

// HasAccounts is true of an install for all users, except on Windows, where it can't take on an account's rights.
func (s Scope) HasAccounts() bool { return s.System && runtime.GOOS != "windows" }

// Accounts lists those that have an agent's folder or guard's. It opens nothing in a home.
func (s Scope) Accounts() (accounts []Account) {
	if !s.HasAccounts() {
		return nil
	}
	for _, account := range s.homes() {
		isListed := func(other Account) bool {
			return other.Name == account.Name || files.Destination(other.Home) == files.Destination(account.Home)
		}
		home, err := os.Stat(account.Home)
		if err != nil || !home.IsDir() {
			continue
		}
		account.folder = agentFolderIn(account.Home)
		if account.folder == "" || slices.ContainsFunc(accounts, isListed) {
			continue
		}
		account.owner = process.Owner(home)
		// Root owns the home of a jailed account, but not what the account has made in it.
		folder, err := os.Lstat(account.folder)
		if account.owner.ID == 0 && err == nil {
			account.owner = process.Owner(folder)
		}
		accounts = append(accounts, account)
	}
	return accounts
}

// homes also lists the usual folders of homes, because a directory service's accounts are not in /etc/passwd.
func (s Scope) homes() (accounts []Account) {
	root := s.Workstation.SystemRoot
	for _, record := range account.All(root) {
		if strings.HasPrefix(record.Home, "/") {
			accounts = append(accounts, Account{Name: record.Login, Home: places.Below(root, record.Home)})
		}
	}
	for _, parent := range []string{"/home", "/Users"} {
		parent = places.Below(root, parent)
		entries, _ := os.ReadDir(parent) // A system has only one of them.
		for _, entry := range entries {
			accounts = append(accounts, Account{Name: entry.Name(), Home: filepath.Join(parent, entry.Name())})
		}
	}
	return accounts
}

// agentFolderIn returns a folder of an agent or of guard in a home, or "".
func agentFolderIn(home string) string {
	here := guard.Workstation{Home: home}
	var folders []string
	for _, known := range agents.All() {
		folders = append(folders, known.Setup.DefaultProfile(here).Dir)
	}
	for _, folder := range append(folders, here.State(false).Dir()) {
		_, err := os.Lstat(folder)
		// A file server may keep root out. Then only the account can tell.
		if err == nil || errors.Is(err, fs.ErrPermission) {
			return folder
		}
	}
	return ""
}

// RunAs runs the install's binary with an account's rights, its home and nothing of root's environment but the PATH.
// It returns the output, up to limit bytes.
func (s Scope) RunAs(ctx context.Context, account Account, limit int64, args ...string) ([]byte, error) {
	binary := s.Binaries().Registered().Path
	err := s.MayRun(binary)
	if err != nil {
		return nil, err
	}
	search := filepath.Join(account.Home, places.BinDir) + string(filepath.ListSeparator) + s.Workstation.Getenv("PATH")
	env := []string{"HOME=" + account.Home, "USER=" + account.Name, "LOGNAME=" + account.Name, "PATH=" + search}
	command := process.Command(ctx, account.Home, env, append([]string{binary}, args...)...)
	process.RunAs(command, account.owner)
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	err = command.Start()
	if err != nil {
		return nil, err
	}
	// Something that the account has started may keep the pipe open.
	stop := context.AfterFunc(ctx, func() { _ = stdout.Close() })
	defer stop()
	output, readErr := io.ReadAll(io.LimitReader(stdout, limit))
	_ = stdout.Close() // That ends a program which has more to say.
	return output, errors.Join(readErr, command.Wait())
}

// AsRoot returns the personal scope of an account that is root. Like the install
// for all users, it starts no program that an ordinary user can change.
func (s Scope) AsRoot(account Account) (Scope, error) {
	if s.keptHome == files.Destination(account.Home) {
		// That home is no ordinary user's after all.
		s.keptHome = ""
	}
	err := s.MayRun(account.folder)
	if err != nil {
		return Scope{}, err
	}
	s.System = false
	s.rootOnly = true
	s.Workstation.Home = account.Home
	s.Workstation.Env = []string{"HOME=" + account.Home, "PATH=" + s.Workstation.Getenv("PATH")}
	return s, nil
}
