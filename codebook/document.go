package codebook

import (
	"fmt"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// maxFindings bounds the errors shown for one table, and its warnings.
const maxFindings = 1000

// A document is a table as it was written, with what is wrong with it.
type document struct {
	file string
	text []byte // with LF line ends
	last spot   // from which the next is found

	id      word
	name    string
	entries []entry

	errors  diag.List
	unshown int
}

// A spot is a place in a document's text.
type spot struct {
	offset int
	pos    ast.Pos
}

// A word is a JSON string and where it stands.
type word struct {
	text string
	spot
}

// String quotes the word for a diagnostic.
func (w word) String() string { return "`" + diag.Printable(diag.Shorten(w.text)) + "`" }

type entry struct {
	concept word
	forms   []word
}

func newDocument(file string, text []byte) *document {
	return &document{file: file, text: text, last: spot{pos: ast.Pos{Line: 1, Column: 1}}}
}

// advance returns the spot at offset, which is not before the last one asked for.
func (d *document) advance(offset int) spot {
	for at := &d.last; at.offset < min(offset, len(d.text)); {
		r, size := utf8.DecodeRune(d.text[at.offset:])
		at.offset, at.pos.Column = at.offset+size, at.pos.Column+1
		if r == '\n' {
			at.pos = ast.Pos{Line: at.pos.Line + 1, Column: 1}
		}
	}
	return d.last
}

func (d *document) place(at spot) diag.Place {
	return diag.Place{File: d.file, Pos: at.pos, Excerpt: diag.ExcerptAt(d.text, at.offset)}
}

func (d *document) note(at spot, text string) diag.Note {
	return diag.Note{Place: d.place(at), Text: text}
}

func (d *document) refuse(at spot, text, help string, related ...diag.Note) {
	if len(d.errors) == maxFindings {
		d.unshown++
		return
	}
	d.errors = append(d.errors, diag.Diagnostic{Level: diag.Error, Code: CodeInvalid, Text: text, Place: d.place(at), Related: related, Help: help})
}

// failure returns the errors in the order of the text, or nil.
func (d *document) failure() error {
	if d.errors == nil {
		return nil
	}
	d.errors.Sort()
	if d.unshown == 0 {
		return d.errors
	}
	return append(d.errors, diag.Diagnostic{
		Level: diag.Error, Code: CodeInvalid, Place: diag.Place{File: d.file},
		Text: fmt.Sprintf("%d more errors are past the limit of %d shown", d.unshown, maxFindings),
	})
}
