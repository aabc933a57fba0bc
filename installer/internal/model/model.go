// Package model is a scripted stand-in for a language model, served on
// loopback. It asks an agent to run one shell command and keeps the result.
package model

import (
	"io"
	"net"
	"net/http"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

const maxRequest = 32 << 20

// Model serves one conversation.
type Model struct {
	URL string
	// Answered is closed once the agent has sent the tool's result.
	Answered chan struct{}
	command  string
	server   *http.Server
	mutex    sync.Mutex
	result   string
	asked    bool
}

// Start serves a model that will ask for command.
func Start(command string) (*Model, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	m := &Model{URL: "http://" + listener.Addr().String(), Answered: make(chan struct{}), command: command}
	m.server = &http.Server{Handler: m, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = m.server.Serve(listener) }() // It ends with Close.
	return m, nil
}

// Close stops serving.
func (m *Model) Close() { _ = m.server.Close() }

// Result returns the tool's result as JSON, or "", and whether the agent contacted the model at all.
func (m *Model) Result() (result string, contacted bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.result, m.asked
}

// toolCall is the model's move. Without a name it ends the turn.
type toolCall struct{ name, arguments string }

func (m *Model) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	stream := streamFor(path.Base(request.URL.Path))
	body, err := io.ReadAll(io.LimitReader(request.Body, maxRequest))
	if stream == nil || err != nil {
		http.NotFound(response, request)
		return
	}
	response.Header().Set("Content-Type", "text/event-stream")
	for _, event := range stream(m.move(gjson.ParseBytes(body))) {
		if kind := gjson.Get(event, "type").Str; kind != "" {
			_, _ = io.WriteString(response, "event: "+kind+"\n")
		}
		_, _ = io.WriteString(response, "data: "+event+"\n\n") // An agent that hung up is reported by its caller.
	}
}

func (m *Model) move(request gjson.Result) toolCall {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.asked = true
	for _, query := range []string{
		`messages.#.content.#(type=="tool_result").content|@flatten|0`, `messages.#(role=="tool").content`,
		`input.#(type=="function_call_output").output`, `contents.#.parts.#.functionResponse.response|@flatten|0`,
	} {
		if result := request.Get(query); result.Exists() {
			if m.result == "" {
				m.result = result.Raw
				close(m.Answered)
			}
			return toolCall{}
		}
	}
	for _, tool := range request.Get("tools.@dig:name").Array() {
		switch {
		case tool.Str == "exec_command":
			return toolCall{tool.Str, shapes.Object("cmd", m.command)}
		case tool.Str == "run_commands":
			return toolCall{tool.Str, shapes.Object("commands", shapes.Raw("["+jsonedit.Quote(m.command)+"]"))}
		case slices.Contains([]string{"Bash", "bash", "run_shell_command", "PowerShell", "powershell"}, tool.Str):
			return toolCall{tool.Str, shapes.Object("command", m.command, "description", "Checks that the hook fires")}
		}
	}
	return toolCall{}
}
