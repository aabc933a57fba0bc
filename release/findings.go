package release

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"guard/guard"
	"guard/installer"
	"guard/release/internal/channel"
)

// Findings says, for doctor, how stale the release and the policy may be.
func (c Client) Findings() (findings []installer.Finding) {
	joined, err := c.load()
	if errors.Is(err, ErrNoChannel) && !c.System {
		c.System = true
		joined, err = c.load()
	}
	add := func(level, file, cause, detail, fix string) {
		findings = append(findings, installer.Finding{Level: level, File: file, Cause: cause, Detail: detail, Fix: fix})
	}
	status := joined.Status
	age := "last confirmed on " + status.Checked.Local().Format("2006-01-02 at 15:04")
	if days := time.Since(status.Checked) / (24 * time.Hour); days > 1 {
		age += fmt.Sprintf(", %d days ago", days)
	}
	switch {
	case errors.Is(err, ErrNoChannel):
		return nil
	case err != nil:
		add("warning", c.file("channel.json"), "updates have stopped", err.Error(), "join the channel again")
		return findings
	case time.Now().After(status.Expires):
		add("warning", joined.Location, fmt.Sprintf("the channel's manifest expired on %s; the rules still apply, but may be stale: %s",
			status.Expires.Local().Format(time.DateOnly), age), status.Error, "run `guard update`; if it fails, ask the publisher to renew the channel")
	case status.Error != "" || time.Since(status.Checked) > 3*24*time.Hour:
		add("warning", joined.Location, "updates are not arriving; the rules still apply, but may be stale: "+age, status.Error, c.remedy(status.Error))
	}
	if policy, _ := os.ReadFile(c.file(guard.TeamPolicyName)); joined.Policy != "" && channel.Hash(policy) != joined.Policy {
		add("error", c.file(guard.TeamPolicyName), "the team's policy is missing or was changed on this machine", "", c.remedy(""))
	}
	return findings
}

// remedy is in guard's own words, since it reaches the fleet and the failure does not.
func (c Client) remedy(failure string) string {
	for _, variable := range []string{tokenVariable, "SSL_CERT_FILE"} {
		if strings.Contains(failure, variable) && c.System {
			return "as root, set " + variable + " and run `guard sync --system`"
		} else if strings.Contains(failure, variable) {
			return "set " + variable + " and run `guard sync`"
		}
	}
	if c.System {
		return "run `sudo guard update --system`"
	}
	return "run `guard update`"
}
