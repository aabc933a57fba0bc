package inline

import (
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/plan"
)

// maxMentions bounds the names that are noted for one piece of code.
const maxMentions = 200

// loopItem is the unknown value of a loop's variable. Its note shows in each path that is made from it.
func loopItem() value { return value{text: argv.Noted("item")} }

// addCandidates gives each change of an unknown path the names that it may be.
func (r *reader) addCandidates(args []argv.Word) {
	for _, argument := range args {
		r.mention(argument)
	}
	r.mentionLiterals()
	literals := slices.DeleteFunc(slices.Clone(r.mentions), func(name argv.Word) bool { return name.Glob })
	for i, effect := range r.effects {
		switch {
		case argv.AllKnown(effect.Files.Paths):
		// Much code lists files only to read them, and writes its result elsewhere.
		case effect.Kind == plan.Write && !strings.Contains(effect.Files.Paths[0].Text, loopItem().text):
			r.effects[i].Files.Candidates = literals
		default:
			r.effects[i].Files.Candidates = r.mentions
		}
	}
}

// mention notes a name or glob that a path which can't be worked out may come from.
func (r *reader) mention(name argv.Word) {
	isPath := name.Known() && name.Text != "" && len(name.Text) < 256 && !strings.Contains(name.Text, "\n")
	if isPath && len(r.mentions) < maxMentions && !slices.Contains(r.mentions, name) {
		r.mentions = append(r.mentions, name)
	}
}

// mentionLiterals notes the strings that reach a variable unseen: those in a list, and the arguments of the code's own
// functions. The first argument of any other function is no such name, as in open("input.csv").
func (r *reader) mentionLiterals() {
	own := map[string]bool{}
	for r.position = 0; r.position < len(r.tokens); r.position++ {
		current, last, beforeLast := r.peek(0), r.peek(-1), r.peek(-2)
		if last.is("def", "function", "const") {
			own[current.text] = true
		}
		isCall := beforeLast.kind == word && !beforeLast.is("in", "of") && !own[beforeLast.text]
		if current.kind == literal && (last.is("[", "{", ",") || last.is("(") && !isCall) {
			r.mention(argv.Word{Text: current.text})
		}
	}
}

// folder returns the folder that a call with these arguments lists.
func (v value) folder() string {
	if len(v.items) == 0 {
		return "."
	}
	return v.items[0].String()
}

// mentionListing notes what a call finds that lists a folder, such as os.listdir or a Path's glob.
func (r *reader) mentionListing(function, folder string, args value) {
	glob := args.argument(0, "pattern").String()
	switch function {
	case "glob.glob", "glob.iglob", "globSync":
		r.mention(argv.Word{Text: glob, Glob: true})
	case "glob":
		r.mention(argv.Word{Text: folder + "/" + glob, Glob: true})
	case "rglob":
		r.mention(argv.Word{Text: folder + "/**/" + glob, Glob: true})
	case "iterdir", "os.listdir", "os.scandir", "readdirSync":
		r.mention(argv.Word{Text: folder + "/*", Glob: true})
	case "os.walk":
		r.mention(argv.Word{Text: folder + "/**/*", Glob: true})
	}
}
