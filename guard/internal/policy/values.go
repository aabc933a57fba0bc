package policy

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// textOf shares the file's memory where the node has no escapes.
func (d *decoder) textOf(node *unstable.Node) string {
	raw := d.text[node.Raw.Offset : node.Raw.Offset+node.Raw.Length]
	if len(raw) == len(node.Data) {
		return raw
	}
	if len(raw) == len(node.Data)+2 {
		return raw[1 : len(raw)-1]
	}
	return strings.ReplaceAll(string(node.Data), "\r\n", "\n")
}

func (d *decoder) single(key string, line int, value *unstable.Node) string {
	if value.Kind != unstable.String {
		d.fail(line, "%s must be one text in quotes: %s = \"…\"", key, key)
		return ""
	}
	return d.textOf(value)
}

func (d *decoder) flag(key string, line int, value *unstable.Node) bool {
	if value.Kind != unstable.Bool {
		d.fail(line, "%s must be true or false, without quotes", key)
	}
	return string(value.Data) == "true"
}

// each visits one string or a list of them.
func (d *decoder) each(key string, line int, value *unstable.Node, visit func(*unstable.Node)) {
	node := value
	if value.Kind == unstable.Array {
		node = value.Child()
	}
	for ; node.Valid(); node = node.Next() {
		if node.Kind != unstable.String {
			d.fail(line, "%s must be a list of texts in quotes: %s = [\"…\"]", key, key)
			return
		}
		if visit(node); node == value {
			return
		}
	}
}

// texts cuts its lists from shared blocks, since one allocation for each would be a large part of loading.
func (d *decoder) texts(key string, line int, value *unstable.Node) []string {
	const blockSize, usualLength = 128, 4
	if cap(d.block) < usualLength {
		d.block = make([]string, 0, blockSize)
	}
	texts := d.block
	d.each(key, line, value, func(node *unstable.Node) { texts = append(texts, d.textOf(node)) })
	if d.block = texts[len(texts):]; len(texts) == 0 {
		return nil
	}
	return slices.Clip(texts)
}

func (d *decoder) entries(key string, line int, value *unstable.Node) (entries []Entry) {
	d.each(key, line, value, func(node *unstable.Node) { entries = append(entries, Entry{d.textOf(node), d.lineAt(node)}) })
	return entries
}
