package channel

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"guard/release/internal/cause"
)

const (
	// shortestWait is what GitHub asks for when it names no time.
	shortestWait = time.Minute
	// LongestWait keeps a wrong header or clock from stopping updates for long.
	LongestWait = 6 * time.Hour
)

// RateLimitError means that GitHub wants no request before Until.
type RateLimitError struct{ Until time.Time }

func (e *RateLimitError) Error() string {
	return "no request is made before " + e.Until.Local().Format("15:04")
}

// RateLimited returns a *RateLimitError with its summary.
func RateLimited(until time.Time) error {
	return cause.Wrap(&RateLimitError{Until: until}, "GitHub's rate limit is reached")
}

// refusal explains an answer of the API that is not a success. It quotes nothing from it.
func (g *GitHub) refusal(response *http.Response, path string) error {
	if isRateLimit(response) {
		wait := min(max(requestedWait(response.Header), shortestWait), LongestWait)
		return RateLimited(time.Now().Add(wait).UTC().Truncate(time.Second))
	}
	code := response.StatusCode
	answered := "GitHub answered " + statusText(code)
	switch {
	case code == http.StatusNotFound && !strings.HasPrefix(path, "releases?"):
		// The token has just listed the releases.
		return fmt.Errorf("%w (404 Not Found); a publish may be under way", ErrMissing)
	case code != http.StatusNotFound && code != http.StatusUnauthorized && code != http.StatusForbidden:
		return cause.New("%s", answered)
	case g.token == "":
		return g.tokenError(answered + ": a private repository needs a token, or the address is wrong")
	case code == http.StatusUnauthorized:
		return g.tokenError(answered + ": the token is wrong, expired or revoked")
	case code == http.StatusForbidden:
		return g.tokenError(answered + ": the token lacks read access to Contents, or single sign-on for it")
	}
	return g.tokenError(answered + ": the token has no access to this repository, or the address is wrong")
}

func (g *GitHub) tokenError(problem string) error {
	if g.Login != nil {
		return cause.New("%s; run `gh auth login` with an account that can read the repository", problem)
	}
	const fix = "; set " + TokenVariable + " to a token that can read it, or join with --gh-login"
	return &cause.Error{Summary: problem + fix, Variable: TokenVariable}
}

// isRateLimit tells a limit from a lack of permission, which is a 403 too.
func isRateLimit(response *http.Response) bool {
	if response.StatusCode != http.StatusForbidden {
		return response.StatusCode == http.StatusTooManyRequests
	}
	if response.Header.Get("Retry-After") != "" || response.Header.Get("X-RateLimit-Remaining") == "0" {
		return true
	}
	// A secondary limit may show only in the message.
	message, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
	return bytes.Contains(message, []byte("rate limit"))
}

// requestedWait returns 0 if the headers name no time.
func requestedWait(header http.Header) time.Duration {
	seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32)
	if err == nil {
		return time.Duration(seconds) * time.Second
	}
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil || header.Get("X-RateLimit-Remaining") != "0" {
		return 0
	}
	// The reset is by the server's clock, which may differ from this machine's.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return time.Unix(reset, 0).Sub(now)
}
