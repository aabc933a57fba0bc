package agent

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// MCPCall is the call of a tool that an MCP server provides.
type MCPCall struct {
	// Name is mcp__SERVER__TOOL.
	Name string
	// Input is the arguments, as JSON.
	Input string
}

// MCPNaming is how an agent names an MCP tool: the prefix, the server, the separator and the tool.
// It is empty for an agent whose MCP calls guard does not see.
type MCPNaming struct {
	Prefix, Separator string
	// Documented is the naming in the agent's documentation, where its releases were seen to use another.
	Documented *MCPNaming
}

// IsKnown reports whether guard sees the agent's MCP calls.
func (n MCPNaming) IsKnown() bool { return n.Separator != "" }

// Patterns are regular expressions for all such names.
func (n MCPNaming) Patterns() (patterns []string) {
	if n.Documented != nil {
		patterns = n.Documented.Patterns()
	}
	if n.Prefix != "" {
		return append(patterns, regexp.QuoteMeta(n.Prefix)+".*")
	}
	return append(patterns, ".+"+regexp.QuoteMeta(n.Separator)+".+")
}

// Spell returns a tool's name as mcp__SERVER__TOOL, or "" if it is no MCP tool's. Where a server's name holds
// the separator, the cut comes too early. That does no harm, because a policy takes all separators as one.
func (n MCPNaming) Spell(name string) string {
	if n.Documented != nil && strings.HasPrefix(name, n.Documented.Prefix) {
		return n.Documented.Spell(name)
	}
	rest, hasPrefix := strings.CutPrefix(name, n.Prefix)
	server, tool, _ := strings.Cut(rest, n.Separator)
	if !n.IsKnown() || !hasPrefix || server == "" || tool == "" {
		return ""
	}
	return "mcp__" + server + "__" + tool
}

// readMCP returns the zero value for a tool that no MCP server provides.
func (d Description) readMCP(tool string, input value) MCPCall {
	name := d.MCP.Spell(tool)
	if name == "" {
		return MCPCall{}
	}
	if input.Type == gjson.String && json.Valid([]byte(input.Str)) {
		return MCPCall{Name: name, Input: input.Str}
	}
	return MCPCall{Name: name, Input: input.Raw}
}
