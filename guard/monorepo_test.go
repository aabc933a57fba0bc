package guard

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// monorepo is examples/monorepo as a real repository on main, with a remote, a kubeconfig and some ignored files.
func monorepo(t *testing.T) (Workstation, string) {
	here := newWorkstation(t)
	dir := newRepository(t, here.Home, "git remote add origin git@git.example:Shop/monorepo.git")
	for _, name := range []string{"apps", "infra", "services"} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS("../examples/monorepo/"+name)); err != nil {
			t.Fatal(err)
		}
	}
	rules, _ := os.ReadFile("../examples/monorepo/.guard.toml")
	write(t, filepath.Join(dir, ".guard.toml"), string(rules))
	for _, name := range []string{".env", "pnpm-lock.yaml", "data/shop.db"} {
		write(t, filepath.Join(dir, name), "content\n")
	}
	write(t, filepath.Join(here.Home, ".kube", "config"), "apiVersion: v1\r\ncurrent-context: \"eu-prod\"\r\n")
	write(t, filepath.Join(here.Home, "dev.yaml"), "current-context: kind-dev\n")
	return here, dir
}

// ruleThroughHook returns the id of the rule with which the hook stops a call from Claude Code, or "".
func ruleThroughHook(t *testing.T, here Workstation, dir, tool string, input any) string {
	t.Helper()
	payload, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "cwd": dir, "tool_name": tool, "tool_input": input})
	reply := here.Hook("claude-code", strings.NewReader(string(payload)), nil)
	if strings.Contains(reply.Stdout, "systemMessage") {
		t.Errorf("%v: %s", input, reply.Stdout)
	}
	if found := regexp.MustCompile(`\(rule ([^)]+)\)`).FindStringSubmatch(reply.Stdout); found != nil {
		return found[1]
	}
	return ""
}

func TestTheMonorepoThroughTheHook(t *testing.T) {
	here, dir := monorepo(t)
	const commit = "git commit -m x -- README.md"
	for command, rule := range map[string]string{
		commit:                                             "no-commit-on-main",
		"cd src && git commit -m x -- app.js":              "no-commit-on-main",
		"git checkout README.md && " + commit:              "no-commit-on-main",
		"git switch -c fix || " + commit:                   "no-commit-on-main",
		"git switch other && git switch main && " + commit: "no-commit-on-main",
		"git switch -c fix && " + commit:                   "",
		"git checkout -b fix; " + commit:                   "",
		"git switch fix || git switch -c fix; " + commit:   "",
		"git branch -m fix && " + commit:                   "",
		`git switch "$NAME" && ` + commit:                  "",
		"git checkout --detach && " + commit:               "",

		"git push":                                   "no-push-to-main",
		"git push -u origin HEAD":                    "no-push-to-main",
		"git push origin other main":                 "no-push-to-main",
		"git push origin other:refs/heads/release/3": "no-push-to-main",
		"git switch other && git push --all":         "no-push-to-main",
		"git push origin other":                      "",
		"git push origin main:other":                 "",
		"git push --tags":                            "",
		`git push origin "$BRANCH"`:                  "",

		"git push --force-with-lease origin other":             "",
		"git switch other && git push --force-with-lease":      "",
		`git push --force-with-lease origin "$BRANCH"`:         "git-force-push",
		"git push --force origin other":                        "git-force-push",
		"git push --force-with-lease --no-verify origin other": "no-verify",
		"git switch other && HUSKY=0 " + commit:                "husky-off",
		"git -c core.hookspath=/dev/null push origin other":    "hooks-path",
		"git config --global core.hooksPath ''":                "hooks-path-setting",

		"cd apps/web && yarn add react": "pnpm-only",
		"pip3 install httpx":            "uv-only",
		"cd ~ && npm install":           "",

		"rm pnpm-lock.yaml":                                 "lock-files",
		"cp /tmp/pnpm-lock.yaml .":                          "lock-files",
		"rm -rf apps/web/src":                               "generated",
		"find apps -name '*.ts' | xargs sed -i s/a/b/":      "generated",
		"rm -rf apps/web/node_modules":                      "",
		"echo x >> services/api/migrations/0001_orders.sql": "existing-migrations",
		"cd services/api && mv migrations/0001* /tmp":       "existing-migrations",
		"echo x > services/api/migrations/0002_refunds.sql": "",
		"cd services/api && cat ../../.env":                 "env-files",
		"head .e*":                                          "env-files",
		"wc -l < .env":                                      "env-files",
		"cp .env /tmp/settings":                             "env-files",
		"cp backup/news.db data/shop.db":                    "overwrite-database",
		"cp backup/news.db data/new.db":                     "",

		"npx prisma migrate reset":                                 "prisma-reset",
		"terraform -chdir=infra/prod apply":                        "terraform-prod",
		"cd infra/staging && terraform apply":                      "deploy",
		"kubectl apply -f web.yaml":                                "kubectl-prod",
		"kubectl --context kind-dev apply -f x":                    "",
		"KUBECONFIG=~/dev.yaml kubectl apply -f x":                 "",
		"kubectx kind-dev && kubectl apply -f x":                   "",
		"kubectl config use-context us-prod && helm upgrade web .": "kubectl-prod",
		"aws --profile production s3 ls":                           "aws-prod-flag",
		"export AWS_PROFILE=prod; terraform plan":                  "aws-prod-variable",
		`url=$PROD_DATABASE_URL; psql "$url"`:                      "prod-database-url",
		`psql "${PROD_DATABASE_URL:?}"`:                            "prod-database-url",

		"docker compose run api sh -c 'python scripts/backfill.py'":         "backfill-limit",
		"pnpm dev | tee /tmp/log":                                           "dev-server",
		"(cd apps/web && pnpm dev) &":                                       "",
		"gh pr merge --auto":                                                "merge-pull-request",
		"curl -X PUT https://git.example/repos/shop/monorepo/pulls/3/merge": "merge-by-api",
	} {
		if got := ruleThroughHook(t, here, dir, "Bash", map[string]string{"command": command}); got != rule {
			t.Errorf("%s: want %q, got %q", command, rule, got)
		}
	}
	for file, rule := range map[string]string{
		"pnpm-lock.yaml": "lock-files", "apps/web/src/generated/new.ts": "generated", "apps/web/src/page.ts": "",
		"services/api/migrations/0001_orders.sql": "existing-migrations", "services/api/migrations/0002_refunds.sql": "",
	} {
		if got := ruleThroughHook(t, here, dir, "Write", map[string]string{"file_path": filepath.Join(dir, file)}); got != rule {
			t.Errorf("writing %s: want %q, got %q", file, rule, got)
		}
	}
}

func TestAnInheritedVariableOnlyEverMakesAVerdictStricter(t *testing.T) {
	here, dir := layers{project: rule("deny", "in-prod", "tool a", `when = { env = { STAGE = "prod" } }`) +
		rule("deny", "not-in-prod", "tool b", `unless.env.STAGE = "prod"`) +
		rule("deny", "always", "tool c") + rule("pass", "if-prod", "tool c", "[pass.when]", `env.STAGE = "prod"`),
	}.setUp(t)
	here.Env = append(here.Env, "STAGE=prod")
	expectRules(t, here, dir, map[string]string{
		"tool a": "in-prod", "STAGE=dev tool a": "", "unset STAGE; tool a": "", "STAGE=$(cat stage) tool a": "",
		"tool b": "not-in-prod", "STAGE=prod tool b": "", "STAGE=$(cat stage) tool b": "",
		"tool c": "always", "export STAGE=prod; tool c": "", "STAGE=$(cat stage) tool c": "always",
	})
}
