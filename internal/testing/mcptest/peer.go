package mcptest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"testing"
	"time"
)

// A Peer is a client that writes lines as they are given. It is not safe for concurrent use.
type Peer struct {
	tb      testing.TB
	in      io.Writer
	lines   chan Line
	lastID  int
	Skipped []Line // that came while others were awaited
}

// A Line is a message to a client.
type Line struct {
	Raw    string `json:"-"`
	ID     json.RawMessage
	Method string
	Error  *struct {
		Code    int
		Message string
	}
	Result struct {
		IsError bool
		Content []struct{ Text string }
	}
}

// Text returns the first text of a tool's result.
func (l Line) Text() string {
	if len(l.Result.Content) == 0 {
		return ""
	}
	return l.Result.Content[0].Text
}

// NewPeer returns the client of a server with this input and output.
func NewPeer(tb testing.TB, in io.Writer, out io.Reader) *Peer {
	p := &Peer{tb: tb, in: in, lines: make(chan Line, 4096)}
	go func() {
		defer close(p.lines)
		scanner := bufio.NewScanner(out)
		for scanner.Buffer(nil, 1<<26); scanner.Scan(); {
			line := Line{Raw: scanner.Text()}
			_ = json.Unmarshal(scanner.Bytes(), &line) // Raw shows what it was
			p.lines <- line
		}
	}()
	return p
}

// Write sends a line, which a server that has ended does not get.
func (p *Peer) Write(line string) { _, _ = io.WriteString(p.in, line+"\n") }

// Request sends a request, and returns its id.
func (p *Peer) Request(method, params string) string {
	p.lastID++
	p.Write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, p.lastID, method, params))
	return strconv.Itoa(p.lastID)
}

// Initialize begins a session of the revision 2025-06-18.
func (p *Peer) Initialize() *Peer {
	p.Await(p.Request("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"peer","version":"1"}}`))
	p.Write(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return p
}

// Start sends a call of a tool, and returns its id.
func (p *Peer) Start(tool, arguments string) string {
	return p.Request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

// Call calls a tool and awaits the answer.
func (p *Peer) Call(tool, arguments string) Line { return p.Await(p.Start(tool, arguments)) }

// Await returns the answer with this id, or the zero Line if the output ends first.
func (p *Peer) Await(id string) Line {
	p.tb.Helper()
	answers := func(l Line) bool { return l.Method == "" && string(l.ID) == id }
	for i, line := range p.Skipped {
		if answers(line) {
			p.Skipped = append(p.Skipped[:i], p.Skipped[i+1:]...)
			return line
		}
	}
	stuck := time.NewTimer(3 * time.Minute)
	defer stuck.Stop()
	for {
		select {
		case line, open := <-p.lines:
			if !open || answers(line) {
				return line
			}
			p.Skipped = append(p.Skipped, line)
		case <-stuck.C:
			p.tb.Fatalf("no answer has the id %s", id)
		}
	}
}
