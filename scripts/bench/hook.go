//go:build unix

package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

const (
	// reading can't write, so guard looks at no file.
	reading = "git log --oneline | grep -i fix | head -20"
	// program may write anywhere, so guard takes a checkpoint at each end.
	program = "npm test 2>&1 | tail -20"
)

// measureHook measures the calls that an agent makes all day.
func (b bench) measureHook(rounds int) error {
	home := filepath.Join(b.dir, "home")
	err := errors.Join(
		startRepository(filepath.Join(home, "plain")),
		startRepository(filepath.Join(home, "ruled")),
		writeFile(filepath.Join(home, "ruled", ".guard.toml"), hundredRules()),
		startRepository(filepath.Join(home, "edited")),
	)
	if err != nil {
		return err
	}
	subjects := []*subject{
		b.baselineSubject(),
		b.shell("ls -la", home, "plain", "ls -la"),
		b.shell("a pipeline that reads", home, "plain", reading),
		b.shell("the same, 100 rules", home, "ruled", reading),
		b.edit("an edit in a file of 4 KB", home, "edited"),
	}
	withTargets, err := b.targetSubjects(home)
	if err != nil {
		return err
	}
	return compare(append(subjects, withTargets...), rounds)
}

// targetSubjects are passing calls in a home with a large kubeconfig and a .env file, and for comparison without.
func (b bench) targetSubjects(plainHome string) ([]*subject, error) {
	home := filepath.Join(b.dir, "operator")
	settings := strings.Repeat("SOME_SETTING=some value\n", 200) + "DATABASE_URL=postgres://localhost/shop\n"
	err := errors.Join(
		startRepository(filepath.Join(home, "site")),
		writeFile(filepath.Join(home, "site", ".env"), settings),
		writeFile(filepath.Join(plainHome, "plain", "settings"), settings),
		writeFile(filepath.Join(home, ".kube", "config"), largeKubeconfig()),
	)
	return []*subject{
		b.shell("the pipeline, beside both files", home, "site", reading),
		b.shell("kubectl get pods, beside neither", plainHome, "plain", "kubectl get pods"),
		b.shell("the same, beside both", home, "site", "kubectl get pods"),
		b.shell("prisma db push, which reads .env", home, "site", "npx prisma db push"),
		b.shell("kubectl delete ns, which reads 1 MB", home, "site", "kubectl delete ns shop"),
	}, err
}

// largeKubeconfig has 200 clusters with their certificates, and a local one is current.
func largeKubeconfig() string {
	var clusters, contexts, users strings.Builder
	certificate := strings.Repeat("TFMwdExT", 210)
	for n := range 200 {
		fmt.Fprintf(&clusters, "- cluster:\n    certificate-authority-data: %s\n", certificate)
		fmt.Fprintf(&clusters, "    server: https://127.0.0.1:%d\n  name: c%[1]d\n", n)
		fmt.Fprintf(&contexts, "- context:\n    cluster: c%d\n    user: u%[1]d\n  name: dev-%[1]d\n", n)
		fmt.Fprintf(&users, "- name: u%d\n  user:\n    client-certificate-data: %s\n", n, certificate)
		fmt.Fprintf(&users, "    client-key-data: %s\n", certificate)
	}
	const format = "clusters:\n%scontexts:\n%scurrent-context: dev-199\nusers:\n%s"
	return fmt.Sprintf(format, &clusters, &contexts, &users)
}

// edit changes a line in a file that has new content each time, so that each end of the call makes a copy.
func (b bench) edit(name, home, project string) *subject {
	file := filepath.Join(home, project, "notes.txt")
	measured := b.hook(name, home, project, "Edit", fmt.Sprintf(`{"file_path":%q,"old_string":"old","new_string":"new"}`, file))
	var rest string
	measured.prepare = func() error {
		rest = strings.Repeat(rand.Text()+"\n", 150)
		return writeFile(file, "old\n"+rest)
	}
	measured.after.prepare = func() error { return writeFile(file, "new\n"+rest) }
	return measured.keeping(project + "/notes.txt")
}

func hundredRules() string {
	var policy strings.Builder
	for n := range 100 {
		fmt.Fprintf(&policy, `[[deny_unless_ok]]
id      = "job-%[1]d"
command = ["npm run job%[1]d", "python scripts/job%[1]d.py"]
without = ["--limit"]
when    = { branch = ["main", "release/*"], dir = "jobs" }
reason  = "Without a limit, job %[1]d processes every record."
instead = "npm run job%[1]d -- --limit 20"
stops   = [{ command = "npm run job%[1]d", branch = "main", dir = "jobs" }]
passes  = ["npm run job%[1]d -- --limit=20"]

`, n)
	}
	return policy.String()
}
