package mcpserver

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The limits of a result, which are what clients take.
const (
	pageTextBytes = 40 << 10
	pageWireBytes = 990_000 // its parts as JSON, so with images in base64
	// maxTextBytes is where a list of messages ends, which leaves room for remarks.
	maxTextBytes = pageTextBytes - 2<<10

	maxArtifactBytes  = 700_000 // one image or text
	maxArtifactsBytes = 6 << 20 // all that come with one call, over all its pages

	keptRests = 32
)

// A pager cuts results into pages, and keeps what is left of the latest ones.
type pager struct {
	mu    sync.Mutex
	last  int
	rests map[int][]mcp.Content
}

// first returns the first page of parts. If there is more, it ends by saying how to get that.
func (p *pager) first(parts []mcp.Content) []mcp.Content {
	page, rest := splitPage(parts)
	if len(rest) == 0 {
		return page
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.rests == nil {
		p.rests = map[int][]mcp.Content{}
	}
	p.last++
	p.rests[p.last] = rest
	delete(p.rests, p.last-keptRests)
	return append(page, &mcp.TextContent{Text: fmt.Sprintf(`; this result is cut short: for the rest, call aicl_transcript with "more": %d`, p.last)})
}

func (p *pager) rest(n int) ([]mcp.Content, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.rests[n] == nil {
		return nil, fmt.Errorf(`there is no "more": %d; only the latest %d are kept, and "after" leads to any message`, n, keptRests)
	}
	return p.rests[n], nil
}

// splitPage cuts between parts, and inside one only if it is a text longer than a page.
func splitPage(parts []mcp.Content) (page, rest []mcp.Content) {
	textRoom, wireRoom := pageTextBytes, pageWireBytes
	for i, part := range parts {
		var tail []mcp.Content
		if text, ok := part.(*mcp.TextContent); ok {
			if len(text.Text) > pageTextBytes && textRoom > pageTextBytes/4 {
				end := textEnd(text.Text, textRoom)
				text, tail = &mcp.TextContent{Text: text.Text[:end]}, []mcp.Content{&mcp.TextContent{Text: text.Text[end:]}}
			}
			part, textRoom = text, textRoom-len(text.Text)
		}
		wire, _ := json.Marshal(part) // text and images always can be
		if wireRoom -= len(wire) + 1; i > 0 && min(textRoom, wireRoom) < 0 {
			return page, parts[i:]
		}
		if page = append(page, part); tail != nil {
			return page, slices.Concat(tail, parts[i+1:])
		}
	}
	return parts, nil
}

// textEnd returns where to cut text to at most size bytes: after a line if one ends near, or else between characters.
func textEnd(text string, size int) int {
	if end := strings.LastIndexByte(text[:size], '\n'); end >= size/2 {
		return end + 1
	}
	for back := range utf8.UTFMax {
		if utf8.RuneStart(text[size-back]) {
			return size - back
		}
	}
	return size
}
