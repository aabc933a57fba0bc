package main

import (
	"fmt"
	"slices"
	"strings"

	"guard/installer"
	"guard/release/fleet"
)

// printFleetCoverage prints the whole fleet's figure, and a gap of each machine that has unguarded calls.
func printFleetCoverage(status fleet.Status) {
	if status.Coverage.Profiles == 0 {
		return
	}
	fmt.Println("Coverage:", status.Coverage)
	var lines table
	for _, machine := range status.Uncovered {
		lines.add(machine.Name(), machine.Coverage.String())
		if gap := machine.Gap; gap != nil {
			lines.add("", fmt.Sprintf("%s in %s (%s), %s", gap.Label(), gap.Agent, gap.Profile, incidentTime(*gap)))
			lines.add("", gap.Cause)
			if gap.Advice() != "" {
				lines.add("", cell{"fix: " + gap.Advice(), faint})
			}
		}
	}
	lines.print("  ")
}

// agentVersions lists the versions that are known, each once.
func agentVersions(agents []installer.AgentReport) string {
	var versions []string
	for _, agent := range agents {
		if agent.Version != "" {
			versions = append(versions, agent.Name+" "+agent.Version)
		}
	}
	return strings.Join(slices.Compact(versions), ", ")
}

func printIncidents(incidents []fleet.Incident) {
	if len(incidents) == 0 {
		return
	}
	var lines table
	for _, incident := range incidents {
		label := cell{incident.Label(), yellow}
		if incident.Open {
			label = cell{incident.Label(), red}
		}
		what := fmt.Sprintf("%s (%s): %s", incident.Agent, incident.Profile, incident.Cause)
		lines.add(cell{incidentTime(incident), faint}, label, what)
		if incident.Extent() != "" {
			lines.add("", "", incident.Extent())
		}
		if incident.Advice() != "" {
			lines.add("", "", cell{"fix: " + incident.Advice(), faint})
		}
	}
	fmt.Println("\nGaps and repairs:")
	lines.print("  ")
}

func incidentTime(incident fleet.Incident) string {
	return incident.Time.Local().Format("2006-01-02 15:04")
}
