package server

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"guard/internal/textfmt"
	"guard/release/fleet/internal/api"
)

const machinesPerPage = 50

//go:embed web
var web embed.FS

// pages all lie in one folder and link to each other by relative addresses, so a proxy may put them under any path.
type pages struct{ *template.Template }

func parsePages(storeIsHealthy func() bool) pages {
	return pages{template.Must(template.New("").Funcs(template.FuncMap{
		"ago":   func(then time.Time) string { return textfmt.Ago(then, time.Now()) },
		"exact": func(then time.Time) string { return then.UTC().Format("2006-01-02 15:04 UTC") },
		"percent": func(part, whole int) string {
			return strconv.FormatFloat(100*float64(part)/float64(max(1, whole)), 'f', 2, 64)
		},
		"rate":   func(share float64) string { return fmt.Sprintf("%.0f", 100*share) },
		"slug":   slug,
		"number": textfmt.Number,
		"states": api.States,
		// Backticks mark commands in causes and fixes: every second part is one.
		"parts": func(text string) []string { return strings.Split(text, "`") },
		"odd":   func(n int) bool { return n%2 == 1 },

		"storeIsHealthy": storeIsHealthy,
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

func styleSheet(w http.ResponseWriter, request *http.Request) error {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	http.ServeFileFS(w, request, web, "web/style.css")
	return nil
}

// withMissingPage shows a page for an address that no route has. Programs' addresses keep the plain answer.
func (s *server) withMissingPage(routes *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodGet && !strings.HasPrefix(request.URL.Path, "/api/") {
			_, pattern := routes.Handler(request)
			if pattern == "" {
				depth := max(0, strings.Count(request.URL.EscapedPath(), "/")-1)
				_ = s.pages.send(w, http.StatusNotFound, "missing", "./"+strings.Repeat("../", depth))
				return
			}
		}
		routes.ServeHTTP(w, request)
	})
}

// overview is the status, with one page of the machines that the filter leaves.
type overview struct {
	api.Status
	State                api.State
	Query                string
	Shown                []*api.Machine
	Matches, First, Last int
	Previous, Next       string
	// OnlyTroubled leaves the machines of a rollout's first group that are in trouble.
	OnlyTroubled bool
	// Notice is the result of the form that led here.
	Notice []string
	// Address is the server's, as the browser reached it.
	Address string
	Figures figures
}

func (s *server) overviewPage(w http.ResponseWriter, request *http.Request) error {
	query := request.URL.Query()
	query.Del("done")
	view := overview{
		Notice:  s.sessions.notice(request),
		Address: s.sessions.address(request),
		Status:  s.Registry.Machines.Status(),
		State:   api.State(query.Get("state")),
		Query:   strings.TrimSpace(query.Get("q")),
	}
	view.OnlyTroubled = query.Has("troubled") && view.Rollout != nil
	words := searchWords(view.Query)
	var matches []*api.Machine
	for n, machine := range view.Machines {
		if view.OnlyTroubled && !view.Rollout.TroubledIDs[machine.ID] {
			continue
		}
		if (view.State == "" || machine.State == view.State) && mentions(machine, words) {
			matches = append(matches, &view.Machines[n])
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
	view.Matches = len(matches)
	view.First, view.Last = (page-1)*machinesPerPage+1, min(page*machinesPerPage, len(matches))
	view.Shown, view.Previous, view.Next = matches[view.First-1:view.Last], link(page-1), link(page+1)
	for _, machine := range view.Shown {
		machine.Fix = api.WithAddress(machine.Fix, view.Address)
	}
	view.Figures = overviewFigures(view.Status)
	return s.pages.send(w, http.StatusOK, "overview", view)
}
