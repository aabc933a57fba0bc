package starter

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/policy"
	"guard/guard/internal/programs/recipe"
	"guard/internal/textfmt"
)

// Proposal is a rule that fits the project. It is switched on only if nearly every team would agree with
// each of its stops.
type Proposal struct {
	ID   string
	Tier policy.Tier
	// Doubt says why the rule is commented out. It is "" for one that is switched on.
	Doubt string
	// keys are the rule's lines after its id.
	keys []key
}

// key is one line of a rule. Its value is TOML.
type key struct{ name, value string }

// Proposals returns the rules that fit the project.
func (p Project) Proposals() []Proposal {
	return slices.Concat(
		p.deployScripts(), p.packageManagers(), p.gitHooks(), p.branch(), p.lockFiles(), p.generated(),
		p.migrations(), p.envFiles(), p.prisma(), p.terraform(), p.devServer(),
	)
}

func (p Project) deployScripts() []Proposal {
	var scripts []string
	for _, name := range p.files {
		if p.isDeployScript(name) {
			scripts = append(scripts, "./"+name)
		}
	}
	if len(scripts) == 0 {
		return nil
	}
	return []Proposal{{ID: "deploy-script", Tier: policy.Ask, keys: []key{
		{"command", list(scripts...)},
		{"reason", policy.Quote("This deploys the project.")},
		{"stops", list(scripts[0])},
		{"passes", list("cat " + scripts[0])},
	}}}
}

// packageManager is one of several that would each write a lock file of their own.
type packageManager struct {
	name, language string
	lockFiles      []string
	// installs are its commands that write the lock file. The first one adds a package.
	installs []string
}

func packageManagers() []packageManager {
	return []packageManager{
		{"npm", "js", []string{"package-lock.json", "npm-shrinkwrap.json"},
			[]string{"npm install", "npm i", "npm add"}},
		{"pnpm", "js", []string{"pnpm-lock.yaml"}, []string{"pnpm add", "pnpm install", "pnpm i"}},
		{"yarn", "js", []string{"yarn.lock"}, []string{"yarn add", "yarn install"}},
		{"bun", "js", []string{"bun.lock", "bun.lockb"}, []string{"bun add", "bun install", "bun i"}},
		{"uv", "python", []string{"uv.lock"}, []string{"uv add", "uv lock"}},
		{"poetry", "python", []string{"poetry.lock"}, []string{"poetry add", "poetry install", "poetry lock"}},
		{"pipenv", "python", []string{"Pipfile.lock"}, []string{"pipenv install", "pipenv lock"}},
	}
}

func (p Project) packageManagers() (proposals []Proposal) {
	for _, language := range []string{"js", "python"} {
		var used []packageManager
		var others []string
		for _, manager := range packageManagers() {
			switch {
			case manager.language != language:
			case len(p.named(manager.lockFiles...)) > 0:
				used = append(used, manager)
			default:
				others = append(others, manager.installs...)
			}
		}
		// With two kinds of lock file, both may be meant.
		if len(used) == 1 {
			proposals = append(proposals, p.onlyManager(used[0], others))
		}
	}
	return proposals
}

func (p Project) onlyManager(manager packageManager, others []string) Proposal {
	reason := fmt.Sprintf("This project uses %s. Another package manager writes a second lock file.", manager.name)
	proposal := Proposal{ID: manager.name + "-only", Tier: policy.DenyUnlessOK, keys: []key{
		{"command", list(others...)},
		{"reason", policy.Quote(reason)},
		{"instead", policy.Quote(manager.installs[0] + " <package>")},
		{"stops", list(others[0] + " example")},
		{"passes", list(manager.installs[0] + " example")},
	}}
	if manager.language == "js" {
		leaveNoLockFile := list("-g", "--global", "--location=global", "--prefix", "--no-save", "--no-package-lock")
		proposal.keys = slices.Insert(proposal.keys, 1, key{"without", leaveNoLockFile})
	}
	isAtTop := func(file string) bool { return path.Dir(file) == "." }
	if !slices.ContainsFunc(p.named(manager.lockFiles...), isAtTop) {
		proposal.Doubt = "The lock file is not at the top, so other folders may use another package manager."
	}
	return proposal
}

func (p Project) gitHooks() []Proposal {
	if !slices.ContainsFunc(p.files, func(file string) bool { return strings.HasPrefix(file, ".husky/") }) {
		return nil
	}
	return []Proposal{{ID: "skipped-git-hooks", Tier: policy.DenyUnlessOK, keys: []key{
		{"command", list("git commit", "git push")},
		{"with", list("--no-verify", "HUSKY=0")},
		{"reason", policy.Quote("This skips the project's git hooks. Fix what they report.")},
		{"stops", list("git commit --no-verify -m fix -- README.md", "HUSKY=0 git push origin fix")},
		{"passes", list("git push origin fix")},
	}}}
}

func (p Project) branch() []Proposal {
	if p.defaultBranch == "" || !isPlainName(p.defaultBranch) {
		return nil
	}
	branch := policy.Quote(p.defaultBranch)
	return []Proposal{{
		ID: "default-branch", Tier: policy.Deny,
		Doubt: "Only for a team that works through pull requests.",
		keys: []key{
			{"command", list("git commit", "git push")},
			{"when", "{ branch = " + branch + " }"},
			{"reason", policy.Quote(p.defaultBranch + " takes pull requests only.")},
			{"instead", policy.Quote("git switch -c <a branch for this work>")},
			{"stops", `[{ command = "git push", branch = ` + branch + " }]"},
			{"passes", `[{ command = "git push", branch = "some-fix" }]`},
		},
	}}
}

