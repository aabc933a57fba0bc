package bash

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file holds what zsh, the shell of macOS, has beyond the syntax that the parser knows.

// maxShortLoops bounds the rewriting of one script.
const maxShortLoops = 32

// withLongForms rewrites zsh's short forms as the long ones that mean the same. It is
// tried only on text that bash does not parse, and its result counts only if that does.
func withLongForms(source string) string {
	source = regexp.MustCompile(`\}\s*always\s*\{`).ReplaceAllString(source, "}; {")
	source = regexp.MustCompile(`\bif\s+(\[\[.*?\]\]|\(\(.*?\)\))\s*\{`).ReplaceAllString(source, "$1 && {")
	source = regexp.MustCompile(`\}\s*else\s*\{`).ReplaceAllString(source, "} || {")
	source = regexp.MustCompile(`(?s)\bforeach\s+(\w+)\s*\(([^()]*)\)[;\s]*(.*?)[;\s]+end\b`).
		ReplaceAllString(source, "for $1 in $2; do $3; done")

	header := regexp.MustCompile(`\bfor\s+(\w+)\s*\(((?:[^()]|\([^()]*\))*)\)[; \t]*`)
	for range maxShortLoops {
		found := header.FindStringSubmatchIndex(source)
		if found == nil {
			break
		}
		name, values, rest := source[found[2]:found[3]], source[found[4]:found[5]], source[found[1]:]
		if words := strings.Fields(rest); len(words) == 0 || words[0] != "do" {
			end := endOfShortBody(rest)
			rest = "do " + rest[:end] + "; done" + rest[end:]
		}
		source = source[:found[0]] + "for " + name + " in " + values + "; " + rest
	}
	return source
}

// endOfShortBody finds the first semicolon or line break that is neither quoted nor inside brackets.
func endOfShortBody(text string) int {
	depth := 0
	var quote rune
	for i, char := range text {
		switch {
		case quote != 0 && char == quote:
			quote = 0
		case quote != 0:
		case char == '\'' || char == '"':
			quote = char
		case char == '{' || char == '(':
			depth++
		case char == '}' || char == ')':
			depth--
		}
		if quote == 0 && (depth < 0 || depth == 0 && (char == ';' || char == '\n')) {
			return i
		}
	}
	return len(text)
}

// withoutQualifiers returns the globs that a word such as *.db(N) or *(D) stands for. It leaves any
// other word as it is, and so does it for a qualifier that picks some files, such as the newest.
func withoutQualifiers(parts []syntax.WordPart) [][]syntax.WordPart {
	last := len(parts) - 1
	qualifiers, star := "", ""
	switch part := parts[last].(type) {
	case *syntax.Lit:
		if last > 0 && strings.HasPrefix(part.Value, "(") {
			qualifiers = strings.Trim(part.Value, "()")
		}
	case *syntax.ExtGlob:
		// bash's parser reads *(D) as a pattern of its own.
		if part.Op == syntax.GlobZeroOrMore {
			qualifiers, star = part.Pattern.Value, "*"
		}
	}
	if qualifiers == "" || strings.Trim(qualifiers, "ND.-") != "" {
		return [][]syntax.WordPart{parts}
	}
	plain := append(parts[:last:last], &syntax.Lit{Value: star})
	if !strings.Contains(qualifiers, "D") || star == "" {
		return [][]syntax.WordPart{plain}
	}
	// D takes in the hidden names too.
	return [][]syntax.WordPart{plain, append(parts[:last:last], &syntax.Lit{Value: ".*"})}
}
