// Command fleet loads the real `guard fleet serve` of the release and of this checkout, in turns.
// scripts/bench-fleet runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const (
	machines                = 10_000
	clients                 = 32
	enrollToken, adminToken = "benchmark-enrol-token", "benchmark-admin-token"
)

type figure struct {
	name  string
	value float64
}

// build is a guard, with the report that its own machines send.
type build struct {
	program string
	report  []byte
}

func buildIn(dir string) (build, error) {
	report, err := os.ReadFile(filepath.Join(dir, "report.json"))
	return build{program: filepath.Join(dir, "bin", "guard"), report: report}, err
}

func main() {
	rounds := flag.Int("rounds", 5, "how often to measure")
	events := flag.Int("events", 5_000_000, "how many events the history has, over a year")
	builds := flag.String("builds", "", "the folder that holds released and current")
	flag.Parse()
	// A workstation connects anew for each report.
	http.DefaultTransport.(*http.Transport).DisableKeepAlives = true
	released, releasedErr := buildIn(filepath.Join(*builds, "released"))
	current, currentErr := buildIn(filepath.Join(*builds, "current"))
	err := errors.Join(releasedErr, currentErr)
	if err != nil {
		log.Fatal(err)
	}
	// A dry run indents the report, which only the release also does when it sends one.
	current.report = []byte(gjson.GetBytes(current.report, "@ugly").Raw)
	var posted atomic.Int64
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		message, _ := io.ReadAll(request.Body)
		posted.Add(gjson.GetBytes(message, "events.#").Int())
	}))
	var before, after [][]figure
	for range max(1, *rounds) {
		// The release has no history.
		old, oldErr := released.measure(webhook.URL, 0)
		table, err := current.measure(webhook.URL, *events)
		err = errors.Join(oldErr, err)
		if err != nil {
			log.Fatal(err)
		}
		before = append(before, old)
		after = append(after, table)
	}
	fmt.Printf("%d machines; %d clients; reports of %d and %d bytes; %d events reached the webhook\n",
		machines, clients, len(released.report), len(current.report), posted.Load())
	printMedians(before, after)
}

func printMedians(before, after [][]figure) {
	fmt.Printf("%-36s %9s %9s %6s\n", fmt.Sprint("medians of ", len(after), " rounds"), "this", "released", "ratio")
	for n, row := range after[0] {
		median := medianOfRow(after, n)
		fmt.Printf("%-36s %9.1f", row.name, median)
		if n < len(before[0]) {
			released := medianOfRow(before, n)
			fmt.Printf(" %9.1f %6.2f", released, median/released)
		}
		fmt.Println()
	}
}

func medianOfRow(tables [][]figure, row int) float64 {
	var values []float64
	for _, table := range tables {
		values = append(values, table[row].value)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// perSecond has the clients share the work between them.
func perSecond(times int, act func(n int) error) (float64, error) {
	began, failures := time.Now(), make([]error, clients)
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			for n := client; n < times && failures[client] == nil; n += clients {
				failures[client] = act(n)
			}
		})
	}
	running.Wait()
	return float64(times) / time.Since(began).Seconds(), errors.Join(failures...)
}

func medianMilliseconds(act func() error) (median float64, err error) {
	var times []time.Duration
	for range 11 {
		began := time.Now()
		err = errors.Join(err, act())
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000, err
}

// load enrols the machines, puts them on the roster, and has each report twice.
// One in twenty is unprotected at first, which gives the webhook two events.
func (s server) load(report []byte, events int) (reportsPerSecond, cpu float64, err error) {
	credentials, names := make([]string, machines), make([]string, machines)
	_, enrollErr := perSecond(machines, func(n int) error {
		names[n] = fmt.Sprint("laptop-", n)
		enrolment := fmt.Appendf(nil, `{"machine": %q, "user": "dev"}`, names[n])
		answer, err := s.call("POST", "/api/v1/enroll", enrollToken, enrolment)
		credentials[n] = gjson.GetBytes(answer, "credential").Str
		return err
	})
	_, rosterErr := s.call("PUT", "/api/v1/roster", adminToken, []byte(strings.Join(names, "\n")))
	historyErr := s.fillHistory(credentials, events)
	cpuBefore := cpuSeconds(s.Process)
	reportsPerSecond, err = perSecond(2*machines, func(n int) error {
		own, err := sjson.SetBytes(report, "machine", names[n%machines])
		if err == nil && n < machines && n%20 == 0 {
			own, err = sjson.SetBytes(own, "protected", false)
		}
		if err == nil {
			_, err = s.call("POST", "/api/v1/report", credentials[n%machines], own)
		}
		return err
	})
	return reportsPerSecond, cpuSeconds(s.Process) - cpuBefore, errors.Join(enrollErr, rosterErr, historyErr, err)
}

// measure kills the server straight after the last report, and reads from the next one.
func (b build) measure(webhook string, events int) ([]figure, error) {
	const data = "fleet-data"
	defer func() { _ = os.RemoveAll(data) }()
	writer, err := start(b.program, data, webhook)
	if err != nil {
		return nil, err
	}
	ownPeak := watchOwnMemory(writer.Process)
	rate, cpu, loadErr := writer.load(b.report, events)
	writingPeak := peakMB(writer.Process)
	writingOwn := ownPeak()
	writer.kill()
	reader, err := start(b.program, data, webhook)
	if err != nil {
		return nil, err
	}
	defer reader.kill()
	ownPeak = watchOwnMemory(reader.Process)
	// The command exits with 1 unless every machine is protected, and so unless each one's report survived.
	status, statusErr := medianMilliseconds(func() error {
		_, err := reader.command("fleet", "status")
		return err
	})
	page, pageErr := medianMilliseconds(func() error {
		_, err := reader.call("GET", "/", adminToken, nil)
		return err
	})
	jsonPeak, jsonErr := reader.command("fleet", "status", "--json")
	backupPeak, backupErr := reader.command("fleet", "backup", data+"/copy.db")
	var history []figure
	var historyErr error
	if events > 0 {
		history, historyErr = reader.measureHistory()
	}
	return append([]figure{
		{"durable reports a second", rate},
		{"server's CPU for the reports, s", cpu},
		{"page, ms", page},
		{"guard fleet status, ms", status},
		{"server's own peak memory, MB", max(writingOwn, ownPeak())},
		{"with the mapped store, MB", max(writingPeak, peakMB(reader.Process))},
		{"guard fleet status --json, MB", jsonPeak},
		{"guard fleet backup, MB", backupPeak},
	}, history...), errors.Join(loadErr, historyErr, statusErr, pageErr, jsonErr, backupErr)
}
