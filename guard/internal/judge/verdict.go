package judge

import (
	"fmt"
	"strings"

	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/policy"
	"guard/guard/internal/rules"
)

// maxFilesAtRisk bounds the paths that a verdict lists.
const maxFilesAtRisk = 100

// Verdict is guard's answer about one command line.
type Verdict struct {
	// Tier is never Watch: a watched call passes.
	Tier policy.Tier `json:"tier"`
	Rule string      `json:"rule"`
	// Match is the part of the line that the rule matched.
	Match string `json:"match,omitempty"`
	// From says which script holds Match, and what runs it. It is "" for a command of the line itself.
	From    string `json:"from,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Instead string `json:"instead,omitempty"`
	// Files are the absolute paths at risk, where the rule knows them. At most 100 are listed.
	Files []string `json:"files,omitempty"`
	// Override is the assignment that lifts a deny_unless_ok verdict.
	Override string `json:"override,omitempty"`
	// Overridden and Watched are rules that matched without stopping the line.
	Overridden []Hit `json:"overridden,omitempty"`
	Watched    []Hit `json:"watched,omitempty"`
	// Kept is what the hook would keep a copy of. Only Check works it out.
	Kept *Kept `json:"kept,omitempty"`
	// Warnings say what guard could not take into account.
	Warnings []string `json:"warnings,omitempty"`

	// Matched is the whole of the command that Match is an excerpt of.
	Matched Written `json:"-"`
	// hasNoCommandLine is set for the call of a tool that is no shell.
	hasNoCommandLine bool
	// isRead is set when what is stopped only reads a file.
	isRead bool
}

// Hit is a rule and the part of the line that it matched.
type Hit struct {
	Rule  string `json:"rule"`
	Match string `json:"match"`

	Matched Written `json:"-"`
}

// Written is a command as the agent wrote it, and the folder that its paths start from. Whatever stores a
// command starts from this, since an excerpt may have lost the part by which a word is understood.
type Written struct{ Source, Dir string }

func writtenAs(command *plan.Command) Written { return Written{command.Source, command.ShellDir} }

// quoted returns a command as a message shows it.
func quoted(command *plan.Command) string {
	return Excerpt(command.Quotable())
}

// Hit returns the rule that stops the line, with what it matched.
func (v Verdict) Hit() Hit { return Hit{Rule: v.Rule, Match: v.Match, Matched: v.Matched} }

// Stops reports whether the command may not simply run.
func (v Verdict) Stops() bool { return v.Tier >= policy.Ask }

// MayRun is false for a call that the agent is told not to run. canAsk says that it can put a question to the person.
func (v Verdict) MayRun(canAsk bool) bool { return !v.Stops() || v.Tier == policy.Ask && canAsk }

// stop makes a rule's finding the verdict.
func (v *Verdict) stop(rule *policy.InForce, step *forecast.Step, finding *rules.Finding) {
	v.Tier = rule.Tier
	v.Rule = rule.Rule.ID
	v.Match = quoted(step.Command)
	v.Matched = writtenAs(step.Command)
	v.From = scriptOf(step.Command, step.World.Session().Dir)
	v.isRead = step.Action.Kind == plan.Read
	v.Reason = finding.Reason
	v.Instead = finding.Instead
	v.Files = finding.Files[:min(len(finding.Files), maxFilesAtRisk)]
	v.Override = ""
	if rule.Tier == policy.DenyUnlessOK {
		v.Override = overrideIn(step.Command.Origin.Line.Language, step.Policy.Override)
	}
}

// overrideIn returns what sets a variable to 1 when it is put in front of a command.
func overrideIn(language plan.Language, variable string) string {
	switch language {
	case plan.PowerShell:
		return "$env:" + variable + "=1;"
	case plan.Cmd:
		return `set "` + variable + `=1" &&`
	default:
		return variable + "=1"
	}
}

// dropCommandLine fits the verdict to a call that has no command line.
// Such a call can't carry the override, so the person is asked in its place.
func (v *Verdict) dropCommandLine() {
	v.hasNoCommandLine = true
	if v.Tier == policy.DenyUnlessOK {
		v.Tier = policy.Ask
		v.Override = ""
	}
}

// scriptOf names the script that holds a command, as seen from dir, and the command of the line that runs it.
func scriptOf(command *plan.Command, dir string) string {
	scripts := command.Origin.Scripts()
	if len(scripts) == 0 {
		return ""
	}
	place := scripts[0].Title
	file := strings.TrimPrefix(scripts[0].File, dir+"/")
	switch {
	case place == "":
		place = "the script " + file
	case file != "":
		place += " in " + file
	}
	runBy, _, _ := strings.Cut(scripts[len(scripts)-1].RunBy.Quotable(), "\n")
	return fmt.Sprintf("%s, run by `%s`", Excerpt(place), Excerpt(runBy))
}

// Message is what the agent reads, and the person too when they are asked.
func (v Verdict) Message(canAsk bool) string {
	opening := "guard stopped"
	closing := ""
	switch tier := v.Tier; {
	case tier == policy.DenyUnlessOK:
		closing = "If this exact command is needed, ask the person first; once they agree, run it with " +
			v.Override + " in front."
	case tier == policy.Ask && canAsk:
		opening = "guard needs the person's decision on"
	case tier == policy.Ask && v.hasNoCommandLine && v.isRead:
		closing = "This is the person's decision: ask them to read it, and to tell you what you need from it."
	case tier == policy.Ask && v.hasNoCommandLine:
		closing = "This is the person's decision: ask them to make this change themselves."
	case tier == policy.Ask:
		closing = "This is the person's decision: ask them to run the command themselves."
	}
	command := "`" + v.Match + "`"
	if v.From != "" {
		command += " from " + v.From
	}
	lines := []string{fmt.Sprintf("%s %s (rule %s). %s", opening, command, v.Rule, v.Reason)}
	if v.Instead != "" {
		lines = append(lines, "Instead: "+v.Instead)
	}
	return strings.TrimSpace(strings.Join(append(lines, closing), "\n"))
}

// Excerpt shortens a command for a message to the agent or the person. It masks nothing, so it is never stored.
func Excerpt(source string) string {
	const limit = 300
	if len(source) > limit {
		source = strings.ToValidUTF8(source[:limit], "") + "…"
	}
	return strings.ReplaceAll(argv.WithoutNotes(source), argv.Unknown, "…")
}
