// Package transport holds the rules that every request of guard's follows, to a channel or to a fleet server.
package transport

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"guard/release/internal/cause"
)

// IsURL tells an address from a folder.
func IsURL(location string) bool { return strings.Contains(location, "://") }

// Check accepts HTTPS, and plain HTTP on loopback only.
func Check(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http":
		return nil, fmt.Errorf("%q is not an address; write one that starts with https://", address)
	case parsed.User != nil:
		return nil, errors.New("an address must not hold a user or password; give a token in its variable instead")
	case parsed.Scheme == "http" && !IsLoopback(parsed.Hostname()):
		return nil, fmt.Errorf("plain HTTP is for loopback only, and %s is not; use https://", parsed.Hostname())
	}
	return parsed, nil
}

// IsLoopback reports whether a host is this machine.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Do sends a request with a bearer token, which no redirect takes to another host or port.
func Do(request *http.Request, token string) (*http.Response, error) {
	return DoWithin(request, token, "")
}

// DoWithin is Do, and also keeps the token from any address that does not start with prefix.
func DoWithin(request *http.Request, token, prefix string) (*http.Response, error) {
	_, err := Check(request.URL.String())
	if err != nil {
		return nil, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		isSameServer := next.URL.Host == request.URL.Host && next.URL.Scheme == request.URL.Scheme
		if !isSameServer || !strings.HasPrefix(next.URL.String(), prefix) {
			next.Header.Del("Authorization")
		}
		if request.URL.Scheme == "https" && next.URL.Scheme != "https" {
			return cause.New("it redirects from HTTPS to plain HTTP")
		}
		if len(earlier) >= 10 {
			return cause.New("it redirects without end")
		}
		_, err := Check(next.URL.String())
		return err
	}}
	response, err := client.Do(request)
	untrusted, isUntrusted := errors.AsType[x509.UnknownAuthorityError](err)
	if isUntrusted {
		const variable = "SSL_CERT_FILE"
		const fix = "add its certificate to the system's store, or on Linux name it in " + variable
		detail := fmt.Errorf("%w; %s", untrusted, fix)
		return nil, &cause.Error{Summary: "its certificate is not trusted", Detail: detail, Variable: variable}
	}
	// The outer error repeats the address, which may hold a signed query.
	failure, hasAddress := errors.AsType[*url.Error](err)
	if hasAddress {
		return nil, failure.Err
	}
	return response, err
}
