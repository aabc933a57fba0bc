// Package server is the fleet's HTTP side: the routes for programs, the pages and the metrics.
package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"sync"
	"sync/atomic"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/registry"
	"guard/release/fleet/internal/webhook"
)

// Config is what a server is started with.
type Config struct {
	Registry                *registry.Registry
	EnrollToken, AdminToken string
	// ViewToken can only read. It is empty on a server without one.
	ViewToken string
	// Channel is served under /channel/ when its folder is set.
	Channel *Channel
	// Webhook is nil on a server without one.
	Webhook   *webhook.Receiver
	LiveProof bool
	Log       *log.Logger
}

type server struct {
	Config
	pages             pages
	sessions          sessions
	limits            limiter
	received, refused atomic.Int64
	// anonymousForm is held while a form that came without a login is in memory.
	anonymousForm sync.Mutex
}

// New returns the handler of every route.
func New(config Config) http.Handler {
	s := &server{Config: config, pages: parsePages(config.Registry.Store.Healthy)}
	routes := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"POST " + api.EnrollPath:                     s.enroll,
		"POST " + api.ReportPath:                     s.report,
		"POST " + api.AccountReportPath:              s.accountReport,
		"GET " + api.StatusPath:                      s.asReader(s.status),
		"POST " + api.BatchPath:                      s.batch,
		"GET " + api.EventsPath:                      s.asReader(s.events),
		"GET " + api.AuditPath:                       s.asReader(s.audit),
		"GET " + api.MachinesPath + "{name}":         s.asReader(s.detail),
		"DELETE " + api.MachinesPath + "{name}":      s.asAdmin(onMachine(s.Registry.Machines.Remove)),
		"POST " + api.MachinesPath + "{name}/revoke": s.asAdmin(onMachine(s.Registry.Machines.Revoke)),
		"GET " + api.RosterPath:                      s.asReader(s.roster),
		"PUT " + api.RosterPath:                      s.asAdmin(s.setRoster),
		"DELETE " + api.RosterPath:                   s.asAdmin(s.clearRoster),
		"GET " + api.BackupPath:                      s.asAdmin(s.backup),
		"POST " + api.WebhookTestPath:                s.asAdmin(s.testWebhook),
		"GET /metrics":                               s.asReader(s.metrics),
		"GET /healthz":                               s.health,
		"GET /channel/{name}":                        s.channelFile,

		"GET /{$}":         s.loggedIn(s.overviewPage),
		"GET /machine":     s.loggedIn(s.machinePage),
		"POST /machine":    s.loggedIn(s.machineForm),
		"GET /roster":      s.loggedIn(s.rosterPage),
		"POST /roster":     s.rosterFormOrLogin,
		"GET /history":     s.loggedIn(s.historyPage),
		"GET /report.csv":  s.loggedIn(s.auditCSV),
		"GET /events.csv":  s.loggedIn(s.eventsCSV),
		"GET /all":         s.loggedIn(s.wholeListPage),
		"GET /lifted":      s.loggedIn(s.liftedPage),
		"GET /figures.css": figuresStyleSheet,
		"GET /login":       s.loginPage,
		"POST /login":      s.loginForm,
		"POST /logout":     s.logoutForm,
		"GET /style.css":   styleSheet,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
			err := handle(w, request)
			if err != nil {
				failure := s.explain(w, request, err)
				_ = sendJSON(w, failure.status, api.Failure{Error: failure.message})
			}
		})
	}
	return withSafeHeaders(http.NewCrossOriginProtection().Handler(s.withMissingPage(routes)))
}

type handler func(http.ResponseWriter, *http.Request) error

func withSafeHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src data:; "+
			"form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, request)
	})
}

// refusal is an error that is the caller's to mend.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func refuse(status int, format string, values ...any) error {
	return refusal{status, fmt.Sprintf(format, values...)}
}

// explain gives an error its status. The server's own faults go to its log, and not to the caller.
func (s *server) explain(w http.ResponseWriter, request *http.Request, err error) (failure refusal) {
	s.refused.Add(1)
	tooLarge := new(http.MaxBytesError)
	switch {
	case errors.As(err, &failure):
	case errors.As(err, &tooLarge):
		failure = refusal{
			http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the body is over the limit of %d KiB", tooLarge.Limit>>10),
		}
	case errors.Is(err, os.ErrDeadlineExceeded):
		failure = refusal{http.StatusRequestTimeout, "the body took too long to arrive"}
	case errors.Is(err, registry.ErrCredential):
		failure = refusal{http.StatusUnauthorized, err.Error()}
	case errors.Is(err, registry.ErrName):
		failure = refusal{http.StatusBadRequest, err.Error()}
	case errors.Is(err, registry.ErrUnknown):
		failure = refusal{http.StatusNotFound, err.Error()}
	case errors.Is(err, registry.ErrAmbiguous), errors.Is(err, registry.ErrFull), errors.Is(err, registry.ErrShared),
		errors.Is(err, registry.ErrRosterChanged), errors.Is(err, registry.ErrTooManySharers):
		failure = refusal{http.StatusConflict, err.Error()}
	default:
		s.Log.Printf("%s: %v", request.Pattern, err)
		failure = refusal{http.StatusInternalServerError, "the server failed, and stored nothing; see its log"}
	}
	switch failure.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "60")
	}
	return failure
}

func sendJSON(w http.ResponseWriter, status int, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// JSON's own escapes leave characters that act on the reader's terminal.
	_, _ = io.WriteString(w, api.Inert(string(content), "")) // A caller that has gone needs no answer.
	return nil
}

func readBody(w http.ResponseWriter, request *http.Request, limit int64) ([]byte, error) {
	if request.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, limit))
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) && !errors.As(err, new(*http.MaxBytesError)) {
		return nil, refuse(http.StatusBadRequest, "the body is cut off or malformed: %v", err)
	}
	return body, err
}
