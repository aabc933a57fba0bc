package installer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/guard"
	"guard/guard/authoring"
	"guard/installer/internal/doctor"
	"guard/internal/clock"
	"guard/internal/places"
	"guard/internal/rootonly"
)

// machine is what the checks that concern no single agent look at.
type machine struct {
	scope Scope
	// profiles counts those of all agents.
	profiles int
	// binary is the registered one, and selfTestErr why it does not work.
	binary      Binary
	selfTestErr error
	layers      []authoring.Layer
	exceptions  []authoring.Exception
	mistakes    []authoring.Diagnostic
}

// machineChecks run in the order of the report. To add a check, write its function and list it here.
var machineChecks = []func(machine) []Finding{
	checkAgentsFound,
	checkState,
	checkLostState,
	checkPlantedPolicy,
	checkBinary,
	checkPolicy,
	checkCopies,
	checkLog,
	checkUnsupported,
}

// machine gathers the facts that both the report and the checks need.
func (d Doctor) machine(dir string, binary Binary, profiles int) machine {
	found := machine{scope: d.scope, profiles: profiles, binary: binary}
	found.binary.Version, found.selfTestErr = d.scope.Binaries().SelfTest(binary.Path)
	policy := authoring.Describe(d.scope.Workstation.PolicySources(), dir)
	found.layers, found.mistakes = policy.Layers, policy.Diagnostics
	found.exceptions = policy.Exceptions
	return found
}

func (m machine) findings() (findings []Finding) {
	for _, check := range machineChecks {
		findings = append(findings, check(m)...)
	}
	return findings
}

func checkAgentsFound(m machine) []Finding {
	if m.profiles > 0 {
		return nil
	}
	return []Finding{{
		Level:  doctor.Error,
		Cause:  "no agent was found",
		Detail: "looked for " + strings.Join(AgentNames(), ", "),
		Fix:    "install one, then run `guard register-hooks`",
	}}
}

// checkPlantedPolicy says what the hook does in silence: it ignores a policy for all users that a user could write.
func checkPlantedPolicy(m machine) []Finding {
	file := filepath.Join(m.scope.Workstation.SystemStateDir(), places.TeamPolicyFile)
	if !exists(file) || !rootonly.Planted(file) {
		return nil
	}
	return []Finding{{
		Level: doctor.Error,
		File:  file,
		Cause: "this team policy is ignored, because an ordinary user can change it or its folder",
		Fix:   "have an administrator run `guard install --system`, or remove the file",
	}}
}

func checkBinary(m machine) []Finding {
	binary, err := m.binary, m.selfTestErr
	switch {
	case err != nil:
		return []Finding{{
			Level:  doctor.Error,
			File:   binary.Path,
			Cause:  "the installed binary is missing or does not work",
			Detail: err.Error(),
			Fix:    "run `guard install`",
		}}
	case binary.Version != m.scope.Version:
		return []Finding{{
			Level: doctor.Warning,
			File:  binary.Path,
			Cause: fmt.Sprintf("the hooks run version %s, and this guard is %s", binary.Version, m.scope.Version),
			Fix:   "run `guard install` with the one that you want",
		}}
	}
	return nil
}

func checkPolicy(m machine) (findings []Finding) {
	for _, mistake := range m.mistakes {
		findings = append(findings, policyFinding(mistake))
	}
	return findings
}

func policyFinding(mistake authoring.Diagnostic) Finding {
	finding := Finding{
		Level:  doctor.Warning,
		File:   mistake.File,
		Cause:  "this line of the policy does not work as written",
		Detail: mistake.Text,
		Fix:    "change or remove it",
	}
	if mistake.Line > 0 {
		finding.File += fmt.Sprint(":", mistake.Line)
	} else {
		finding.Cause = "this policy file does not work as written"
	}
	if mistake.SkipsFile() {
		finding.Level = doctor.Error
		finding.Cause = "this policy file has a mistake, so its rules are skipped"
		finding.Fix = "correct it; `guard test` checks it"
	}
	return finding
}

// checkLog warns of the hook's failures in the last day.
func checkLog(m machine) (findings []Finding) {
	file := filepath.Join(m.scope.Workstation.StateDir(), places.LogFile)
	entries, err := m.scope.Workstation.Log(time.Now().Add(-24 * time.Hour))
	if err != nil {
		findings = append(findings, Finding{
			Level:  doctor.Warning,
			File:   file,
			Cause:  "doctor can't read the log, and may have missed hook failures",
			Detail: err.Error(),
			Fix:    "make it readable, or move it away",
		})
	}
	failures := slices.DeleteFunc(entries, func(entry guard.LogEntry) bool {
		return entry.Error == "" || clock.InFuture(entry.Time)
	})
	if len(failures) > 0 {
		findings = append(findings, Finding{
			Level:  doctor.Warning,
			File:   file,
			Cause:  fmt.Sprintf("hook failures in the last day: %d", len(failures)),
			Detail: "the latest: " + failures[len(failures)-1].Error,
			Fix:    "see `guard log`",
		})
	}
	return findings
}
