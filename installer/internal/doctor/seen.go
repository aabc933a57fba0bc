package doctor

import (
	"time"

	"guard/internal/clock"
)

// LastCall returns when this profile last really called the hook, or the zero time.
func (s Subject) LastCall() (last time.Time) {
	variableValues := []string{s.Profile.VariableValue()}
	if s.Profile.IsDefault {
		variableValues = append(variableValues, "")
	}
	for _, value := range variableValues {
		call := s.Site.Workstation.LastCall(s.Site.Agent.ID, value)
		if call.After(last) && !clock.InFuture(call) {
			last = call
		}
	}
	return last
}
