package registry

import (
	"strings"
	"time"

	"guard/release/fleet/internal/api"
)

// replaced returns the ids of machines whose name has enrolled again since they were last heard, as after a wiped disk.
func (r *Registry) replaced() map[string]bool {
	replaced := map[string]bool{}
	for _, ids := range r.named {
		if len(ids) < 2 {
			continue
		}
		// The index leaves out the domain, which counts here.
		newest := map[string]time.Time{}
		for _, id := range ids {
			machine := r.machines[id]
			name := strings.ToLower(machine.Name())
			if machine.Enrolled.After(newest[name]) {
				newest[name] = machine.Enrolled
			}
		}
		for _, id := range ids {
			machine := r.machines[id]
			again := newest[strings.ToLower(machine.Name())]
			replaced[id] = again.After(machine.Enrolled) && again.After(machine.Received)
		}
	}
	return replaced
}

// adviseRemoval adds to the fix for a replaced machine, since a repair of the new one will never clear this record.
func adviseRemoval(line *api.Machine) {
	if line.State == api.Protected {
		return
	}
	if line.Fix != "" {
		line.Fix += ". "
	}
	line.Fix += "This name has enrolled again since; if that is the same machine, run `guard fleet remove " +
		line.ID + "`"
}
