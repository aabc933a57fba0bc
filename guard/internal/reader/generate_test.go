package reader

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes random bash. Its programs are stand-ins: `yes_` succeeds, `no_` fails, and
// `twice` succeeds on its first two calls. Each call has a number of its own as its first argument.
type generator struct {
	random *rand.Rand
	calls  int
	// What encloses the statement that is being written.
	inLoop, inFunction bool
	functions          []string
}

func (g *generator) pick(choices ...string) string { return choices[g.random.IntN(len(choices))] }

func (g *generator) variable() string { return g.pick("a", "b", "c") }

func (g *generator) word() string {
	name := g.variable()
	word := g.pick(
		"plain", "'two words'", `"in quotes"`, `back\ slash`, `""`, `''`, `it\'s`, `"say \"hi\""`, `'$a'`, `"\$a"`,
		`$'tab\there'`, "日本語", "{x,y}", "n{1..3}", "~", "~/sub", "*.txt", `"*.txt"`, "none*",
		"$"+name, `"$`+name+`"`, "${"+name+"}x", `"${`+name+`:-other value}"`, "${"+name+":-one two}",
		"${"+name+"-unset}", `"${`+name+`:+is set}"`, "${"+name+"%.txt}", "${"+name+"#pl}", "${#"+name+"}",
		`"$@"`, "$*", `"$*"`, "$1", `"$2"`, "$#", `"${list[@]}"`, "${list[1]}", "${list[*]}",
		"$(echo sub stituted)", `"$(echo -n one; echo two)"`, "`echo old`", `"$(printf '%s\n' l1 l2)"`,
		`"$PWD"`, `"$(pwd)"`, "$(dirname -- one/two/x)", "${PWD%/*}", "$((1 + 2))", "$UNSET",
	)
	if g.random.IntN(6) == 0 {
		return word + g.pick("-tail", `"/ x"`, "$"+g.variable())
	}
	return word
}

func (g *generator) words(most int) string {
	words := make([]string, g.random.IntN(most+1))
	for i := range words {
		words[i] = g.word()
	}
	return strings.Join(words, " ")
}

func (g *generator) call(program string) string {
	g.calls++
	return fmt.Sprintf("%s %d %s", program, g.calls, g.words(3))
}

func (g *generator) program() string { return g.call(g.pick("yes_", "yes_", "no_")) }

func (g *generator) simple() string {
	switch g.random.IntN(16) {
	case 0, 1:
		return g.pick("", "export ") + g.variable() + g.pick("=", "=", "+=") + g.pick("plain", "'two words'", "a.txt", `""`, `"$b"`, "$(echo sub)")
	case 2, 3:
		return g.pick("cd", "cd", "pushd") + " " + g.pick("one", "two", "one/two", "..", "missing", "~", `"$HOME/one"`, ".")
	case 4:
		return g.pick("cd -", "popd", "unset "+g.variable(), "shift", "set -- "+g.words(3), "list=("+g.words(3)+")", "set -e", "set +e")
	case 5:
		return g.pick("env ", "command ", "nice ", "a=prefix ", "env b=env ", "! ", "time ") + g.program()
	case 6:
		return g.program() + g.pick(" >/dev/null", " 2>&1", " >~/out.log", " <~/missing.txt", " <<<text")
	case 7:
		if len(g.functions) > 0 && !g.inFunction {
			return g.pick(g.functions...) + " " + g.words(2)
		}
	case 8:
		return g.jump()
	case 9, 10:
		return g.test()
	}
	return g.program()
}

func (g *generator) test() string {
	value := g.pick(`"$a"`, `"$b"`, `"$c"`, `"$1"`, `"${1:-plain}"`, "$c")
	comparison := value + g.pick(" = ", " != ") + g.pick("plain", `""`, "a.txt", `"$b"`)
	return g.pick(
		"[ "+comparison+" ]", "test ! "+comparison, "[ "+g.pick("-z ", "-n ", "")+value+" ]", "[ $# -gt 1 ]", "true", "false",
		"[[ "+comparison+g.pick(" && ", " || ")+"-z "+value+" ]]", "[[ "+value+" == "+g.pick("p*", `"p*"`, "?.txt")+" ]]",
		"[[ -n $c && $a == x || ! -z $b ]]", "[[ ! -n $c && $a == x ]]", "[[ -z $a && ! $b && ( $c ) || -n $a ]]",
	)
}

