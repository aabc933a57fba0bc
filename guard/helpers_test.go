package guard

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"guard/guard/internal/judge"
	"guard/internal/git"
	"guard/internal/testshell"
)

func TestMain(m *testing.M) {
	if runtime.GOOS == "windows" {
		// git starts slowly there, above all under Wine, and a test of a verdict is no test of speed.
		git.Timeout, judge.DefaultTimeout = 10*git.Timeout, 10*judge.DefaultTimeout
	}
	os.Exit(testshell.RunInEmptyHome(m))
}

func newWorkstation(t testing.TB) Workstation {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home := filepath.Join(root, "home")
	return Workstation{Home: home, SystemRoot: filepath.Join(root, "system"), Env: []string{"APPDATA=" + filepath.Join(home, "AppData")}}
}

// userPolicyFile is the person's policy in the default config folder.
func (w Workstation) userPolicyFile() string { return w.userPolicyFiles()[0] }

var write = testshell.WriteFile

func needsUnix(t testing.TB, reason string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip(reason)
	}
}

// bash runs a script in a scratch folder, with nothing of the caller's environment but PATH.
func bash(dir, script string) ([]byte, error) {
	env := append(testshell.Env(os.Getenv("HOME")), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	return testshell.Run(dir, env, script)
}

const firstCommits = `set -e
git init -q -b main . && mkdir data src docs backup
for file in data/news.db 'data/記事 一覧.sqlite3' data/notes.md src/app.js docs/guide.md README.md backup/news.db; do echo first >"$file"; done
echo backup/ >.gitignore && git add -A && git commit -qm first && git branch other
echo second >README.md && git commit -qam second
`

const (
	// `git submodule add` is spelled out, because it is a script that needs more of Unix than Wine has.
	withSubmodule = `git init -q ../store && (cd ../store && echo first >shop.db && echo first >shop.js && git add . && git commit -qm first)
		git clone -q ../store store && git config -f .gitmodules submodule.store.path store
		git config -f .gitmodules submodule.store.url ../store && git config submodule.store.active true
		git add .gitmodules store && git submodule--helper absorbgitdirs && git commit -qm store; `
	withKubeconfig = `kube() { printf 'current-context: %s\ncontexts:\n- name: %s\n  context: {cluster: c}\n' $1 $1
		printf 'clusters:\n- name: c\n  cluster: {server: "https://%s"}\n' $2; }
		kube eu-1 k8s.example.com >eu.yaml; kube dev 127.0.0.1:6443 >dev.yaml; kube prod 127.0.0.1:8443 >tunnel.yaml
		kube minikube 192.168.49.2:8443 >minikube.yaml; kube local rancher.example.com >rancher.yaml
		mkdir k8s; echo 'kind: Deployment' >k8s/web.yaml; echo 'kind: PersistentVolumeClaim' >k8s/data.yaml; `
	squashing = "git checkout -q other; git merge -q --squash main; "

	// Both end as a fresh clone does: the file is as new as the index, so git compares its content.
	refilter   = `echo '*.db filter=pack' >.gitattributes; git add --renormalize data; git add .gitattributes; git commit -qm filter; touch -r data/news.db .git/index; `
	withFilter = `git config filter.pack.clean 'tr a-z A-Z'; git config filter.pack.smudge 'tr A-Z a-z'; ` + refilter
	// The digest is that of "first", which is all that a pointer of Git LFS needs here.
	withLFS = `git config filter.pack.clean 'cat >/dev/null; printf "version 1\noid sha256:b640e840b19d378660b32fb51ae18d67dccb4a8596a29e7bd72c1b2ae5928f41\nsize 6\n"'; ` + refilter
)

var states = map[string]string{
	"clean":               "",
	"edited":              "echo edit >>src/app.js; echo new >notes.txt",
	"collected":           "echo edit >>src/app.js; echo new >notes.txt; for file in data/*.db data/*.sqlite3; do echo rows >>\"$file\"; done",
	"staged":              "echo edit >>src/app.js; echo theirs >>README.md; git add README.md",
	"database-lost":       "rm data/news.db",
	"database-empty":      ": >data/news.db",
	"stashed":             "echo rows >>data/news.db; git stash -q",
	"untracked-since":     "git rm -q --cached data/*.db data/*.sqlite3; echo 'data/*' >>.gitignore; git commit -qam untrack; echo rows >>data/news.db",
	"untracked-unchanged": "git rm -q --cached data/news.db; echo '*.db' >>.gitignore; git commit -qam untrack",
	"assumed-unchanged":   "git update-index --assume-unchanged data/*; echo rows >>data/news.db; echo edit >>src/app.js",
	"assumed-alone":       "git update-index --assume-unchanged data/*; echo rows >>data/news.db",
	"assumed-rightly":     "git update-index --assume-unchanged data/*; echo edit >>src/app.js",
	"skipped":             "git update-index --assume-unchanged data/*; git update-index --skip-worktree data/news.db; echo rows >>data/news.db; echo edit >>src/app.js",
	"neighbours": `for name in pushed edited group/unpushed; do git clone -q . ../$name; done; git init -q ../unpushed
		echo edit >>../edited/README.md; for name in unpushed group/unpushed; do git -C ../$name commit -q --allow-empty -m own; done
		cd ../..; mkdir -p Documents/old Pictures .ssh .local/bin .local/state/guard-copies/v1
		echo text | tee Documents/tax.pdf .ssh/id .local/bin/guard .local/bin/guard.exe`,
	"large": `mkdir -p out node_modules/x target cache; touch package.json Cargo.toml cache/CACHEDIR.TAG
		sparse() { dd if=/dev/null of=$2 bs=1048576 seek=$1; }; sparse 200 out/half-1.bin; sparse 200 out/half-2.bin
		for file in out/renders.bin node_modules/x/blob target/blob cache/blob data/big.db; do sparse 2048 $file; done`,
	"empty-folder":       "mkdir -p tmp/deep",
	"linked":             "echo rows >>data/news.db; ln -s \"$PWD/data\" ../data",
	"submodule":          withSubmodule + "echo rows >>store/shop.db",
	"submodule-recurse":  withSubmodule + "echo rows >>store/shop.db; git config submodule.recurse true",
	"submodule-edited":   withSubmodule + "echo edit >>store/shop.js",
	"submodule-bumped":   withSubmodule + "git -C store commit -q --allow-empty -m next; git add store; echo edit >>src/app.js",
	"filtered":           withFilter,
	"filtered-touched":   withFilter + "touch -t 202001010000 data/news.db",
	"filtered-collected": withFilter + "echo rows >>data/news.db",
	"lfs-touched":        withLFS + "touch -t 202001010000 data/news.db",
	"lfs-same-size":      withLFS + "echo FIRST >data/news.db",
	"squashing":          squashing,
	"squash-given-up":    squashing + "git restore --staged --worktree .; echo theirs >>docs/guide.md; git add docs",
	"env-production": withKubeconfig + `echo DATABASE_URL=postgres://app:s3cret@shop-prod.example.com/shop >.env
		echo DATABASE_URL=postgres://localhost/shop >.env.dev; echo 'DROP TABLE IF EXISTS orders;' >dump.sql
		echo 'alter table orders add note text;' >add.sql
		echo '{"scripts": {"test": "tsc && jest", "test:own": "dotenv -e .env.dev -- node test.js", "seed": "tsx seed.ts",
			"test:types": "tsc --noEmit", "test:none": "echo No tests && exit 1"}}' >package.json`,
	"env-local": `echo DATABASE_URL=postgres://localhost/shop >.env; echo DATABASE_URL=postgres://localhost/other >.env.test
		echo DATABASE_URL=postgres://ep-quiet-sun.example.net/shop >.env.production
		printf 'include .env\nup:\n\tmigrate -database $(PROD_URL) up\nwipe:\n\tpsql $(TEST_URL) -c "truncate a"\n' >Makefile
		including() { printf '%s\nempty:\n\tpsql $(DATABASE_URL) -c "truncate a"\npush:\n\tnpx prisma db push\n' "$1"; }
		including 'include .env' >local.mk; including '-include .env.production' >live.mk
		including 'include .env.production .env' >both.mk`,
	"env-workspaces": `echo '{"workspaces": ["src", "docs"]}' >package.json; echo '{"name": "api"}' >src/package.json
		echo '{"name": "web"}' >docs/package.json; echo DATABASE_URL=postgres://prd.example.com/shop | tee .env >src/.env`,
	"env-laravel": `printf 'DB_HOST=prod-db.example.com\nDB_DATABASE=shop\n' | tee .env >docs/.env; echo DB_CONNECTION=sqlite >docs/.env.testing`,
	"dotfiles":    "git init -q --bare ../cfg; echo mine >../notes.txt",
	"merging":     "git checkout -q other; echo third >README.md; git commit -qam third; git merge main || true",
}

func newRepository(t testing.TB, parent, script string) string {
	t.Helper()
	dir, err := buildRepository(parent, script)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func buildRepository(parent, script string) (dir string, err error) {
	dir = filepath.Join(parent, "site")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	if output, err := bash(dir, firstCommits+script); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return dir, nil
}

func mustCheck(t testing.TB, here Workstation, command, dir string) Verdict {
	t.Helper()
	verdict, err := here.Check("bash", command, dir)
	if err != nil {
		t.Fatalf("%q: %v", command, err)
	}
	return verdict
}

// answer returns what the hook sends for one event.
func (w Workstation) answer(agentID string, stdin io.Reader, onStart func(agent, dir string) string) (reply Reply) {
	w.Serve(agentID, stdin, onStart, func(sent Reply) { reply = sent })
	return reply
}
