// Package wire reads each agent's hook payload and writes its form of an answer.
package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Dialect is one agent's wire format. Paths are lists with spaces between; the first that is present counts.
type Dialect struct {
	Agent string
	// ProfileVariable is the variable that selects one of the agent's profiles.
	ProfileVariable string
	// CanAsk is set when an ask reliably prompts, or else blocks.
	CanAsk bool
	// tool locates the tool's name, and shells lists the tools that run commands.
	tool, shells string
	command      string
	// base locates the session's folder, and dir the call's own, which may be relative to it.
	base, dir string
	// baseVariable gives the session's folder when the payload does not.
	baseVariable string
	// sample is a payload in which %[1]s is the command and %[2]s the folder.
	sample string
	answer func(Answer) Reply
}

// Call is what an agent is about to do. A tool that is no shell has no Commands.
type Call struct {
	Commands     []string
	Dir          string
	PowerShell   bool
	SessionStart bool
}

// Read decodes a payload that was sent to the named agent's hook, and returns
// the dialect of the agent that really sent it, even with an error.
func Read(agent string, payload []byte, getenv func(string) string) (Dialect, Call, error) {
	dialect, known := Find(agent)
	payload = bytes.TrimSpace(bytes.TrimLeft(payload, "\uFEFF"))
	switch {
	case len(payload) == 0:
		return dialect, Call{}, errors.New("the agent sent an empty payload")
	// gjson does not validate, and json.Valid is the validator that does not recurse.
	case payload[0] != '{' || !json.Valid(payload):
		return dialect, Call{}, errors.New("the agent's payload is cut off or is not a JSON object")
	}
	root := gjson.Parse(string(payload))
	if !known || agent == "claude-code" || agent == "copilot-cli" {
		dialect, _ = Find(cmp.Or(sender(root), dialect.Agent))
	}
	call, err := dialect.read(root, getenv)
	return dialect, call, err
}

func (d Dialect) read(root gjson.Result, getenv func(string) string) (Call, error) {
	call := Call{Dir: first(root, d.base).Str}
	if call.Dir == "" && d.baseVariable != "" {
		call.Dir = getenv(d.baseVariable)
	}
	if dir := first(root, d.dir).Str; filepath.IsAbs(dir) {
		call.Dir = dir
	} else if call.Dir != "" {
		call.Dir = filepath.Join(call.Dir, dir)
	}
	if call.SessionStart = first(root, "hook_event_name").Str == "SessionStart"; call.SessionStart {
		return call, nil
	}
	tool := first(root, d.tool).Str
	if tool == "" {
		return call, fmt.Errorf("the payload is not one of %s's: it names no tool", d.Agent)
	}
	if !slices.Contains(strings.Fields(d.shells), tool) {
		return call, nil
	}
	lower := strings.ToLower(tool)
	call.PowerShell = lower == "powershell" || strings.Contains(lower, "pwsh") || runtime.GOOS == "windows" && d.Agent != "claude-code" && d.Agent != "crush"
	value := first(root, d.command)
	if d.Agent == "cline" {
		call.Commands = clineCommands(value, 0)
	} else if value.Type == gjson.String {
		call.Commands = []string{value.Str}
	}
	// Monitors and process controls have calls without a command.
	if call.Commands == nil && value.Raw != `""` && lower != "monitor" && !strings.HasPrefix(lower, "control_") {
		return call, fmt.Errorf("the payload of %s's %s tool holds no command", d.Agent, tool)
	}
	return call, nil
}

// first returns the first path that has a value. Of duplicate keys it takes
// the last, as the agents do, and it looks inside JSON that is sent as a string.
func first(root gjson.Result, paths string) (found gjson.Result) {
	for path := range strings.FieldsSeq(paths) {
		value := root
		for key := range strings.SplitSeq(path, ".") {
			if value.Type == gjson.String && json.Valid([]byte(value.Str)) {
				value = gjson.Parse(value.Str)
			}
			parent := value
			if value = (gjson.Result{}); parent.IsArray() {
				value = parent.Get(key)
			} else if parent.IsObject() {
				parent.ForEach(func(name, member gjson.Result) bool {
					if name.Str == key {
						value = member
					}
					return true
				})
			}
		}
		if value.Type != gjson.Null {
			if found = value; value.Raw != `""` {
				break
			}
		}
	}
	return found
}

// clineCommands reads a command, a list of them, or {command, args}, any of which may be JSON in a string.
func clineCommands(value gjson.Result, depth int) (commands []string) {
	switch {
	case depth > 3:
	case value.IsArray():
		for _, element := range value.Array() {
			commands = append(commands, clineCommands(element, depth+1)...)
		}
	case value.IsObject():
		command := first(value, "command cmd").Str
		for _, argument := range value.Get("args").Array() {
			command += " '" + strings.ReplaceAll(argument.String(), "'", `'\''`) + "'"
		}
		return []string{command}
	case value.Type == gjson.String && json.Valid([]byte(value.Str)) && strings.ContainsAny(value.Str[:1], `[{"`):
		return clineCommands(gjson.Parse(value.Str), depth+1)
	case value.Type == gjson.String:
		return []string{value.Str}
	}
	return commands
}

// Sample returns the payload that the agent would send for a command.
func (d Dialect) Sample(command, dir string) []byte {
	return fmt.Appendf(nil, d.sample, quoted(command), quoted(dir))
}
