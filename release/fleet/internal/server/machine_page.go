package server

import (
	"errors"
	"net/http"
	"net/url"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/registry"
)

// confirmation is the step before an action that can't be undone.
type confirmation struct {
	Question, Button string
	// Machine is the one that is acted on, if any.
	Machine *api.Machine
	Effects []string
	// Target takes the Fields, and Back is where Cancel leads.
	Target, Back string
	Fields       url.Values
}

// retirement is a revocation or a removal of one machine, with the words for before and after.
type retirement struct {
	act                      func(id string) error
	question, button, result string
	effects, outcomes        []string
}

type machineView struct {
	api.Detail
	IsViewer bool
}

func (s *server) machinePage(w http.ResponseWriter, request *http.Request) error {
	query := request.URL.Query()
	detail, err := s.Registry.Machines.Detail(query.Get("id"))
	if errors.Is(err, registry.ErrUnknown) {
		// Back leads here after a removal, and nothing has failed.
		return s.pages.send(w, http.StatusNotFound, "gone", nil)
	}
	if err != nil {
		return err
	}
	detail.Fix = api.WithAddress(detail.Fix, s.sessions.address(request))
	if !query.Has("action") {
		return s.pages.send(w, http.StatusOK, "machine", machineView{detail, s.isViewer(request)})
	}
	plan, err := s.planRetirement(query.Get("action"), detail.Machine)
	if err != nil {
		return err
	}
	fields := url.Values{"id": {detail.ID}, "action": {query.Get("action")}}
	return s.pages.send(w, http.StatusOK, "confirm", confirmation{
		Question: plan.question,
		Button:   plan.button,
		Machine:  &detail.Machine,
		Effects:  plan.effects,
		// With the fields in the address too, a login that has ended leads back to this step.
		Target: "machine?" + fields.Encode(),
		Back:   "machine?id=" + detail.ID,
		Fields: fields,
	})
}

func (s *server) planRetirement(action string, machine api.Machine) (retirement, error) {
	switch action {
	case "revoke":
		return retirement{
			act:      s.Registry.Machines.Revoke,
			question: "Revoke the credential of " + machine.Name() + "?",
			button:   "Revoke the credential",
			effects: []string{
				"It can't report until it enrols again, nor can a clone or an account that shares its credential.",
				"It stays in the list, with its history.",
			},
			result:   "Revoked the credential of " + machine.Name() + ".",
			outcomes: []string{"It stays in the list, and can't report until it enrols again."},
		}, nil
	case "remove":
		return s.planRemoval(machine)
	}
	return retirement{}, refuse(http.StatusBadRequest, "the action is revoke or remove")
}

func (s *server) planRemoval(machine api.Machine) (retirement, error) {
	removal, err := s.Registry.Machines.PlanRemoval(machine.ID)
	plan := retirement{
		act:      s.Registry.Machines.Remove,
		question: "Remove " + machine.Name() + " from the fleet?",
		button:   "Remove the machine",
		effects:  []string{"Its credential and its last report are deleted for good. Its history stays."},
		result:   "Removed " + machine.Name() + ", which was " + string(machine.State) + ".",
	}
	if machine.State == api.Unprotected {
		plan.effects = append(plan.effects, "It is unprotected. Removing it hides that, and repairs nothing.")
	}
	for _, name := range removal.Dropped {
		plan.effects = append(plan.effects, name+" is taken off the roster.")
		plan.outcomes = append(plan.outcomes, name+" was taken off the roster.")
	}
	for _, name := range removal.Awaited {
		stays := name + " stays on the roster, as never seen until their next machine reports."
		plan.effects, plan.outcomes = append(plan.effects, stays), append(plan.outcomes, stays)
	}
	return plan, err
}

func (s *server) machineForm(w http.ResponseWriter, request *http.Request) error {
	form, err := readForm(w, request, 4<<10)
	if err != nil {
		return err
	}
	action, id := form.Get("action"), form.Get("id")
	notice, err := s.retire(action, id)
	isRepeat := action == "remove" && errors.Is(err, registry.ErrUnknown) && s.sessions.holds(request)
	if isRepeat {
		notice = []string{"That machine has already been removed."}
	} else if err != nil {
		return err
	}
	return s.sessions.announce(w, sessionOf(request), action+"-"+id, isRepeat, notice...)
}

func (s *server) retire(action, id string) (notice []string, err error) {
	if action == "remove" && !s.Registry.Machines.Has(id) {
		return []string{id + " was taken off the roster."}, s.Registry.Machines.Remove(id)
	}
	detail, err := s.Registry.Machines.Detail(id)
	if err != nil {
		return nil, err
	}
	plan, err := s.planRetirement(action, detail.Machine)
	if err != nil {
		return nil, err
	}
	return append([]string{plan.result}, plan.outcomes...), plan.act(detail.ID)
}
