package registry

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"guard/release/fleet/internal/api"
)

// shownIncidents bounds each kind apart in a machine's Detail, so that hourly repairs never push out a gap.
const shownIncidents = 200

// incidentsOf lists the gaps and repairs that a report tells of, the newest first.
func incidentsOf(report api.Report, received time.Time) (incidents []api.Incident) {
	for _, agent := range report.Agents {
		for _, gap := range agent.Gaps {
			incident := api.Incident{
				ID:          incidentID(agent.ID, agent.Profile, gap.ID),
				Kind:        api.IncidentGap,
				Time:        byServersClock(gap.First, report, received),
				Agent:       clip(agent.ID, 64),
				Profile:     clip(agent.Profile, 200),
				Cause:       clip(gap.Cause, 300),
				Fix:         clip(gap.Fix, 300),
				Unguarded:   gap.Unguarded,
				MissedStops: gap.MissedStops,
				Open:        gap.Open,
			}
			for _, rule := range gap.Rules {
				incident.Rules = append(incident.Rules, clip(rule, longestRule))
			}
			incidents = append(incidents, incident)
		}
	}
	for _, repair := range report.Repairs {
		made := cmp.Or(repair.Time, report.Time, received)
		incidents = append(incidents, api.Incident{
			ID:      incidentID(repair.Agent, repair.Profile, made.UTC().Format(time.RFC3339)),
			Kind:    api.IncidentRepair,
			Time:    byServersClock(made, report, received),
			Agent:   clip(repair.Agent, 64),
			Profile: clip(repair.Profile, 200),
			Cause:   clip(repair.Cause, 300),
		})
	}
	slices.SortStableFunc(incidents, newestFirst)
	return incidents
}

const incidentIDSize = 16

func incidentID(parts ...string) string {
	return api.Hash(strings.Join(parts, "\x00"))[:incidentIDSize]
}

func newestFirst(a, b api.Incident) int { return b.Time.Compare(a.Time) }

// leadingGap returns the newest open gap, or else the newest one, or nil.
func leadingGap(incidents []api.Incident) *api.Incident {
	var leading *api.Incident
	for _, incident := range incidents {
		if incident.Kind == api.IncidentGap && (leading == nil || incident.Open && !leading.Open) {
			leading = &incident
		}
	}
	return leading
}

// incidentEvents leaves out whether a gap is open, which is for the latest report to say.
func (m *record) incidentEvents(incidents []api.Incident) (events []api.HistoryEvent) {
	for _, incident := range slices.Backward(incidents) {
		event := m.event(api.Kind(incident.Kind), incident.Time, incident.Cause)
		// A repair is sent until it is stored, and clones may make the same one in the same second.
		event.ID = m.ID + incident.ID
		if incident.Kind == api.IncidentGap {
			event.ID = m.eventID(incident.ID)
		}
		event.Agent = incident.Agent
		event.Profile = incident.Profile
		event.Fix = incident.Fix
		event.Unguarded = incident.Unguarded
		event.MissedStops = incident.MissedStops
		event.Rules = incident.Rules
		events = append(events, event)
	}
	return events
}

// incidents returns a machine's latest gaps and repairs, the newest first. latest is its report, or nil.
func (h historyTx) incidents(machineID string, latest *api.Report) ([]api.Incident, error) {
	isOpen := map[string]bool{}
	if latest != nil {
		for _, reported := range incidentsOf(*latest, time.Time{}) {
			isOpen[reported.ID] = reported.Open
		}
	}
	gaps, gapsErr := h.latest(machineID, api.KindGap, shownIncidents)
	repairs, repairsErr := h.latest(machineID, api.KindRepair, shownIncidents)
	incidents := []api.Incident{}
	for _, event := range slices.Concat(gaps, repairs) {
		incident := event.Incident()
		id := cmp.Or(event.Updates, event.ID)
		incident.ID = id[len(id)-incidentIDSize:]
		incident.Open = isOpen[incident.ID]
		incidents = append(incidents, incident)
	}
	slices.SortStableFunc(incidents, newestFirst)
	return incidents, cmp.Or(gapsErr, repairsErr)
}