func (p Project) lockFiles() []Proposal {
	known := []string{"Cargo.lock", "Gemfile.lock", "composer.lock", "go.sum"}
	for _, manager := range packageManagers() {
		known = append(known, manager.lockFiles...)
	}
	found := slices.DeleteFunc(known, func(name string) bool { return len(p.named(name)) == 0 })
	if len(found) == 0 {
		return nil
	}
	return []Proposal{{
		ID: "lock-files", Tier: policy.DenyUnlessOK,
		Doubt: "It also stops deleting a lock file to rebuild it, and mending a merge conflict by hand.",
		keys: []key{
			{"writes", list(found...)},
			{"reason", policy.Quote("Only the package manager writes a lock file.")},
			{"stops", fileExample("write", found[0])},
			{"passes", fileExample("read", found[0])},
		},
	}}
}

func (p Project) generated() []Proposal {
	folders, sample := p.foldersNamed("", "generated", "__generated__", "_generated", "gen")
	if len(folders) == 0 {
		return nil
	}
	return []Proposal{{
		ID: "generated-code", Tier: policy.DenyUnlessOK,
		Doubt: "The folders were picked by their names. It also stops a generator whose output is redirected into them.",
		keys: []key{
			{"writes", everythingIn(folders)},
			{"reason", policy.Quote("This code is generated, and the next run overwrites an edit. Change its source.")},
			{"stops", fileExample("write", sample)},
			{"passes", fileExample("read", sample)},
		},
	}}
}

func (p Project) migrations() []Proposal {
	folders, sample := p.foldersNamed("", "migrations", "migrate")
	if len(folders) == 0 {
		return nil
	}
	return []Proposal{{
		ID: "existing-migrations", Tier: policy.DenyUnlessOK,
		Doubt: "It also stops a change to a migration that was added a minute ago.",
		keys: []key{
			{"writes", everythingIn(folders)},
			{"existing", "true"},
			{"reason", policy.Quote("This migration may have run somewhere already. Add a new one.")},
			{"stops", fileExample("write", sample)},
			{"passes", "[{ write = " + policy.Quote(folders[0]+"/next") + ", new = true }]"},
		},
	}}
}

func (p Project) envFiles() []Proposal {
	isEnvFile := func(file string) bool { return strings.HasPrefix(path.Base(file)+".", ".env.") }
	if !slices.ContainsFunc(p.files, isEnvFile) {
		return nil
	}
	return []Proposal{{
		ID: "env-files", Tier: policy.DenyUnlessOK,
		Doubt: "Only if these files hold real secrets. Most agents must read a file before they can edit it.",
		keys: []key{
			{"reads", list(".env", ".env.*", "!.env*.{example,sample,template,dist}")},
			{"printed", "true"},
			{"reason", policy.Quote("These files hold secrets, which must stay out of the conversation.")},
			{"instead", policy.Quote("cut -d= -f1 .env")},
			{"stops", `["cat .env", { read = ".env.local" }]`},
			{"passes", list("cat .env.example")},
		},
	}}
}

func (p Project) prisma() []Proposal {
	if !slices.ContainsFunc(p.files, func(file string) bool { return path.Ext(file) == ".prisma" }) {
		return nil
	}
	return []Proposal{{
		ID: "prisma-reset", Tier: policy.Deny,
		Doubt: "The default rule db-reset already stops a reset. This one is for a team that never allows it.",
		keys: []key{
			{"command", list("prisma migrate reset", "prisma db push --force-reset")},
			{"reason", policy.Quote("This empties the database.")},
			{"instead", policy.Quote("prisma migrate dev")},
			{"stops", list("npx prisma migrate reset --force")},
			{"passes", list("npx prisma migrate dev")},
		},
	}}
}

func (p Project) terraform() []Proposal {
	folders, _ := p.foldersNamed(".tf", "prod", "production", "prd")
	if len(folders) == 0 {
		return nil
	}
	return []Proposal{{
		ID: "terraform-prod", Tier: policy.Deny,
		Doubt: "The default rule deploy already asks. This one is for a team where only CI changes production.",
		keys: []key{
			{"command", list("terraform apply", "terraform destroy", "tofu apply", "tofu destroy")},
			{"when", "{ dir = " + list(folders...) + " }"},
			{"reason", policy.Quote("Only CI changes production.")},
			{"instead", policy.Quote("terraform plan")},
			{"stops", list("terraform -chdir=" + folders[0] + " apply")},
			{"passes", list("terraform -chdir=" + folders[0] + " plan")},
		},
	}}
}

func (p Project) devServer() []Proposal {
	var commands []string
	for _, file := range p.named("package.json") {
		for _, script := range p.scriptsIn(file) {
			command := "npm run " + script
			if slices.Contains([]string{"dev", "serve", "watch"}, script) && !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	if len(commands) == 0 {
		return nil
	}
	inBackground := commands[0] + " > /tmp/dev.log 2>&1 &"
	return []Proposal{{
		ID: "dev-server", Tier: policy.DenyUnlessOK,
		Doubt: "Only if the script never ends, and your agents would wait for it.",
		keys: []key{
			{"command", list(commands...)},
			{"foreground", "true"},
			{"reason", policy.Quote("This never ends, so the call would hang. Start it in the background.")},
			{"stops", list(commands[0])},
			{"passes", list(inBackground)},
		},
	}}
}

func (p Project) scriptsIn(manifest string) []string {
	const maxManifest = 1 << 20
	info, err := fs.Stat(p.folder, manifest)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxManifest {
		return nil
	}
	content, _ := fs.ReadFile(p.folder, manifest) // One that can't be read has no scripts.
	return recipe.Package(textfmt.Clean(string(content))).ScriptNames()
}
