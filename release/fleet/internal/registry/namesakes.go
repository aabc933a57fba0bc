package registry

import (
	"strings"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

// successors returns, by a machine's id, the newest record that has enrolled under its name
// since it was last heard, as after a wiped disk.
func (r *records) successors() map[string]*record {
	successors := map[string]*record{}
	for _, ids := range r.named {
		if len(ids) < 2 {
			continue
		}
		// The index leaves out the domain, which counts here.
		newest := map[string]*record{}
		for _, id := range ids {
			machine := r.byID[id]
			name := strings.ToLower(machine.Name())
			if newest[name] == nil || machine.Enrolled.After(newest[name].Enrolled) {
				newest[name] = machine
			}
		}
		for _, id := range ids {
			machine := r.byID[id]
			again := newest[strings.ToLower(machine.Name())]
			if again.Enrolled.After(machine.Enrolled) && again.Enrolled.After(machine.Received) {
				successors[id] = again
			}
		}
	}
	return successors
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

func (r *records) namesakes(identity api.Identity) (machines []*record) {
	for _, id := range r.named[roster.Key(identity)] {
		if strings.EqualFold(r.byID[id].Name(), identity.Name()) {
			machines = append(machines, r.byID[id])
		}
	}
	return machines
}
