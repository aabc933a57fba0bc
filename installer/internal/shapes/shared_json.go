package shapes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"guard/installer/internal/jsonedit"
)

// SharedJSON is entries in a JSON file that holds other settings too.
type SharedJSON struct {
	Grammar jsonedit.Grammar
	// Skeleton is the object that a new file starts from; the default is {}.
	Skeleton string
	// Entries starts with the one that guards shell commands.
	Entries []Entry
	// Pins keep a repository from switching hooks off. One is set only where it is absent.
	Pins []Pin
	// Rejects returns why the agent would refuse a file, or nil.
	Rejects func(root jsonedit.Node) error
}

// Entry is guard's place in one list of hooks.
type Entry struct {
	Path []string
	// Handler is guard's hook, as JSON.
	Handler string
	// Grouped lists hold {"matcher": …, "hooks": [handlers]}; the others hold handlers.
	Grouped bool
	Matcher string
	// Last keeps the entry after all others, for an agent where the last hook wins.
	Last bool
	// Mark, when set, is the text by which the handler's command is known, in place of guard's binary.
	Mark string
}

// Pin is a setting and its value as JSON.
type Pin struct {
	Path  []string
	Value string
}

// Object builds JSON from keys and values, in their order.
func Object(pairs ...any) string {
	object := "{}"
	for ; len(pairs) > 0; pairs = pairs[2:] {
		raw := fmt.Sprint(pairs[1])
		if text, isText := pairs[1].(string); isText {
			raw = jsonedit.Quote(text)
		}
		object, _ = sjson.SetRaw(object, gjson.Escape(fmt.Sprint(pairs[0])), raw) // It fails on an empty path alone.
	}
	return object
}

// Raw is JSON that Object takes as it is.
type Raw string

// Found is one of guard's handlers in a file.
type Found struct {
	// Element is the list's element: the handler's group, or the handler itself.
	Element, Handler jsonedit.Node
	// Position and Inner are the element's index, and the handler's in its group.
	Position, Inner int
}

// LaunchOf reads a handler in any agent's spelling.
func LaunchOf(handler jsonedit.Node) Launch {
	program := handler.At("exec").Str
	if args := handler.At("args"); args.IsArray() {
		launch := Launch{Argv: []string{program + handler.At("command").Str}}
		for _, arg := range args.Children() {
			launch.Argv = append(launch.Argv, arg.Str)
		}
		return launch
	}
	if script := handler.At("bash").Str; script != "" {
		return Launch{Script: script}
	}
	return Launch{Script: handler.At("command").Str}
}

// Find returns guard's handlers in the entry's list.
func (e Entry) Find(root jsonedit.Node) (found []Found) {
	list := root.At(e.Path...)
	if !list.IsArray() {
		return nil
	}
	for position, element := range list.Children() {
		handlers := []jsonedit.Node{element}
		if e.Grouped {
			handlers = element.At("hooks").Children()
		}
		for inner, handler := range handlers {
			if e.owns(handler) {
				found = append(found, Found{element, handler, position, inner})
			}
		}
	}
	return found
}

func (e Entry) owns(handler jsonedit.Node) bool {
	if e.Mark != "" {
		return strings.Contains(handler.At("command").Str, e.Mark)
	}
	// Some entries name guard's own plugin or script, and not the binary.
	return LaunchOf(handler).Program() != "" || handler.Equals(e.Handler) || handler.At("command").Equals(gjson.Get(e.Handler, "command").Raw)
}

func (e Entry) element() string {
	switch {
	case !e.Grouped:
		return e.Handler
	case e.Matcher == "":
		return Object("hooks", Raw("["+e.Handler+"]"))
	}
	return Object("matcher", e.Matcher, "hooks", Raw("["+e.Handler+"]"))
}

func (e Entry) sharesGroup(found Found) bool {
	return e.Grouped && len(found.Element.At("hooks").Children()) > 1
}

func (s SharedJSON) skeleton() string {
	if s.Skeleton == "" {
		return "{}"
	}
	return s.Skeleton
}

// Open parses content as the agent would, and fails where the agent would.
func (s SharedJSON) Open(content []byte) (jsonedit.Document, error) {
	if isBlank(content) {
		return jsonedit.Parse(jsonedit.Pretty(s.skeleton()), s.Grammar)
	}
	document, err := jsonedit.Parse(content, s.Grammar)
	if err == nil && s.Rejects != nil {
		err = s.Rejects(document.Root())
	}
	return document, err
}

// Add implements Shape.
func (s SharedJSON) Add(content []byte, memo Memo) ([]byte, error) {
	document, err := s.Open(content)
	if err != nil {
		return nil, err
	}
	if isBlank(content) {
		clear(memo)
		if memo[fileKey] = fileCreated; content != nil {
			memo[fileKey] = fileBlank + string(content)
		}
	}
	for _, entry := range s.Entries {
		if err := checkPath(document.Root(), entry.Path, true); err != nil {
			return nil, err
		}
		document = entry.put(document, memo)
	}
	for _, pin := range s.Pins {
		if err := checkPath(document.Root(), pin.Path, false); err != nil {
			return nil, err
		}
		if !document.Root().At(pin.Path...).Exists() {
			document = create(document, pin.Path, pin.Value, memo)
			memo[pinKey(pin)] = pin.Value
		}
	}
	return checked(document, s.Grammar)
}