func (g *generator) jump() string {
	jumps := []string{"exit 1", "exit"}
	if g.inLoop {
		jumps = append(jumps, "break", "continue", "break", "continue")
	}
	if g.inFunction {
		jumps = append(jumps, "return", "return 1", "local "+g.variable()+"=local")
	}
	return "{ " + g.program() + g.pick(" && ", " || ") + g.pick(jumps...) + "; }"
}

func (g *generator) list(depth int) string {
	list := g.statement(depth)
	for range g.random.IntN(3) {
		list += g.pick("; ", "\n", " && ", " && ", " || ") + g.statement(depth)
	}
	return list
}

// enclosed writes a list inside a loop, a function or another shell.
func (g *generator) enclosed(depth int, inLoop, inFunction bool) string {
	outerLoop, outerFunction := g.inLoop, g.inFunction
	g.inLoop, g.inFunction = inLoop, inFunction
	defer func() { g.inLoop, g.inFunction = outerLoop, outerFunction }()
	return g.list(depth)
}

func (g *generator) statement(depth int) string {
	if depth == 0 {
		return g.simple()
	}
	depth--
	switch g.random.IntN(22) {
	case 0:
		return fmt.Sprintf("if %s; then %s; fi", g.list(0), g.list(depth))
	case 1:
		return fmt.Sprintf("if %s; then %s; elif %s; then %s; else %s; fi", g.simple(), g.list(depth), g.simple(), g.list(0), g.list(depth))
	case 2:
		return fmt.Sprintf("for %s in %s; do %s; done", g.variable(), g.words(3), g.enclosed(depth, true, g.inFunction))
	case 3:
		return fmt.Sprintf("%s %s; do %s; done", g.pick("while", "until !"), g.call("twice"), g.enclosed(depth, true, g.inFunction))
	case 4:
		return "( " + g.enclosed(depth, false, false) + " )"
	case 5:
		return "{ " + g.list(depth) + "; }"
	case 6:
		return fmt.Sprintf(`case "$%s" in plain) %s ;; two*) %s ;& *) %s ;; esac`, g.variable(), g.list(depth), g.list(0), g.list(0))
	case 7:
		return "{ " + g.program() + " | " + g.program() + "; }"
	case 8:
		functions := g.functions
		g.functions = nil
		script := g.enclosed(0, false, false)
		g.functions = functions
		return "bash -c '" + strings.ReplaceAll(script, "'", `'\''`) + "' name " + g.words(2)
	case 9:
		return "eval '" + strings.ReplaceAll(g.list(0), "'", `'\''`) + "'"
	case 10:
		return fmt.Sprintf("{ %s; if [ $? %s 0 ]; then %s; fi; }", g.program(), g.pick("-eq", "-ne"), g.list(depth))
	case 12:
		return fmt.Sprintf("if %s; then %s; else %s; fi", g.test(), g.list(depth), g.list(0))
	case 13:
		return fmt.Sprintf(`case $1 in ""|x) %s %s [!p]*) %s ;; esac`, g.list(0), g.pick(";;", ";&", ";;&"), g.list(0))
	case 14:
		return fmt.Sprintf("while [ $# -gt 0 ]; do %s; shift; done", g.program())
	case 11:
		return g.variable() + "=$(" + g.program() + ")"
	}
	return g.simple()
}

func (g *generator) line() string {
	line := g.pick("", "a=plain; b='two words'; c=; list=(x 'y z'); ", "a=plain b=a.txt c=two; ")
	if g.random.IntN(3) == 0 {
		line += "f() { " + g.enclosed(1, false, true) + "; }; "
		g.functions = []string{"f"}
	}
	return line + g.list(2) + "\n" + g.list(1)
}
