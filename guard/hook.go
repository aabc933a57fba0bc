package guard

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"guard/guard/internal/journal"
	"guard/guard/internal/policy"
	wire "guard/internal/agent"
)

// maxPayload leaves room for a 1 MiB command in which every character is escaped.
const maxPayload = 8 << 20

// Hook answers one call from an agent. It never fails: whatever goes wrong, the
// command passes with a warning. At the start of a session it shows the person
// what onStart returns for the session's folder.
func (w Workstation) Hook(agent string, stdin io.Reader, onStart func(agent, dir string) string) (reply Reply) {
	defer func() {
		if failure := recover(); failure != nil {
			reply = w.GiveUp(agent, fmt.Errorf("internal error: %v", failure))
		}
	}()
	payload, err := readPayload(stdin)
	if err != nil {
		return w.GiveUp(agent, err)
	}
	dialect, call, err := wire.Read(agent, payload, w.Getenv)
	if err != nil {
		return w.GiveUp(dialect.ID, err)
	}
	if call.SessionStart {
		return Reply(dialect.Reply(wire.Answer{Warning: onStart(dialect.ID, call.Dir)}))
	}
	if len(call.Commands) == 0 {
		return Reply(dialect.Reply(wire.Answer{}))
	}
	if probe, isProbe := canaryVerdict(call.Commands[0]); isProbe && len(call.Commands) == 1 {
		return Reply(dialect.Reply(answerTo(probe, dialect)))
	}
	w.recordCall(dialect)
	return Reply(dialect.Reply(answerTo(w.judgeCall(dialect.ID, call), dialect)))
}

// GiveUp is the reply that lets a command through unjudged, and says so.
func (w Workstation) GiveUp(agent string, cause error) Reply {
	dialect, _ := wire.Find(agent)
	return Reply(dialect.Reply(answerTo(w.unjudged(dialect.ID, cause), dialect)))
}

func (w Workstation) unjudged(agent string, cause error) Verdict {
	verdict := Verdict{Warnings: []string{"the command was not checked: " + cause.Error()}}
	w.log(agent, "", verdict)
	return verdict
}

// readPayload stops at the end of the JSON object, since some agents leave stdin open.
func readPayload(stdin io.Reader) ([]byte, error) {
	payload := make([]byte, 0, 2048)
	for validations := 0; len(payload) <= maxPayload; {
		if len(payload) == cap(payload) {
			payload = slices.Grow(payload, len(payload))
		}
		n, err := stdin.Read(payload[len(payload):cap(payload)])
		if payload = payload[:len(payload)+n]; errors.Is(err, io.EOF) {
			return payload, nil
		} else if err != nil {
			return nil, err
		}
		if validations < 8 && bytes.HasSuffix(bytes.TrimSpace(payload), []byte("}")) {
			if validations++; json.Valid(bytes.TrimLeft(payload, "\uFEFF")) {
				return payload, nil
			}
		}
	}
	// The agent would see a broken pipe if the rest were left unread.
	_, _ = io.CopyN(io.Discard, stdin, 1<<30)
	return nil, fmt.Errorf("the payload is larger than %d MiB", maxPayload>>20)
}

func (w Workstation) judgeCall(agent string, call wire.Call) Verdict {
	verdict, err := w.judge().line(strings.Join(call.Commands, "\n"), call.Dir, call.Shell == wire.PowerShell)
	if err != nil {
		return w.unjudged(agent, err)
	}
	w.log(agent, call.Dir, verdict)
	return verdict
}

func answerTo(verdict Verdict, dialect wire.Description) (answer wire.Answer) {
	if len(verdict.Warnings) > 0 {
		answer.Warning = "guard: " + strings.Join(verdict.Warnings, "\nguard: ")
	}
	if verdict.Stops() {
		answer.Decision, answer.Reason = wire.Deny, verdict.message(dialect.CanAsk)
		if verdict.tier == policy.Ask && dialect.CanAsk {
			answer.Decision = wire.Ask
		}
	}
	return answer
}

// log ignores errors: a log that can't be written changes no verdict.
func (w Workstation) log(agent, dir string, verdict Verdict) {
	add := func(entry journal.Entry) {
		if entry.Agent, entry.Dir = agent, dir; w.Home != "" {
			_ = w.journal().Append(entry)
		}
	}
	if verdict.Stops() {
		add(journal.Entry{Kind: journal.Stopped, Tier: verdict.Tier, Rule: verdict.Rule, Command: verdict.Match})
	}
	if verdict.tier != policy.Deny {
		for _, hit := range verdict.Overridden {
			add(journal.Entry{Kind: journal.Overridden, Tier: policy.DenyUnlessOK.String(), Rule: hit.Rule, Command: hit.Match})
		}
	}
	for _, hit := range verdict.Watched {
		add(journal.Entry{Kind: journal.Watched, Tier: policy.Watch.String(), Rule: hit.Rule, Command: hit.Match})
	}
	if len(verdict.Warnings) > 0 {
		add(journal.Entry{Kind: journal.Failed, Error: strings.Join(verdict.Warnings, "; ")})
	}
}
