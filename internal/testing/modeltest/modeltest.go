// Package modeltest is a local server that speaks OpenAI's API from a script, for tests.
package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/aicl-go/aicl/coop/model"
)

// What each call is said to cost.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// A Reply is the server's answer to one call.
type Reply struct {
	Text   string
	Finish string // OpenAI's finish_reason; if empty, "stop"
	Status int    // if set, the call fails with it, and the error is Text, or else quotes the key that was sent
	Header http.Header
	Hang   bool // no answer comes
}

// Says returns a finished reply for each text.
func Says(texts ...string) []Reply {
	replies := make([]Reply, len(texts))
	for i, text := range texts {
		replies[i].Text = text
	}
	return replies
}

// A Call is a request that the server got.
type Call struct {
	Messages []struct{ Role, Content string }
	Grammar  string
}

// Last returns the text of the call's last turn.
func (c Call) Last() string { return c.Messages[len(c.Messages)-1].Content }

// A Server gives its replies in turn, and the last for ever.
type Server struct {
	URL string

	script func(n int, call Call) Reply
	mu     sync.Mutex
	calls  []Call
}

// Serve starts a server that lasts as long as the test.
func Serve(tb testing.TB, replies ...Reply) *Server {
	return Script(tb, func(n int, _ Call) Reply { return replies[min(n, len(replies)-1)] })
}

// Script is [Serve] for a model that reads what it is sent. Calls are numbered from 0, and come one at a time.
func Script(tb testing.TB, script func(n int, call Call) Reply) *Server {
	s := &Server{script: script}
	server := httptest.NewServer(http.HandlerFunc(s.answer))
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Model returns a model that calls s, with no key, as that kind of server.
func (s *Server) Model(tb testing.TB, kind model.Server) model.Model {
	tb.Helper()
	m, err := model.Open("openai:m", model.Options{URL: s.URL, Server: kind})
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// Calls returns the requests so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	var call Call
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	reply := s.script(len(s.calls), call)
	s.calls = append(s.calls, call)
	s.mu.Unlock()
	maps.Copy(w.Header(), reply.Header)
	switch {
	case reply.Hang:
		<-r.Context().Done()
	case reply.Status != 0:
		w.WriteHeader(reply.Status)
		_, _ = fmt.Fprintf(w, `{"error":{"message":%q}}`, cmp.Or(reply.Text, "not for "+r.Header.Get("Authorization")))
	default:
		text, _ := json.Marshal(reply.Text) // a string always encodes
		finish := `"stop"`
		if reply.Finish != "" {
			finish = strconv.Quote(reply.Finish)
		}
		_, _ = fmt.Fprintf(w, `{"choices":[{"finish_reason":%s,"message":{"content":%s}}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`,
			finish, text, InputTokens, OutputTokens)
	}
}
