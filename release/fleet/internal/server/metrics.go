package server

import (
	"fmt"
	"net/http"
	"strings"

	"guard/release/fleet/internal/api"
)

// mostSeries bounds the labels that reports can bring into the team's monitoring.
const mostSeries = 200

// metrics writes Prometheus's text format.
func (s *server) metrics(w http.ResponseWriter, _ *http.Request) error {
	status := s.Registry.Machines.Status()
	var text strings.Builder
	family := func(name, kind, help string) func(label, labelValue string, value int64) {
		fmt.Fprintf(&text, "# HELP guard_fleet_%[1]s %[2]s\n# TYPE guard_fleet_%[1]s %[3]s\n", name, help, kind)
		return func(label, labelValue string, value int64) {
			if label != "" {
				label = fmt.Sprintf(
					`{%s="%s"}`,
					label,
					strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(labelValue),
				)
			}
			fmt.Fprintf(&text, "guard_fleet_%s%s %d\n", name, label, value)
		}
	}
	sample := family("machines", "gauge", "Machines in each state.")
	for _, state := range api.States() {
		sample("state", slug(state), int64(status.Totals[state]))
	}
	gauge := func(name, help string, value int) { family(name, "gauge", help)("", "", int64(value)) }
	covered := status.Coverage
	gauge("profiles", "Agents' profiles on the active machines.", covered.Profiles)
	gauge("coverage_unknown_profiles", "Profiles whose calls are not counted.", covered.UnknownProfiles)
	// Without a counted profile these are unknown, which a zero would hide.
	if covered.Counts != nil {
		gauge("calls", "Shell and file calls in the 30 days before each machine's last report.", covered.Calls)
		gauge("unguarded_calls", "Those calls that the hook did not see.", covered.Unguarded)
		gauge("missed_stops", "Unguarded calls that the policy would have stopped.", covered.MissedStops)
		gauge("open_gaps", "Conversations with unguarded calls whose cause may remain.", covered.OpenGaps)
	}
	sample = family("release_machines", "gauge", "Machines that run each version of guard.")
	for _, release := range status.Releases[:min(len(status.Releases), mostSeries)] {
		sample("version", release.Version, int64(release.Machines))
	}
	rules := status.Rules[:min(len(status.Rules), mostSeries)]
	sample = family("rule_stops", "gauge", "Stops in the 30 days before each machine's last report.")
	for _, count := range rules {
		sample("rule", count.Rule, int64(count.Stops))
	}
	sample = family("rule_overrides", "gauge", "Overrides in the 30 days before each machine's last report.")
	for _, count := range rules {
		sample("rule", count.Rule, int64(count.Overrides))
	}
	sample = family("rule_watched", "gauge", "Watched calls in the 30 days before each machine's last report.")
	for _, count := range rules {
		sample("rule", count.Rule, int64(count.Watched))
	}
	if status.Channel != nil {
		sample = family("channel_expiry_timestamp_seconds", "gauge", "When the manifest or the key list expires.")
		sample("", "", status.Channel.Expires.Unix())
	}
	sample = family("policy_machines", "gauge", "Machines that have each team policy, by its SHA-256.")
	for _, policy := range status.Policies[:min(len(status.Policies), mostSeries)] {
		sample("policy", policy.Hash, int64(policy.Machines))
	}
	if status.Rollout != nil {
		sample = family("rollout_warnings", "gauge", "Ways in which a rollout's first group does worse.")
		sample("", "", int64(len(status.Rollout.Warnings)))
	}
	if status.Webhook != nil {
		var failing int64
		if status.Webhook.Error != "" {
			failing = 1
		}
		sample = family("webhook_failing", "gauge", "1 if the last attempt to post to the webhook failed.")
		sample("", "", failing)
		sample = family("webhook_waiting_events", "gauge", "Events that the webhook has not yet accepted.")
		sample("", "", int64(status.Webhook.Waiting))
	}
	family("reports_total", "counter", "Reports stored since the server started.")("", "", s.received.Load())
	family("refused_requests_total", "counter", "Requests refused since the server started.")("", "", s.refused.Load())
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = w.Write([]byte(text.String()))
	return nil
}

func slug(state api.State) string { return strings.ReplaceAll(string(state), " ", "_") }
