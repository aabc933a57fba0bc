package server

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// loggedIn takes a browser's session or a token, and shows failures as a page.
// A viewer can send no form, and gets no page that asks to confirm an action.
func (s *server) loggedIn(next handler) handler {
	return func(w http.ResponseWriter, request *http.Request) error {
		next := next
		isChange := request.Method == http.MethodPost || request.URL.Query().Has("action")
		if isChange && s.isViewer(request) {
			next = func(http.ResponseWriter, *http.Request) error { return refuseViewer() }
		}
		if bearer(request) != "" {
			return s.asReader(next)(w, request)
		}
		if !s.sessions.holds(request) {
			return redirectToLogin(w, request)
		}
		err := next(w, request)
		if err != nil {
			failure := s.explain(w, request, err)
			return s.pages.send(w, failure.status, "error", failure.message)
		}
		return nil
	}
}

func redirectToLogin(w http.ResponseWriter, request *http.Request) error {
	wanted := strings.TrimPrefix(request.URL.RequestURI(), "/")
	if wanted == "" {
		return redirect(w, "login")
	}
	return redirect(w, "login?next="+url.QueryEscape(wanted))
}

// afterLogin returns the page that was asked for. It never leads out of the pages' folder.
func afterLogin(request *http.Request) string {
	wanted, err := url.Parse(request.URL.Query().Get("next"))
	if err != nil || strings.Trim(wanted.Path, "abcdefghijklmnopqrstuvwxyz") != "" {
		return "./"
	}
	page := url.URL{Path: "./" + wanted.Path, RawQuery: wanted.Query().Encode()}
	return page.String()
}

type loginView struct{ Next, Error string }

func (s *server) loginPage(w http.ResponseWriter, request *http.Request) error {
	return s.pages.send(w, http.StatusOK, "login", loginView{Next: request.URL.Query().Get("next")})
}

func (s *server) loginForm(w http.ResponseWriter, request *http.Request) error {
	form, err := readForm(w, request, 4<<10)
	if err != nil {
		return err
	}
	if isToken(strings.TrimSpace(form.Get("token")), s.ViewToken) {
		s.sessions.start(w, request, true)
		return redirect(w, afterLogin(request))
	}
	_, err = s.logIn(w, request, form)
	if err != nil {
		failure := s.explain(w, request, err)
		view := loginView{Next: request.URL.Query().Get("next"), Error: failure.message}
		return s.pages.send(w, failure.status, "login", view)
	}
	return redirect(w, afterLogin(request))
}

// logIn starts a session if the form holds the admin token.
func (s *server) logIn(w http.ResponseWriter, request *http.Request, form url.Values) (session string, err error) {
	err = s.checkAdmin(request, strings.TrimSpace(form.Get("token")))
	var failure refusal
	if errors.As(err, &failure) && failure.status == http.StatusUnauthorized {
		return "", refuse(failure.status, "That is not the admin token.")
	}
	if err != nil {
		return "", err
	}
	return s.sessions.start(w, request, false), nil
}

func (s *server) logoutForm(w http.ResponseWriter, request *http.Request) error {
	s.sessions.end(w, request)
	return redirect(w, "login")
}
