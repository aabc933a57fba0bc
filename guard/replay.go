package guard

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guard/guard/internal/world"
	"guard/internal/recent"
	"guard/internal/transcript"
)

// A replay forgets the conversations and folders that it has not met for this many others.
const (
	replayedConversations = 1000
	replayedFolders       = 1000
)

// ReplayRequest says what to replay.
type ReplayRequest struct {
	// Paths are transcripts, and folders that hold some.
	Paths []string
	// Since leaves out earlier calls, unless it is zero.
	Since time.Time
	// PolicyFile, if set, is tried in the place of the layer that it is for.
	PolicyFile string
	// Progress, if set, is called often, with the bytes that have been read and their total.
	Progress func(read, total int64)
}

// Replay judges the calls in agents' transcripts. It runs no program and writes nothing.
// When ctx ends, it returns the report so far with ctx's error.
func (w Workstation) Replay(ctx context.Context, request ReplayRequest) (ReplayReport, error) {
	run := replay{workstation: w, since: request.Since, inForce: w.policies()}
	run.conversations.Limit = replayedConversations
	run.workTrees.Limit = replayedFolders
	if request.PolicyFile != "" {
		tried, err := w.trial(request.PolicyFile)
		if err != nil {
			return ReplayReport{}, err
		}
		run.trial = tried
		run.report.Policy = &ReplayPolicy{File: request.PolicyFile, Layer: tried.layer}
	}
	files, err := transcript.Find(ctx, request.Paths, request.Since, func(err error) { run.report.warn(err.Error()) })
	if err == nil {
		err = run.read(ctx, files, request.Progress)
	}
	run.report.finish()
	return run.report, err
}

// replay is one run over many transcripts.
type replay struct {
	workstation Workstation
	since       time.Time
	inForce     *policies
	// trial is nil unless a policy file is tried.
	trial         *trial
	conversations recent.Map[string, *conversation]
	// workTrees holds the top of the work tree of each recorded folder, or "" if there is none on disk.
	workTrees recent.Map[string, string]
	report    ReplayReport
}

// conversation is what a replay knows from a conversation's earlier calls.
type conversation struct {
	project string
	// A policy that is tried lets other calls through, and so has a history of its own.
	inForce, tried world.History
}

func (r *replay) read(ctx context.Context, files []transcript.File, progress func(read, total int64)) error {
	var total int64
	for _, file := range files {
		total += file.Size
	}
	reader := transcript.Reader{Visit: r.visit, Progress: func(read int64) {
		r.report.Bytes = read
		if progress != nil {
			progress(read, max(read, total))
		}
	}}
	defer func() { r.report.noteSkipped(reader.Skipped) }()
	for _, file := range files {
		err := reader.Read(ctx, file.Name)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, transcript.ErrUnknownFormat):
			r.report.Skipped.Files++
		case err != nil:
			r.report.Skipped.Files++
			r.report.warn(err.Error())
		default:
			r.report.Transcripts++
		}
	}
	return nil
}

// visit judges one call. A repeated or an old one is not counted, but what it staged still counts for later calls.
func (r *replay) visit(call transcript.Call) {
	if !isRealCall(call) {
		return
	}
	past, isKnown := r.conversations.Get(call.Sent.Conversation)
	if !isKnown {
		past = &conversation{}
	}
	r.conversations.Put(call.Sent.Conversation, past)
	place := r.placeOf(call, past)

	r.inForce.forgetIfLarge()
	before, err := replayCall(call, place, r.inForce, &past.inForce)
	after := before
	if r.trial != nil && err == nil {
		after, err = replayCall(call, place, r.trial.policiesFor(place), &past.tried)
	}
	switch {
	case !call.Time.IsZero() && call.Time.Before(r.since):
	case call.IsRepeated:
		r.report.Skipped.RepeatedCalls++
	case err != nil:
		r.report.Skipped.UnjudgedCalls++
	default:
		r.report.count(call, before, after)
	}
}

// isRealCall is false for a tool that guard does not judge, and for doctor's probes.
func isRealCall(call transcript.Call) bool {
	if len(call.Sent.Commands) == 0 {
		return call.Sent.IsToolCall()
	}
	_, isProbe := canaryVerdict(call.Sent.Commands[0])
	return !isProbe
}

// outcome is the verdict on a recorded call.
type outcome struct {
	verdict Verdict
	// isAssumed is set for a stop that another state of the disk or of git would have lifted.
	isAssumed bool
}

// replayCall judges a call, and adds to the history what it stages and commits, unless it would not have run.
func replayCall(call transcript.Call, at place, under *policies, history *world.History) (found outcome, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%w: %v", errInternal, failure)
		}
	}()
	history.NoteBranch(at.project, call.Branch, call.BranchIsStale)
	assumed := world.NewReplayed(at.project, at.dir, at.home, history)
	assumed.Session().Assumed.Branch = call.Branch
	assumed.Session().InBackground = call.Sent.InBackground
	judged, err := newJudge(under, assumed).agentCall(call.Sent)
	isRetry := judged.verdict.Stops() && history.NoteRetry(judged.forecast.TreeChanges())
	if isRetry {
		judged, err = newJudge(under, assumed).agentCall(call.Sent)
	}
	if err != nil {
		return outcome{}, err
	}
	found.verdict = judged.verdict
	if found.verdict.Stops() {
		harmless := assumed.Harmless()
		if call.BranchIsStale {
			harmless.Session().Assumed.Branch = ""
		}
		otherwise, _ := newJudge(under, harmless).agentCall(call.Sent) // It has just been read without an error.
		found.isAssumed = !otherwise.verdict.Stops()
	}
	if (decision{caller: call.Agent, judged: judged}).mayRun() {
		for _, change := range judged.forecast.TreeChanges() {
			history.Apply(change)
		}
	}
	return found, nil
}

// forgetIfLarge bounds what a long replay keeps of the projects that it has met.
func (p *policies) forgetIfLarge() {
	const mostFiles = 32
	if len(p.byDir) > replayedFolders || len(p.byFile) > mostFiles {
		clear(p.byDir)
		clear(p.byFile)
	}
}
