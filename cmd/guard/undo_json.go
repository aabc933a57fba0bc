package main

import (
	"time"

	"guard/internal/copies"
	"guard/internal/undo"
)

// keptCall is a call in the JSON of `guard undo`.
type keptCall struct {
	ID      string        `json:"id"`
	Time    time.Time     `json:"time"`
	Kind    string        `json:"kind"`
	Agent   string        `json:"agent"`
	Project string        `json:"project"`
	Command string        `json:"command"`
	Files   []keptFile    `json:"files"`
	Refs    []keptRef     `json:"refs"`
	Missing []missingFile `json:"missing"`
}

type keptFile struct {
	Path   string `json:"path"`
	Kind   string `json:"kind"`
	Action string `json:"action"`
}

type keptRef struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	Action string `json:"action"`
}

type missingFile struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func describeFile(entry copies.Entry, action string) keptFile {
	return keptFile{Path: string(entry.Path), Kind: string(entry.Kind), Action: action}
}

// describeCall lists what differs from a record. With otherAction, it lists the rest of the record under that name.
func describeCall(loss undo.Loss, otherAction string) keptCall {
	record := loss.Record
	call := keptCall{
		ID: record.ID, Time: record.Time, Kind: "call", Agent: record.Call.Agent, Project: record.Call.Project,
		Command: record.Call.Summary, Files: []keptFile{}, Refs: []keptRef{}, Missing: []missingFile{},
	}
	if record.Snapshot {
		call.Kind = "snapshot"
	}
	if len(record.Undoes) > 0 {
		call.Kind = "undo"
	}
	listedPaths, listedRefs := map[string]bool{}, map[copies.KeptRef]bool{}
	for _, step := range loss.Steps {
		listedPaths[step.Path()] = true
		call.Files = append(call.Files, describeFile(step.Entry, actionOf(step)))
	}
	for _, step := range loss.Refs {
		listedRefs[step.Ref] = true
		call.Refs = append(call.Refs, keptRef{Name: step.Name, Commit: step.Ref.Commit, Action: "restore"})
	}
	for _, problem := range loss.Problems {
		listedPaths[problem.Name] = true
		call.Missing = append(call.Missing, missingFile{Path: problem.Name, Reason: problem.Err.Error()})
	}
	if otherAction == "" {
		return call
	}
	for _, entry := range record.Entries {
		if !listedPaths[string(entry.Path)] {
			call.Files = append(call.Files, describeFile(entry, otherAction))
		}
	}
	for _, ref := range record.Refs {
		if !listedRefs[ref] {
			call.Refs = append(call.Refs, keptRef{Name: string(ref.Name), Commit: ref.Commit, Action: otherAction})
		}
	}
	return call
}

func undoJSON(result undo.Result, applied bool) map[string]any {
	calls := []keptCall{}
	for _, loss := range result.Done.Losses {
		calls = append(calls, describeCall(loss, ""))
	}
	return map[string]any{
		"version": 1, "applied": applied, "calls": calls, "replaced_id": result.ReplacedID,
		"changed_databases": append([]string{}, result.Done.Databases...),
		"left_alone":        append([]string{}, result.Done.LeftAlone...),
	}
}

func listJSON(losses []undo.Loss) []keptCall {
	calls := []keptCall{}
	for _, loss := range losses {
		calls = append(calls, describeCall(loss, "none"))
	}
	return calls
}

func forgetJSON(forgetting undo.Forgetting, applied bool) map[string]any {
	calls := []keptCall{}
	for _, record := range forgetting.Records {
		calls = append(calls, describeCall(undo.Loss{Record: record}, "forget"))
	}
	return map[string]any{"version": 1, "applied": applied, "calls": calls}
}
