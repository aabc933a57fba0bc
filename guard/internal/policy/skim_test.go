package policy

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

const policyWithExamples = `[[deny]]
id = "a"
command = "tool wipe"
stops = ["tool wipe", { command = 'tool wipe "all"', branch = "main", dir = "x" }]
passes  = [
  "tool list",

  { write = "a.txt" },
]
reason = """
stops = ["no key"]
"""
[deny.when]
branch = "main"

[[ask]]
id = "b"
passes = []
tool = "mcp__x__y"
stops = [{ tool = "mcp__x__y", input = '{"a": [1]}' }]
reason = " Why. "
instead = 'tool "list"'
# The end.
`

func TestPlainMessagesAndExamplesAreSkimmed(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n"} {
		text := strings.ReplaceAll(policyWithExamples, "\n", lineEnd)
		d := decoder{layer: &Layer{}}
		d.decode([]byte(text))
		if want := strings.LastIndex(text, "'") + 1; d.parserStart != want || len(d.problems) > 0 {
			t.Errorf("skimmed up to %d, want %d: %v", d.parserStart, want, d.problems)
		}
		if examples := d.layer.Rules[Deny][0].Examples(); len(examples) != 4 {
			t.Errorf("got %v", examples)
		}
	}
}

func requireSkimmingChangesNothing(t *testing.T, text string) {
	skimmed := decoder{layer: &Layer{}}
	skimmed.decode([]byte(text))
	parsed := decoder{layer: &Layer{}, parsesAll: true}
	parsed.decode([]byte(text))
	if !reflect.DeepEqual(skimmed.problems, parsed.problems) || !reflect.DeepEqual(skimmed.layer, parsed.layer) {
		t.Fatalf("%s\nskimmed: %v %+v\nparsed: %v %+v", text, skimmed.problems, skimmed.layer, parsed.problems, parsed.layer)
	}
}

func TestSkimmingChangesNoLayerAndNoProblem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	slips := []string{
		"", `"`, "'", `""`, `"""`, "[", "]", "{", "}", ",", "=", "#", " ", "\t", "\n", "\r", "\r\n", `\`,
		"\x00", "\x7f", "\xff", "“", "s", ".", "1", "stops = ['x']\n", `read = "x", `, "[[ask]]\n",
	}
	for range 20000 {
		text := policyWithExamples
		for range 1 + random.IntN(2) {
			start := random.IntN(len(text))
			end := min(len(text), start+random.IntN(2)*random.IntN(12))
			text = text[:start] + slips[random.IntN(len(slips))] + text[end:]
		}
		requireSkimmingChangesNothing(t, text)
	}
}

func FuzzSkimming(f *testing.F) {
	f.Add(policyWithExamples)
	f.Fuzz(requireSkimmingChangesNothing)
}
