package undo

import (
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"guard/internal/copies"
	"guard/internal/testshell"
)

// database defines a shell function that writes a file with SQLite's first bytes.
const database = `db() { printf 'SQLite format 3\000 %s' "$2" >"$1"; }; `

const rows = "tail -c +17 news.db"

func TestAWholeProjectComesBackFromTheFolderAboveIt(t *testing.T) {
	testshell.NeedsUnix(t, "Unix modes")
	s := newScene(t, "mkdir -p a/empty a/locked; echo x >a/locked/f; echo y >run; chmod 750 run; chmod 500 a/locked; "+
		"ln -s /nowhere out; ln -s a inside; chmod 2750 a")
	t.Cleanup(func() { s.sh("chmod -R u+w .") })
	if runtime.GOOS == "linux" {
		s.must(os.WriteFile(s.project+"/not-utf8-\xff\n", []byte("z"), 0o600))
	}
	before := s.tree()
	s.call("chmod -R u+w .; rm -r ../site", ".")
	history, err := Open(s.store.Dir, s.home)
	s.must(err)
	plan, err := history.Plan(nil)
	s.must(err)
	result, err := history.Apply(t.Context(), plan, "guard undo")
	s.must(err)
	s.wantProblems(result)
	if after := s.tree(); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestKindsThatChangedComeBack(t *testing.T) {
	testshell.NeedsUnix(t, "ln for hard links")
	s := newScene(t, "mkdir d ../other; echo x >d/f; echo y >f; echo z >g; ln -s f l; echo other >../other/f")
	before := s.tree()
	s.call("rm -r d f g l; ln -s ../other d; mkdir f; ln ../other/f g; echo l >l", "d", "f", "g", "l")
	s.wantProblems(s.undo())
	if after := s.tree(); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	s.want("cat ../other/*", "other")
}

func TestTheDefaultIsTheLatestLoss(t *testing.T) {
	s := newScene(t, database+"echo 1 >notes; echo 1 >code; echo 1 >same; db news.db 1")
	s.call("rm notes", "notes")
	s.call("true", "same")
	s.callWith(copies.Request{Snapshot: true}, database+"db news.db 2", "news.db")
	s.callWith(copies.Request{Call: copies.Call{Edit: true}}, "echo 2 >code", "code")
	done := s.undo().Done
	s.want("cat notes code; "+rows, "1 2 2")
	if done.LaterEdits != 1 || len(done.Databases) != 1 {
		t.Errorf("passed over %d edits and the databases %v", done.LaterEdits, done.Databases)
	}
	s.undo()
	s.want("cat notes code; "+rows, "1 1 2")
}

func TestARewriteThatLosesNoLineHidesNoLoss(t *testing.T) {
	s := newScene(t, "echo 1 >notes; echo 1 >code")
	s.call("rm notes", "notes")
	s.call("printf '0\\n1\\n' >code", "code")
	s.undo()
	s.want("cat notes code", "1 0 1")
}

func TestAnotherProjectsLossIsReachedOnlyByName(t *testing.T) {
	s := newScene(t, "echo 1 >notes; git init -q nested")
	s.call("rm notes", "notes")
	s.project += "/nested"
	s.undo()
	s.want("ls ..", "nested")
	s.undo("../notes")
	s.want("cat ../notes", "1")
}

func TestASecondUndoTakesNothingAway(t *testing.T) {
	s := newScene(t, "echo 1 >f")
	s.call("echo 2 >f", "f")
	s.call("rm f", "f")
	s.undo()
	s.undo()
	s.want("cat f", "2")
	s.sh("echo mine >f")
	s.undo()
	s.want("cat f", "mine")
}

func TestTheSameLossTwiceIsUndoneTwice(t *testing.T) {
	s := newScene(t, "echo 1 >f")
	for range 2 {
		s.call("echo 2 >f", "f")
		s.undo()
		s.want("cat f", "1")
	}
}

func TestAPathStepsBackAndAnUndoCanBeUndone(t *testing.T) {
	s := newScene(t, "echo 1 >f")
	s.call("echo 2 >f", "f")
	s.call("echo 3 >f", "f")
	first := s.undo("f")
	s.want("cat f", "2")
	for range 2 {
		s.undo("f")
		s.want("cat f", "1")
	}
	s.undo(first.ReplacedID)
	s.want("cat f", "3")
}

func TestAFolderBringsBackOnlyItsPartOfOneCall(t *testing.T) {
	testshell.NeedsUnix(t, "Unix modes")
	s := newScene(t, "mkdir -p a/b c; chmod 700 a; echo 1 >a/b/f; echo 1 >a/g; echo 1 >c/f")
	s.call("rm -r a c", "a", "c")
	s.undo("a/b")
	s.want("find * -type f; find a -prune -perm 700", "a/b/f a")
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	testshell.NeedsLinks(t)
	s := newScene(t, "mkdir d ../other; echo 1 >d/f")
	s.call("rm -r d; ln -s ../other d", "d/f")
	s.wantProblems(s.undo(), errBadParent)
	s.sh("rm d")
	history, plan := s.plan("d/f")
	s.sh("ln -s ../other d")
	result, err := history.Apply(t.Context(), plan, "guard undo")
	s.must(err)
	s.wantProblems(result, errBadParent)
	s.want("ls -A ../other", "")
}

func TestWhatIsInTheWayOrNewerThanThePlanStays(t *testing.T) {
	testshell.NeedsUnix(t, "named pipes in a folder")
	s := newScene(t, "echo 1 >a; echo 1 >b; echo 1 >c")
	s.call("rm a b c; mkdir a; echo new >a/f; mkfifo b", "a", "b", "c")
	history, plan := s.plan()
	s.sh("echo new >c")
	result, err := history.Apply(t.Context(), plan, "guard undo")
	s.must(err)
	s.wantProblems(result, errInTheWay, errInTheWay, errChangedNow)
	s.want("cat a/f c; ls -A", "new new .git a b c")
}

func TestBadCopiesAreNamedAndHideNoEarlierLoss(t *testing.T) {
	s := newScene(t, "for f in early damaged missing whole; do echo $f >$f; done")
	s.call("rm early", "early")
	s.call("rm damaged missing whole", "damaged", "missing", "whole")
	s.sh("cd ../.local/state/guard-copies/v1/contents; rm $(grep -rl missing .); echo DAMAGED >$(grep -rl damaged .)")
	s.wantProblems(s.undo(), copies.ErrDamaged, copies.ErrMissing)
	s.want("cat *", "whole")
	s.undo()
	s.want("cat *", "early whole")
}

func TestAnUndoThatCannotKeepReplacesNothing(t *testing.T) {
	s := newScene(t, "echo 1 >f")
	s.call("echo 2 >f", "f")
	history, plan := s.plan()
	s.sh("cd ../.local/state/guard-copies/v1; rm -r staging; touch staging")
	if _, err := history.Apply(t.Context(), plan, "guard undo"); err == nil {
		t.Error("no error")
	}
	s.want("cat f", "2")
}

func TestALiveDatabaseIsReplacedOnlyWhenNamedAndClosed(t *testing.T) {
	s := newScene(t, database+"db news.db old")
	id := s.call(database+"db news.db new; echo stale >news.db-wal", "news.db")
	s.wantProblems(s.undo("."), ErrNotNamed)
	history, _ := s.plan()
	for _, name := range []string{id, "news.db"} {
		if !slices.Equal(history.LiveDatabases([]string{name}), []string{s.project + "/news.db"}) {
			t.Errorf("%s names no live database", name)
		}
	}
	opened, err := os.Open(s.project + "/news.db")
	s.must(err)
	s.wantProblems(s.undo("news.db"), errOpen)
	s.want(rows, "new")
	s.must(opened.Close())
	result := s.undo("news.db")
	s.want("ls; "+rows, "news.db old")
	s.undo(result.ReplacedID)
	s.want("cat news.db-wal; "+rows, "stale new")
}

func TestAMissingOrEmptyDatabaseComesBackFromASnapshot(t *testing.T) {
	for _, script := range []string{"rm news.db; echo stale >news.db-journal", ": >news.db"} {
		s := newScene(t, database+"db news.db old")
		s.callWith(copies.Request{Snapshot: true}, script, "news.db")
		if exists(s.project + "/news.db") {
			s.callWith(copies.Request{Snapshot: true}, "true", "news.db")
		}
		s.wantProblems(s.undo())
		s.want("ls; "+rows, "news.db old")
	}
}

func TestFilesInGitAreCheckedAndRestored(t *testing.T) {
	s := newScene(t, "echo 1 >a; echo 2 >b; git add .; git commit -qm one; chmod 600 b; touch gone")
	inGit := func(name, blob string) copies.GitFile {
		return copies.GitFile{Path: s.project + "/" + name, Root: s.project, Blob: blob, Mode: fs.FileMode(0o644)}
	}
	files := []copies.GitFile{
		inGit("a", s.sh("git rev-parse :a")),
		inGit("gone", strings.Repeat("1", 40)),
		inGit("b", s.sh("git rev-parse :b")),
	}
	s.callWith(copies.Request{InGit: files}, "rm a gone; echo 3 >b")
	s.wantProblems(s.undo(), errNotInGit)
	s.want("cat *", "1 2")
	if runtime.GOOS != "windows" {
		s.want("find b -perm 600", "b")
	}
}

func TestStashesAndBranchesOutliveGarbageCollection(t *testing.T) {
	s := newScene(t, "echo 0 >f; git add f; git commit -qm base; git checkout -qb topic; echo work >f; "+
		"git commit -qam work; git checkout -q main; git branch merged; "+
		"for n in 1 2; do echo $n >f; git stash -q; done")
	ref := func(name, revision string) copies.Ref {
		return copies.Ref{Root: s.project, Name: name, Commit: s.sh("git rev-parse " + revision), Message: revision}
	}
	refs := []copies.Ref{
		ref(copies.StashRef, "stash@{0}"), ref(copies.StashRef, "stash@{1}"),
		ref("refs/heads/topic", "topic"), ref("refs/heads/merged", "merged"),
	}
	before := s.tree()
	s.callWith(copies.Request{Refs: refs}, "true")
	if _, plan := s.plan(); len(plan.Losses) > 0 || s.tree() != before {
		t.Fatalf("keeping changed the repository, or the plan has losses: %v", plan.Losses)
	}
	s.sh("git stash clear; git branch -D topic merged; git reflog expire --expire=now --all; git gc -q --prune=now")
	s.sh("git branch topic")
	s.wantProblems(s.undo())
	s.want("git show stash@{0}:f stash@{1}:f merged:f topic:f topic-"+refs[2].Commit[:7]+":f", "2 1 0 0 work")
	s.sh("git stash drop; git fsck --no-dangling")
	if _, plan := s.plan(); len(plan.Losses) > 0 {
		t.Errorf("undone twice: %v", plan.Losses)
	}
}

func TestForgettingAPathLeavesNoByteOfItAndKeepsTheRest(t *testing.T) {
	s := newScene(t, "echo hunter1 >secret; echo notes >notes")
	s.call("echo hunter2 >secret", "secret")
	s.call("rm secret notes", "secret", "notes")
	history, _ := s.plan()
	forgetting, err := history.PlanForget([]string{"secret"})
	s.must(err)
	s.must(history.Forget(forgetting))
	s.want("grep -rl hunter ../.local/state/guard-copies/v1/contents || true", "")
	s.undo()
	s.want("cat *", "notes")
}

func TestARewrittenLogDoesNotHideALoss(t *testing.T) {
	s := newScene(t, "echo idea >notes.md; echo first >test.log")
	s.call("rm notes.md", "notes.md")
	s.call("echo second >test.log", "test.log")
	s.undo()
	s.want("cat notes.md test.log", "idea second")
}

func TestWhatADeletionSparedKeepsItsLaterChanges(t *testing.T) {
	s := newScene(t, database+"echo 1 >old; echo 1 >code; db news.db 1")
	request := copies.Request{MayStay: []string{s.project + "/old", s.project + "/code", s.project + "/news.db"}}
	id := s.callWith(request, "rm old", "old", "code", "news.db")
	s.sh(database + "echo 2 >code; db news.db 2")
	result := s.undo()
	s.wantProblems(result)
	s.want("cat old code; "+rows, "1 2 2")
	if !slices.Equal(result.Done.LeftAlone, []string{s.project + "/code"}) {
		t.Errorf("left alone: %v", result.Done.LeftAlone)
	}
	s.undo(id)
	s.want("cat code", "1")
}

func TestAFileThatALaterCallFoundUnchangedKeepsThatCallsEdit(t *testing.T) {
	s := newScene(t, "echo old >a; echo other >b")
	s.call("echo new >a", "a", "b")
	s.callWith(copies.Request{Call: copies.Call{Edit: true}}, "echo edited >b", "b")
	s.undo()
	s.want("cat a b", "old edited")
	s.undo()
	s.want("cat a b", "old other")
}
