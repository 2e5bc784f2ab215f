package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/internal/mcpserver/lines"
)

const maxLineBytes = mcp.DefaultMaxLineLength

// A lineStream stands between the client's streams and the SDK, which ends a
// session at the first bad line. It answers such a line, and passes on the others.
type lineStream struct {
	in      *bufio.Reader
	pending []byte // of a good line

	mu  sync.Mutex
	out io.Writer
}

// An inputEnd is the error that ended the input, unlike one about a line of it.
type inputEnd struct{ error }

func (e inputEnd) Unwrap() error { return e.error }

func (s *lineStream) Read(p []byte) (int, error) {
	for len(s.pending) == 0 {
		line, tooLong, err := lines.Read(s.in, maxLineBytes)
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		switch {
		case tooLong:
			s.refuse(jsonrpc.CodeParseError, fmt.Sprintf("a line has at most %d MiB", maxLineBytes>>20))
		case len(line) == 0 && err != nil:
			return 0, inputEnd{err}
		case len(line) == 0:
		case !utf8.Valid(line):
			s.refuse(jsonrpc.CodeParseError, "the line is not UTF-8")
		case !json.Valid(line):
			s.refuse(jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message to a line")
		default:
			s.pending = append(append(s.pending, line...), '\n')
		}
	}
	n := copy(p, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}

// refuse answers a line whose id cannot be known.
func (s *lineStream) refuse(code int64, reason string) {
	fault, _ := json.Marshal(jsonrpc.Error{Code: code, Message: reason})
	_, _ = fmt.Fprintf(s, `{"jsonrpc":"2.0","id":null,"error":%s}`+"\n", fault) // a client that has gone ends the input too
}

// Write is given a whole line at a time.
func (s *lineStream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.out.Write(p)
}

// Close leaves both streams open.
func (s *lineStream) Close() error { return nil }
