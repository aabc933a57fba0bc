package policy

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/pelletier/go-toml/v2/unstable"
)

// MaxSize is the largest policy file that is read.
const MaxSize = 256 << 10

const (
	settingKeys = "version override protect enable disable require strict_commits intended"
	ruleKeys    = "id command with without matches printed reason instead stops passes"
	sections    = "deny deny_unless_ok ask watch pass"
)

// decoder fills a Layer from the syntax tree. Unlike decoding by reflection it
// knows each key's line, tells [deny] from [[deny]], and is fast enough to run
// before every command.
type decoder struct {
	layer    *Layer
	data     []byte
	text     string
	problems []Problem
	rule     *Rule
	// skipping is set inside a section that was reported, whose keys would only add noise.
	skipping    bool
	seen, block []string
	// offset and line are where lineAt last counted to.
	offset, line int
}

// Parse reads one layer, which shares the memory of data: that must not change
// afterwards. A layer with problems must not be used.
func Parse(name, file string, data []byte) (*Layer, []Problem) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	d := decoder{layer: &Layer{Name: name, File: file}, data: data, text: unsafe.String(unsafe.SliceData(data), len(data)), line: 1}
	if len(data) > MaxSize {
		d.fail(0, "the file is larger than %d KiB; shorten it", MaxSize>>10)
		return d.layer, d.problems
	}
	var parser unstable.Parser
	for parser.Reset(data); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			d.keyValue(node)
		} else {
			d.section(node)
		}
	}
	if err := parser.Error(); err != nil {
		d.syntaxError(err)
		return d.layer, d.problems
	}
	d.finishRule()
	return d.layer, d.problems
}

func (d *decoder) fail(line int, format string, args ...any) {
	d.problems = append(d.problems, Problem{d.layer.File, line, fmt.Sprintf(format, args...)})
}

func (d *decoder) syntaxError(err error) {
	line := 0
	var located *unstable.ParserError
	if errors.As(err, &located) {
		// The highlight is a slice of the input, so its capacity gives its position.
		offset := max(0, min(len(d.data), cap(d.data)-cap(located.Highlight)))
		line = 1 + bytes.Count(d.data[:offset], []byte("\n"))
		// The parser would name one byte of a wide space or a curly quote.
		if char, size := utf8.DecodeRune(d.data[offset:]); size > 1 {
			d.fail(line, "this is not valid TOML (%#U outside quotes); use plain spaces, and put text in straight \"quotes\"", char)
			return
		} else if char == '\r' {
			d.fail(line, "this is not valid TOML (a line ends in CR alone); save the file with LF or CRLF line ends")
			return
		}
	}
	d.fail(line, "this is not valid TOML (%v); put text in \"quotes\" and save the file as UTF-8", err)
}

func (d *decoder) lineAt(node *unstable.Node) int {
	if offset := int(node.Raw.Offset); offset > d.offset {
		d.line += bytes.Count(d.data[d.offset:offset], []byte("\n"))
		d.offset = offset
	}
	return d.line
}

func (d *decoder) key(node *unstable.Node) (key string, line int) {
	part := node.Child()
	if node.Kind == unstable.KeyValue {
		part = part.Next() // The value comes first.
	}
	key, line = d.textOf(part), d.lineAt(part)
	for part = part.Next(); part.Valid(); part = part.Next() {
		key += "." + d.textOf(part)
	}
	return key, line
}

func tierNamed(name string) (Tier, bool) {
	for tier := range tierCount {
		if tier.String() == name {
			return tier, true
		}
	}
	return Pass, false
}

func (d *decoder) section(node *unstable.Node) {
	d.finishRule()
	name, line := d.key(node)
	tier, known := tierNamed(name)
	d.skipping = !known || node.Kind != unstable.ArrayTable
	switch {
	case !known:
		d.fail(line, "unknown section %q; %s", name, suggest(name, strings.Fields(sections)))
	case d.skipping:
		d.fail(line, "write [[%s]] with two brackets, once for each rule", name)
	default:
		d.startRule(tier, line)
	}
}

func (d *decoder) startRule(tier Tier, line int) {
	if d.layer.Rules[tier] == nil {
		// Each size that a growing list passes through would touch a fresh page of memory.
		const usualRuleBytes = 200
		d.layer.Rules[tier] = make([]*Rule, 0, 1+(len(d.data)-d.offset)/usualRuleBytes)
	}
	d.rule, d.seen = &Rule{Line: line}, d.seen[:0]
	d.layer.Rules[tier] = append(d.layer.Rules[tier], d.rule)
}

