package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
	"guard/guard/internal/programs"
	"guard/guard/internal/programs/processes"
	"guard/internal/process"
	"guard/internal/textfmt"
)

func killByName() rule {
	return rule{
		described: policy.Rule{
			ID: "kill-by-name",
			Reason: "This ends every process of a runtime that agents, editors and people's own jobs share, " +
				"or the agent itself.",
		},
		stops:  []string{"pkill node", "killall -9 python3", "kill $(pgrep java)", "taskkill //F //IM node.exe"},
		passes: []string{"kill 4242", "lsof -ti :3000 | xargs kill", "pkill -f scripts/worker.py", "pkill -0 node"},
		check:  Check{Kind: plan.Run, Find: findKillByName},
	}
}

func findKillByName(step *forecast.Step) *Finding {
	for _, killed := range programs.Killed(step.Command, step.Plan) {
		if isOfOtherAccount(step, killed) {
			continue
		}
		runtime, ancestors := sharedRuntimeIn(killed), ancestorsIn(step, killed)
		if runtime == "" && len(ancestors) == 0 {
			continue
		}
		reason := "This ends processes by a name or pattern that is too wide."
		if runtime != "" {
			reason = fmt.Sprintf("This ends every %s process, and agents, editors and the person's own jobs "+
				"run on %[1]s too.", runtime)
		}
		return &Finding{
			Reason:  reason + processesAtStake(step, killed, ancestors),
			Instead: "end the one process that you mean by its id, which you can find by its port or its script",
		}
	}
	return nil
}

// isOfOtherAccount is false for an unknown account, which is mostly $USER or $(whoami).
func isOfOtherAccount(step *forecast.Step, killed *processes.Selection) bool {
	if killed.User.Text == "" || !killed.User.Known() {
		return false
	}
	isOwn := func(account string) bool { return strings.HasPrefix(account, killed.User.Text+"@") }
	return !slices.ContainsFunc(step.World.Account(), isOwn)
}

// sharedRuntimeIn returns a runtime that a selection picks whatever it runs, or "".
func sharedRuntimeIn(killed *processes.Selection) string {
	names := strings.Fields("node nodejs bun deno python python3 Python pythonw java javaw ruby dotnet")
	for minor := 6; minor < 20; minor++ {
		names = append(names, "python3."+strconv.Itoa(minor))
	}
	for _, name := range names {
		if killed.Picks(process.Info{Name: name}) {
			return name
		}
	}
	return ""
}

// canSee is false under WSL for the processes of Windows.
func canSee(step *forecast.Step, killed *processes.Selection) bool {
	return !killed.OnWindows || step.World.Session().Paths.Windows
}

// ancestorsIn returns those among the agent and the programs that started it which a selection picks.
func ancestorsIn(step *forecast.Step, killed *processes.Selection) (picked []process.Info) {
	if killed.SparesAncestors || !canSee(step, killed) {
		return nil
	}
	for _, ancestor := range step.World.Ancestors() {
		ancestor.Args = withoutQuotedCommands(ancestor.Args)
		if killed.Picks(ancestor) {
			picked = append(picked, ancestor)
		}
	}
	return picked
}

// withoutQuotedCommands cuts arguments off at a shell's inline script, and at those of guard itself.
// Either may hold the very command that is being judged, and a match with that is no match with the agent.
func withoutQuotedCommands(args []string) []string {
	inShell := false
	for i, arg := range args {
		program := programs.ProgramName(arg)
		isInline := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
		if inShell && isInline || program == "guard" && i+1 < len(args) && args[i+1] == "check" {
			return args[:i]
		}
		inShell = inShell || programs.IsShell(program)
	}
	return args
}

// processesAtStake says what a selection matches now. A world without processes has nothing to say.
func processesAtStake(step *forecast.Step, killed *processes.Selection, ancestors []process.Info) string {
	if !canSee(step, killed) {
		return ""
	}
	running := step.World.Processes()
	if len(running) == 0 {
		return ""
	}
	matched := slices.DeleteFunc(running, func(candidate process.Info) bool {
		isIt := func(ancestor process.Info) bool { return ancestor.ID == candidate.ID }
		return !killed.Picks(candidate) || killed.SparesAncestors && slices.ContainsFunc(step.World.Ancestors(), isIt)
	})
	agent := "The agent is not among them."
	if len(ancestors) > 0 {
		agent = "That includes the agent or what started it: " + processList(ancestors) + "."
	}
	switch len(matched) {
	case 0:
		return " It matches no process right now."
	case 1:
		return fmt.Sprintf(" It matches 1 process now: %s. %s", processList(matched), agent)
	}
	return fmt.Sprintf(" It matches %d processes now: %s. %s", len(matched), processList(matched), agent)
}

// processList names a few processes. A program such as npm puts arguments into its name, so only one word is shown.
func processList(all []process.Info) string {
	names := make([]string, min(len(all), maxListed))
	for i, one := range all[:len(names)] {
		program, _, _ := strings.Cut(one.Name, " ")
		names[i] = fmt.Sprintf("%s (%d)", textfmt.EscapeLine(strings.TrimSuffix(program, ":")), one.ID)
	}
	return andMore(names, len(all))
}
