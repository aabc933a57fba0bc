package server

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"guard/release/fleet/internal/api"
)

const eventsPerAnswer = 1000

func (s *server) batch(w http.ResponseWriter, request *http.Request) error {
	id, err := s.Registry.Intake.Authenticate(bearer(request))
	if err != nil {
		return err
	}
	var batch api.Batch
	_, err = readJSON(w, request, api.MaxBatchBytes, &batch)
	if err != nil {
		return err
	}
	err = s.limits.take("events " + id + " " + api.Hash(batch.Account))
	if err != nil {
		return err
	}
	if len(batch.Events) > api.MaxBatchEvents {
		return refuse(http.StatusRequestEntityTooLarge,
			"the batch is over the limit of %d events; send it in parts", api.MaxBatchEvents)
	}
	err = batch.Check()
	if err != nil {
		return refuse(http.StatusBadRequest, "this is not a batch of `guard sync`: %v", err)
	}
	err = s.Registry.Intake.ReceiveBatch(bearer(request), batch)
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, api.BatchReceipt{LastEvent: batch.Events[len(batch.Events)-1].ID})
}

func readSelection(query url.Values) (api.Selection, error) {
	since, sinceErr := readTime(query, "since")
	until, untilErr := readTime(query, "until")
	selection := api.Selection{
		Since:   since,
		Until:   until,
		Machine: strings.TrimSpace(query.Get("machine")),
		Rule:    strings.TrimSpace(query.Get("rule")),
		Kind:    api.Kind(query.Get("kind")),
	}
	err := cmp.Or(sinceErr, untilErr, selection.Check())
	if err != nil {
		return selection, refuse(http.StatusBadRequest, "%v", err)
	}
	return selection, nil
}

func readTime(query url.Values, name string) (time.Time, error) {
	if query.Get(name) == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		moment, err := time.Parse(layout, query.Get(name))
		if err == nil {
			return moment.UTC(), nil
		}
	}
	return time.Time{}, refuse(http.StatusBadRequest, "%s must be like 2027-01-15 or 2027-01-15T14:30:00Z", name)
}

func (s *server) events(w http.ResponseWriter, request *http.Request) error {
	query := request.URL.Query()
	selection, err := readSelection(query)
	if err != nil {
		return err
	}
	cursor, err := strconv.ParseUint(cmp.Or(query.Get("cursor"), "0"), 10, 63)
	if err != nil {
		return refuse(http.StatusBadRequest, "the cursor must be one that this route has given")
	}
	page, err := s.Registry.History.EventsAfter(cursor, selection, eventsPerAnswer)
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, page)
}

// requestedAudit answers the route, the page and the CSV.
func (s *server) requestedAudit(request *http.Request) (api.Selection, api.Audit, error) {
	selection, err := readSelection(request.URL.Query())
	if err != nil {
		return selection, api.Audit{}, err
	}
	audit, err := s.Registry.History.Audit(selection)
	// A report ends now at the latest. One without machines would look like good news.
	if err == nil && audit.Since.After(audit.Until) {
		err = refuse(http.StatusBadRequest, "since is in the future")
	}
	return selection, audit, err
}

func (s *server) audit(w http.ResponseWriter, request *http.Request) error {
	_, audit, err := s.requestedAudit(request)
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, audit)
}
