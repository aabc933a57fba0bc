package gitfile

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// helper is a credential helper that answers from the environment. printf is built into the shell.
const helper = `!f() { test "$1" != get || ` +
	`printf 'username=%s\npassword=%s\n' "$GUARD_GIT_USER" "$GUARD_GIT_PASSWORD"; }; f`

// login is how git gets an address's user and password. In its arguments, every account could read them.
type login struct {
	// repository is the address without them.
	repository string
	options    []string
	env        []string
}

// loginFor moves the credentials of an HTTP address into the environment, for that host alone.
func loginFor(address Address, env []string) login {
	parsed, err := url.Parse(address.Repository)
	if err != nil || !isHTTP(address.Repository) {
		return login{repository: address.Repository, env: env}
	}
	tokenToPassword(parsed)
	if parsed.User == nil {
		return login{repository: address.Repository, env: env}
	}
	user := parsed.User.Username()
	password, hasPassword := parsed.User.Password()
	parsed.User = nil
	section := "credential." + parsed.Scheme + "://" + parsed.Host
	result := login{
		repository: parsed.String(),
		env:        slices.Concat(env, []string{"GUARD_GIT_USER=" + user, "GUARD_GIT_PASSWORD=" + password}),
	}
	if hasPassword {
		// An empty value drops the person's own helpers, which might answer with another login.
		result.options = []string{"-c", section + ".helper="}
	} else {
		// A lone user is a token, or the account whose password the person's own helpers know.
		result.env = withSetting(result.env, section+".username", user)
	}
	result.options = append(result.options, "-c", section+".helper="+helper)
	return result
}

// tokenToPassword takes a token, such as private_token, out of the query. git would append its own path to it,
// and hands the whole address to a helper program as an argument, even one that comes from url.X.insteadOf.
func tokenToPassword(address *url.URL) {
	query := address.Query()
	for name := range query {
		if strings.HasSuffix(strings.ToLower(name), "token") {
			// Hosts take a token as the password of any user.
			address.User = url.UserPassword(cmp.Or(address.User.Username(), "oauth2"), query.Get(name))
			query.Del(name)
			address.RawQuery = query.Encode()
		}
	}
}

// withSetting adds one of git's settings to those that an environment holds.
func withSetting(env []string, key, value string) []string {
	count := 0
	for _, entry := range env {
		text, isCount := strings.CutPrefix(entry, "GIT_CONFIG_COUNT=")
		if isCount {
			count, _ = strconv.Atoi(text) // To git, too, an empty value is 0.
		}
	}
	return append(env,
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+1),
	)
}
