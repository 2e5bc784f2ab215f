package guard

import (
	"cmp"
	"encoding/base64"
	"maps"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

const (
	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"
)

// headersFor returns the headers of a message's POST. From the revision 2026-07-28 on, they repeat parts of it.
func headersFor(m message) map[string]string {
	headers := map[string]string{"Content-Type": "application/json", "Accept": "application/json, " + mediaEvents}
	if version := m.version(); version != "" {
		headers[headerVersion], headers["Mcp-Method"] = version, m.method
		switch m.method {
		case methodCall, "prompts/get", "resources/read":
			headers["Mcp-Name"] = headerValue(cmp.Or(m.params.text("name"), m.params.text("uri")))
		}
		maps.Copy(headers, m.headers)
	}
	return headers
}

// headersOf returns the arguments of a call that its tool's schema wants as headers.
func (c *catalog) headersOf(params object) map[string]string {
	headers := map[string]string{}
	var collect func(schema ast.Term, arguments object)
	collect = func(schema ast.Term, arguments object) {
		for _, property := range propertiesOf(schema) {
			name, header := textOf(property.Key), textOf(memberOf(property.Value, "x-mcp-header"))
			switch value := arguments.get(name); {
			case value.Kind() == '{':
				collect(property.Value, objectOf(value))
			case header == "" || value == nil || value.Kind() == 'n' || value.Kind() == '[':
			case value.Kind() == '"':
				headers["Mcp-Param-"+header] = headerValue(arguments.text(name))
			default:
				headers["Mcp-Param-"+header] = string(idOf(value))
			}
		}
	}
	collect(c.tools[params.text("name")].Input, objectOf(params.get("arguments")))
	return headers
}

// headerValue returns text as it is if a header can carry that, and else in MCP's wrapping of base64.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	unprintable := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if text == "" || unprintable || strings.TrimSpace(text) != text || strings.HasPrefix(text, prefix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}
