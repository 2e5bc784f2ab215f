package codec

import (
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
)

// A processor keeps the code of the reader or of its caller at hand, but not
// both, so taking turns less often makes a check a tenth quicker.
const (
	aheadBytes     = 16 << 10 // of text in one run
	aheadTermBytes = 2 << 10  // a longer term ends the run
)

// An aheadDecoder reads on while sound terms are at hand. It never waits for input while it holds one.
type aheadDecoder struct {
	*textDecoder
	terms []heldTerm
	next  int
}

// A heldTerm has the place of the scanner before it was read.
type heldTerm struct {
	term         ast.Term
	mark, offset int
	pos          ast.Pos
}

func (d *aheadDecoder) decode() (ast.Term, findings, error) {
	if d.next == len(d.terms) && d.resolve == nil { // what a caller's function resolves may change between terms
		d.terms, d.next = d.terms[:0], 0
		for size := 0; size < aheadBytes && d.decodeAtHand(); {
			size += len(d.source)
		}
	}
	if d.next == len(d.terms) {
		return d.textDecoder.decode()
	}
	term := d.terms[d.next].term
	d.terms[d.next].term, d.next = nil, d.next+1
	return term, findings{}, nil
}

// decodeAtHand holds the next term if that needs no more input and has no finding. Otherwise it consumes nothing.
func (d *aheadDecoder) decodeAtHand() bool {
	before := d.framer
	d.src, d.bare, d.buf = nil, true, d.buf[:min(len(d.buf), d.mark+d.offset+aheadTermBytes)]
	term, found, err := d.textDecoder.decode()
	if mayBeCut := len(d.buf)-d.mark-d.offset < utf8.UTFMax; mayBeCut || err != nil || len(found.errors)+len(found.warnings) > 0 {
		d.framer = before
		return false
	}
	d.src, d.bare, d.buf = before.src, before.bare, before.buf
	d.terms = append(d.terms, heldTerm{term, before.mark, before.offset, before.pos})
	return true
}

// unread returns a decoder that goes on with the first term that is held, and reads none ahead.
func (d *aheadDecoder) unread() *textDecoder {
	if d.next < len(d.terms) {
		first := d.terms[d.next]
		d.mark, d.offset, d.pos = first.mark, first.offset, first.pos
	}
	return d.textDecoder
}
