package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/registry"
	"guard/release/fleet/internal/roster"
)

// maxRosterForm allows for percent-encoding, and for the columns that the page adds.
const maxRosterForm = 4 * roster.MaxSize

type rosterView struct {
	Text, Error string
	// Revision is that of the roster which the text is an edit of.
	Revision string
	// NeedsToken is set when the login ended while the form was open.
	NeedsToken bool
	// Conflict is set when someone else has changed the roster meanwhile.
	Conflict *rosterConflict
	// Previewed is the hash of the text whose Preview has been shown. Only that text is saved.
	Previewed string
	Preview   *rosterPreview
}

// rosterConflict is the roster in force, and what saving the text would do to it.
type rosterConflict struct {
	Text    string
	Changes string
}

func (s *server) rosterPage(w http.ResponseWriter, request *http.Request) error {
	entries := s.Registry.Roster.Entries()
	if s.isViewer(request) {
		return s.pages.send(w, http.StatusOK, "roster-list", entries)
	}
	revision := roster.Revision(entries)
	if request.URL.Query().Get("action") != "empty" {
		return s.pages.send(w, http.StatusOK, "roster", rosterView{Text: roster.Format(entries), Revision: revision})
	}
	return s.pages.send(w, http.StatusOK, "confirm", confirmation{
		Question: "Empty the roster?",
		Button:   "Empty the roster",
		Effects: []string{
			"It has " + nameCount(len(entries)) + ". This can't be undone.",
			"Enrolled machines stay in the list. Whoever has never reported is no longer shown.",
		},
		Target: "roster?action=empty",
		Back:   "roster",
		Fields: url.Values{"action": {"empty"}, "revision": {revision}},
	})
}

// rosterFormOrLogin gives the text back to someone whose login has ended, as after a restart,
// and saves it once they add the admin token.
func (s *server) rosterFormOrLogin(w http.ResponseWriter, request *http.Request) error {
	if bearer(request) != "" || s.sessions.holds(request) {
		return s.loggedIn(s.rosterForm)(w, request)
	}
	// Anyone can send this large form, so only one is read at a time.
	s.anonymousForm.Lock()
	defer s.anonymousForm.Unlock()
	form, err := readForm(w, request, maxRosterForm)
	if err != nil {
		return err
	}
	if !form.Has("roster") {
		return redirectToLogin(w, request)
	}
	session := ""
	err = refuse(http.StatusUnauthorized, "Your login has ended, and nothing was saved yet. Your text is below.")
	if form.Has("token") {
		session, err = s.logIn(w, request, form)
	}
	if err != nil {
		return s.returnRoster(w, request, form, err, rosterView{NeedsToken: true})
	}
	return s.saveRoster(w, request, form, session)
}

func (s *server) rosterForm(w http.ResponseWriter, request *http.Request) error {
	form, err := readForm(w, request, maxRosterForm)
	if err != nil {
		return err
	}
	if form.Get("action") != "empty" {
		return s.saveRoster(w, request, form, sessionOf(request))
	}
	before, err := s.Registry.Roster.Set(nil, form.Get("revision"))
	if err != nil {
		return err
	}
	notice := "Emptied the roster, which had " + nameCount(len(before)) + "."
	return s.sessions.announce(w, sessionOf(request), "empty", len(before) == 0, notice)
}

func (s *server) saveRoster(w http.ResponseWriter, request *http.Request, form url.Values, session string) error {
	reading, err := readRoster([]byte(form.Get("roster")), "“Empty the roster” below")
	if err != nil {
		return s.returnRoster(w, request, form, err, rosterView{})
	}
	text := form.Get("roster")
	// The page's form always has this field. A program that posts without it has nobody to show a preview to.
	if form.Has("previewed") && form.Get("previewed") != api.Hash(text) {
		return s.pages.send(w, http.StatusOK, "roster", rosterView{
			Text:      text,
			Revision:  form.Get("revision"),
			Previewed: api.Hash(text),
			Preview:   s.previewRoster(reading),
		})
	}
	before, err := s.Registry.Roster.Set(reading.Entries, form.Get("revision"))
	if errors.Is(err, registry.ErrRosterChanged) {
		// Whoever saves again has seen the other change.
		form.Set("revision", roster.Revision(before))
		conflict := rosterConflict{Text: roster.Format(before), Changes: changes(before, reading.Entries)}
		return s.returnRoster(w, request, form, err, rosterView{Conflict: &conflict})
	}
	if err != nil {
		return s.returnRoster(w, request, form, err, rosterView{})
	}
	saved := "Saved the roster, with " + nameCount(len(reading.Entries)) + ". " + changes(before, reading.Entries)
	isRepeat := slices.Equal(before, reading.Entries)
	notice := append([]string{saved}, reading.Remarks...)
	done := "roster-" + api.Hash(form.Get("revision") + form.Get("roster"))[:8]
	return s.sessions.announce(w, session, done, isRepeat, notice...)
}

// returnRoster shows the form again with the text that was sent, and why it was not saved.
func (s *server) returnRoster(
	w http.ResponseWriter, request *http.Request, form url.Values, err error, view rosterView,
) error {
	failure := s.explain(w, request, err)
	view.Text, view.Revision, view.Error = form.Get("roster"), form.Get("revision"), failure.message
	view.Previewed = form.Get("previewed")
	return s.pages.send(w, failure.status, "roster", view)
}

// changes names who is added to a roster, and who is taken off.
func changes(before, after []roster.Entry) string {
	return fmt.Sprintf("Added: %s. Taken off: %s.",
		nameList(roster.Missing(after, before)), nameList(roster.Missing(before, after)))
}

func nameList(names []string) string {
	const mostNamed = 10
	switch {
	case len(names) == 0:
		return "nobody"
	case len(names) > mostNamed:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNamed], ", "), len(names)-mostNamed)
	}
	return strings.Join(names, ", ")
}

func nameCount(count int) string {
	if count == 1 {
		return "1 name"
	}
	return fmt.Sprint(count, " names")
}
