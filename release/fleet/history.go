package fleet

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/registry"
)

type (
	// Selection is a part of the history.
	Selection = api.Selection
	// HistoryEvent is one thing that happened.
	HistoryEvent = api.HistoryEvent
	// Audit says how each machine fared in a span of time.
	Audit = api.Audit
)

// DefaultKeepHistory is how long a server keeps events unless it is told otherwise.
const DefaultKeepHistory = registry.DefaultKeepHistory

// Events hands over the selected events as they arrive, in the order in which the server stored them.
func (a Admin) Events(ctx context.Context, selection Selection, visit func(HistoryEvent) error) error {
	return a.pager(ctx, selection).Each(visit)
}

// WriteEventsCSV writes the same events for a spreadsheet.
func (a Admin) WriteEventsCSV(ctx context.Context, selection Selection, out io.Writer) error {
	return api.WriteEventsCSV(out, a.pager(ctx, selection))
}

func (a Admin) pager(ctx context.Context, selection Selection) api.Pager {
	return func(cursor string) (page api.EventPage, err error) {
		query := selection.Query()
		query.Set("cursor", cursor)
		err = a.call(ctx, http.MethodGet, api.EventsPath+"?"+query.Encode(), nil, &page)
		if err == nil && page.Cursor == "" {
			err = endpoint{url: a.URL}.notAFleet("sent no events")
		}
		return page, explainNoHistory(err)
	}
}

// Audit sums up the history for each machine.
func (a Admin) Audit(ctx context.Context, selection Selection) (audit Audit, err error) {
	err = a.call(ctx, http.MethodGet, api.AuditPath+"?"+selection.Query().Encode(), nil, &audit)
	if err == nil && audit.Until.IsZero() {
		err = endpoint{url: a.URL}.notAFleet("sent no report")
	}
	return audit, explainNoHistory(err)
}

func explainNoHistory(err error) error {
	if hasStatus(err, http.StatusNotFound) {
		return fmt.Errorf("%w; a server of an earlier release has no history, and needs a newer binary", err)
	}
	return err
}

// tendHistory runs until stop is called.
func (s Server) tendHistory(ctx context.Context, machines *registry.Registry) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Minute):
			}
			err := machines.History.Tend()
			if err != nil {
				s.Log.Printf("tending the history: %v", err)
			}
		}
	}()
	return func() {
		cancel()
		<-ended
	}
}
