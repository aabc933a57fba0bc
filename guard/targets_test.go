package guard

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

const (
	remoteKubeconfig = "current-context: eu-1\ncontexts:\n- name: eu-1\n  context: {cluster: c}\n" +
		"clusters:\n- name: c\n  cluster: {server: 'https://k8s.example.com'}\nusers:\n- user: {token: s3cret}\n"
	productionURL = "postgres://app:s3cret@shop-prod.example.com/shop"
)

func TestTheAgentsEnvironmentOnlyTightens(t *testing.T) {
	for _, row := range []struct{ inherited, dotenv, command, rule string }{
		{"PGHOST=db.example.com", "", "psql -c 'truncate carts'", "hosted-data-loss"},
		{"PGHOST=db.example.com", "", "psql -h localhost -c 'truncate carts'", ""},
		{"PGHOST=db.example.com", "", "unset PGHOST; dropdb shop", ""},
		{"PGHOST=db.example.com", "", "unset PGHOST; bash -c 'dropdb shop'", ""},
		{"DATABASE_URL=" + productionURL, "DATABASE_URL=file:dev.db", "env -u DATABASE_URL npx jest", ""},
		{"PGHOST=db.example.com", "", "docker compose exec db dropdb shop", ""},
		{"DATABASE_URL=" + productionURL, "", "npx prisma db push", "production-database"},
		{"DATABASE_URL=" + productionURL, "DATABASE_URL=file:dev.db", "npx prisma db push", "production-database"},
		{"DATABASE_URL=" + productionURL, "", "DATABASE_URL=file:dev.db npx prisma db push", ""},
		{"TEST_DATABASE_URL=postgres://ci.example.com/app", "", `psql "$TEST_DATABASE_URL" -c 'truncate a'`, ""},
		{"TEST_DATABASE_URL=" + productionURL, "", `psql "$TEST_DATABASE_URL" -c 'truncate a'`, "hosted-data-loss"},
		{"DOCKER_HOST=ssh://web1", "", "docker exec app rm -rf /data", "remote-rm"},

		{"DATABASE_URL=postgres://localhost/shop", "", `psql "$DATABASE_URL" -c 'truncate carts'`, "hosted-data-loss"},
		{"DATABASE_URL=file:dev.db", "DATABASE_URL=" + productionURL, "npx prisma db push", "production-database"},
		{"DATABASE_URL=" + productionURL, "DATABASE_URL=postgres://localhost/shop",
			`[ "$CI" ] || source .env; psql "$DATABASE_URL" -c 'truncate carts'`, "hosted-data-loss"},
		{"RAILS_ENV=test", "", "rails db:reset", "db-reset"},
		{"AWS_ENDPOINT_URL=http://localhost:4566", "", "aws s3 rb s3://shop --force", "hosted-data-loss"},
		{"npm_config_registry=http://localhost:4873", "", "npm publish", "publish"},
		{"COMPOSE_PROJECT_NAME=shop_test", "", "docker compose down -v", "docker-volume-loss"},
		{"KUBECONFIG=missing", "", "kubectl delete ns shop", "hosted-data-loss"},
	} {
		here := newWorkstation(t)
		here.Env = append(here.Env, row.inherited)
		write(t, filepath.Join(here.Home, ".kube/config"), remoteKubeconfig)
		write(t, filepath.Join(here.Home, "site/.env"), row.dotenv)
		if verdict := mustCheck(t, here, row.command, filepath.Join(here.Home, "site")); verdict.Rule != row.rule {
			t.Errorf("%+v: got %q", row, verdict.Rule)
		}
	}
}

func TestThisMachinesTemporaryFolderIsNoneElsewhere(t *testing.T) {
	here := newWorkstation(t)
	dir := t.TempDir()
	t.Setenv("TMPDIR", "/srv")
	if !mustCheck(t, here, "ssh web1 rm -rf /srv/shop", dir).Stops() {
		t.Error("TMPDIR has let a deletion on another host pass")
	}
	if mustCheck(t, here, `ssh web1 'work=$(mktemp -d); rm -rf "$work"'`, dir).Stops() {
		t.Error("a folder from mktemp is not taken for temporary")
	}
}

