package authoring

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard/guard/authoring/internal/starter"
	"guard/guard/internal/judge"
	"guard/guard/internal/policy"
	"guard/guard/internal/world/repo"
	"guard/internal/git"
)

// Starter is a first policy for a project, written from what is found there.
type Starter struct {
	// File is where it belongs.
	File    string
	Content []byte
	// Borrowed is the policy that File would take out of force, or "": the main work tree's, or one above the top.
	Borrowed string
	// Active holds the ids of the rules that are switched on, and Drafts of those that are commented out.
	Active, Drafts []string
}

// StarterPolicy returns a first policy for the project that holds dir.
func StarterPolicy(dir string) Starter {
	dir = repo.Real(filepath.ToSlash(dir))
	root := cmp.Or(git.Top(dir), dir)
	project := starter.Survey(root)
	proposals := project.Proposals()
	doubtContradicted(proposals, testDocuments(root, project.Text(proposals)).Findings)
	// A proposal that has just been commented out enforces nothing, so the documents are judged again.
	for _, found := range testDocuments(root, project.Text(proposals)).Unenforced {
		proposals = starter.WithProhibition(proposals, found.Command, place(found.File, found.Line))
	}
	first := Starter{File: filepath.Join(root, policy.ProjectFile), Content: []byte(project.Text(proposals))}
	inForce := policy.FindProjects(root)
	if git.IsTop(root) && len(inForce) > 0 {
		first.Borrowed = inForce[len(inForce)-1].File
	}
	for _, proposal := range proposals {
		if proposal.Doubt == "" {
			first.Active = append(first.Active, proposal.ID)
		} else {
			first.Drafts = append(first.Drafts, proposal.ID)
		}
	}
	return first
}

// doubtContradicted comments out the proposals that stop what the project's documents tell to run.
func doubtContradicted(proposals []starter.Proposal, stops []DocumentStop) {
	for i, proposal := range proposals {
		first := slices.IndexFunc(stops, func(stop DocumentStop) bool {
			return stop.Rule == proposal.ID && stop.Status == unintended
		})
		// Documents rightly show how to deploy, and a question is no obstacle to that.
		if first >= 0 && proposal.Tier != policy.Ask {
			proposals[i].Doubt = "It would stop the command in " + place(stops[first].File, stops[first].Line) + "."
		}
	}
}

// place is fit for a comment, even if the file's name has a line break.
func place(file string, line int) string {
	return fmt.Sprintf("%s:%d", strings.Join(strings.Fields(file), " "), line)
}

// testDocuments judges a project's documents under the built-in rules and a policy that is not written yet.
func testDocuments(root, text string) TestReport {
	layer := policy.Parse(policy.Project, policy.ProjectFile, []byte(text))
	layer.Dir = root
	builtIn := judge.BuiltIn()
	applies := builtIn.Base.With(layer)
	test := documentTest{
		policies: builtIn.Only(applies), applies: applies, home: "/home/person", root: root, report: &TestReport{},
	}
	files, _ := markdownFiles(root, nil) // `guard test` reports a document that can't be read.
	for _, file := range files {
		_ = test.document(file)
	}
	return *test.report
}
