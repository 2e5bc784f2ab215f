package codebook

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/diag"
)

const shapeHelp = `a codebook is like {"name": "cities", "concepts": {"tokyo": ["Tokyo", "東京"]}}`

// A decoder fills a document from its JSON. It reads on past a value of the wrong
// kind; after a fault of syntax, which it keeps, its methods do nothing.
type decoder struct {
	*document
	json *jsontext.Decoder
	err  error
}

func (d *document) decode() {
	// Names given twice are let through, to be reported with both places.
	in := decoder{document: d, json: jsontext.NewDecoder(bytes.NewBuffer(d.text), jsontext.AllowDuplicateNames(true))}
	in.table()
	if in.err != nil {
		in.refuseSyntax()
	} else if len(bytes.TrimSpace(d.text[in.json.InputOffset():])) > 0 {
		d.refuse(in.next(), "more text follows the codebook's JSON object", "a file holds one codebook")
	}
}

func (in *decoder) refuseSyntax() {
	if errors.Is(in.err, io.EOF) {
		in.refuse(in.last, "the codebook is empty", shapeHelp)
		return
	}
	at, cause := in.last, in.err
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](in.err); ok {
		at, cause = in.advance(int(syntax.ByteOffset)), syntax.Err
	}
	in.refuse(at, "the codebook is not JSON: "+diag.Printable(cause.Error()), "JSON is UTF-8, with straight double quotes, no comments and no comma after a last item")
}

func (in *decoder) table() {
	start := in.next()
	if !in.open('{', "the codebook is not a JSON object") {
		return
	}
	seen := map[string]word{}
	for in.more('}') {
		member := in.word()
		read := in.readerOf(member.text)
		if read == nil {
			in.skip()
			continue
		}
		if first, again := seen[member.text]; again {
			in.refuse(member.spot, fmt.Sprintf("the member %v is given twice", member), "keep one", in.note(first.spot, "first given here"))
		}
		seen[member.text] = member
		read()
	}
	if _, found := seen["concepts"]; !found && in.err == nil {
		in.refuse(start, "the codebook has no member `concepts`", shapeHelp)
	}
}

// readerOf returns what reads the member's value, or nil if the member is to be ignored.
func (in *decoder) readerOf(member string) func() {
	switch member {
	case "id":
		return in.readID
	case "name":
		return in.readName
	case "concepts":
		return in.readConcepts
	}
	return nil
}

func (in *decoder) readID() {
	if in.json.PeekKind() == 'n' {
		in.skip()
	} else if in.expect('"', "the codebook's `id` is not a string") {
		in.id = in.word()
	}
}

func (in *decoder) readName() {
	if in.json.PeekKind() == '"' {
		in.name = in.word().text
	} else {
		in.skip()
	}
}

func (in *decoder) readConcepts() {
	if !in.open('{', "`concepts` is not an object") {
		return
	}
	for in.more('}') {
		e := entry{concept: in.word()}
		if in.err != nil {
			return
		}
		e.forms = in.readForms(e.concept)
		in.entries = append(in.entries, e)
	}
}

func (in *decoder) readForms(concept word) (forms []word) {
	if !in.open('[', "the forms of "+concept.String()+" are not an array") {
		return nil
	}
	notString := "a form of " + concept.String() + " is not a string"
	for in.more(']') {
		if !in.expect('"', notString) {
			continue
		}
		if form := in.word(); in.err == nil {
			forms = append(forms, form)
		}
	}
	return forms
}

// next returns where the next token starts.
func (in *decoder) next() spot {
	rest := bytes.TrimLeft(in.text[in.json.InputOffset():], " \t\n")
	if len(rest) > 0 && (rest[0] == ',' || rest[0] == ':') {
		rest = bytes.TrimLeft(rest[1:], " \t\n")
	}
	return in.advance(len(in.text) - len(rest))
}

func (in *decoder) word() word {
	at := in.next()
	return word{in.token().String(), at}
}

func (in *decoder) token() (token jsontext.Token) {
	if in.err == nil {
		token, in.err = in.json.ReadToken()
	}
	return token
}

func (in *decoder) skip() {
	if in.err == nil {
		in.err = in.json.SkipValue()
	}
}

// expect reports whether the next value is of the kind. If not, it is refused and skipped.
func (in *decoder) expect(kind jsontext.Kind, complaint string) bool {
	if in.err == nil && in.json.PeekKind() == kind {
		return true
	}
	at := in.next()
	if in.skip(); in.err == nil {
		in.refuse(at, complaint, shapeHelp)
	}
	return false
}

// open is expect for an object or an array, which it enters.
func (in *decoder) open(kind jsontext.Kind, complaint string) bool {
	if !in.expect(kind, complaint) {
		return false
	}
	in.token()
	return true
}

// more reports whether an item comes before end, and otherwise reads that.
func (in *decoder) more(end jsontext.Kind) bool {
	if kind := in.json.PeekKind(); in.err == nil && kind != end && kind != 0 {
		return true
	}
	in.token()
	return false
}
