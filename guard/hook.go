package guard

import (
	"fmt"
	"io"
	"strings"
	"time"

	"guard/guard/internal/journal"
	"guard/guard/internal/judge"
	"guard/guard/internal/policy"
	"guard/internal/agent"
	"guard/internal/copies"
)

const (
	// keepTimeout is when the hook stops copying, counted from its start. It is well inside every agent's timeout.
	keepTimeout = 5 * time.Second
	// turnEndTimeout is shorter, because Codex gives the hook of an interrupt only three seconds.
	turnEndTimeout = 2 * time.Second
	// lateKeepTimeout is for the copies of a call that the person is asked about, which are made after the reply.
	lateKeepTimeout = time.Second
)

// Serve answers one event from an agent. It never fails: whatever goes wrong, the command passes with a warning.
// At the start of a session it shows the person what onStart returns for the session's folder.
//
// It calls send once, before it writes the log, so that a disk which stalls can't hold up a stop.
func (w Workstation) Serve(agentID string, stdin io.Reader, onStart func(agent, dir string) string, send func(Reply)) {
	decided := w.decide(agentID, stdin, onStart)
	send(decided.reply())
	w.writeDown(decided)
}

// decision is all that the hook has worked out about one call.
type decision struct {
	caller agent.Description
	call   agent.Call
	start  time.Time
	// entry is the agent whose hook entry was run, which need not be the caller.
	entry  string
	judge  *judge.Judge
	judged judge.Judgement
	// notice is for the person, and note for the model.
	notice, note string
	// losses are those that this event has found, and store is set once it has used the copies.
	losses []copies.Call
	store  copies.Store
	// isRealCall is set for a command of the agent's own work, and not for a probe.
	isRealCall bool
}

func (w Workstation) decide(
	agentID string, stdin io.Reader, onStart func(agent, dir string) string,
) (decided decision) {
	start := time.Now()
	decided.start = start
	decided.entry = agentID
	decided.caller, _ = agent.Find(agentID)
	defer func() {
		if failure := recover(); failure != nil {
			decided.judged = unjudged(fmt.Errorf("%w: %v", judge.ErrInternal, failure))
		}
	}()
	payload, err := readPayload(stdin)
	if err == nil {
		decided.caller, decided.call, err = agent.Read(agentID, payload, w.Getenv)
	}
	call := decided.call
	switch {
	case err != nil:
		decided.judged = unjudged(err)
		return decided
	case call.Event == agent.OtherEvent:
		return decided
	case call.Event == agent.SessionStart:
		decided.notice = onStart(decided.caller.ID, call.Dir)
		return decided
	case call.Event == agent.TurnEnd:
		w.follow(&decided, start.Add(turnEndTimeout))
	case call.Event != agent.BeforeCall:
		w.follow(&decided, start.Add(keepTimeout))
	case len(call.Commands) > 0 || call.IsToolCall():
		w.judgeCall(&decided, start.Add(keepTimeout))
	}
	// The answer to a stop is the stop. The notices wait.
	if !decided.judged.Verdict.Stops() {
		decided.note, decided.notice = w.tracker(call.Conversation).Notices(call.ReachesModel, call.ReachesPerson)
	}
	return decided
}

// judgeCall serves the event before a call.
func (w Workstation) judgeCall(decided *decision, deadline time.Time) {
	call := decided.call
	// A probe is answered before any policy is read.
	if len(call.Commands) == 1 {
		probe, isProbe := judge.Probe(call.Commands[0])
		if isProbe {
			decided.judged.Verdict = probe
			return
		}
	}
	decided.isRealCall = true
	decided.judge = judge.New(w.policies(), w.liveWorld(call))
	var err error
	decided.judged, err = decided.judge.Call(call)
	if err != nil {
		decided.judged = unjudged(err)
	}
	if decided.judged.Verdict.Stops() {
		return
	}
	// An agent reads all the time, so a mistake in the policy is left for its next command to report.
	if len(call.Commands) == 0 && !call.ChangesFiles() {
		decided.judged.Verdict.Warnings = nil
	}
	// A call that passes runs as soon as it is answered, and the answer carries any warning about its copies.
	w.keep(decided, deadline)
}

// GiveUp is the reply that lets a command through unjudged, and says so.
func (w Workstation) GiveUp(agentID string, cause error) Reply {
	// The disk that held up the verdict may hold up the log as well.
	const logTimeout = 500 * time.Millisecond
	decided := decision{judged: unjudged(cause)}
	decided.caller, _ = agent.Find(agentID)
	logged := make(chan struct{})
	go func() {
		w.writeDown(decided)
		close(logged)
	}()
	select {
	case <-logged:
	case <-time.After(logTimeout):
	}
	return decided.reply()
}

