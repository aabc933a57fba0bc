package guard

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard/guard/internal/git"
	"guard/guard/internal/paths"
	"guard/guard/internal/policy"
	"guard/guard/internal/repo"
)

// StarterPolicy returns where a project's policy belongs, and a short one
// written from the databases and deploy scripts that are found there.
func StarterPolicy(dir string) (file string, content []byte) {
	dir = repo.Real(filepath.ToSlash(dir))
	root := cmp.Or(repo.Root(dir), dir)
	tracked, _ := new(git.Client).In(git.Invocation{Dir: root, Root: root}).Matching(nil) // Without git, only the usual places are searched.
	var databases, scripts []string
	for _, name := range tracked {
		if policy.IsDatabase(name) && !strings.ContainsAny(name, `\*?[{`) {
			databases = append(databases, name)
		}
	}
	for _, pattern := range []string{"*deploy*", "scripts/*deploy*", "bin/*deploy*"} {
		matches, _ := fs.Glob(os.DirFS(root), pattern)
		tracked = append(tracked, matches...)
	}
	for _, name := range tracked {
		if isDeployScript(root, name) && !slices.Contains(scripts, "./"+name) {
			scripts = append(scripts, "./"+name)
		}
	}
	return filepath.Join(root, policy.ProjectFile), []byte(starterText(databases, scripts))
}

func isDeployScript(root, name string) bool {
	base := strings.ToLower(path.Base(name))
	if !strings.Contains(base, "deploy") || strings.Contains(base, "test") || strings.ContainsAny(name, " |&;<>$`'\"*=\n") || strings.Count(name, "/") > 2 {
		return false
	}
	switch path.Ext(base) {
	case ".sh", ".bash", ".ps1":
		return true
	case ".py", ".js", ".mjs", ".ts", ".rb", "":
		// In a source folder such a file is a module.
		info, err := os.Stat(filepath.Join(root, name))
		return err == nil && !info.IsDir() && slices.Contains([]string{".", "scripts", "script", "bin", "tools"}, paths.Dir(name))
	}
	return false
}

func tomlList(texts []string) string {
	const most = 20
	quoted := make([]string, min(len(texts), most))
	for i := range quoted {
		quoted[i] = policy.Quote(texts[i])
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func starterText(databases, scripts []string) string {
	protect := "# Files that git must not roll back, besides *.db, *.sqlite, *.sqlite3 and *.duckdb.\n# protect = [\"data/*.json\"]"
	if len(databases) > 0 {
		protect = "# The databases that git tracks. Add any other file that holds collected data.\nprotect = " + tomlList(databases)
	}
	text := fmt.Sprintf(`# This project's rules for guard. "guard rules" lists what is in force; "guard test" checks it.
version = %d

%s

# Optional packs: %s.
# enable = ["secrets"]

# If several agents share this work tree, make every commit name its paths.
# strict_commits = true
`, policy.FormatVersion, protect, strings.Join(policy.Packs(), ", "))
	if len(scripts) > 0 {
		text += fmt.Sprintf(`
[[ask]]
id      = "deploy-script"
command = %s
reason  = "This deploys the project."
stops   = %s
passes  = %s
`, tomlList(scripts), tomlList(scripts[:1]), tomlList([]string{"cat " + scripts[0]}))
	}
	return text + `
# A rule's section is its tier: deny, deny_unless_ok, ask, watch or pass.
# [[deny_unless_ok]]
# id      = "batch-limit"
# command = "npm run batch"
# without = ["--limit"]
# reason  = "Without a limit this processes every record."
# instead = "npm run batch -- --limit 20"
`
}
