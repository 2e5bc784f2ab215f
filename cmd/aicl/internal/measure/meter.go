// Package measure counts what transcripts cost in each encoding, for aicl stats and aicl bench.
package measure

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
)

// An Encoding is a way to write a transcript. In all but CBOR, that is a line for each term, with no line end after the last.
type Encoding string

// The encodings.
const (
	Readable Encoding = "readable" // canonical text
	Dense    Encoding = "dense"
	Packed   Encoding = "packed"
	JSON     Encoding = "json" // canonical, without spaces
	CBOR     Encoding = "cbor"
	Draft    Encoding = "draft" // what a model writes; only a bench counts it
)

// A Meter measures with one tokenizer and, if it has one, a codebook.
type Meter struct {
	Tokenizer codebook.Tokenizer
	Book      *codebook.Codebook
	Packer    *codebook.Packer // nil if Book is
	Results   bool             // a tally counts [Results] too
}

// NewMeter returns a meter. book may be nil.
func NewMeter(tokenizer codebook.Tokenizer, book *codebook.Codebook) Meter {
	m := Meter{Tokenizer: tokenizer, Book: book}
	if book != nil {
		m.Packer = book.Packer(tokenizer)
	}
	return m
}

// Encodings returns those that m measures, in the order in which they are shown.
func (m Meter) Encodings() []Encoding {
	if m.Packer == nil {
		return []Encoding{Readable, Dense, JSON, CBOR}
	}
	return []Encoding{Readable, Dense, Packed, JSON, CBOR}
}

// encode appends t. Without a codebook, packed text is dense text.
func (m Meter) encode(dst []byte, t ast.Term, encoding Encoding) ([]byte, error) {
	switch {
	case encoding == Readable:
		return codec.AppendText(dst, t)
	case encoding == JSON:
		return codec.AppendJSON(dst, t)
	case encoding == CBOR:
		return codec.AppendCBOR(dst, t)
	case encoding == Packed && m.Packer != nil:
		return m.Packer.Append(dst, t)
	}
	return codec.AppendDense(dst, t)
}
