package shapes

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/tomledit"
)

// CodexTrust is the records in config.toml without which Codex skips a hook.
// A record's key is the hook's position, so an edit of hooks.json that moves
// other tools' hooks has to move their records along.
type CodexTrust struct {
	// HooksFiles holds each spelling under which Codex may know hooks.json.
	HooksFiles []string
	// Before and After are that file's content around guard's edit.
	Before, After []byte
}

// CodexHook is one handler of a hooks.json.
type CodexHook struct {
	// Position is the end of its trust key: ":pre_tool_use:0:0".
	Position, Hash string
	Ours           bool
}

// CodexHooks lists the handlers in a hooks.json.
func CodexHooks(content []byte) (hooks []CodexHook) {
	document, err := jsonedit.Parse(content, jsonedit.Lenient())
	if err != nil {
		return nil
	}
	for _, event := range document.Root().At("hooks").Children() {
		for position, group := range event.Children() {
			for inner, handler := range group.At("hooks").Children() {
				name := snakeCase(event.Key)
				hooks = append(hooks, CodexHook{
					fmt.Sprintf(":%s:%d:%d", name, position, inner), codexHash(name, group, handler), LaunchOf(handler).Program() != "",
				})
			}
		}
	}
	return hooks
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return snake.String()
}

// codexHash is Codex's own: compact JSON with sorted keys and the defaults filled in.
func codexHash(event string, group, handler jsonedit.Node) string {
	optional := func(parent jsonedit.Node, key string) []any {
		if value := parent.At(key); value.Exists() {
			return []any{key, value.String()}
		}
		return nil
	}
	timeout := int64(600)
	if value := handler.At("timeout"); value.Exists() {
		timeout = value.Int()
	}
	definition := Object(slices.Concat(
		[]any{"async", handler.At("async").Bool(), "command", handler.At("command").Str},
		optional(handler, "onFailure"), optional(handler, "statusMessage"),
		[]any{"timeout", timeout, "type", "command"},
	)...)
	identity := Object(append([]any{"event_name", event, "hooks", Raw("[" + definition + "]")}, optional(group, "matcher")...)...)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))
}

// moves maps the positions in Before to those in After. One that is gone maps to "".
func (t CodexTrust) moves() map[string]string {
	kind := func(hook CodexHook) string {
		event, _, _ := strings.Cut(hook.Position[1:], ":")
		return fmt.Sprint(event, hook.Ours)
	}
	remaining := map[string][]string{}
	for _, hook := range CodexHooks(t.After) {
		remaining[kind(hook)] = append(remaining[kind(hook)], hook.Position)
	}
	moves := map[string]string{}
	for _, hook := range CodexHooks(t.Before) {
		if moves[hook.Position] = ""; len(remaining[kind(hook)]) > 0 {
			moves[hook.Position], remaining[kind(hook)] = remaining[kind(hook)][0], remaining[kind(hook)][1:]
		}
	}
	maps.DeleteFunc(moves, func(from, to string) bool { return from == to })
	return moves
}

func trustKey(table tomledit.Table) string {
	if len(table.Key) == 3 && table.Key[0] == "hooks" && table.Key[1] == "state" {
		return table.Key[2]
	}
	return ""
}

// displacedKey, with a record's key, holds the hash that a departed hook had left at the position that guard took.
const displacedKey = "displaced:"

// follow makes the records of one spelling match After.
func (t CodexTrust) follow(document tomledit.Document, file string, memo Memo) (tomledit.Document, error) {
	moves := t.moves()
	targets := slices.Collect(maps.Values(moves))
	var restored []tomledit.Table
	document, err := removeTables(document, "trusted_hash enabled", func(table tomledit.Table) bool {
		position, inFile := strings.CutPrefix(trustKey(table), file)
		to, moved := moves[position]
		// Guard's own record is known by its hash too, after something else has dropped the hook.
		orphaned := !slices.ContainsFunc(CodexHooks(t.After), func(hook CodexHook) bool { return hook.Ours }) &&
			memo["hash:"+table.Entries["trusted_hash"].Value] != ""
		gone := inFile && (moved && to == "" || !moved && slices.Contains(targets, position) || orphaned)
		if gone && memo[displacedKey+trustKey(table)] != "" && !slices.Contains(targets, position) {
			restored = append(restored, table)
			return false
		}
		return gone
	})
	for _, table := range restored {
		if err == nil {
			document, err = trust(document, trustKey(table), memo[displacedKey+trustKey(table)])
		}
	}
	if err != nil {
		return document, err
	}
	text := document.Text
	for _, table := range slices.Backward(document.Tables) {
		if position, inFile := strings.CutPrefix(trustKey(table), file); inFile && moves[position] != "" {
			text = text[:table.LastKeyPart.From] + jsonedit.Quote(file+moves[position]) + text[table.LastKeyPart.To:]
		}
	}
	return tomledit.Parse([]byte(text))
}

func trust(document tomledit.Document, key, hash string) (tomledit.Document, error) {
	if document.Get("hooks", "state", key, "trusted_hash") == hash {
		return document, nil
	}
	line := fmt.Sprintf("trusted_hash = %q\n", hash)
	index := slices.IndexFunc(document.Tables, func(table tomledit.Table) bool { return trustKey(table) == key })
	if index < 0 {
		return document.Append("[hooks.state." + jsonedit.Quote(key) + "]\n" + line)
	}
	table := document.Tables[index]
	if entry, found := table.Entries["trusted_hash"]; found {
		return document.Splice(entry.Span, line)
	}
	return document.Splice(tomledit.Span{From: table.BodyFrom, To: table.BodyFrom}, line)
}

// Add implements Shape. A person's `enabled = false` stays as it is.
func (t CodexTrust) Add(content []byte, memo Memo) ([]byte, error) {
	return editTOML(content, memo, func(document tomledit.Document) (_ tomledit.Document, err error) {
		for _, file := range t.HooksFiles {
			if document, err = t.follow(document, file, memo); err != nil {
				return document, err
			}
			for _, hook := range CodexHooks(t.After) {
				if hook.Ours && err == nil {
					memo["hash:"+hook.Hash] = "trusted"
					if old, _ := document.Get("hooks", "state", file+hook.Position, "trusted_hash").(string); old != "" && memo["hash:"+old] == "" {
						memo[displacedKey+file+hook.Position] = old
					}
					document, err = trust(document, file+hook.Position, hook.Hash)
				}
			}
			if err != nil {
				break
			}
		}
		return document, err
	})
}

// Remove implements Shape: once After has none of guard's hooks, following it is all there is to do.
func (t CodexTrust) Remove(content []byte, memo Memo) ([]byte, error) {
	if !strings.Contains(string(content), "hooks.json") {
		return content, nil
	}
	return t.Add(content, memo)
}

// Launches implements Shape.
func (CodexTrust) Launches([]byte) []Launch { return nil }

// IsBeforeTool reports whether the hook runs before tool calls.
func (h CodexHook) IsBeforeTool() bool { return strings.HasPrefix(h.Position, ":pre_tool_use:") }