func TestTheQuestionSaysWhereTheCommandPoints(t *testing.T) {
	here := newWorkstation(t)
	here.Env = append(here.Env, "URL="+productionURL, "AWS_PROFILE=billing", "KEY=s3cret")
	dir := filepath.Join(here.Home, "site")
	write(t, filepath.Join(here.Home, ".kube/config"), remoteKubeconfig)
	write(t, filepath.Join(dir, ".env"), "DATABASE_URL="+productionURL)
	for command, want := range map[string]string{
		"npx prisma db push":                                           "the database shop on shop-prod.example.com, according to .env.",
		`psql "$URL" -c 'drop table a'`:                                "the database shop on shop-prod.example.com, according to the agent's URL.",
		`neonctl branches delete --new-key "$KEY" main`:                "This destroys a database",
		`mysql -h db.example.com -p $KEY -e 'drop table a'`:            "This destroys a table",
		`dropdb -h db.example.com "$URL"`:                              "It points at db.example.com.",
		`. ./.env; ssh web1 "psql $DATABASE_URL -c 'drop table a'"`:    "the database shop on shop-prod.example.com.",
		"kubectl delete ns shop":                                       "the cluster eu-1, according to ~/.kube/config.",
		"kubectl exec web -- rm -r /data":                              "/data with all that it holds, on the cluster eu-1",
		"aws ec2 delete-snapshot":                                      "the profile billing, according to the agent's AWS_PROFILE.",
		"aws s3 rm --recursive s3://shop/img":                          "the bucket shop.",
		"railway run npx prisma migrate reset":                         "It points at Railway.",
		"gh repo delete team/shop":                                     "a repository outside this machine",
		`zcat backup.sql.gz | psql "$URL"`:                             "a database's present data",
		"cp .env live.env && env $(cat live.env) alembic upgrade head": "shop-prod.example.com, according to .env.",
		"pulumi destroy -s prod":                                       "the stack prod.",
		"heroku run rails db:reset -a shop":                            "the Heroku app shop.",
		"rsync -a --delete . me@web1:/srv/shop":                        "from /srv/shop whatever its source lacks, on web1,",
	} {
		verdict := mustCheck(t, here, command, dir)
		all, _ := json.Marshal(verdict)
		if !strings.Contains(verdict.Reason, want) || strings.Contains(string(all), "s3cret") {
			t.Errorf("%s: want %q, got %s", command, want, all)
		}
	}
}

func TestNoValueOfASourcedFileIsShown(t *testing.T) {
	here := newWorkstation(t)
	dir := filepath.Join(here.Home, "site")
	write(t, filepath.Join(dir, ".env"), "A=s3cret\nURL='https://shop.example.com/a?sig=s3cret'\nBOTH='x=1;y=s3cret'\n")
	write(t, filepath.Join(dir, "flush.sh"), `source .env; ssh web1 "redis-cli -a $A flushall"`)
	write(t, filepath.Join(dir, "Makefile"), "flush:\n\tredis-cli -h cache.example.com -a $(WORD) flushall\n")
	for command, quoted := range map[string]string{
		`ssh web1 "redis-cli -a $A flushall"`:                            "",
		`bash -c "mysql -h db.example.com -p $A -e 'drop table a'"`:      "",
		`bash -c "git push -f https://$A@example.com/a.git main"`:        "",
		`bash -c "azcopy rm '$URL' --recursive"`:                         "",
		`eval "az storage container delete --connection-string '$BOTH'"`: "",
		`ssh web1 "bash -c 'redis-cli -a ${BOTH#x=1;y=} flushall'"`:      "",
		`make flush WORD=$A`:                             "",
		`rsync -a --delete . "rsync://ann:$A@web1/shop"`: "",
		"ssh web1 <<EOF\nredis-cli -a $A flushall\nEOF":  "ssh web1 <<EOF",
		"bash flush.sh":                                  `ssh web1 "redis-cli -a $A flushall"`,
		`ssh web1 "cd /; redis-cli flushall"`:            "redis-cli flushall",
	} {
		verdict := mustCheck(t, here, "source .env && "+command, dir)
		shown := verdict.Message(true)
		if verdict.Match != cmp.Or(quoted, command) || strings.Contains(shown, "s3cret") {
			t.Errorf("%s: got %s", command, shown)
		}
	}
}

