package shapes

import (
	"fmt"
	"slices"
	"strings"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/tomledit"
)

// editTOML wraps an edit with what every TOML shape does about a file that it created.
func editTOML(content []byte, memo Memo, edit func(tomledit.Document) (tomledit.Document, error)) ([]byte, error) {
	document, err := tomledit.Parse(content)
	if err == nil {
		document, err = edit(document)
	}
	switch {
	case err != nil:
		return nil, err
	case document.Text == "" && (content == nil || memo[fileKey] == fileCreated):
		return nil, nil
	case content == nil:
		memo[fileKey] = fileCreated
	}
	return []byte(document.Text), nil
}

// removeTables removes, last first, the tables that are picked.
func removeTables(document tomledit.Document, picked func(tomledit.Table) bool) (_ tomledit.Document, err error) {
	for _, table := range slices.Backward(document.Tables) {
		if picked(table) {
			if table.To = min(table.To, len(document.Text)); err == nil {
				document, err = document.Remove(table)
			}
		}
	}
	return document, err
}

// TOMLHook is one [[hooks]] table in a TOML file that holds other settings too.
type TOMLHook struct {
	Event, Matcher, Command string
	Timeout                 int
}

// IsOurs picks guard's tables.
func (TOMLHook) IsOurs(table tomledit.Table) bool {
	return slices.Equal(table.Key, []string{"hooks"}) && Launch{Script: table.Entries["command"].Value}.Program() != ""
}

// Add implements Shape.
func (h TOMLHook) Add(content []byte, memo Memo) ([]byte, error) {
	text := fmt.Sprintf("[[hooks]]\nevent = %q\nmatcher = %q\ncommand = %s\ntimeout = %d\n", h.Event, h.Matcher, jsonedit.Quote(h.Command), h.Timeout)
	return editTOML(content, memo, func(document tomledit.Document) (tomledit.Document, error) {
		first := slices.IndexFunc(document.Tables, h.IsOurs)
		if first < 0 {
			return document.Append(text)
		}
		ours := document.Tables[first]
		document, err := removeTables(document, func(table tomledit.Table) bool { return h.IsOurs(table) && table.From != ours.From })
		entries := ours.Entries
		if err != nil || len(entries) == 4 && entries["event"].Value == h.Event && entries["matcher"].Value == h.Matcher && entries["command"].Value == h.Command {
			return document, err
		}
		return document.Splice(document.Tables[first].Span, text)
	})
}

// Remove implements Shape.
func (h TOMLHook) Remove(content []byte, memo Memo) ([]byte, error) {
	if !strings.Contains(string(content), "guard") {
		return content, nil
	}
	return editTOML(content, memo, func(document tomledit.Document) (tomledit.Document, error) { return removeTables(document, h.IsOurs) })
}

// TOMLPin sets a key of one table to true, where it is absent.
type TOMLPin struct{ Table, Key string }

func (p TOMLPin) find(document tomledit.Document) (tomledit.Table, bool) {
	index := slices.IndexFunc(document.Tables, func(table tomledit.Table) bool { return slices.Equal(table.Key, []string{p.Table}) })
	if index < 0 {
		return tomledit.Table{}, false
	}
	return document.Tables[index], true
}

// Add implements Shape.
func (p TOMLPin) Add(content []byte, memo Memo) ([]byte, error) {
	return editTOML(content, memo, func(document tomledit.Document) (tomledit.Document, error) {
		if document.Get(p.Table, p.Key) != nil {
			return document, nil
		}
		line := p.Key + " = true\n"
		if table, found := p.find(document); found {
			memo["pin"] = "key"
			return document.Splice(tomledit.Span{From: table.BodyFrom, To: table.BodyFrom}, line)
		}
		memo["pin"] = "table"
		return document.Append("[" + p.Table + "]\n" + line)
	})
}

// Remove implements Shape.
func (p TOMLPin) Remove(content []byte, memo Memo) ([]byte, error) {
	if memo["pin"] == "" {
		return content, nil
	}
	return editTOML(content, memo, func(document tomledit.Document) (tomledit.Document, error) {
		switch table, _ := p.find(document); {
		case table.Entries[p.Key].Value != "true":
			return document, nil
		case memo["pin"] == "table" && len(table.Entries) == 1:
			return document.Remove(table)
		default:
			return document.Splice(table.Entries[p.Key].Span, "")
		}
	})
}

// Launches implements Shape.
func (h TOMLHook) Launches(content []byte) (launches []Launch) {
	document, _ := tomledit.Parse(content)
	for _, table := range document.Tables {
		if h.IsOurs(table) {
			launches = append(launches, Launch{Script: table.Entries["command"].Value})
		}
	}
	return launches
}

// Launches implements Shape.
func (TOMLPin) Launches([]byte) []Launch { return nil }
