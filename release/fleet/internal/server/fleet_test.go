package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"guard/installer"
	"guard/internal/files"
	"guard/release"
	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/registry"
	"guard/release/internal/channel"
)

const enrollToken, adminToken, viewToken = "enrol", "admin", "view"

// testFleet is a real server and store on loopback, with a clock that a test can move.
type testFleet struct {
	*testing.T
	*httptest.Server
	data     string
	channel  *Channel
	machines *registry.Registry
	// names maps the ids of enrolled machines to their names.
	names sync.Map
	shift atomic.Int64
	stop  func()
}

func newFleet(t *testing.T) *testFleet {
	f := &testFleet{T: t, data: t.TempDir(), channel: &Channel{Dir: t.TempDir()}}
	f.start()
	t.Cleanup(func() { f.stop() })
	return f
}

func (f *testFleet) now() time.Time { return time.Now().Add(time.Duration(f.shift.Load())) }

func (f *testFleet) wait(duration time.Duration) { f.shift.Add(int64(duration)) }

func (f *testFleet) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *testFleet) start() {
	machines, err := registry.Open(filepath.Join(f.data, "fleet.db"), registry.Options{
		SilentAfter: 2 * time.Hour, Manifest: f.channel.Manifest, KeyListExpiry: f.channel.KeyListExpiry, Now: f.now,
	})
	f.check(err)
	f.machines = machines
	f.Server = httptest.NewServer(New(Config{Registry: machines, EnrollToken: enrollToken, AdminToken: adminToken, ViewToken: viewToken, Channel: f.channel, Log: log.New(f.Output(), "", 0)}))
	f.Client().CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	f.stop = func() {
		f.Close()
		f.check(machines.Close())
	}
}

// send takes a route such as "GET /metrics", and a body that is text or becomes JSON.
func (f *testFleet) send(route, token string, body any, headers ...string) (status int, answer string, header http.Header) {
	f.Helper()
	text, isText := body.(string)
	if !isText && body != nil {
		content, err := json.Marshal(body)
		f.check(err)
		text = string(content)
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, f.URL+path, strings.NewReader(text))
	f.check(err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	response, err := f.Client().Do(request)
	f.check(err)
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	f.check(err)
	return response.StatusCode, string(content), response.Header
}

func (f *testFleet) expect(want int, route, token string, body any, texts ...string) string {
	f.Helper()
	status, answer, _ := f.send(route, token, body)
	for _, text := range append(texts, "") {
		if status != want || !strings.Contains(answer, text) {
			f.Fatalf("%s: want %d and %q, got %d: %.2000s", route, want, text, status, answer)
		}
	}
	return answer
}

func (f *testFleet) enroll(name string) (enrolled api.Enrolled) {
	f.Helper()
	f.check(json.Unmarshal([]byte(f.expect(200, "POST "+api.EnrollPath, enrollToken, api.Identity{Machine: name, User: "dev"})), &enrolled))
	f.names.Store(enrolled.ID, name)
	return enrolled
}

// report sends a healthy report, after the edits.
func (f *testFleet) report(machine api.Enrolled, edits ...func(*api.Report)) {
	f.Helper()
	f.expect(200, "POST "+api.ReportPath, machine.Credential, f.healthyReport(machine, edits...))
}

func (f *testFleet) healthyReport(machine api.Enrolled, edits ...func(*api.Report)) api.Report {
	agent := func(id, name, profile string) installer.AgentReport {
		return installer.AgentReport{
			ID: id, Name: name, Profile: profile, Tested: true, Protected: true,
			Registered: installer.Yes, Answers: installer.Yes, Proven: installer.NotChecked, Seen: f.now().Add(-9 * time.Minute),
		}
	}
	name, _ := f.names.Load(machine.ID)
	report := api.Report{
		Report:   installer.Report{Version: 1, Protected: true, Agents: []installer.AgentReport{agent("claude-code", "Claude Code", "~/.claude"), agent("codex", "Codex", "~/.codex")}},
		Identity: api.Identity{Machine: fmt.Sprint(name), User: "dev"}, Platform: "linux/amd64", GuardVersion: "1.0.0",
		Update: &release.Status{Bucket: 50, Version: "1.0.0", Checked: f.now(), Attempted: f.now(), Expires: f.now().AddDate(0, 1, 0)},
	}
	for _, edit := range edits {
		edit(&report)
	}
	return report
}

func switchedOff(report *api.Report) {
	agent := &report.Agents[0]
	report.Protected, agent.Protected, agent.Registered, agent.Answers = false, false, installer.No, installer.NotChecked
	agent.Findings = []installer.Finding{{
		Level: "error", File: "~/.claude/settings.json", Cause: "disableAllHooks switches the hook off", Fix: "remove that setting; guard never changes a switch that someone set",
	}}
}

func uninstalled(report *api.Report) { report.Uninstalled = true }

func (f *testFleet) status() (status api.Status) {
	f.Helper()
	f.check(json.Unmarshal([]byte(f.expect(200, "GET "+api.StatusPath, adminToken, nil)), &status))
	return status
}

// expectStates compares the whole status, in its order, as "name state, …".
func (f *testFleet) expectStates(want string) {
	f.Helper()
	var lines []string
	for _, machine := range f.status().Machines {
		lines = append(lines, strings.TrimPrefix(machine.Name(), "dev@")+" "+string(machine.State))
	}
	if got := strings.Join(lines, ", "); got != want {
		f.Fatalf("got %s\nwant %s", got, want)
	}
}

// publish offers 1.1.0 to a share of the machines, and 1.0.0 to the rest.
func (f *testFleet) publish(rollout int) {
	content, err := json.Marshal(channel.Manifest{
		Header: channel.NewManifestHeader(1, f.now().AddDate(0, 3, 0)), Published: f.now(),
		Current: channel.Offer{Version: "1.1.0"}, Rollout: rollout, Previous: &channel.Offer{Version: "1.0.0"},
	})
	f.check(err)
	f.check(files.WriteFile(filepath.Join(f.channel.Dir, channel.ManifestName), content, 0o644))
}

func (f *testFleet) storeHolds(text string) bool {
	content, err := os.ReadFile(filepath.Join(f.data, "fleet.db"))
	f.check(err)
	return bytes.Contains(content, []byte(text))
}
