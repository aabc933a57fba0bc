package server

import (
	"encoding/json"
	"errors"
	"net/http"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/registry"
	"guard/release/fleet/internal/roster"
)

func readJSON(w http.ResponseWriter, request *http.Request, limit int64, into any) ([]byte, error) {
	body, err := readBody(w, request, limit)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(body, into)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body is not the JSON that this route takes: %.200v", err)
	}
	return body, nil
}

func (s *server) enroll(w http.ResponseWriter, request *http.Request) error {
	err := s.checkToken(request, bearer(request), s.EnrollToken, "enrolment", "GUARD_ENROLL_TOKEN")
	if err != nil {
		return err
	}
	var enrolment api.Enrolment
	_, err = readJSON(w, request, 4<<10, &enrolment)
	if err != nil {
		return err
	}
	if !enrolment.IsValid() {
		return registry.ErrName
	}
	err = s.limits.take("name " + enrolment.Name())
	if err != nil {
		return err
	}
	enrolled, err := s.Registry.Intake.Enroll(enrolment)
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, enrolled)
}

func (s *server) report(w http.ResponseWriter, request *http.Request) error {
	id, err := s.Registry.Intake.Authenticate(bearer(request))
	if err != nil {
		// Never 429: a machine enrols again only on 401, and behind a proxy it shares its address with all others.
		// A credential is too long to guess, so a limit would protect nothing.
		return err
	}
	err = s.limits.take("machine " + id)
	if err != nil {
		return err
	}
	report, sent, err := readReport(w, request)
	if err != nil {
		return err
	}
	lastEvent, err := s.Registry.Intake.Receive(bearer(request), report, sent)
	if err != nil {
		return err
	}
	return s.sendReceipt(w, lastEvent)
}

func (s *server) accountReport(w http.ResponseWriter, request *http.Request) error {
	id, err := s.Registry.Intake.Authenticate(bearer(request))
	if err != nil {
		return err
	}
	report, sent, err := readReport(w, request)
	if err != nil {
		return err
	}
	// A shared server may have more accounts than one machine may send reports.
	err = s.limits.take("account " + id + " " + api.Hash(report.User))
	if err != nil {
		return err
	}
	lastEvent, err := s.Registry.Intake.ReceiveAccount(bearer(request), report, sent)
	if err != nil {
		return err
	}
	return s.sendReceipt(w, lastEvent)
}

func readReport(w http.ResponseWriter, request *http.Request) (report api.Report, sent []byte, err error) {
	sent, err = readJSON(w, request, api.MaxReport, &report)
	if err != nil {
		return report, nil, err
	}
	err = report.Check()
	if err != nil {
		return report, nil, refuse(http.StatusBadRequest, "this is not a report of `guard sync`: %v", err)
	}
	return report, sent, nil
}

func (s *server) sendReceipt(w http.ResponseWriter, lastEvent string) error {
	s.received.Add(1)
	receipt := api.Receipt{LiveProof: s.LiveProof, Accounts: true, History: true, LastEvent: lastEvent}
	return sendJSON(w, http.StatusOK, receipt)
}

func (s *server) detail(w http.ResponseWriter, request *http.Request) error {
	detail, err := s.Registry.Machines.Detail(request.PathValue("name"))
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, detail)
}

func onMachine(act func(name string) error) handler {
	return func(w http.ResponseWriter, request *http.Request) error {
		err := act(request.PathValue("name"))
		if err != nil {
			return err
		}
		return sendJSON(w, http.StatusOK, struct{}{})
	}
}

func (s *server) roster(w http.ResponseWriter, _ *http.Request) error {
	return sendJSON(w, http.StatusOK, s.Registry.Roster.Entries())
}

func (s *server) setRoster(w http.ResponseWriter, request *http.Request) error {
	body, err := readBody(w, request, roster.MaxSize)
	if err != nil {
		return err
	}
	reading, err := readRoster(body, "`guard fleet roster --clear`")
	if err != nil {
		return err
	}
	_, err = s.Registry.Roster.Set(reading.Entries, "")
	if err != nil {
		return err
	}
	return s.roster(w, request)
}

func (s *server) clearRoster(w http.ResponseWriter, request *http.Request) error {
	_, err := s.Registry.Roster.Set(nil, "")
	if err != nil {
		return err
	}
	return s.roster(w, request)
}

// readRoster refuses a list without a name, which a failed export leaves.
func readRoster(text []byte, wayToEmpty string) (roster.Reading, error) {
	reading, err := roster.Parse(text)
	if err == nil && len(reading.Entries) == 0 {
		err = errors.New("the list has no name; to empty the roster, use " + wayToEmpty)
	}
	if err != nil {
		return reading, refuse(http.StatusBadRequest, "the roster was not changed: %v", err)
	}
	return reading, nil
}

func (s *server) health(w http.ResponseWriter, _ *http.Request) error {
	if !s.Registry.Store.Healthy() {
		return refuse(
			http.StatusServiceUnavailable,
			"the last write to the store failed, or its file was removed or replaced; see the server's log",
		)
	}
	_, _ = w.Write([]byte("ok\n"))
	return nil
}
