package policy

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"guard/internal/copies"
)

// stacked adds the team's, the user's and a project's text to the built-in layer. The project is /src/site.
func stacked(team, user, project string) *Policy {
	sum := New(builtInStandIn())
	sum.Home = "/home/kim"
	for _, file := range []struct{ name, dir, text string }{
		{Team, "", team}, {User, "", user}, {Project, "/src/site", project},
	} {
		layer := Parse(file.name, "policy.toml", []byte(file.text))
		layer.Dir = file.dir
		sum = sum.With(layer)
	}
	return sum
}

func TestOnlyTheTeamAndTheUserSetTheLimits(t *testing.T) {
	if got := stacked("", "", "").Keep; got != (Keep{Limits: copies.Limits{CallBytes: 256 << 20, CallFiles: 20000, StoreBytes: 2 << 30, MaxAge: 7 * day}}) {
		t.Errorf("the defaults are %+v", got)
	}
	sum := stacked("keep_days = 3\nkeep_call_size = '1GB'", "keep_call_size = '1.5 gib'\nkeep_call_files = 50_000",
		"keep = false\nkeep_store_size = 'lots'\noverride = 'SITE_OK'")
	if sum.Keep != (Keep{Limits: copies.Limits{CallBytes: 3 << 29, CallFiles: 50000, StoreBytes: 2 << 30, MaxAge: 3 * day}}) || len(sum.Diagnostics) != 2 ||
		sum.Override != "SITE_OK" {
		t.Errorf("got %+v, %v", sum.Keep, sum.Diagnostics)
	}
	if !stacked("keep = false", "keep = true", "").Keep.Off || !stacked("keep = true", "keep = false", "").Keep.Off {
		t.Error("copies are on")
	}
}

func TestABadLimitNamesItsKey(t *testing.T) {
	for _, text := range []string{
		"keep = 'no'", "keep_days = 0", "keep_days = 9999999", "keep_days = '7'", "keep_days = 1.5",
		"keep_call_files = -1", "keep_call_size = 256", "keep_call_size = '256'", "keep_call_size = '-1 MB'",
		"keep_store_size = '0 GB'", "keep_store_size = '99999999999 TB'", "keep_store_size = ['1 GB']",
	} {
		problems := stacked("", text, "").Diagnostics.AtLeast(FileError)
		if len(problems) != 1 || !strings.HasPrefix(problems[0].Text, strings.Fields(text)[0]+" must be") {
			t.Errorf("%s: got %v", text, problems)
		}
	}
}

func TestAFileThatMayOnlyTightenCostsNoCopy(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy.toml")
	const text = "keep = false\nrebuildable = 'src'\nnever_keep = 'src'"
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	sum := New(builtInStandIn()).TightenedBy(User, file, "ignored")
	if sum.Keep.Off || sum.IsRebuildable("/a/src") || sum.NeverKeeps("/a/src") || len(sum.Diagnostics) != 1 {
		t.Errorf("got %+v, %v", sum.Keep, sum.Diagnostics)
	}
}

func TestRebuildableFolders(t *testing.T) {
	sum := stacked("rebuildable = '.tiles'", "rebuildable = ['~/scratch', '/data/tmp-*']",
		"rebuildable = ['gen', 'web/out/', '../shop', '~/notes', '/etc', '.', '**', 'a/../..', '/src/site']")
	for folder, want := range map[string]bool{
		"/any/.tiles": true, "/home/kim/scratch/a": true, "/data/tmp-1/a/b": true, "/src/site/gen": true,
		"/src/site/a/gen/b": true, "/src/site/web/out": true,
		"/src/site/scratch": false, "/src/site": false, "/src/site/web": false, "/src/site/a/web/out": false,
		"/src/shop": false, "/src/shop/gen": false, "/src/site2/gen": false, "/home/kim/notes": false, "/etc": false,
	} {
		if sum.IsRebuildable(folder) != want {
			t.Errorf("%s: want %v", folder, want)
		}
	}
	if len(sum.Diagnostics) != 7 || sum.Diagnostics.Has(Warning) {
		t.Errorf("got %v", sum.Diagnostics)
	}
}

func TestFilesThatAreNeverKept(t *testing.T) {
	sum := stacked("never_keep = '*.pem'", "never_keep = ['~/.ssh', '/vault/*']",
		"never_keep = ['.env*', 'data/patients.db', '../shop', '~/notes', '/etc', '**']")
	for file, want := range map[string]bool{
		"/any/a.pem": true, "/home/kim/.ssh/keys/id": true, "/vault/a/b": true, "/src/site/web/.env.local": true,
		"/src/site/.env.d/prod": true, "/src/site/data/patients.db": true, "/src/site/data/patients.db-wal": true,
		"/any/a.pem.md": false, "/src/site/.ssh/id": false, "/src/site/data/news.db": false, "/src/site/a": false,
		"/src/shop/.env": false, "/src/site2/.env": false, "/home/kim/notes/a": false, "/etc/hosts": false,
	} {
		if sum.NeverKeeps(file) != want {
			t.Errorf("%s: want %v", file, want)
		}
	}
	inForce := []string{"*.pem", "~/.ssh", "/vault/*", ".env*", "data/patients.db"}
	if !reflect.DeepEqual(sum.NeverKeep, inForce) || len(sum.Diagnostics) != 4 || sum.Diagnostics.Has(Warning) {
		t.Errorf("got %v, %v", sum.NeverKeep, sum.Diagnostics)
	}
	problems := stacked("", "never_keep = '!a.pem'", "").Diagnostics.AtLeast(FileError)
	if len(problems) != 1 || !strings.Contains(problems[0].Text, "never_keep has no exceptions") {
		t.Errorf("got %v", problems)
	}
}

func TestAPolicyFromBeforeADefaultRuleKeepsItsMeaning(t *testing.T) {
	const (
		own     = "[[ask]]\nid = 'docker-volume-loss'\ncommand = 'wipe'\nreason = 'Why.'\n"
		enable  = "enable = 'containers'\n"
		disable = "disable = 'docker-volume-loss'\n"
		require = "require = 'docker-volume-loss'\n"
	)
	for _, row := range []struct{ team, user, project, inForce string }{
		{"", "", own, "built-in, project"},
		{"", own, disable, "built-in"},
		{"", disable, own, "project"},
		{own, "", disable, "built-in, team"},
		{require + own, "", "", "built-in, team"},
		{require, "", disable + own, "built-in"},
		{"", "", disable, ""},
		{"", "", enable, "pack containers"},
		{"", "", enable + disable, ""},
		{"", enable + disable, enable, ""},
		{"", disable, enable, "pack containers"},
		{enable + require, "", disable, "pack containers"},
		{require, "", enable + disable, "pack containers"},
	} {
		sum := stacked(row.team, row.user, row.project)
		var layers []string
		for _, rule := range sum.Rules {
			if rule.Rule.ID == "docker-volume-loss" && rule.DisabledBy == nil {
				layers = append(layers, rule.Layer.Name)
			}
		}
		if strings.Join(layers, ", ") != row.inForce || sum.Diagnostics.Has(Warning) {
			t.Errorf("%q: got %q, %v", row, layers, sum.Diagnostics)
		}
	}
}

// builtInStandIn has some of the rules that package rules adds to the built-in layer.
func builtInStandIn() *Layer {
	layer := Shipped()
	for _, id := range []string{"deploy", "publish", "db-reset", "docker-volume-loss"} {
		layer.Rules[Ask] = append(layer.Rules[Ask], &Rule{ID: id, Attributes: Attributes{ProjectMayLift: true}})
	}
	return layer
}
