// Package markdown finds the shell commands in a document, and whether its prose prescribes or forbids each.
package markdown

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"guard/guard/internal/argv"
)

// MaxSize is the largest document that is read.
const MaxSize = 2 << 20

// Snippet is text that may be a command.
type Snippet struct {
	Line int
	// Text is as written. Source is ready to judge: placeholders are unknown
	// values, and the cd and assignments before it in its fence come first.
	Text, Source string
	// Certain is set inside a shell fence. Elsewhere the text may be anything.
	Certain    bool
	PowerShell bool
	Forbidden  bool
	// Mark is the line of the comment that declares a stop intended, or 0.
	Mark int
}

type reader struct {
	phrases
	snippets                             []Snippet
	opening, marker, placeholder, prompt *regexp.Regexp
	// mark is a comment that is waiting for the next fence or line of prose.
	mark int
	// heading and leadIn say that the section, or the list or fence being introduced, is about what not to do.
	heading, leadIn bool
}

// Read returns a document's snippets in order.
func Read(data []byte) ([]Snippet, error) {
	switch {
	case len(data) > MaxSize:
		return nil, errors.New("it is larger than 2 MiB; split it")
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	r := reader{
		phrases:     newPhrases(),
		opening:     regexp.MustCompile("^([\\s>]*(?:(?:[-*+]|\\d+[.)])\\s+)?)(`{3,}|~{3,})\\s*\\{?\\.?([\\w-]*)[^`]*$"),
		marker:      regexp.MustCompile(`(?:<!--|(?:^|\s)#)\s*guard:\s*intended\b`),
		prompt:      regexp.MustCompile(`^(?:(?:\([\w.-]+\) )?(?:[\w.-]+@[\w.-]+:[^\s$]*)?\$|[%❯]|PS(?: [A-Z]:[^>]*)?>) `),
		placeholder: regexp.MustCompile(`(^|[^<])<[^<>\s(](?:[^<>\n]*[^<>\s])?>`),
	}
	text := strings.NewReplacer("\uFEFF", "", "\r\n", "\n", "\r", "\n", "\u00A0", " ").Replace(string(data))
	lines := strings.Split(text, "\n")
	for n := 0; n < len(lines); n++ {
		if opening := r.opening.FindStringSubmatch(lines[n]); opening != nil {
			n = r.fence(lines, n, opening)
		} else {
			n = r.prose(lines, n)
		}
	}
	return r.snippets, nil
}

func (r *reader) withPlaceholders(text string) string {
	// Twice, because neighbouring placeholders share the character between them.
	for range 2 {
		text = r.placeholder.ReplaceAllString(text, "${1}"+argv.Unknown)
	}
	return text
}

// maxWrappedLines bounds the lines that are read as one.
const maxWrappedLines = 8

// unwrapped returns a line with those that continue its last sentence or code span.
func (r *reader) unwrapped(lines []string) string {
	text := strings.TrimLeft(lines[0], " \t>")
	if strings.HasPrefix(text, "|") {
		return strings.ReplaceAll(text, `\|`, "|")
	}
	for _, line := range lines[1:min(len(lines), maxWrappedLines)] {
		next := strings.TrimLeft(line, " \t>")
		last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, " \t"))
		continues := unicode.IsLower(last) || last == ',' || strings.Count(text, "`")%2 == 1
		if !continues || strings.TrimSpace(next) == "" || strings.ContainsAny(text[:1]+next[:1], "#<") ||
			r.listItem.MatchString(next) || r.opening.MatchString(line) {
			break
		}
		text += "\n" + next
	}
	return text
}

// prose reads one line as it was before wrapping, or one HTML comment, and returns the last line that it used.
func (r *reader) prose(lines []string, n int) int {
	line := r.unwrapped(lines[n:])
	spans, sentence := codeSpans(line)
	if r.marker.MatchString(sentence) {
		r.mark = n + 1
	}
	if strings.HasPrefix(line, "<!--") && (!strings.Contains(line, "-->") || strings.HasSuffix(strings.TrimSpace(line), "-->")) {
		for n < len(lines)-1 && !strings.Contains(lines[n], "-->") {
			n++
		}
		return n
	}
	if strings.TrimSpace(line) == "" {
		return n
	}
	isItem := r.listItem.MatchString(line)
	if strings.HasPrefix(line, "#") {
		r.heading = r.announcesForbidden(sentence)
	}
	for i, span := range spans {
		forbidden := r.forbids(sentence, i) || (r.heading || r.leadIn && isItem) && !r.recommends(sentence, i)
		code := strings.TrimPrefix(span.code, "$ ")
		r.snippets = append(r.snippets, Snippet{Line: n + 1 + span.linesBefore, Text: code, Source: r.withPlaceholders(code), Forbidden: forbidden, Mark: r.mark})
	}
	if introduces := strings.HasSuffix(strings.TrimRight(line, "*_ \t"), ":") || strings.HasSuffix(strings.TrimRight(line, "*_ \t"), "："); introduces || !isItem {
		r.leadIn = len(spans) == 0 && r.announcesForbidden(sentence) && (introduces || len(sentence) < 60)
	}
	r.mark = 0
	return n + strings.Count(line, "\n")
}

// spanStandIn replaces each code span in a sentence, so that its text is not taken for prose.
const spanStandIn = "\x00"

type codeSpan struct {
	code        string
	linesBefore int
}

func codeSpans(line string) (spans []codeSpan, sentence string) {
	var prose strings.Builder
	for lineBreaks := 0; ; {
		before, rest, found := strings.Cut(line, "`")
		prose.WriteString(strings.ReplaceAll(before, "\n", " "))
		if lineBreaks += strings.Count(before, "\n"); !found {
			return spans, prose.String()
		}
		body := strings.TrimLeft(rest, "`")
		code, after, closed := strings.Cut(body, "`"+rest[:len(rest)-len(body)])
		if line = body; closed {
			spans, line = append(spans, codeSpan{strings.TrimSpace(strings.ReplaceAll(code, "\n", " ")), lineBreaks}), after
			lineBreaks += strings.Count(code, "\n")
			prose.WriteString(spanStandIn)
		}
	}
}
