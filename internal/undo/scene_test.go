package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/internal/copies"
	"guard/internal/testshell"
)

// scene is a project in a temporary home. Its scripts run in the project, with real programs.
type scene struct {
	t       *testing.T
	home    string
	project string
	store   copies.Store
}

func newScene(t *testing.T, setup string) *scene {
	home := realPath(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	s := &scene{t: t, home: home, project: home + "/site"}
	s.store = copies.Store{Dir: copies.Dir(home), Limits: copies.DefaultLimits()}
	s.must(os.Mkdir(s.project, 0o755))
	s.sh("git config --global user.name n; git config --global user.email n@example.com; git init -qb main; " + setup)
	return s
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) sh(script string) string {
	s.t.Helper()
	output, err := testshell.Run(s.project, testshell.Env(s.home), "set -e; "+script)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

// want checks a script's output, with any white space between the words.
func (s *scene) want(script, output string) {
	s.t.Helper()
	got := strings.Join(strings.Fields(s.sh(script)), " ")
	if got != output {
		s.t.Fatalf("%s prints %q, want %q", script, got, output)
	}
}

// call keeps the named paths with all below them, runs the script, and returns the record's id.
func (s *scene) call(script string, names ...string) string {
	s.t.Helper()
	return s.callWith(copies.Request{}, script, names...)
}

func (s *scene) callWith(request copies.Request, script string, names ...string) string {
	s.t.Helper()
	request.Call.Project, request.Call.Dir, request.Call.Summary = s.project, s.project, script
	request.IsDatabase = func(file string) bool { return strings.HasSuffix(file, ".db") }
	for _, name := range names {
		s.must(filepath.WalkDir(filepath.Join(s.project, name), func(file string, _ fs.DirEntry, err error) error {
			request.Paths = append(request.Paths, filepath.ToSlash(file))
			return err
		}))
	}
	record, err := s.store.KeepRecord(request, time.Now().Add(time.Minute))
	s.must(err)
	s.sh(script)
	return record.ID
}

func (s *scene) plan(arguments ...string) (*History, Plan) {
	s.t.Helper()
	history, err := Open(s.store.Dir, s.project)
	s.must(err)
	plan, err := history.Plan(arguments)
	s.must(err)
	return history, plan
}

func (s *scene) undo(arguments ...string) Result {
	s.t.Helper()
	history, plan := s.plan(arguments...)
	result, err := history.Apply(s.t.Context(), plan, "guard undo")
	s.must(err)
	return result
}

func (s *scene) wantProblems(result Result, want ...error) {
	s.t.Helper()
	problems := result.Done.Problems()
	if len(problems) != len(want) {
		s.t.Fatalf("problems %v, want %v", problems, want)
	}
	for i, problem := range problems {
		if !errors.Is(problem.Err, want[i]) {
			s.t.Fatalf("problems %v, want %v", problems, want)
		}
	}
}

// tree describes every name, mode, link and byte of the project.
func (s *scene) tree() string {
	var listing strings.Builder
	s.must(filepath.Walk(s.project, func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(file)
		target, _ := os.Readlink(file)
		fmt.Fprintf(&listing, "%q %v %q %q\n", file, info.Mode(), target, content)
		return nil
	}))
	return listing.String()
}
