package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"guard/installer/internal/agents"
	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
	"guard/internal/safefile"
)

// settings is one JSON file as an agent loads it. One that is missing or rejected has an empty root.
type settings struct {
	name string
	root jsonedit.Node
	err  error
	// blank is set for a file that exists and holds nothing.
	blank bool
}

func load(name string, shape shapes.SharedJSON) settings {
	content, err := safefile.Read(name)
	return parsed(name, content, err, shape)
}

func parsed(name string, content []byte, err error, shape shapes.SharedJSON) settings {
	if content == nil {
		return settings{name: name, err: err}
	}
	document, err := shape.Open(content)
	if err != nil {
		return settings{name: name, err: err}
	}
	return settings{name: name, root: document.Root(), blank: strings.TrimSpace(string(content)) == ""}
}

func loadLenient(name string) settings {
	return load(name, shapes.SharedJSON{Grammar: jsonedit.Lenient()})
}

// effective returns a setting from the last file that has it.
func effective(files []settings, path ...string) (value jsonedit.Node, file string) {
	for _, candidate := range slices.Backward(files) {
		if value = candidate.root.At(path...); value.Exists() {
			return value, candidate.name
		}
	}
	return value, ""
}

func isTrue(value jsonedit.Node) bool { return value.Type == gjson.True }

// isTruthy reads a value as JavaScript does, for an agent that does not check its type.
func isTruthy(value jsonedit.Node) bool {
	return isTrue(value) || value.Str != "" || value.Num != 0 || value.Type == gjson.JSON
}

func lists(value jsonedit.Node, text string) bool {
	return slices.ContainsFunc(value.Children(), func(element jsonedit.Node) bool { return element.Str == text })
}

func isOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}

// matches reads a matcher as most agents do: a list of plain names with one of these separators, or else a regular expression.
func matches(matcher, separators string, names ...string) bool {
	if matcher == "" || matcher == "*" {
		return true
	}
	if separators != "" && regexp.MustCompile(`^[\w`+separators+`]+$`).MatchString(matcher) {
		return slices.ContainsFunc(strings.FieldsFunc(matcher, func(char rune) bool { return strings.ContainsRune(separators, char) }),
			func(name string) bool { return slices.Contains(names, name) })
	}
	// Go accepts flags and classes that JavaScript rejects or reads as plain letters.
	if regexp.MustCompile(`\(\?[^:]|\\[AQpPz]|\[:`).MatchString(matcher) {
		return false
	}
	matched, _ := regexp.MatchString(matcher, names[0]) // The agents treat an invalid expression as matching nothing.
	return matched
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// upward lists a folder and those above it.
func upward(dir string) []string {
	if filepath.Dir(dir) == dir {
		return []string{dir}
	}
	return append([]string{dir}, upward(filepath.Dir(dir))...)
}

// repositoryRoot returns the top of the work tree, or the working directory outside one.
func (s Subject) repositoryRoot() string {
	for _, dir := range upward(s.Cwd) {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return s.Cwd
}

// mainWorkTree returns the checkout that a linked work tree shares its trust and local settings with, or else repositoryRoot.
func (s Subject) mainWorkTree() string {
	root := s.repositoryRoot()
	link, _ := safefile.Read(filepath.Join(root, ".git"))
	gitDir := filepath.Clean(strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(root, gitDir)
	}
	if link == nil || filepath.Base(filepath.Dir(gitDir)) != "worktrees" {
		return root
	}
	return filepath.Join(gitDir, "..", "..", "..")
}

func (s Subject) inProfile(elements ...string) string {
	return filepath.Join(append([]string{s.Profile.Dir}, elements...)...)
}

func (s Subject) atHome() bool {
	return safefile.Destination(s.Cwd) == safefile.Destination(s.Site.Home)
}

// envFiles returns the .env files that Gemini CLI and Qwen Code may load: the nearest one, then the person's own.
func (s Subject) envFiles(agentFolder string) (files []string) {
	for _, dir := range upward(s.Cwd) {
		for _, name := range []string{filepath.Join(dir, agentFolder, ".env"), filepath.Join(dir, ".env")} {
			if files == nil && exists(name) {
				files = []string{name}
			}
		}
	}
	return append(files, s.inProfile(".env"), filepath.Join(s.Site.Home, ".env"))
}

// variable returns a value from the environment, where file is "", or from the first .env file that sets it.
func (s Subject) variable(name string, envFiles []string) (value, file string) {
	if value = s.Site.Getenv(name); value != "" {
		return value, ""
	}
	for _, file := range envFiles {
		if value, found := agents.Dotenv(file)[name]; found {
			return value, file
		}
	}
	return "", ""
}

func keysOf(object jsonedit.Node) (keys []string) {
	for _, member := range object.Children() {
		keys = append(keys, member.Key)
	}
	return keys
}

func trustedFolders(s Subject) []string {
	return append(keysOf(loadLenient(s.inProfile("trustedFolders.json")).root), keysOf(loadLenient(s.inProfile("projects.json")).root.At("projects"))...)
}

// trustLevel returns the most specific entry of trustedFolders.json that covers the working directory.
func (s Subject) trustLevel(file string) (level string) {
	longest := -1
	for _, rule := range loadLenient(cmp.Or(file, s.inProfile("trustedFolders.json"))).root.Children() {
		folder := filepath.Clean(rule.Key)
		if rule.Str == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		if len(rule.Key) > longest && slices.Contains(upward(safefile.Destination(s.Cwd)), safefile.Destination(folder)) {
			level, longest = rule.Str, len(rule.Key)
		}
	}
	return level
}
