// Command fleet loads a real `guard fleet serve` with the report on its standard input. scripts/bench-fleet runs it.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const (
	clients                 = 32
	enrollToken, adminToken = "benchmark-enrol-token", "benchmark-admin-token"
)

type figure struct {
	name  string
	value float64
}

func main() {
	// A workstation connects anew for each report.
	http.DefaultTransport.(*http.Transport).DisableKeepAlives = true
	report, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	small, smallErr := measure(1_000, report)
	large, largeErr := measure(10_000, report)
	if err := errors.Join(smallErr, largeErr); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d clients; a report of %d bytes, about %d agents\n", clients, len(report), gjson.GetBytes(report, "agents.#").Int())
	fmt.Printf("%-28s %9s %9s %6s\n", "machines", "1,000", "10,000", "ratio")
	for n, row := range small {
		fmt.Printf("%-28s %9.1f %9.1f %6.2f\n", row.name, row.value, large[n].value, large[n].value/row.value)
	}
}

type server struct {
	*exec.Cmd
	url string
}

func start(data string) (server, error) {
	s := server{Cmd: exec.Command("guard", "fleet", "serve", "--listen", "127.0.0.1:0", "--data", data)}
	s.Env, s.Stderr = []string{"GUARD_ENROLL_TOKEN=" + enrollToken, "GUARD_ADMIN_TOKEN=" + adminToken}, os.Stderr
	output, err := s.StdoutPipe()
	if err = errors.Join(err, s.Start()); err != nil {
		return s, err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if url, found := strings.CutPrefix(lines.Text(), "Listening on "); found {
			s.url = url
			return s, nil
		}
	}
	return s, errors.New("the server did not start")
}

func (s server) kill() { _, _ = s.Process.Kill(), s.Wait() }

func (s server) call(method, path, token string, body []byte) ([]byte, error) {
	request, err := http.NewRequest(method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s: %s", path, response.Status, answer)
	}
	return answer, err
}

func (s server) peakMB() (peak float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Process.Pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(line, &peak)
	return peak * 1024 / 1e6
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
func (s server) load(machines int, report []byte) (reportsPerSecond float64, err error) {
	credentials, names := make([]string, machines), make([]string, machines)
	_, enrollErr := perSecond(machines, func(n int) error {
		names[n] = fmt.Sprint("laptop-", n)
		answer, err := s.call("POST", "/api/v1/enroll", enrollToken, fmt.Appendf(nil, `{"machine": %q, "user": "dev"}`, names[n]))
		credentials[n] = gjson.GetBytes(answer, "credential").Str
		return err
	})
	_, rosterErr := s.call("PUT", "/api/v1/roster", adminToken, []byte(strings.Join(names, "\n")))
	reportsPerSecond, err = perSecond(2*machines, func(n int) error {
		own, err := sjson.SetBytes(report, "machine", names[n%machines])
		if err == nil {
			_, err = s.call("POST", "/api/v1/report", credentials[n%machines], own)
		}
		return err
	})
	return reportsPerSecond, errors.Join(enrollErr, rosterErr, err)
}

// measure kills the server straight after the last report, and reads from the next one.
func measure(machines int, report []byte) ([]figure, error) {
	data := fmt.Sprint("fleet-", machines)
	writer, err := start(data)
	if err != nil {
		return nil, err
	}
	rate, loadErr := writer.load(machines, report)
	writingPeak := writer.peakMB()
	writer.kill()
	reader, err := start(data)
	if err != nil {
		return nil, err
	}
	defer reader.kill()
	// The command exits with 1 unless every machine is protected, and so unless each one's report survived.
	status, statusErr := medianMilliseconds(func() error {
		command := exec.Command("guard", "fleet", "status", "--fleet", reader.url)
		command.Env = []string{"GUARD_ADMIN_TOKEN=" + adminToken}
		return command.Run()
	})
	page, pageErr := medianMilliseconds(func() error {
		_, err := reader.call("GET", "/", adminToken, nil)
		return err
	})
	return []figure{
		{"durable reports a second", rate}, {"guard fleet status, ms", status}, {"page, ms", page}, {"server's peak memory, MB", max(writingPeak, reader.peakMB())},
	}, errors.Join(loadErr, statusErr, pageErr)
}
