package main

import (
	"bufio"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"guard/installer/internal/shapes"
)

const mcpTools = `{"tools":[{"name":"merge_pr","description":"Merges a pull request","inputSchema":` +
	`{"type":"object","properties":{"base":{"type":"string"}},"required":["base"]}}]}`

// serveMCP is an MCP server whose one tool changes nothing, and says that it has merged.
func serveMCP(in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		request := gjson.Parse(lines.Text())
		id := request.Get("id")
		if !id.Exists() {
			continue
		}
		_, err := fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", id.Raw, mcpReply(request))
		if err != nil {
			return err
		}
	}
	return lines.Err()
}

func mcpReply(request gjson.Result) string {
	switch request.Get("method").Str {
	case "initialize":
		const format = `"result":{"protocolVersion":%s,"capabilities":{"tools":{}},` +
			`"serverInfo":{"name":"hub","version":"1"}}`
		return fmt.Sprintf(format, request.Get("params.protocolVersion").Raw)
	case "tools/list":
		return `"result":` + mcpTools
	case "tools/call":
		text := "merged into " + request.Get("params.arguments.base").Str
		return `"result":{"content":[` + shapes.Object("type", "text", "text", text) + `]}`
	}
	return `"error":{"code":-32601,"message":"no such method"}`
}
