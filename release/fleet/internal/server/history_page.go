package server

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"guard/release/fleet/internal/api"
)

const eventsPerPage = 100

// historyView is the audit's worst machines, and one page of the events.
type historyView struct {
	api.Audit
	// Form is the query, as the form shows it again.
	Form  url.Values
	Kinds []api.Kind
	Shown []api.AuditLine
	// Lapsed counts the machines that were unprotected or had a gap, and Silent those that were silent.
	Lapsed, Silent int
	Events         []api.HistoryEvent
	// The rest are links.
	Newer, Older, AuditCSV, EventsCSV string
}

func (s *server) historyPage(w http.ResponseWriter, request *http.Request) error {
	selection, audit, err := s.requestedAudit(request)
	if err != nil {
		return err
	}
	query := request.URL.Query()
	view := historyView{Audit: audit, Form: query, Kinds: api.Kinds()}
	selection.Since = view.Since
	view.Shown = view.Machines[:min(len(view.Machines), machinesPerPage)]
	for _, line := range view.Machines {
		_, wasUnprotected := line.Seconds[api.Unprotected]
		if wasUnprotected || line.Gaps > 0 {
			view.Lapsed++
		}
		if line.Seconds[api.Silent] > 0 {
			view.Silent++
		}
	}
	skip, _ := strconv.Atoi(query.Get("skip"))
	skip = max(0, skip)
	view.Events, err = s.Registry.History.NewestEvents(selection, skip, eventsPerPage+1)
	if err != nil {
		return err
	}
	link := func(to int) string {
		query.Set("skip", strconv.Itoa(to))
		return "history?" + query.Encode() + "#events"
	}
	if skip > 0 {
		view.Newer = link(max(0, skip-eventsPerPage))
	}
	if len(view.Events) > eventsPerPage {
		view.Events = view.Events[:eventsPerPage]
		view.Older = link(skip + eventsPerPage)
	}
	view.AuditCSV = "report.csv?" + selection.Query().Encode()
	view.EventsCSV = "events.csv?" + selection.Query().Encode()
	return s.pages.send(w, http.StatusOK, "history", view)
}

func startCSV(w http.ResponseWriter, name string) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTime))
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", name))
}

func (s *server) auditCSV(w http.ResponseWriter, request *http.Request) error {
	_, audit, err := s.requestedAudit(request)
	if err != nil {
		return err
	}
	startCSV(w, "guard-report.csv")
	_ = audit.WriteCSV(w) // A caller that has gone needs no answer.
	return nil
}

// eventsCSV sends page after page, so that neither memory nor a slow line holds up the store.
func (s *server) eventsCSV(w http.ResponseWriter, request *http.Request) error {
	selection, err := readSelection(request.URL.Query())
	if err != nil {
		return err
	}
	next := func(after string) (api.EventPage, error) {
		cursor, _ := strconv.ParseUint(after, 10, 64) // It is empty at first.
		return s.Registry.History.EventsAfter(cursor, selection, eventsPerAnswer)
	}
	startCSV(w, "guard-events.csv")
	err = api.WriteEventsCSV(w, next)
	if err != nil {
		// Only a broken connection tells the browser that the file is not whole.
		s.Log.Printf("%s: %v", request.Pattern, err)
		panic(http.ErrAbortHandler)
	}
	return nil
}
