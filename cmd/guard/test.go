package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/guard/authoring"
	"guard/internal/files"
	"guard/internal/textfmt"
)

func testCommand(here guard.Workstation) *cobra.Command {
	var asJSON, record bool
	var teamPolicy string
	command := &cobra.Command{
		Use:   "test [MARKDOWN]...",
		Short: "Run the rules' tables, and judge the commands in the project's documents",
		Long: `Runs every rule's stops and passes. Then judges the commands in the given Markdown files
or folders: by default README.md, AGENTS.md, CLAUDE.md, GEMINI.md and docs/.

To declare a stop intended, put <!-- guard: intended --> on its line or before its fence, put
"# guard: intended" after the command, or use --record. Exits 1 on any other stop, and on an
intended one that now passes. A command that a document forbids and no rule stops is listed, and
fails nothing.`,
		RunE: func(_ *cobra.Command, documents []string) error {
			report, err := runTests(here, teamPolicy, documents, record)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(report)
			} else {
				printTestReport(report, teamPolicy == "")
			}
			if err == nil && !report.OK() {
				return errReported
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	command.Flags().BoolVar(&record, "record", false,
		"write the documents' present stops into .guard.toml as intended")
	command.Flags().StringVar(&teamPolicy, "policy", "", "test `FILE` alone, as a team's policy")
	command.MarkFlagsMutuallyExclusive("record", "policy")
	return command
}

func runTests(
	here guard.Workstation, teamPolicy string, documents []string, record bool,
) (authoring.TestReport, error) {
	if teamPolicy != "" && len(documents) > 0 {
		const misuse = "--policy tests a team's rules alone; judge documents in a run without it"
		return authoring.TestReport{}, errors.New(misuse)
	}
	if teamPolicy != "" {
		return authoring.TestTeamPolicy(teamPolicy)
	}
	dir, err := os.Getwd()
	if err != nil {
		return authoring.TestReport{}, err
	}
	report, err := authoring.Test(here.PolicySources(), dir, documents)
	if err != nil || !record || report.Recorded == nil {
		return report, err
	}
	if err := files.WriteFile(report.PolicyFile, report.Recorded, 0o644); err != nil {
		return report, err
	}
	fmt.Fprintln(os.Stderr, "Recorded the intended stops in", plain(report.PolicyFile))
	return authoring.Test(here.PolicySources(), dir, documents)
}

func printTestReport(report authoring.TestReport, withDocuments bool) {
	for _, notice := range report.Notices {
		warn(notice)
	}
	for _, problem := range report.Problems {
		fmt.Println(red.paint(plain(problem)))
	}
	statuses := map[string]int{}
	for _, found := range report.Findings {
		statuses[found.Status]++
		place := fmt.Sprintf("%s:%d", found.File, found.Line)
		fmt.Printf("%s: %s %s  %s\n", plain(place), found.Tier, plain(found.Rule), plain(found.Command))
		switch found.Status {
		case "unintended":
			fmt.Println(red.paint("    unintended:"),
				"change the document or the rule, or declare it with <!-- guard: intended --> or --record")
		case "now_passes":
			fmt.Println(red.paint("    declared an intended stop, but it now passes:"),
				"restore the rule, or remove the declaration")
		case "forbidden":
			fmt.Println("    hint: the document forbids this command, and guard stops it; " +
				"if the prose forbids no more than that, delete it")
		}
	}
	printUnenforced(report.Unenforced)
	outcome := "all right"
	if len(report.Problems) > 0 {
		outcome = textfmt.Count(len(report.Problems), "problem")
	}
	fmt.Printf("%s, %s\n", textfmt.Count(report.Examples, "rule example"), outcome)
	if withDocuments {
		fmt.Println(documentTotal(report, statuses["unintended"], statuses["now_passes"]))
	}
}

func printUnenforced(prohibitions []authoring.Prohibition) {
	for _, found := range prohibitions {
		fmt.Printf("%s:%d: forbidden, but not stopped  %s\n", plain(found.File), found.Line, plain(found.Command))
	}
	if len(prohibitions) > 0 {
		fmt.Println("    hint: prose alone stops no agent; `guard help policy` shows how to write a rule")
	}
}

func documentTotal(report authoring.TestReport, unintended, nowPassing int) string {
	stopped := len(report.Findings) - nowPassing
	total := fmt.Sprintf("%s, %d stopped", textfmt.Count(report.Commands, "command"), stopped)
	if unintended > 0 {
		total += fmt.Sprintf(", %d unintended", unintended)
	} else if stopped > 0 {
		total += ", all intended"
	}
	if nowPassing > 0 {
		total += fmt.Sprintf(", %d declared but passing", nowPassing)
	}
	return total
}
