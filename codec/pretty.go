package codec

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"unicode"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// Pretty lays the input out for people, in lines of width characters where it
// can. Of text it changes only the white space: comments, fences, the spelling
// and order of everything, and a blank line between terms are kept. Laying out
// its own output changes nothing. JSON and CBOR become readable text.
//
// Faulty terms are left out and returned as a [diag.List].
func (r *Reader) Pretty(w io.Writer, width int) error {
	page := page{layout: layout{out: bufio.NewWriter(w), width: width}}
	r.Encoding()
	if ahead, ok := r.decoder.(*aheadDecoder); ok {
		r.decoder = ahead.unread()
	}
	text, isText := r.decoder.(*textDecoder)
	if isText {
		text.remark = page.remark
	}
	var faults diag.List
	for term, err := range r.Terms() {
		list, isFault := errors.AsType[diag.List](err)
		switch {
		case isFault:
			faults = append(faults, list...)
		case err != nil:
			return err
		case isText:
			page.term(text.source, term.Position().Line, text.pos.Line)
		default:
			page.term(Sprint(term), page.lastLine+1, page.lastLine+1)
		}
		if _, err := page.out.Write(nil); err != nil { // it repeats an earlier failure
			return err
		}
	}
	if page.lastLine > 0 {
		page.newLine(0)
	}
	if err := page.out.Flush(); err != nil || len(faults) == 0 {
		return err
	}
	return faults
}

// A page arranges what stands at the top level.
type page struct {
	layout
	lastLine uint32 // in the source, of what was written last
}

func (p *page) startLine(line uint32) {
	if p.lastLine > 0 {
		p.newLine(0)
		if line > p.lastLine+1 {
			p.newLine(0)
		}
	}
}

func (p *page) remark(line uint32, text string) {
	if line == p.lastLine {
		p.write(" ")
	} else {
		p.startLine(line)
	}
	p.write(strings.TrimRightFunc(text, unicode.IsSpace))
	p.lastLine = line
}

func (p *page) term(source string, firstLine, lastLine uint32) {
	p.startLine(firstLine)
	s := scanner{window: window{buf: []byte(source)}, pos: ast.Pos{Line: 1, Column: 1}}
	p.node(readNode(&s, source, s.next()), 0, 0)
	p.lastLine = lastLine
}
