package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

type server struct {
	*exec.Cmd
	url string
}

func start(program, data, webhook string) (server, error) {
	s := server{Cmd: exec.Command(program, "fleet", "serve", "--listen", "127.0.0.1:0", "--data", data)}
	s.Env, s.Stderr = []string{"GUARD_ENROLL_TOKEN=" + enrollToken, "GUARD_ADMIN_TOKEN=" + adminToken}, os.Stderr
	s.Env = append(s.Env, "GUARD_WEBHOOK_URL="+webhook)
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

// command runs an administrator's command against the server, and returns that command's peak memory.
func (s server) command(args ...string) (megabytes float64, err error) {
	command := exec.Command(s.Path, args...)
	command.Env = []string{"GUARD_FLEET=" + s.url, "GUARD_ADMIN_TOKEN=" + adminToken}
	err = command.Start()
	if err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	// The peak that wait reports includes this program's own, from before the exec.
	for {
		select {
		case err := <-ended:
			return megabytes, err
		case <-time.After(2 * time.Millisecond):
			megabytes = max(megabytes, peakMB(command.Process))
		}
	}
}

func peakMB(process *os.Process) float64 { return memoryMB(process, "VmHWM:") }

func memoryMB(process *os.Process, label string) (peak float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	_, line, _ := strings.Cut(string(status), label)
	_, _ = fmt.Sscan(line, &peak)
	return peak * 1024 / 1e6
}

// cpuSeconds is the time that a process has had so far, in its own code and in the kernel.
func cpuSeconds(process *os.Process) float64 {
	const userField, systemField, ticksPerSecond = 13, 14, 100
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process.Pid))
	fields := strings.Fields(string(stat))
	if len(fields) <= systemField {
		return 0
	}
	user, _ := strconv.ParseFloat(fields[userField], 64)
	system, _ := strconv.ParseFloat(fields[systemField], 64)
	return (user + system) / ticksPerSecond
}
