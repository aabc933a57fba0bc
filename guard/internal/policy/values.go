package policy

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// field is one `key = value` of a policy file.
type field struct {
	key string
	// offset is where the key starts. Its line is counted only when a message needs it.
	offset int
	value  *unstable.Node
}

func (d *decoder) fieldOf(keyValue *unstable.Node) field {
	// In the syntax tree the value comes first, and the parts of the key follow it.
	value := keyValue.Value()
	return field{key: d.name(value.Next()), offset: d.offsetOf(keyValue), value: value}
}

// textOf cuts a key or a string from the file's text. Only one with escapes needs memory of its own.
func (d *decoder) textOf(node *unstable.Node) string {
	written := d.text[d.offsetOf(node):][:node.Raw.Length]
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
		d.reject(f, `%s must be one text in quotes: %s = "…"`, f.key, f.key)
		return ""
	}
	return d.textOf(f.value)
}

func (d *decoder) boolean(f field) bool {
	if f.value.Kind != unstable.Bool {
		d.reject(f, "%s must be true or false, without quotes", f.key)
	}
	return string(f.value.Data) == "true"
}

// eachElement visits the elements of a list. A single one counts as a list of one.
func (d *decoder) eachElement(f field, visitTable, visitString func(*unstable.Node)) {
	element := f.value
	if f.value.Kind == unstable.Array {
		element = f.value.Child()
	}
	for ; element.Valid(); element = element.Next() {
		switch {
		case element.Kind == unstable.String:
			visitString(element)
		case element.Kind == unstable.InlineTable && visitTable != nil:
			visitTable(element)
		default:
			d.reject(f, `%[1]s must be a list of texts in quotes: %[1]s = ["…"]`, f.key)
			return
		}
		if element == f.value {
			return
		}
	}
}

// texts puts many lists into one block of memory: an allocation for each would be a large part of loading.
func (d *decoder) texts(f field) []string {
	const blockLength, usualLength = 128, 4
	if cap(d.spare) < usualLength {
		d.spare = make([]string, 0, blockLength)
	}
	texts := d.spare
	d.eachElement(f, nil, func(node *unstable.Node) {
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
	d.eachElement(f, nil, func(node *unstable.Node) {
		entries = append(entries, Entry{Text: d.textOf(node), Line: d.lineAt(d.offsetOf(node))})
	})
	return entries
}
