package inline

import "strings"

// maxRereadTokens bounds what the rounds of loops read again.
const maxRereadTokens = 100_000

// forLoop reads Python's `for name in [a, b]:` once for each item, so that the files which it changes are known.
func (r *reader) forLoop() {
	indent := indentOf(r.code, r.peek(0))
	name := r.peek(1).text
	r.position += 3
	items := r.expression().items
	r.variables[name] = loopItem()
	if len(items) == 0 || !r.peek(0).is(":") || r.reread > maxRereadTokens {
		return
	}
	start, end := r.position, r.position
	for ; end < len(r.tokens); end++ {
		startsLine := r.tokens[end-1].kind == lineEnd && r.tokens[end].kind != lineEnd
		if startsLine && indentOf(r.code, r.tokens[end]) <= indent {
			break
		}
	}
	r.reread += end - start
	for _, item := range items {
		r.reread += end - start
		if r.reread > maxRereadTokens {
			break
		}
		r.variables[name] = item
		for r.position = start; r.position < end; {
			r.statement()
		}
	}
	r.variables[name] = unknown()
}

// indentOf returns the indentation of a token that starts its line.
func indentOf(code string, first token) int {
	return first.start - strings.LastIndexByte(code[:first.start], '\n') - 1
}
