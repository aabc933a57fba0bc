package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"guard/guard"
	"guard/internal/copies"
	"guard/internal/undo"
)

// undoRun is one `guard undo`.
type undoRun struct {
	here                              guard.Workstation
	yes, dryRun, list, forget, asJSON bool
	arguments                         []string
	history                           *undo.History
	progress                          *progressLine
}

func undoCommand(here guard.Workstation) *cobra.Command {
	run := undoRun{here: here}
	command := &cobra.Command{
		Use:   "undo [ID or PATH]...",
		Short: "Bring back what an agent's call deleted or overwrote",
		Long: "Bring back what an agent's call deleted or overwrote: by default the latest loss in this project.\n" +
			"It shows the files and asks first. What it replaces is kept, so an undo can be undone.",
		Example: "  guard undo\n  guard undo --list\n  guard undo src/app.js --yes",
		RunE: func(_ *cobra.Command, arguments []string) error {
			run.arguments = arguments
			return run.start()
		},
	}
	flags := command.Flags()
	flags.BoolVarP(&run.yes, "yes", "y", false, "don't ask")
	flags.BoolVar(&run.dryRun, "dry-run", false, "show what would be done, and change nothing")
	flags.BoolVar(&run.list, "list", false, "list the calls that have copies")
	flags.BoolVar(&run.forget, "forget", false, "delete the copies: those named, or all of this project's")
	flags.BoolVar(&run.asJSON, "json", false, "print JSON, and never ask")
	command.MarkFlagsMutuallyExclusive("list", "forget")
	return command
}

func (r *undoRun) start() error {
	dir, err := os.Getwd()
	if err != nil {
		// The call may have deleted this very folder. The shell still knows its name.
		dir = cmp.Or(r.here.Getenv("PWD"), r.here.Home)
	}
	r.history, err = undo.Open(copies.Dir(r.here.Home), dir)
	if err != nil {
		return prefixed("the copies can't be read", err)
	}
	if damaged := r.history.Damaged; len(damaged) > 0 {
		warn("these calls' records are damaged, and can't be undone: " + strings.Join(damaged, ", "))
	}
	r.progress = newProgressLine()
	r.history.Progress = r.progress.show
	switch {
	case r.list:
		return r.listCalls()
	case r.forget:
		return r.forgetCopies()
	}
	return r.restore()
}

func (r *undoRun) restore() error {
	plan, err := r.history.Plan(r.arguments)
	r.progress.clear()
	if err != nil {
		return err
	}
	if !r.asJSON {
		r.printPlan(plan)
	}
	if len(plan.Losses) == 0 || r.dryRun {
		return r.finish(undo.Result{Done: plan}, false, nil)
	}
	if !plan.CanRestore() && !r.yes {
		return r.finish(undo.Result{Done: plan}, false, nil)
	}
	if err := r.confirm("Restore?"); err != nil {
		return r.finish(undo.Result{Done: plan}, false, err)
	}
	ctx, stop := interruptible()
	defer stop()
	result, err := r.history.Apply(ctx, plan, strings.Join(append([]string{"guard undo"}, r.arguments...), " "))
	r.progress.clear()
	if err != nil {
		return r.finish(undo.Result{Done: plan}, false, err)
	}
	r.here.LogUndo(restoredCount(result.Done), len(result.Done.Problems()))
	if !r.asJSON {
		r.printResult(plan, result)
	}
	return r.finish(result, true, nil)
}

// finish prints the JSON, and makes an incomplete undo exit with 1.
func (r *undoRun) finish(result undo.Result, applied bool, failure error) error {
	if r.asJSON {
		failure = errors.Join(failure, printJSON(undoJSON(result, applied)))
	}
	if failure == nil && len(result.Done.Problems()) > 0 {
		return errReported
	}
	return failure
}

func (r *undoRun) confirm(question string) error {
	if r.yes {
		return nil
	}
	if r.asJSON || !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("nothing was changed; to go ahead, run the same command with --yes")
	}
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // No answer is a no.
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}

func (r *undoRun) listCalls() error {
	losses, err := r.history.List(r.arguments)
	r.progress.clear()
	if err != nil {
		return err
	}
	if r.asJSON {
		return printJSON(map[string]any{"version": 1, "calls": listJSON(losses)})
	}
	r.printList(losses)
	return nil
}

func (r *undoRun) forgetCopies() error {
	forgetting, err := r.history.PlanForget(r.arguments)
	if err != nil {
		return err
	}
	if !r.asJSON {
		r.printForgetting(forgetting)
	}
	applied := false
	if len(forgetting.Records) > 0 && !r.dryRun {
		err = r.confirm("Delete these copies for good?")
		if err == nil {
			err = r.history.Forget(forgetting)
		}
		applied = err == nil
	}
	if r.asJSON {
		return errors.Join(err, printJSON(forgetJSON(forgetting, applied)))
	}
	if applied {
		fmt.Println("The copies are deleted.")
	}
	return err
}

// shown returns a path as the person would type it here.
func (r *undoRun) shown(file string) string {
	relative, err := filepath.Rel(r.history.Dir(), file)
	if err != nil || !filepath.IsLocal(relative) {
		return file
	}
	return filepath.ToSlash(relative)
}

func restoredCount(plan undo.Plan) int {
	count := 0
	for _, loss := range plan.Losses {
		count += len(loss.Steps) + len(loss.Refs)
	}
	return count
}
