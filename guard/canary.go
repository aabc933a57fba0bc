package guard

import (
	"crypto/rand"
	"strings"

	"guard/guard/internal/judge"
	"guard/internal/agent"
)

// Canary is a harmless command that guard denies under every policy, for
// proving that a hook fires. It is neither logged nor counted as a call.
type Canary struct {
	Command string
	// Proof is text that only guard's own deny of this command holds.
	Proof string
}

// NewCanary returns a canary with a fresh nonce.
func NewCanary() Canary {
	command, proof := judge.Canary(strings.ToLower(rand.Text()))
	return Canary{Command: command, Proof: proof}
}

// Reply is the output of the hook's process.
type Reply = agent.Reply

// Exchange is a payload for a hook, and the test of what it must reply.
type Exchange struct {
	// Expects says in words what Accepts looks for.
	Expects string
	Payload []byte
	Accepts func(Reply) bool
}

// Exchanges returns a stopped and a passed command as the agent would send them from dir.
func Exchanges(agentID, dir string) []Exchange {
	description, _ := agent.Find(agentID)
	canary := NewCanary()
	verdict, _ := judge.Probe(canary.Command)
	return []Exchange{
		{
			Expects: "deny a test command",
			Payload: description.Sample(canary.Command, dir),
			Accepts: func(reply Reply) bool { return description.Denies(reply, verdict.Message(false)) },
		},
		{
			Expects: "stay silent on a harmless command",
			Payload: description.Sample(judge.HarmlessProbe, dir),
			Accepts: description.Passes,
		},
	}
}
