package channel

import (
	"errors"
	"net/url"
	"strings"

	"guard/release/internal/transport"
)

const gitHubScheme = "github://"

var errGitHubAddress = errors.New("write a GitHub repository as github://HOST/OWNER/REPOSITORY, " +
	"such as github://github.com/acme/guard")

// Repository is a repository on GitHub or GitHub Enterprise.
type Repository struct {
	// Host may have a port.
	Host, Owner, Name string
}

// IsGitHub reports whether a location is meant as a GitHub repository, even if it is misspelt.
func IsGitHub(location string) bool { return strings.HasPrefix(location, "github:") }

// ParseRepository reads github://HOST/OWNER/REPOSITORY. The host has no default, so a token goes only where it is sent.
func ParseRepository(location string) (Repository, error) {
	path, hasScheme := strings.CutPrefix(location, gitHubScheme)
	path = strings.TrimSuffix(strings.TrimRight(path, "/"), ".git")
	parts := strings.Split(path, "/")
	if !hasScheme || len(parts) != 3 {
		return Repository{}, errGitHubAddress
	}
	repository := Repository{Host: strings.ToLower(parts[0]), Owner: parts[1], Name: parts[2]}
	if !isPlainName(repository.hostname()) || !isPlainName(repository.Owner) || !isPlainName(repository.Name) {
		return Repository{}, errGitHubAddress
	}
	_, err := transport.Check(repository.api())
	if err != nil {
		return Repository{}, errGitHubAddress
	}
	return repository, nil
}

// isPlainName accepts what needs no quoting in an address or a shell, and can't pass for an option.
func isPlainName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return strings.Trim(name, allowed) == "" && strings.Trim(name, ".") != "" && name[0] != '-'
}

func (r Repository) String() string { return gitHubScheme + r.Host + "/" + r.Owner + "/" + r.Name }

func (r Repository) hostname() string { return (&url.URL{Host: r.Host}).Hostname() }

// api returns the root of the host's REST API, with a final slash.
func (r Repository) api() string {
	switch {
	case r.Host == "github.com", strings.HasSuffix(r.Host, ".ghe.com"):
		return "https://api." + r.Host + "/"
	case transport.IsLoopback(r.hostname()):
		return "http://" + r.Host + "/api/v3/"
	}
	return "https://" + r.Host + "/api/v3/"
}
