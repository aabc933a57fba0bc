package server

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	// perMinute bounds one machine's reports, one name's enrolments, and one address's wrong tokens.
	perMinute       = 60
	sessionCookie   = "guard_session"
	sessionLifetime = 12 * time.Hour
)

// limiter counts by key, and starts afresh each minute, which also bounds its memory.
type limiter struct {
	mutex  sync.Mutex
	since  time.Time
	counts map[string]int
}

func (l *limiter) take(key string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if time.Since(l.since) > time.Minute {
		l.since, l.counts = time.Now(), map[string]int{}
	}
	l.counts[key]++
	if l.counts[key] > perMinute {
		return refuse(
			http.StatusTooManyRequests,
			"too many requests: the limit is %d a minute; try again later",
			perMinute,
		)
	}
	return nil
}

func bearer(request *http.Request) string {
	scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// checkToken honours a right token from any address:
// behind a proxy everyone has the same one, and a stranger must not lock the team out.
func (s *server) checkToken(request *http.Request, given, wanted, kind, variable string) error {
	// Hashes have one length, so the time taken tells nothing.
	givenHash, wantedHash := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(wanted))
	if subtle.ConstantTimeCompare(givenHash[:], wantedHash[:]) == 1 {
		return nil
	}
	return s.turnAway(
		request,
		refuse(http.StatusUnauthorized, "the %s token is missing or wrong; set %s", kind, variable),
	)
}

func (s *server) turnAway(request *http.Request, reason error) error {
	address, _, _ := net.SplitHostPort(request.RemoteAddr)
	err := s.limits.take("address " + address)
	if err != nil {
		return err
	}
	return reason
}

func (s *server) checkAdmin(request *http.Request, given string) error {
	return s.checkToken(request, given, s.AdminToken, "admin", "GUARD_ADMIN_TOKEN")
}

func (s *server) asAdmin(next handler) handler {
	return func(w http.ResponseWriter, request *http.Request) error {
		err := s.checkAdmin(request, bearer(request))
		if err != nil {
			return err
		}
		return next(w, request)
	}
}

// sessions are the browsers that have logged in. A restart ends them all.
type sessions struct {
	mutex sync.Mutex
	ends  map[string]time.Time
}

func (s *sessions) start(w http.ResponseWriter, request *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ends == nil {
		s.ends = map[string]time.Time{}
	}
	maps.DeleteFunc(s.ends, func(_ string, end time.Time) bool { return time.Now().After(end) })
	id := rand.Text()
	s.ends[id] = time.Now().Add(sessionLifetime)
	http.SetCookie(w, &http.Cookie{
		Name:     sessionCookie,
		Value:    id,
		MaxAge:   int(sessionLifetime.Seconds()),
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   request.TLS != nil || request.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func sessionOf(request *http.Request) string {
	if cookie, err := request.Cookie(sessionCookie); err == nil {
		return cookie.Value
	}
	return ""
}

func (s *sessions) holds(request *http.Request) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return time.Now().Before(s.ends[sessionOf(request)])
}

func (s *sessions) end(w http.ResponseWriter, request *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.ends, sessionOf(request))
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, MaxAge: -1})
}
