package codebook

import (
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

const (
	headTokenizer = "tokenizer"
	headCodebook  = "codebook"
)

// A Handshake finds out, in ordinary asks and tells, whether one other agent has
// the same tokenizer and codebook. Until it has, send that agent concept ids.
// It deals in bodies and leaves the headers to the caller. It is not safe for concurrent use.
type Handshake struct {
	book      *Codebook
	tokenizer string

	sameTokenizer, sameCodebook bool
}

// NewHandshake returns the handshake of an agent that counts with t and reads book.
// An agent without a codebook passes nil: it can answer, but never agrees.
func NewHandshake(book *Codebook, t Tokenizer) *Handshake {
	return &Handshake{book: book, tokenizer: t.Name()}
}

// Asks returns the bodies of the asks to send, one message each: (tokenizer $t), and
// (codebook ID $digest) or, for a table without an id, (codebook $id).
func (h *Handshake) Asks() []ast.Term {
	book := ast.NewForm(headCodebook, ast.Variable("id"))
	if h.book != nil && h.book.id != "" {
		book = ast.NewForm(headCodebook, ast.Sym(h.book.id), ast.Variable("digest"))
	}
	return []ast.Term{ast.NewForm(headTokenizer, ast.Variable("t")), book}
}

// Answer returns the body of the tell that answers ask, if that asks for the tokenizer or
// the codebook. Another table than the agent's own gets (none), even a standard
// one, as the agent would not read its forms.
func (h *Handshake) Answer(ask *ast.Message) (body ast.Term, ok bool) {
	q, ok := questionOf(ask)
	if !ok {
		return nil, false
	}
	if own := h.own(q); own != "" {
		return ast.Bind(q.variable.Name, ast.Sym(own)), true
	}
	return ast.NewForm("none"), true
}

// Observe takes in the other agent's reply to ask, and reports whether it belongs to
// the handshake. Anything but a tell that binds the agent's own value is a mismatch.
func (h *Handshake) Observe(ask, reply *ast.Message) bool {
	q, ok := questionOf(ask)
	if !ok || reply.ReplyTo != ask.ID {
		return false
	}
	own := h.own(q)
	same := own != "" && reply.Act == ast.Tell && len(reply.Body) == 1 && binds(reply.Body[0], q.variable, own)
	if q.head == headTokenizer {
		h.sameTokenizer = same
	} else if own != "" { // a question about another table settles nothing
		h.sameCodebook = same
	}
	return true
}

// Agreed reports whether the latest answers on both tokenizer and codebook matched.
func (h *Handshake) Agreed() bool { return h.sameTokenizer && h.sameCodebook }

type question struct {
	head     string
	table    string // the id of the codebook asked after, if any
	variable *ast.Var
}

func questionOf(ask *ast.Message) (q question, ok bool) {
	if ask.Act != ast.Ask || len(ask.Body) != 1 {
		return q, false
	}
	var open struct {
		Head     string   `aicl:",head"`
		Variable *ast.Var `aicl:",arg"`
	}
	if codec.Unmarshal(ask.Body[0], &open) == nil {
		return question{head: open.Head, variable: open.Variable}, open.Head == headTokenizer || open.Head == headCodebook
	}
	var named struct {
		_        struct{} `aicl:"codebook,head"`
		Table    string   `aicl:",arg,symbol"`
		Variable *ast.Var `aicl:",arg"`
	}
	err := codec.Unmarshal(ask.Body[0], &named)
	return question{headCodebook, named.Table, named.Variable}, err == nil
}

// own returns this agent's answer to q, or "" if it has none.
func (h *Handshake) own(q question) string {
	switch {
	case q.head == headTokenizer:
		return h.tokenizer
	case h.book != nil && (q.table == "" || q.table == h.book.id):
		return h.book.digest
	}
	return ""
}

// binds reports whether answer, a map or a list of just one, gives variable the wanted name.
func binds(answer ast.Term, variable *ast.Var, want string) bool {
	if rows, isList := answer.(*ast.List); isList && len(rows.Items) == 1 {
		answer = rows.Items[0]
	}
	row, isMap := answer.(*ast.Map)
	if !isMap {
		return false
	}
	got, _ := ast.AsText(row.Get(variable))
	return got == want || strings.TrimPrefix(got, "tiktoken:") == want
}
