package programs

import (
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/processes"
	"guard/guard/internal/world"
)

// processTools are the programs that list or end processes.
var processTools = []program{
	{names: "pgrep", picks: processes.Pgrep, prints: pickedProcesses, asks: always, complete: always},
	{names: "pidof", picks: processes.Pidof, prints: pickedProcesses, asks: always, complete: always},
	{names: "ps", picks: processes.Ps, prints: pickedProcesses, complete: always},
	{names: "tasklist", picks: processes.Tasklist, prints: pickedProcesses, complete: always},
	{names: "kill", kills: processes.SendsHarm, complete: always},
	{names: "pkill", picks: processes.Pgrep, kills: processes.SendsHarm, complete: always},
	{names: "killall", picks: processes.Killall, kills: processes.SendsHarm, complete: always},
	{names: "taskkill", picks: processes.Taskkill, kills: always, complete: always},
	{names: "wmic", picks: processes.Wmic, kills: always},
}

func pickedProcesses(command *plan.Command, _ world.World) string {
	return plan.Listing{Command: command, OfProcesses: true}.Text()
}

// Killed returns the processes that a command ends by name: those that it picks, and those that the line lists for it.
func Killed(command *plan.Command, planned *plan.Plan) (killed []*processes.Selection) {
	entry := entryOf(command.Name)
	if !entry.kills.holds(command) {
		return nil
	}
	add := func(selection *processes.Selection) {
		if selection != nil {
			killed = append(killed, selection)
		}
	}
	if entry.picks != nil {
		add(entry.picks(command))
	}
	for _, text := range argv.Texts(command.Args) {
		add(processesListed(text, planned, 0))
	}
	return killed
}

// processesListed follows a listing back through the stages of its pipeline. It is nil where that is not known.
func processesListed(text string, planned *plan.Plan, stages int) *processes.Selection {
	const maxStages = 16
	lister := planned.ProcessLister(text)
	if lister == nil || stages > maxStages {
		return nil
	}
	entry := entryOf(lister.Name)
	if entry.picks != nil {
		return entry.picks(lister)
	}
	input := processesListed(lister.Streams.Stdin, planned, stages+1)
	if input == nil || entry.narrows == nil {
		return nil
	}
	return entry.narrows(lister, *input)
}
