package server

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"guard/guard"
	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/registry"
)

const (
	rowsOnOverview = 12
	rowsPerPage    = 200
)

// excerpt is some rows of a list.
type excerpt[Row any] struct {
	Rows  []Row
	Total int
	// Previous and Next are the addresses of the rows before and after these, if there are any.
	Previous, Next string
}

// firstRows is the part of a list that the overview has room for. The whole list is at address.
func firstRows[Row any](list []Row, address string) excerpt[Row] {
	shown := excerpt[Row]{Rows: list, Total: len(list)}
	if len(list) > rowsOnOverview {
		shown.Rows = list[:rowsOnOverview]
		shown.Next = address
	}
	return shown
}

// requestedRows is the page of a list that a request asks for.
func requestedRows[Row any](list []Row, request *http.Request) excerpt[Row] {
	query := request.URL.Query()
	lastPage := max(1, (len(list)+rowsPerPage-1)/rowsPerPage)
	page, _ := strconv.Atoi(query.Get("page"))
	page = min(max(page, 1), lastPage)
	link := func(to int) string {
		if to < 1 || to > lastPage {
			return ""
		}
		query.Set("page", strconv.Itoa(to))
		return "?" + query.Encode()
	}
	rows := list[(page-1)*rowsPerPage : min(page*rowsPerPage, len(list))]
	return excerpt[Row]{Rows: rows, Total: len(list), Previous: link(page - 1), Next: link(page + 1)}
}

// figures is what the templates in figures.html show.
type figures struct {
	Status     api.Status
	Chart      []series
	Uncovered  excerpt[api.Uncovered]
	Releases   excerpt[api.Release]
	Policies   excerpt[api.Policy]
	Rules      excerpt[guard.RuleCount]
	Lifts      excerpt[api.Lift]
	Exceptions excerpt[api.Exception]
	// List names the one list that a page of its own shows.
	List string
}

func overviewFigures(status api.Status) figures {
	return figures{
		Status:     status,
		Chart:      chart(status.Activity.Days),
		Uncovered:  firstRows(status.Uncovered, "all?list=gaps"),
		Releases:   firstRows(status.Releases, "all?list=releases"),
		Policies:   firstRows(status.Policies, "all?list=policies"),
		Rules:      firstRows(status.Rules, "all?list=rules"),
		Lifts:      firstRows(status.Lifts, "all?list=lifts"),
		Exceptions: firstRows(status.Exceptions, "all?list=exceptions"),
	}
}

// wholeListPage shows a list of which the overview has only the start.
func (s *server) wholeListPage(w http.ResponseWriter, request *http.Request) error {
	status := s.Registry.Machines.Status()
	view := figures{Status: status, List: request.URL.Query().Get("list")}
	switch view.List {
	case "gaps":
		view.Uncovered = requestedRows(status.Uncovered, request)
	case "releases":
		view.Releases = requestedRows(status.Releases, request)
	case "policies":
		view.Policies = requestedRows(status.Policies, request)
	case "rules":
		view.Rules = requestedRows(status.Rules, request)
	case "lifts":
		view.Lifts = requestedRows(status.Lifts, request)
	case "exceptions":
		view.Exceptions = requestedRows(status.Exceptions, request)
	default:
		return refuse(http.StatusNotFound, "the lists are gaps, releases, policies, rules, lifts and exceptions")
	}
	return s.pages.send(w, http.StatusOK, "all", view)
}

// liftedPage shows where one rule is lifted.
func (s *server) liftedPage(w http.ResponseWriter, request *http.Request) error {
	rule := request.URL.Query().Get("rule")
	return s.pages.send(w, http.StatusOK, "lifted", struct {
		Rule    string
		Lifters excerpt[registry.Lifter]
	}{rule, requestedRows(s.Registry.Machines.Lifters(rule), request)})
}

func figuresStyleSheet(w http.ResponseWriter, request *http.Request) error {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	http.ServeFileFS(w, request, web, "web/figures.css")
	return nil
}

// series is one row of the chart. Each has its own scale, or the few undos would vanish beside the stops.
type series struct {
	Name        string
	Total, Peak int
	PeakDate    string
	// Bars is an SVG path, in a box that is 10 wide for each day and 100 high.
	Bars string
}

func chart(days []api.Day) []series {
	return []series{
		drawSeries("Stops", days, func(day api.Day) int { return day.Stops }),
		drawSeries("Overrides", days, func(day api.Day) int { return day.Overrides }),
		drawSeries("Undos", days, func(day api.Day) int { return day.Undos }),
	}
}

func drawSeries(name string, days []api.Day, count func(api.Day) int) series {
	// A day with one stop must not look like a day with none.
	const lowestBar = 5
	drawn := series{Name: name}
	for _, day := range days {
		drawn.Total += count(day)
		if count(day) > drawn.Peak {
			drawn.Peak = count(day)
			drawn.PeakDate = day.Date
		}
	}
	var bars strings.Builder
	for n, day := range days {
		if count(day) > 0 {
			height := max(lowestBar, 100*count(day)/drawn.Peak)
			fmt.Fprintf(&bars, "M%d 100v-%dh8V100z", 10*n+1, height)
		}
	}
	drawn.Bars = bars.String()
	return drawn
}