func TestAnEnvFileCountsHoweverItIsSaved(t *testing.T) {
	for content, isProduction := range map[string]bool{
		"\uFEFFDATABASE_URL=" + productionURL + "\r\n":                               true,
		"# Careful\rDATABASE_URL=" + productionURL + "\r":                            true,
		utf16("DATABASE_URL=" + productionURL + "\r\n"):                              true,
		"export DATABASE_URL = \"" + productionURL + "\" # Careful\n":                true,
		"DATABASE_URL=file:dev.db\nDATABASE_URL='" + productionURL + "'":             true,
		"HOST=prod.example.com\nDATABASE_URL=postgres://${USER}:pa$$@${HOST}/shop\n": true,
		"DATABASE_URL=file:dev.db\nDIRECT_URL=" + productionURL:                      true,
		"# DATABASE_URL=" + productionURL + "\nDATABASE_URL=file:dev.db\n":           false,
		"DATABASE_URL=postgres://db.example.com/shop # Not prod\n":                   false,
		"PROD_DATABASE_URL=" + productionURL + "\nDATABASE_URL=\n":                   false,
		"\x00\xff=\n===\nDATABASE_URL":                                               false,
	} {
		here := newWorkstation(t)
		write(t, filepath.Join(here.Home, "site/.env"), content)
		verdict := mustCheck(t, here, "npx prisma migrate deploy", filepath.Join(here.Home, "site"))
		if verdict.Stops() != isProduction {
			t.Errorf("%q: got %+v", content, verdict)
		}
	}
}

// utf16 returns a text of ASCII as Windows PowerShell saves it.
func utf16(text string) string {
	return "\xFF\xFE" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestFilesSavedAsUTF16AreRead(t *testing.T) {
	here := newWorkstation(t)
	dir := filepath.Join(here.Home, "site")
	write(t, filepath.Join(here.Home, ".kube/config"), utf16(remoteKubeconfig))
	write(t, filepath.Join(dir, "script.sql"), utf16("DROP TABLE orders\r\nGO\r\n"))
	write(t, filepath.Join(dir, "down.ps1"), utf16("pulumi destroy\r\n"))
	for _, command := range []string{
		"kubectl delete ns shop", "sqlcmd -S db.example.com -i script.sql", "pwsh -File down.ps1",
	} {
		if !mustCheck(t, here, command, dir).Stops() {
			t.Errorf("%s passes", command)
		}
	}
}

func TestSQLInTheCallOfAnMCPTool(t *testing.T) {
	here := newWorkstation(t)
	for _, row := range []struct {
		tool, input string
		asks        bool
	}{
		{"supabase__execute_sql", `{"project_id": "a", "query": "drop table orders"}`, true},
		{"supabase__apply_migration", `{"name": "tidy", "query": "alter table orders drop column total"}`, true},
		{"Neon__run_sql", `{"params": {"sql": "TRUNCATE orders", "databaseName": "shop"}}`, true},
		{"Neon__run_sql_transaction", `{"sqlStatements": ["select 1", "delete from orders"]}`, true},
		{"shop__query", `{"sql": "update orders set total = 0"}`, true},
		{"mysql__mysql_query", `{"query": "drop database shop --help"}`, true},
		{"mongodb__drop-database", `{"database": "shop"}`, true},
		{"Neon__delete_project", `{"params": {"projectId": "quiet-sun"}}`, true},
		{"supabase__reset_branch", `{"branch_id": "a"}`, true},

		{"supabase__execute_sql", `{"query": "select * from orders where note = 'drop table'"}`, false},
		{"supabase__execute_sql", `{"query": "delete from orders where id = 7"}`, false},
		{"supabase__search_docs", `{"query": "drop table cascade"}`, false},
		{"supabase-local__execute_sql", `{"query": "drop table orders"}`, false},
		{"sqlite__write_query", `{"query": "drop table orders"}`, false},
		{"Neon__run_sql", `{"sql": "drop table orders", "databaseName": "shop_test"}`, false},
		{"postgres__explain_query", `{"sql": "delete from orders"}`, false},
		{"postgres__query", `{"sql": "drop table a", "connectionString": "postgres://localhost/shop"}`, false},
		{"github__search_issues", `{"query": "truncate table slow"}`, false},
		{"perplexity__ask", `{"query": "drop table or truncate"}`, false},
		{"mongodb__drop-database", `{"database": "shop_test"}`, false},
		{"browser__drag_and_drop_table_row", `{}`, false},
		{"github__delete_branch", `{"branch": "old"}`, false},
		{"mongodb__drop-index", `{"database": "shop", "collection": "orders"}`, false},
	} {
		answer := call(here, "claude-code", toolPayload(t, here.Home, "mcp__"+row.tool, json.RawMessage(row.input))).Stdout
		if strings.Contains(answer, "hosted-data-loss") != row.asks || !row.asks && answer != "" {
			t.Errorf("%+v: got %s", row, answer)
		}
	}
}
