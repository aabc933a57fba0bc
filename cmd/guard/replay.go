package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/guard/replay"
	"guard/internal/textfmt"
	"guard/internal/transcript"
)

const (
	replayedDays = 30
	// A replay makes much garbage and keeps little. Its heap may grow quickly, but only up to replayMemory.
	replayHeapGrowth = 400
	replayMemory     = 64 << 20
)

// readableAgents names, in a sentence, the agents whose transcripts guard can read.
func readableAgents() string {
	names := transcript.AgentNames()
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

func replayCommand(here guard.Workstation) *cobra.Command {
	var asJSON bool
	var request replay.Request
	command := &cobra.Command{
		Use:   "replay [TRANSCRIPT or FOLDER]...",
		Short: "Show what the policy would have stopped in the agents' past calls",
		Long: fmt.Sprintf("Shows what the policy would have stopped in the transcripts of\n%s.\n"+
			"Without arguments it reads this machine's last %d days. It runs, logs, keeps and sends nothing.",
			readableAgents(), replayedDays),
		RunE: func(_ *cobra.Command, names []string) error {
			request.Paths = names
			if len(names) == 0 {
				request.Paths = installerFor(here).TranscriptFolders()
				request.Since = time.Now().AddDate(0, 0, -replayedDays)
			}
			return runReplay(here, request, asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	command.Flags().StringVar(&request.PolicyFile, "policy", "", "show what the policy in `FILE` would change")
	return command
}

func runReplay(here guard.Workstation, request replay.Request, asJSON bool) error {
	debug.SetGCPercent(replayHeapGrowth)
	debug.SetMemoryLimit(replayMemory)
	ctx, stop := interruptible()
	defer stop()
	progress := replayProgress{next: time.Now().Add(time.Second), inPlace: isTerminal(os.Stderr)}
	request.Progress = progress.show
	report, err := replay.Run(ctx, here.PolicySources(), request)
	progress.clear()
	isInterrupted := ctx.Err() != nil
	if err != nil && !isInterrupted {
		return err
	}
	for _, warning := range report.Warnings {
		warn(warning)
	}
	switch {
	case isInterrupted:
		err = errors.New("interrupted; the report covers only what had been read")
	case report.Transcripts == 0 && request.Since.IsZero():
		return errors.New("found no transcript there; guard reads the .jsonl files of " + readableAgents())
	}
	if asJSON {
		return errors.Join(err, printJSON(versionedReplay{Version: 1, Report: report}))
	}
	if report.Transcripts == 0 && !isInterrupted {
		fmt.Printf("Found no transcript of the last %d days. guard reads those of %s.\n",
			replayedDays, readableAgents())
		return nil
	}
	printReplay(report)
	return err
}

type versionedReplay struct {
	Version int `json:"version"`
	replay.Report
}

// replayProgress keeps one line up to date on a terminal. Elsewhere it adds a line now and then.
type replayProgress struct {
	next    time.Time
	inPlace bool
	shown   string
}

func (p *replayProgress) show(read, total int64) {
	if time.Until(p.next) > 0 {
		return
	}
	p.clear()
	text := fmt.Sprintf("Read %s of %s", textfmt.Size(read), textfmt.Size(total))
	if p.inPlace {
		p.shown = text
		p.next = time.Now().Add(200 * time.Millisecond)
		fmt.Fprint(os.Stderr, text)
		return
	}
	p.next = time.Now().Add(5 * time.Second)
	fmt.Fprintln(os.Stderr, text)
}

func (p *replayProgress) clear() {
	if p.shown != "" {
		fmt.Fprint(os.Stderr, "\r", strings.Repeat(" ", len(p.shown)), "\r")
	}
}

func printReplay(report replay.Report) {
	fmt.Printf("%s in %s: %s, %.1f per 1,000 calls.\n", textfmt.Count(report.Calls, "call"),
		textfmt.Count(report.Transcripts, "transcript"), textfmt.Count(report.Stops, "stop"), report.Per1000)
	if tried := report.Policy; tried != nil {
		fmt.Printf("That is with %s as the %s policy: %s, %d lifted.\n",
			plain(tried.File), tried.Layer, textfmt.Count(tried.New, "new stop"), tried.Lifted)
	}
	if len(report.Rules) > 0 {
		fmt.Println()
		printReplayCounts(report)
		fmt.Println()
		printReplayExamples(report.Rules)
	}
	if report.Assumed > 0 {
		fmt.Println("\nAn assumed stop depends on the state of the disk or of git, which a transcript does not record.")
	}
	printReplaySkipped(report.Skipped)
}

func printReplayCounts(report replay.Report) {
	var counts table
	add := func(values ...any) {
		if report.Policy == nil {
			values = values[:len(values)-2]
		}
		counts.add(values...)
	}
	add("RULE", "TIER", "STOPS", "ASSUMED", "WATCHED", "OVERRIDES", "PER 1,000", "NEW", "LIFTED")
	for _, rule := range report.Rules {
		rate := fmt.Sprintf("%.1f", rule.Per1000)
		add(rule.Rule, rule.Tier, rule.Stops, rule.Assumed, rule.Watched, rule.Overrides, rate, rule.New, rule.Lifted)
	}
	counts.print("")
}

func printReplayExamples(rules []replay.Rule) {
	for _, rule := range rules {
		fmt.Println(plain(rule.Rule))
		var examples table
		for _, example := range rule.Examples {
			kind := example.Kind
			if example.Assumed {
				kind += ", assumed"
			}
			examples.add(cell{kind, faint}, example.Command)
		}
		examples.print("  ")
	}
}

func printReplaySkipped(skipped replay.Skipped) {
	var parts []string
	add := func(count int, noun, rest string) {
		if count > 0 {
			parts = append(parts, textfmt.Count(count, noun)+rest)
		}
	}
	add(skipped.Files, "other file", "")
	add(skipped.BrokenLines, "cut-off or broken line", "")
	add(skipped.HugeLines, "line", " over "+textfmt.Size(transcript.MaxLine))
	add(skipped.UnknownRecords, "unknown record", "")
	add(skipped.RepeatedCalls, "repeated call", "")
	add(skipped.UnjudgedCalls, "call", " that could not be judged")
	if len(parts) > 0 {
		fmt.Printf("\nLeft out: %s.\n", strings.Join(parts, ", "))
	}
}
