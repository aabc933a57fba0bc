package account

import "os"

// Name returns the account as login@host, or "" if the system has no login for it.
func Name(systemRoot string) string {
	record, found := Own(systemRoot)
	login := record.Login
	if !found && systemRoot == "" {
		login = loginFromSystem()
	}
	if login == "" {
		return ""
	}
	host, _ := os.Hostname() // Without one, the login alone still matches.
	return login + "@" + host
}
