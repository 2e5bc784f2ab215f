package codec

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// A decoder reads one encoding.
type decoder interface {
	// decode returns the next top-level term, which counts only if the findings
	// have no errors. The error is io.EOF or a failure to read, and is the last.
	decode() (ast.Term, findings, error)
	// mute says that errors are no longer shown, so they need no explanation or source line.
	mute()
}

// A Reader reads terms from a stream in any encoding. It holds one top-level
// term at a time, or a few short ones, and returns a term as soon as its last byte has come.
type Reader struct {
	config
	input    io.Reader
	decoder  decoder
	source   *source // nil without KeepSource
	reported int     // errors so far
}

// NewReader returns a Reader of input.
func NewReader(input io.Reader, options ...Option) *Reader {
	return &Reader{config: configure(options), input: input}
}

// Encoding returns the input's encoding. It may read the start of the input to find out.
func (r *Reader) Encoding() Encoding {
	if r.decoder == nil {
		r.open()
	}
	return r.encoding
}

func (r *Reader) open() {
	if r.encoding == EncodingAuto {
		r.encoding = encodingOfName(r.name)
	}
	if r.keepSource {
		r.source = newSource()
	}
	input := bufio.NewReaderSize(stickyErrors(r.input), sniffSize)
	first, _ := input.Peek(1)
	switch {
	case len(first) == 0:
	case first[0] == 0xef || first[0] >= 0xfe: // a byte-order mark may start so, and no CBOR that is a term
		input = bufio.NewReaderSize(stickyErrors(UTF8(input)), sniffSize)
	case r.encoding == EncodingAuto && startsAsCBOR(first[0]):
		r.encoding = EncodingCBOR
	}
	if r.encoding == EncodingAuto {
		r.encoding = sniff(input)
	}
	text := window{src: input}
	if r.keepSource {
		text.src = io.TeeReader(input, r.source)
	}
	switch r.encoding {
	case EncodingCBOR:
		r.decoder = newCBORDecoder(input, r.source, &r.config)
	case EncodingJSON:
		r.decoder = newJSONDecoder(text, &r.config)
	case EncodingDense:
		r.decoder = &aheadDecoder{textDecoder: newTextDecoder(text, startDense, &r.config)}
	default:
		r.decoder = &aheadDecoder{textDecoder: newTextDecoder(text, startReadable, &r.config)}
	}
}

// stickyErrors repeats r's first error, which a peek would otherwise use up.
func stickyErrors(r io.Reader) io.Reader { return &stickyReader{input: r} }

type stickyReader struct {
	input io.Reader
	err   error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.input.Read(p)
	}
	return n, s.err
}

// Terms yields each top-level term. For a faulty one it yields a [diag.List] as
// the error and goes on with the next; after [MaxErrors] errors, faulty terms
// are skipped without a word. Any other error is a failure to read, and is the last.
func (r *Reader) Terms() iter.Seq2[ast.Term, error] {
	return func(yield func(ast.Term, error) bool) {
		if _, err := ParseEncoding(string(r.Encoding())); err != nil {
			yield(nil, err)
			return
		}
		for {
			term, found, err := r.decoder.decode()
			switch {
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				yield(nil, fmt.Errorf("reading %s: %w", r.describe(), err))
				return
			case len(found.errors) == 0:
				r.passOn(found.warnings, term)
				if !yield(term, nil) {
					return
				}
			case r.reported < MaxErrors && !yield(nil, r.admit(found.errors)):
				return
			}
		}
	}
}

func (r *Reader) describe() string {
	if r.name == "" {
		return "the input"
	}
	return r.name
}

func (r *Reader) passOn(warnings diag.List, term ast.Term) {
	if len(warnings) == 0 || r.warn == nil {
		return
	}
	message, isMessage := ast.AsMessage(term)
	for _, warning := range warnings {
		if r.Locate(&warning); isMessage {
			warning.ID = message.ID
		}
		r.warn(warning)
	}
}

// admit counts a term's errors against the limit.
func (r *Reader) admit(list diag.List) diag.List {
	list = list[:min(len(list), MaxErrors-r.reported)]
	for i := range list {
		r.Locate(&list[i])
	}
	if r.reported += len(list); r.reported == MaxErrors {
		r.decoder.mute()
		last := &list[len(list)-1]
		last.Related = append(last.Related, diag.Note{Text: "the limit of 100 errors is reached; later ones in this file are not shown"})
	}
	return list
}

// Locate fills in the file of d and of its notes, which concern terms from r.
// With [KeepSource] it fills in their source lines too. In CBOR, a position's
// line is the number of the top-level term, whose canonical text stands as that line.
func (r *Reader) Locate(d *diag.Diagnostic) {
	r.locate(&d.Place)
	for i := range d.Related {
		if d.Related[i].Place.Pos.IsValid() {
			r.locate(&d.Related[i].Place)
		}
	}
}

func (r *Reader) locate(p *diag.Place) {
	if p.File == "" {
		p.File = r.name
	}
	if r.source != nil && p.Excerpt == (diag.Excerpt{}) {
		p.Excerpt = r.source.excerpt(p.Pos)
	}
}
