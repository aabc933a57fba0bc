package main

import (
	"fmt"
	"strings"

	"guard/internal/agent"
)

// agentList has one line for each agent that `guard hook` can answer.
func agentList() string {
	var list strings.Builder
	for _, description := range agent.All() {
		fmt.Fprintf(&list, "\n  %-13s%s", description.ID, description.Name)
	}
	return list.String()
}