func (d *decoder) finishRule() {
	if d.rule == nil {
		return
	}
	// A key that was rejected has been reported; its absence need not be.
	if len(d.problems) == 0 || d.problems[len(d.problems)-1].Line < d.rule.Line {
		silent := d.isLast(Pass) || d.isLast(Watch)
		if mistake := d.rule.check(silent); mistake != "" {
			d.fail(d.rule.Line, "%s", mistake)
		}
	}
	d.rule = nil
}

func (d *decoder) isLast(tier Tier) bool {
	rules := d.layer.Rules[tier]
	return len(rules) > 0 && rules[len(rules)-1] == d.rule
}

func (d *decoder) keyValue(node *unstable.Node) {
	key, line := d.key(node)
	switch {
	case d.skipping:
	case slices.Contains(d.seen, key):
		d.fail(line, "%s is set twice; keep one, or start the next rule with its own [[section]] line", key)
	case d.rule != nil:
		d.seen = append(d.seen, key)
		d.ruleKey(key, line, node.Value())
	default:
		d.seen = append(d.seen, key)
		d.setting(key, line, node.Value())
	}
	if len(d.problems) > 20 {
		d.skipping = true
	}
}

func (d *decoder) setting(key string, line int, value *unstable.Node) {
	layer := d.layer
	switch key {
	case "version":
		if version, err := strconv.Atoi(string(value.Data)); value.Kind != unstable.Integer || err != nil || version < 1 {
			d.fail(line, "version must be a number: version = %d", FormatVersion)
		} else if version > FormatVersion {
			d.fail(line, "policy format %d needs a newer guard (this one reads %d); run `guard update`", version, FormatVersion)
		}
	case "override":
		if layer.Override = d.single(key, line, value); value.Kind == unstable.String && !isVariableName(layer.Override) {
			d.fail(line, `override must be a variable's name alone: override = "MY_GUARD_OK"`)
		}
	case "strict_commits":
		layer.StrictCommits = d.flag(key, line, value)
	case "protect":
		layer.Protect = d.entries(key, line, value)
		for _, entry := range layer.Protect {
			if mistake := checkProtected(entry.Text); mistake != "" {
				d.fail(entry.Line, "%s", mistake)
			}
		}
	case "enable":
		layer.Enable = d.entries(key, line, value)
	case "disable":
		layer.Disable = d.entries(key, line, value)
	case "intended":
		layer.Intended = d.entries(key, line, value)
	case "require":
		if layer.Require = d.entries(key, line, value); layer.Name != Team {
			d.fail(line, "only the team's policy can require rules; remove this line")
		}
	default:
		if _, isSection := tierNamed(key); isSection {
			d.fail(line, "write each rule under its own [[%s]] line", key)
		} else if slices.Contains(strings.Fields(ruleKeys), key) {
			d.fail(line, "%s belongs to a rule; put a line such as [[deny_unless_ok]] above it", key)
		} else {
			d.fail(line, "unknown key %q; %s", key, suggest(key, strings.Fields(settingKeys)))
		}
	}
}

func (d *decoder) ruleKey(key string, line int, value *unstable.Node) {
	rule := d.rule
	switch key {
	case "id":
		rule.ID = d.single(key, line, value)
		rule.Line = line
	case "reason":
		rule.Reason = strings.TrimSpace(d.single(key, line, value))
	case "instead":
		rule.Instead = strings.TrimSpace(d.single(key, line, value))
	case "matches":
		rule.matches = d.single(key, line, value)
		if mistake := checkExpression(rule.matches); mistake != "" {
			d.fail(line, "%s", mistake)
		}
	case "printed":
		rule.onlyPrinted = d.flag(key, line, value)
	case "command":
		rule.Commands = d.texts(key, line, value)
	case "with":
		rule.With = d.texts(key, line, value)
	case "without":
		rule.Without = d.texts(key, line, value)
	case "stops":
		rule.Stops = d.texts(key, line, value)
	case "passes":
		rule.Passes = d.texts(key, line, value)
	default:
		switch {
		case key == "tier":
			d.fail(line, "a rule's tier is its section; remove this line and use [[deny]], [[deny_unless_ok]], [[ask]], [[watch]] or [[pass]]")
		case slices.Contains(strings.Fields(settingKeys), key):
			d.fail(line, "%s is a setting of the whole file; move it above the first [[section]]", key)
		default:
			d.fail(line, "unknown key %q; %s", key, suggest(key, strings.Fields(ruleKeys)))
		}
	}
}