func unjudged(cause error) judge.Judgement {
	verdict := Verdict{}
	verdict.Warnings = []string{"the command was not checked: " + cause.Error()}
	return judge.Judgement{Verdict: verdict}
}

// reply puts the verdict into the caller's format.
func (d decision) reply() Reply {
	verdict := d.judged.Verdict
	answer := agent.Answer{Warning: d.notice, Note: d.note}
	for _, warning := range verdict.Warnings {
		answer.Warning = strings.TrimSpace(answer.Warning + "\nguard: " + warning)
	}
	if verdict.Stops() {
		answer.Decision = agent.Deny
		answer.Reason = verdict.Message(d.caller.CanAsk)
	}
	if verdict.Tier == policy.Ask && d.caller.CanAsk {
		answer.Decision = agent.Ask
	}
	return d.caller.ReplyTo(d.call, answer)
}

// mayRun is false for a call that the agent is told not to run.
func (d decision) mayRun() bool { return d.judged.Verdict.MayRun(d.caller.CanAsk) }

// writeDown logs the call and remembers what it stages. The reply is out, so whatever fails here is ignored.
func (w Workstation) writeDown(decided decision) {
	// A panic would end the process with a code that agents take for another answer.
	defer func() { _ = recover() }()
	if w.Home == "" {
		return
	}
	if decided.isRealCall {
		w.recordCall(decided.caller)
		w.noteSighting(decided.caller, decided.call, decided.start)
	}
	if decided.judged.Forecast != nil && decided.mayRun() {
		for _, claim := range decided.judged.Forecast.Claims() {
			_ = w.claims().Add(claim)
		}
	}
	w.logOnce(decided)
	if decided.call.Event == agent.AfterCall {
		w.journal().Answered(decided.question())
	}
	if decided.judged.Verdict.Stops() && decided.mayRun() && decided.store.Dir == "" {
		w.keep(&decided, time.Now().Add(lateKeepTimeout))
	}
	for _, loss := range decided.losses {
		_ = w.journal().Append(
			journal.Entry{Kind: journal.Lost, Agent: loss.Agent, Command: loss.Summary, Dir: string(loss.Dir)},
		)
	}
	if decided.store.Dir != "" {
		_ = decided.store.Tidy(20*time.Millisecond, time.Now().Add(lateKeepTimeout))
	}
}

// logOnce logs a call, unless another of the agent's entries has just done so.
func (w Workstation) logOnce(decided decision) {
	call, entries := decided.call, decided.logEntries()
	for i := range entries {
		entries[i].Agent = decided.caller.ID
		entries[i].Dir = call.Dir
		if entries[i].Kind == journal.Stopped && decided.mayRun() {
			entries[i].Question = decided.question()
			w.journal().Await(decided.question())
		}
	}
	// A repository's committed entry names itself in this variable. Nothing else tells it from a personal one.
	route := decided.entry + " " + call.Tool + " " + w.Getenv("GUARD_ENTRY")
	arrival := journal.Arrival{Conversation: call.Conversation, CallID: call.ID, Route: route}
	if len(entries) == 0 || decided.isRealCall && w.journal().IsEcho(arrival, entries) {
		return
	}
	for _, entry := range entries {
		_ = w.journal().Append(entry)
	}
}

// question is the same before and after a call.
func (d decision) question() string { return copies.Key(d.call.Conversation + " " + d.call.Key) }

func (d decision) logEntries() (entries []journal.Entry) {
	verdict := d.judged.Verdict
	add := func(kind string, tier policy.Tier, hits ...judge.Hit) {
		for _, hit := range hits {
			entry := logEntry(hit, kind, tier)
			entry.ReportCommand = d.judged.Policy != nil && d.judged.Policy.ReportCommands
			entries = append(entries, entry)
		}
	}
	if verdict.Stops() && d.isRealCall {
		add(journal.Stopped, verdict.Tier, verdict.Hit())
	}
	if verdict.Tier != policy.Deny {
		add(journal.Overridden, policy.DenyUnlessOK, verdict.Overridden...)
	}
	add(journal.Watched, policy.Watch, verdict.Watched...)
	if len(verdict.Warnings) > 0 {
		entries = append(entries, journal.Entry{Kind: journal.Failed, Error: strings.Join(verdict.Warnings, "; ")})
	}
	return entries
}
