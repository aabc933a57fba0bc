package policy

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// field is one `key = value` of a policy file.
type field struct {
	key   string
	line  int
	value *unstable.Node
}

// textOf cuts a key or a string from the file's text. Only one with escapes needs memory of its own.
func (d *decoder) textOf(node *unstable.Node) string {
	written := d.text[node.Raw.Offset : node.Raw.Offset+node.Raw.Length]
	switch len(written) {
	case len(node.Data):
		return written
	case len(node.Data) + len(`""`):
		return written[1 : len(written)-1]
	}
	return strings.ReplaceAll(string(node.Data), "\r\n", "\n")
}

func (d *decoder) singleText(f field) string {
	if f.value.Kind != unstable.String {
		d.fail(f.line, `%s must be one text in quotes: %s = "…"`, f.key, f.key)
		return ""
	}
	return d.textOf(f.value)
}

func (d *decoder) boolean(f field) bool {
	if f.value.Kind != unstable.Bool {
		d.fail(f.line, "%s must be true or false, without quotes", f.key)
	}
	return string(f.value.Data) == "true"
}

// eachString visits the elements of a list. A single string counts as a list of one.
func (d *decoder) eachString(f field, visit func(*unstable.Node)) {
	const mistake = `%[1]s must be a list of texts in quotes: %[1]s = ["…"]`
	if f.value.Kind == unstable.String {
		visit(f.value)
		return
	}
	if f.value.Kind != unstable.Array {
		d.fail(f.line, mistake, f.key)
		return
	}
	for element := f.value.Child(); element.Valid(); element = element.Next() {
		if element.Kind != unstable.String {
			d.fail(f.line, mistake, f.key)
			return
		}
		visit(element)
	}
}

// texts puts many lists into one block of memory. An allocation for each would be a large part of loading.
func (d *decoder) texts(f field) []string {
	const blockLength, usualLength = 128, 4
	if cap(d.spare) < usualLength {
		d.spare = make([]string, 0, blockLength)
	}
	texts := d.spare
	d.eachString(f, func(node *unstable.Node) {
		texts = append(texts, d.textOf(node))
	})
	if len(texts) == 0 {
		return nil
	}
	d.spare = texts[len(texts):]
	return slices.Clip(texts)
}

func (d *decoder) entries(f field) []Entry {
	var entries []Entry
	d.eachString(f, func(node *unstable.Node) {
		entries = append(entries, Entry{Text: d.textOf(node), Line: d.lineOf(node)})
	})
	return entries
}