// checked parses the result afresh: a fault in an edit must never reach the disk.
func checked(document jsonedit.Document, grammar jsonedit.Grammar) ([]byte, error) {
	if _, err := jsonedit.Parse(document.Bytes(), grammar); err != nil {
		return nil, fmt.Errorf("guard can't edit its layout safely (%w); reformat it", err)
	}
	return document.Bytes(), nil
}

func checkPath(node jsonedit.Node, path []string, endsInList bool) error {
	for depth, key := range path {
		name := strings.Join(path[:depth+1], ".")
		twins := slices.DeleteFunc(node.Children(), func(child jsonedit.Node) bool { return child.Key != key })
		switch node = node.At(key); {
		case len(twins) > 1:
			return fmt.Errorf("it has a duplicate key %q, of which only the last counts; merge them", name)
		case len(twins) == 0:
			return nil
		case depth < len(path)-1 && !node.IsObject():
			return fmt.Errorf("%q is not an object; make it {…} or remove it", name)
		case depth == len(path)-1 && endsInList && !node.IsArray():
			return fmt.Errorf("%q is not a list; make it […] or remove it", name)
		}
	}
	return nil
}

func (e Entry) put(document jsonedit.Document, memo Memo) jsonedit.Document {
	found := e.Find(document.Root())
	for ; len(found) > 1; found = e.Find(document.Root()) {
		document = e.cut(document, found[len(found)-1])
	}
	if len(found) == 1 {
		ours := found[0]
		node, wanted := ours.Element, e.element()
		if e.sharesGroup(ours) {
			node, wanted = ours.Handler, e.Handler
		}
		misplaced := e.sharesGroup(ours) && (ours.Element.At("matcher").Str != e.Matcher || e.Last && ours.Inner < len(ours.Element.At("hooks").Children())-1) ||
			e.Last && ours.Position < len(document.Root().At(e.Path...).Children())-1
		switch {
		case misplaced:
			document = e.cut(document, ours)
		case node.Equals(wanted):
			return document
		default:
			return document.Replace(node, wanted)
		}
	}
	if !document.Root().At(e.Path...).Exists() {
		return create(document, e.Path, "["+e.element()+"]", memo)
	}
	return appendTo(document, e.Path, "", e.element(), memo)
}

func (e Entry) cut(document jsonedit.Document, found Found) jsonedit.Document {
	if e.sharesGroup(found) {
		return document.Remove(found.Element.At("hooks"), found.Handler)
	}
	return document.Remove(document.Root().At(e.Path...), found.Element)
}

func emptyKey(path []string) string { return "empty:" + strings.Join(path, ".") }

func pinKey(pin Pin) string { return "pin:" + strings.Join(pin.Path, ".") }

func appendTo(document jsonedit.Document, path []string, key, value string, memo Memo) jsonedit.Document {
	container := document.Root().At(path...)
	if len(container.Children()) == 0 {
		memo[emptyKey(path)] = document.Inside(container)
	}
	return document.Append(container, key, value)
}

// create adds a value together with the objects above it that are missing.
func create(document jsonedit.Document, path []string, value string, memo Memo) jsonedit.Document {
	delete(memo, emptyKey(path))
	parent, key := path[:len(path)-1], path[len(path)-1]
	if !document.Root().At(parent...).Exists() {
		return create(document, parent, Object(key, Raw(value)), memo)
	}
	return appendTo(document, parent, key, value, memo)
}

// Remove implements Shape. It takes any grammar: a file that the agent rejects is still cleaned.
func (s SharedJSON) Remove(content []byte, memo Memo) ([]byte, error) {
	if isBlank(content) {
		return content, nil
	}
	document, err := jsonedit.Parse(content, jsonedit.Lenient())
	if err != nil {
		if !strings.Contains(string(content), "guard") {
			return content, nil
		}
		return nil, err
	}
	for _, pin := range slices.Backward(s.Pins) {
		if node := document.Root().At(pin.Path...); memo[pinKey(pin)] != "" && node.Equals(pin.Value) {
			parent := pin.Path[:len(pin.Path)-1]
			document = prune(document.Remove(document.Root().At(parent...), node), parent, memo)
		}
	}
	for _, entry := range slices.Backward(s.Entries) {
		for found := entry.Find(document.Root()); len(found) > 0; found = entry.Find(document.Root()) {
			document = prune(entry.cut(document, found[0]), entry.Path, memo)
		}
	}
	if document.Root().Equals(s.skeleton()) && !strings.Contains(string(document.Bytes()), "/") {
		if blank, wasBlank := strings.CutPrefix(memo[fileKey], fileBlank); wasBlank {
			return []byte(blank), nil
		} else if memo[fileKey] == fileCreated {
			return nil, nil
		}
	}
	return checked(document, jsonedit.Lenient())
}

// prune removes the containers that guard's entry alone had filled, and restores those that were there, empty, before.
func prune(document jsonedit.Document, path []string, memo Memo) jsonedit.Document {
	container := document.Root().At(path...)
	if inside, wasThere := memo[emptyKey(path)]; wasThere {
		return document.Restore(container, inside)
	}
	if len(path) == 0 || !document.IsBlank(container) {
		return document
	}
	parent := path[:len(path)-1]
	return prune(document.Remove(document.Root().At(parent...), container), parent, memo)
}

// Launches implements Shape.
func (s SharedJSON) Launches(content []byte) (launches []Launch) {
	document, err := jsonedit.Parse(content, jsonedit.Lenient())
	if err != nil {
		return nil
	}
	for _, found := range s.Entries[0].Find(document.Root()) {
		if launch := LaunchOf(found.Handler); launch.Program() != "" {
			launches = append(launches, launch)
		}
	}
	return launches
}
