package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/safefile"
	"guard/installer/internal/shapes"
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

func (s Subject) inProfile(elements ...string) string {
	return filepath.Join(append([]string{s.Profile.Dir}, elements...)...)
}

func (s Subject) atHome() bool {
	return safefile.Destination(s.Cwd) == safefile.Destination(s.Site.Home)
}

// dotenv reads the assignments in a .env file.
func dotenv(name string) map[string]string {
	content, _ := safefile.Read(name)
	values := map[string]string{}
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		key, value, found := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if value, _, _ = strings.Cut(value, "#"); found {
			values[strings.TrimSpace(key)] = strings.Trim(strings.TrimSpace(value), `"'`)
		}
	}
	return values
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
		if value, found := dotenv(file)[name]; found {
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
