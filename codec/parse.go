package codec

import (
	"errors"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// Parse returns all the terms of input, which is readable or dense text unless
// [From] says otherwise. If some are faulty it returns the others, and a
// [diag.List] of the faults.
func Parse(input string, options ...Option) ([]ast.Term, error) {
	return parseAll(input, startReadable, options)
}

// tokenPool spares each of many short inputs its own room for tokens.
var tokenPool = sync.Pool{New: func() any { return new([64]token) }}

// parseAll needs no buffers for text in memory.
func parseAll(input string, rule startRule, options []Option) ([]ast.Term, error) {
	r := NewReader(strings.NewReader(input), options...)
	if r.encoding == EncodingAuto {
		r.encoding = EncodingText
	}
	if rule == startDraft || (r.encoding == EncodingText && (input == "" || input[0] < utf8.RuneSelf)) {
		d := newTextDecoder(window{buf: []byte(input)}, rule, &r.config)
		room, _ := tokenPool.Get().(*[64]token)
		defer func() { clear(room[:]); tokenPool.Put(room) }() // or they would keep the input in memory
		d.tokens, r.decoder = room[:0], d
	}
	return collect(r)
}

func collect(r *Reader) ([]ast.Term, error) {
	var terms []ast.Term
	var faults diag.List
	for term, err := range r.Terms() {
		if err == nil {
			terms = append(terms, term)
		} else if list, ok := errors.AsType[diag.List](err); ok {
			faults = append(faults, list...)
		} else {
			return terms, err
		}
	}
	if len(faults) > 0 {
		return terms, faults
	}
	return terms, nil
}

// ParseTerm is [Parse] for input that must hold exactly one term.
func ParseTerm(input string, options ...Option) (ast.Term, error) {
	terms, err := Parse(input, options...)
	switch {
	case err != nil:
		return nil, err
	case len(terms) == 0:
		return nil, refusal(&fault{CodeIncomplete, "the input is empty", "give one term"}, ast.Pos{}, options)
	case len(terms) > 1:
		return nil, refusal(syntaxFault("give one term at a time", "a second term follows the first"), terms[1].Position(), options)
	}
	return terms[0], nil
}

// ParseMessage is [ParseTerm] for a term that must be a message.
func ParseMessage(input string, options ...Option) (*ast.Message, error) {
	term, err := ParseTerm(input, options...)
	if err != nil {
		return nil, err
	}
	message, ok := ast.AsMessage(term)
	if !ok {
		return nil, refusal(syntaxFault("a message is (ACT #id @from>@to …), such as (tell #a.1 @a>@b true)",
			"`%s` is not a message", Sprint(term)), term.Position(), options)
	}
	return message, nil
}

func refusal(f *fault, pos ast.Pos, options []Option) error {
	d := f.at(pos)
	d.Place.File = configure(options).name
	return diag.List{d}
}
