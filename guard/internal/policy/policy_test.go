package policy

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
)

func TestShippedFilesHaveNoMistakes(t *testing.T) {
	layers := []*Layer{Shipped()}
	for _, name := range Packs() {
		layers = append(layers, pack(name))
	}
	for _, layer := range layers {
		if len(layer.Diagnostics) > 0 || len(slices.Concat(layer.Rules[:]...)) == 0 {
			t.Errorf("%s: got %+v", layer.File, layer.Diagnostics)
		}
	}
}

func TestALayerOutlivesTheBytesItWasReadFrom(t *testing.T) {
	data := []byte("[[deny]]\nid = 'a'\ncommand = 'tool wipe'\nreason = 'Why.'\n")
	layer := Parse(User, "policy.toml", data)
	clear(data)
	if rule := layer.Rules[Deny][0]; rule.ID != "a" || rule.Commands[0] != "tool wipe" {
		t.Errorf("got %+v", rule)
	}
}

// A rule matches at least what its own command is read as, so the prefilter must keep it for that.
func TestThePrefilterKeepsARuleForWhatItsCommandIsReadAs(t *testing.T) {
	runners := []string{
		"", "npx ", "uvx ", "pnpm dlx ", "npm run ", "python -m ", "python ", "sh ", "make ", "tool -x ",
	}
	words := []string{
		"tool", "aws-cdk", "firebase-tools", "netlify-cli", "@changesets/cli", "@scope/tool", "wrangler@3", "ruff==1",
		"python3.12", "py", "pypy3", "pip3", "Git.exe", "npm.cmd", `bin\tool`, "a.b.c", "./a/b.sh", "a/b/", "配信.sh",
		"a\tb", "a\u3000b", "deploy:*", "*:deploy", "deploy-*", "deploy/*", "a--b",
	}
	for _, runner := range runners {
		for _, word := range words {
			for _, options := range []string{"", " -f", "  --force "} {
				rule := Rule{Commands: []string{runner + word + options}}
				read := parsePattern(rule.Commands[0])
				command := &plan.Command{Name: read.program, File: read.file, Args: argv.Words(read.args...)}
				if !rule.mayMatch(Words([]*plan.Action{{Command: command}})) {
					t.Errorf("%q is left out for %+v", rule.Commands[0], read)
				}
			}
		}
	}
}

// The oracle is a regular expression in which a word after -v is optional.
func TestLeadingWordsAgreeWithARegularExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(most int, choices ...string) (words []string) {
		for range random.IntN(most + 1) {
			words = append(words, choices[random.IntN(len(choices))])
		}
		return words
	}
	for range 3000 {
		leading := append(pick(3, "a", "b", "*", argv.AnyWords), "a")
		args := strings.Join(pick(6, "a", "b", "c", "-v a", "-v b"), " ")

		// A word that may be the value of -v is written in upper case.
		subject := strings.NewReplacer("-v a", "A", "-v b", "B", " ", "").Replace(args)
		expression := strings.NewReplacer("**", ".*", "*", ".", "a", "[aA]", "b", "[bB]", " ", "[AB]*").
			Replace(" " + strings.Join(leading, " "))
		want := regexp.MustCompile("^" + expression).MatchString(subject)

		command := &plan.Command{Name: "tool", Args: argv.Words(strings.Fields(args)...)}
		if startsWith(command, leading, "") != want {
			t.Fatalf("%q against %q: want %v", leading, args, want)
		}
	}
}

func BenchmarkBuiltInRulesOnAPassingLine(b *testing.B) {
	for b.Loop() {
		New(Shipped()).Candidates("git status --short npm test tail -20")
	}
}

func TestAShippedRuleThatStatesNoAttributeIsSafe(t *testing.T) {
	const text = "[[deny]]\nid = 'new'\ncommand = 'tool'\nreason = 'Why.'\n"
	shipping := func(attribute string) *Policy { return New(Parse(BuiltIn, "builtin.toml", []byte(text+attribute))) }

	disabling := Parse(Project, ProjectFile, []byte("disable = 'new'"))
	for attribute, isLifted := range map[string]bool{"": false, "project_may_lift = true": true} {
		if rule := shipping(attribute).With(disabling).Find("new"); (rule.DisabledBy != nil) != isLifted {
			t.Errorf("%q: a project's disable gives %+v", attribute, rule)
		}
	}
	older := Parse(User, "policy.toml", []byte(text))
	for attribute, layer := range map[string]string{"": User, "reserved_id = true": BuiltIn} {
		if got := shipping(attribute).With(older).Find("new").Layer.Name; got != layer {
			t.Errorf("%q: the id stands for the rule of the %s layer", attribute, got)
		}
	}
}

func TestAnEditThatGetsARuleSkippedLoosensThePolicy(t *testing.T) {
	const text = "[[ask]]\nid = 'a'\ncommand = 'tool'\nreason = 'Why.'\n"
	for _, added := range []string{"with = 1", strings.NewReplacer("ask", "deny", "tool", "other").Replace(text)} {
		if got := New(Shipped()).Loosening(User, text, text+added); !strings.Contains(got, "would be skipped") {
			t.Errorf("%q: got %q", added, got)
		}
	}
}
