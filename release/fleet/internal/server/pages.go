package server

import (
	"embed"
	"encoding/csv"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/internal/ago"
	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

const machinesPerPage = 50

//go:embed web
var web embed.FS

// pages all lie in one folder and link to each other by relative addresses, so a proxy may put them under any path.
type pages struct{ *template.Template }

func parsePages() pages {
	return pages{template.Must(template.New("").Funcs(template.FuncMap{
		"ago":   func(then time.Time) string { return ago.Text(then, time.Now()) },
		"exact": func(then time.Time) string { return then.UTC().Format("2006-01-02 15:04 UTC") },
		"percent": func(part, whole int) string {
			return strconv.FormatFloat(100*float64(part)/float64(max(1, whole)), 'f', 2, 64)
		},
		"rate":   func(share float64) string { return fmt.Sprintf("%.0f", 100*share) },
		"slug":   slug,
		"states": api.States,
		// Backticks mark commands in causes and fixes: every second part is one.
		"parts": func(text string) []string { return strings.Split(text, "`") },
		"odd":   func(n int) bool { return n%2 == 1 },
	}).ParseFS(web, "web/*.html"))}
}

func (p pages) send(w http.ResponseWriter, status int, name string, data any) error {
	var page strings.Builder
	err := p.ExecuteTemplate(&page, name+".html", data)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, api.Inert(page.String(), "\t\r\n"))
	return nil
}

func redirect(w http.ResponseWriter, relative string) error {
	w.Header().Set("Location", relative)
	w.WriteHeader(http.StatusSeeOther)
	return nil
}

func readForm(w http.ResponseWriter, request *http.Request, limit int64) (url.Values, error) {
	body, err := readBody(w, request, limit)
	if err != nil {
		return nil, err
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the form is malformed: %.100v", err)
	}
	return form, nil
}

// loggedIn takes a browser's session or the admin token, and shows failures as a page.
func (s *server) loggedIn(next handler) handler {
	return func(w http.ResponseWriter, request *http.Request) error {
		if bearer(request) != "" {
			return s.asAdmin(next)(w, request)
		} else if !s.sessions.holds(request) {
			return redirect(w, "login")
		}
		err := next(w, request)
		if err != nil {
			failure := s.explain(w, request, err)
			return s.pages.send(w, failure.status, "error", failure.message)
		}
		return nil
	}
}

func styleSheet(w http.ResponseWriter, request *http.Request) error {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	http.ServeFileFS(w, request, web, "web/style.css")
	return nil
}

func (s *server) loginPage(w http.ResponseWriter, _ *http.Request) error {
	return s.pages.send(w, http.StatusOK, "login", "")
}

func (s *server) loginForm(w http.ResponseWriter, request *http.Request) error {
	form, err := readForm(w, request, 4<<10)
	if err != nil {
		return err
	}
	err = s.checkAdmin(request, strings.TrimSpace(form.Get("token")))
	if err != nil {
		failure := s.explain(w, request, err)
		if failure.status == http.StatusUnauthorized {
			failure.message = "That is not the admin token."
		}
		return s.pages.send(w, failure.status, "login", failure.message)
	}
	s.sessions.start(w, request)
	return redirect(w, "./")
}

func (s *server) logoutForm(w http.ResponseWriter, request *http.Request) error {
	s.sessions.end(w, request)
	return redirect(w, "login")
}

// overview is the status, with one page of the machines that the filter leaves.
type overview struct {
	api.Status
	State                api.State
	Query                string
	Shown                []api.Machine
	Matches, First, Last int
	Previous, Next       string
	// Installed counts the machines that run any release.
	Installed int
}

func (s *server) overviewPage(w http.ResponseWriter, request *http.Request) error {
	query := request.URL.Query()
	view := overview{
		Status: s.Registry.Status(),
		State:  api.State(query.Get("state")),
		Query:  strings.TrimSpace(query.Get("q")),
	}
	words := strings.Fields(strings.ToLower(view.Query))
	var matches []api.Machine
	for _, machine := range view.Machines {
		if (view.State == "" || machine.State == view.State) && mentions(machine, words) {
			matches = append(matches, machine)
		}
	}
	lastPage := max(1, (len(matches)+machinesPerPage-1)/machinesPerPage)
	page, _ := strconv.Atoi(query.Get("page"))
	page = min(max(page, 1), lastPage)
	link := func(to int) string {
		query.Set("page", strconv.Itoa(to))
		if to < 1 || to > lastPage {
			return ""
		}
		return "?" + query.Encode() + "#machines"
	}
	view.Matches, view.First, view.Last = len(
		matches,
	), (page-1)*machinesPerPage+1, min(
		page*machinesPerPage,
		len(matches),
	)
	view.Shown, view.Previous, view.Next = matches[view.First-1:view.Last], link(page-1), link(page+1)
	for _, release := range view.Releases {
		view.Installed += release.Machines
	}
	const mostBars = 12
	view.Releases = view.Releases[:min(len(view.Releases), mostBars)]
	view.Rules = view.Rules[:min(len(view.Rules), mostBars)]
	return s.pages.send(w, http.StatusOK, "overview", view)
}

func mentions(machine api.Machine, words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := strings.ToLower(
		strings.Join([]string{machine.Name(), machine.GuardVersion, machine.Cause, machine.Note}, " "),
	)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func (s *server) machinePage(w http.ResponseWriter, request *http.Request) error {
	detail, err := s.Registry.Detail(request.URL.Query().Get("id"))
	if err != nil {
		return err
	}
	return s.pages.send(w, http.StatusOK, "machine", detail)
}

func (s *server) machineForm(w http.ResponseWriter, request *http.Request) error {
	form, err := readForm(w, request, 4<<10)
	if err != nil {
		return err
	}
	act := map[string]func(string) error{"revoke": s.Registry.Revoke, "remove": s.Registry.Remove}[form.Get("action")]
	if act == nil {
		return refuse(http.StatusBadRequest, "the action is revoke or remove")
	}
	err = act(form.Get("id"))
	if err != nil {
		return err
	}
	return redirect(w, "./")
}

type rosterView struct{ Text, Error string }

func (s *server) rosterPage(w http.ResponseWriter, _ *http.Request) error {
	var text strings.Builder
	rows := csv.NewWriter(&text)
	rows.Comma = '\t'
	for n, entry := range s.Registry.Roster() {
		if n == 0 {
			_ = rows.Write([]string{"machine", "note"}) // A Builder never fails.
		}
		_ = rows.Write([]string{entry.Name(), entry.Note})
	}
	rows.Flush()
	return s.pages.send(w, http.StatusOK, "roster", rosterView{Text: text.String()})
}

func (s *server) rosterForm(w http.ResponseWriter, request *http.Request) error {
	form, err := readForm(w, request, 3*roster.MaxSize)
	if err != nil {
		return err
	}
	err = s.replaceRoster([]byte(form.Get("roster")))
	if err != nil {
		failure := s.explain(w, request, err)
		return s.pages.send(w, failure.status, "roster", rosterView{Text: form.Get("roster"), Error: failure.message})
	}
	return redirect(w, "./")
}
