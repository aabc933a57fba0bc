package wire

import (
	"encoding/json"
	"strings"
)

// The decisions that stop a command. There is no "allow": it would skip the agent's own prompt.
const (
	Deny = "deny"
	Ask  = "ask"
)

// Answer is what guard has to say. Without a Decision it has no opinion.
type Answer struct {
	Decision, Reason string
	// Warning is for the person, where the agent can show one.
	Warning string
}

// Reply is the hook process's output.
type Reply struct {
	Stdout, Stderr string
	ExitCode       int
}

// Reply puts an answer into the agent's form.
func (d Dialect) Reply(answer Answer) Reply {
	reply := d.answer(answer)
	if reply.Stderr == "" && answer.Warning != "" {
		reply.Stderr = answer.Warning + "\n"
	}
	return reply
}

// Denies reports whether a hook's output is exactly this dialect's deny with this reason.
func (d Dialect) Denies(output Reply, reason string) bool {
	want := d.answer(Answer{Decision: Deny, Reason: reason})
	if want.ExitCode != 0 {
		return output.ExitCode == want.ExitCode && strings.Contains(output.Stderr, reason)
	}
	return output.ExitCode == 0 && strings.TrimSpace(output.Stdout) == strings.TrimSpace(want.Stdout)
}

// Passes reports whether a hook's output is this dialect's silence.
func (d Dialect) Passes(output Reply) bool {
	return output.ExitCode == 0 && strings.TrimSpace(output.Stdout) == strings.TrimSpace(d.answer(Answer{}).Stdout)
}

func quoted(text string) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes, and a Builder never fails.
	return strings.TrimSuffix(encoded.String(), "\n")
}

// member is empty for an empty text.
func member(key, text string) string {
	if text == "" {
		return ""
	}
	return `"` + key + `":` + quoted(text)
}

// object is empty without any member.
func object(members ...string) Reply {
	var present []string
	for _, entry := range members {
		if entry != "" {
			present = append(present, entry)
		}
	}
	if present == nil {
		return Reply{}
	}
	return Reply{Stdout: "{" + strings.Join(present, ",") + "}\n"}
}

func permission(a Answer) string {
	if a.Decision == "" {
		return ""
	}
	return member("permissionDecision", a.Decision) + "," + member("permissionDecisionReason", a.Reason)
}

func wrappedPermission(a Answer) string {
	if a.Decision == "" {
		return ""
	}
	return `"hookSpecificOutput":{"hookEventName":"PreToolUse",` + permission(a) + "}"
}

func claudeAnswer(a Answer) Reply {
	return object(wrappedPermission(a), member("systemMessage", a.Warning))
}

// codexAnswer denies by exit code as well, which survives a shell that prints at start-up.
func codexAnswer(a Answer) Reply {
	reply := claudeAnswer(a)
	if a.Decision == Deny {
		reply.Stderr, reply.ExitCode = a.Reason+"\n", 2
	}
	return reply
}

// geminiAnswer repeats the reason as a message, without which the person sees no trace of the stop.
func geminiAnswer(a Answer) Reply {
	return object(member("decision", a.Decision), member("reason", a.Reason), member("systemMessage", strings.TrimSpace(a.Reason+"\n"+a.Warning)))
}

// qwenAnswer adds continue:false, the one deny that a later hook's allow can't cancel.
func qwenAnswer(a Answer) Reply {
	if a.Decision == Deny {
		return object(wrappedPermission(a), `"continue":false`, member("stopReason", a.Reason), member("systemMessage", a.Warning))
	}
	return claudeAnswer(a)
}

func copilotAnswer(a Answer) Reply { return object(permission(a), wrappedPermission(a)) }

func pluginAnswer(a Answer) Reply { return object(permission(a), member("systemMessage", a.Warning)) }

// cursorAnswer is never empty, which Cursor counts as a failed hook. The wrapped
// form is for when Cursor runs Claude Code's entry.
func cursorAnswer(a Answer) Reply {
	if a.Decision == "" {
		return Reply{Stdout: "{}\n"}
	}
	return object(member("permission", a.Decision), member("user_message", a.Reason), member("agent_message", a.Reason), wrappedPermission(a))
}

func exitCodeAnswer(a Answer) Reply {
	if a.Decision == "" {
		return Reply{}
	}
	return Reply{Stderr: a.Reason + "\n", ExitCode: 2}
}

func devinAnswer(a Answer) Reply {
	if a.Decision == "" {
		return Reply{}
	}
	return object(member("decision", "block"), member("reason", a.Reason))
}

// antigravityAnswer uses force_ask, because a plain ask yields to "Always Allow".
func antigravityAnswer(a Answer) Reply {
	if a.Decision == Ask {
		a.Decision = "force_ask"
	}
	return object(member("decision", a.Decision), member("reason", a.Reason))
}

func clineAnswer(a Answer) Reply {
	if a.Decision == "" {
		return Reply{}
	}
	return object(`"cancel":true`, member("errorMessage", a.Reason))
}
