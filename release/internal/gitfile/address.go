package gitfile

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"guard/release/internal/transport"
)

// Address is a repository and, optionally, one of its branches or tags.
type Address struct {
	// Repository is what `git clone` takes. It may hold a password, or a token in its query.
	Repository string
	// Branch is empty for the repository's default branch.
	Branch string
}

// ParseAddress reads GIT-URL or GIT-URL#BRANCH. A folder's path becomes absolute.
func ParseAddress(text string) (Address, error) {
	repository, branch, _ := strings.Cut(strings.TrimSpace(text), "#")
	address := Address{Repository: repository, Branch: branch}
	switch {
	case repository == "" || strings.HasPrefix(repository, "-") || strings.HasPrefix(repository, "ext::"):
		return Address{}, errors.New("give the address that `git clone` takes, such as git@example.com:team/rules.git")
	case strings.Contains(branch, "?"):
		return Address{}, errors.New("a branch's name has no ?; put #BRANCH at the end of the address")
	case !transport.IsURL(repository) && isFolder(repository):
		var err error
		address.Repository, err = filepath.Abs(repository)
		return address, err
	case !isHTTP(repository) && address.WithoutSecrets(repository) != repository:
		// Only over HTTP can git get it from the environment. In its arguments, every account could read it.
		return Address{}, errors.New("only an https address can hold a password or a token; " +
			"leave it out, and use an ssh key or a credential helper")
	case transport.IsURL(repository):
		return address, checkURL(repository)
	}
	return address, nil
}

func isHTTP(repository string) bool {
	scheme, _, isURL := strings.Cut(strings.ToLower(repository), "://")
	return isURL && (scheme == "http" || scheme == "https")
}

// checkURL refuses a protocol in which anyone on the network could change the rules on their way.
func checkURL(repository string) error {
	parsed, err := url.Parse(repository)
	if err != nil {
		// The parser's message would repeat a password.
		return errors.New("this is not a valid URL; give the address that `git clone` takes")
	}
	isPlain := parsed.Scheme == "http" || parsed.Scheme == "git" || parsed.Scheme == "ftp"
	if isPlain && !transport.IsLoopback(parsed.Hostname()) {
		return fmt.Errorf("%s:// lets the network change the rules; use the https or ssh address", parsed.Scheme)
	}
	return nil
}

// isFolder tells a path from ssh's host:path as git does: by a slash before the first colon.
func isFolder(repository string) bool {
	host, _, hasColon := strings.Cut(repository, ":")
	return !hasColon || strings.Contains(host, "/") || filepath.IsAbs(repository)
}

// String returns the address without a password or a token, so that it can be shown, and stored for all to read.
func (a Address) String() string {
	text := a.WithoutSecrets(a.Repository)
	if a.Branch != "" {
		text += "#" + a.Branch
	}
	return text
}

// WithoutSecrets takes the address's credentials and its query, which may hold a token, out of a text.
func (a Address) WithoutSecrets(text string) string {
	repository, _, _ := strings.Cut(a.Repository, "#")
	repository, query, _ := strings.Cut(repository, "?")
	if query != "" {
		text = strings.ReplaceAll(text, "?"+query, "")
	}
	_, rest, isURL := strings.Cut(repository, "://")
	if !isURL {
		rest = repository
	}
	authority, _, _ := strings.Cut(rest, "/")
	end := strings.LastIndex(authority, "@")
	if end < 0 || filepath.IsAbs(repository) {
		return text
	}
	// Over HTTP a user without a password goes too, because hosts accept a token in its place.
	user, _, hasPassword := strings.Cut(authority[:end], ":")
	if !hasPassword && !isHTTP(repository) {
		return text
	}
	return strings.NewReplacer(authority[:end+1], "", user+"@", "").Replace(text)
}
