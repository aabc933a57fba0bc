package guard

import (
	"strings"
	"testing"
)

func TestDryRunVariableCountsOnlyForAProjectsOwnScripts(t *testing.T) {
	here, dir := layers{team: `enable = "cloud"` + "\n" +
		rule("deny", "python", "python scripts/wipe.py") + rule("deny", "path", "bin/wipe") +
		rule("deny", "name", "wipe.sh") + rule("deny", "module", "python -m jobs.purge") +
		rule("deny", "rake", "rake import") + rule("deny", "tool", "tool wipe") +
		rule("deny", "vendored", "./bin/terraform import") + rule("deny", "absolute", "/opt/bin/eraser"),
	}.setUp(t)
	scripts := []string{
		"npm run deploy", "pnpm deploy:prod", "make deploy", "just deploy", "task deploy", "mise run deploy",
		"turbo run deploy", "composer deploy", "rake import", "python scripts/wipe.py", "./scripts/wipe.py",
		"bin/wipe", "sh bin/wipe", "./wipe.sh", "python -m jobs.purge",
	}
	tools := []string{
		"terraform destroy", "./terraform destroy", "/usr/local/bin/terraform destroy", "./bin/terraform import a b",
		"npx wrangler deploy", "pnpm wrangler deploy", "node_modules/.bin/wrangler deploy", "npm publish",
		"node node_modules/.bin/wrangler deploy", "python -m twine upload dist", "python manage.py flush",
		"php artisan migrate:fresh", "bin/rails db:drop", "rake db:drop", "./gradlew publish", "lerna publish",
		"aws s3 rb s3://site", "tool wipe", "./bin/tool wipe", "/opt/bin/eraser", "git push -f",
		"terraform destroy -var DRY_RUN=1", "terraform destroy DRY_RUN", "make deploy DRY_RUN=0",
	}
	expect := func(command string, stops bool) {
		t.Helper()
		if mustCheck(t, here, command, dir).Stops() != stops {
			t.Errorf("%s: want stopped = %v", command, stops)
		}
	}
	for _, script := range scripts {
		expect(script, true)
		expect("DRY_RUN=1 "+script, false)
		expect("env DRY_RUN=yes "+script, false)
		for _, off := range []string{"", "0", "no", "No", "OFF", "False", "none"} {
			expect("DRY_RUN="+off+" "+script, true)
		}
	}
	for _, tool := range tools {
		expect("DRY_RUN=1 "+tool, true)
	}
	expect("make deploy DRY_RUN=1", false)
	expect("task deploy DRY_RUN=true", false)
	expect("DRY_RUN=1 DRY_RUN=0 npm run deploy", true)
	expect("./wipe.sh DRY_RUN=1", true)
}

func TestAFlagThatIsSwitchedOffIsNoDryRun(t *testing.T) {
	here, dir := layers{}.setUp(t)
	for _, flag := range []string{"--dry-run", "--dryrun", "--pretend", "--help"} {
		for _, off := range []string{"false", "no", "off", "none", "0"} {
			expectRules(t, here, dir, map[string]string{
				"wrangler deploy " + flag + "=" + off:                  "deploy",
				"wrangler deploy " + flag + "=" + strings.ToUpper(off): "deploy",
				"wrangler deploy " + flag + " " + off:                  "deploy",
			})
		}
	}
	expectRules(t, here, dir, map[string]string{
		"wrangler deploy --dry-run=True":            "",
		"wrangler deploy --dry-run=client":          "",
		"wrangler deploy --dry-run src/index.js":    "",
		"wrangler deploy --dry-run=false --dry-run": "",
		"wrangler deploy --dry-run --dry-run=false": "deploy",
		"wrangler deploy --dry-run --no-dry-run":    "deploy",
		"wrangler deploy --dry-run=":                "deploy",
	})
}
