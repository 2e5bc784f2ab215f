package codec

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// A jsonDecoder reads JSON values. A top-level array is a run of terms, read one at a time.
type jsonDecoder struct {
	scanner // holds the current value's text, and counts lines and columns
	tokens  *jsontext.Decoder
	model   modelReader
	values  tree

	markOffset int64 // where the mark is in what tokens has been given
	given      int   // bytes after the mark that tokens has been given
	failures   int   // faults that tokens could not go on from
	stopped    bool
}

// A limitError stops the reading of a value.
type limitError struct{ *fault }

func (e limitError) Error() string { return e.text }

func newJSONDecoder(input window, c *config) *jsonDecoder {
	d := &jsonDecoder{scanner: scanner{window: input, pos: ast.Pos{Line: 1, Column: 1}}}
	d.model = modelReader{resolve: c.resolve, place: func(v value) diag.Place {
		return diag.Place{Pos: v.pos, Excerpt: d.excerpt(int(v.offset))}
	}}
	d.restart()
	return d
}

// restart reads on from the scanner's offset. Repeated members and bad strings
// are checked here and not by the library, so that reading can go on after them.
func (d *jsonDecoder) restart() {
	d.forget()
	d.markOffset, d.given = 0, 0
	d.tokens = jsontext.NewDecoder(jsonFeed{d}, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// A jsonFeed passes the window's bytes on to the library.
type jsonFeed struct{ *jsonDecoder }

func (f jsonFeed) Read(p []byte) (int, error) {
	if f.given > maxModelBytes {
		return 0, limitError{tooLarge}
	}
	if f.given == len(f.held()) && !f.fill() {
		return 0, io.EOF
	}
	n := copy(p, f.held()[f.given:])
	f.given += n
	return n, nil
}

// here returns a value that stands at the given offset of the library's input.
func (d *jsonDecoder) here(inputOffset int64) value {
	d.advanceTo(min(int(inputOffset-d.markOffset), len(d.held())))
	return value{pos: d.pos, offset: int32(d.offset), size: 1}
}

// startValue lets go of what came before the next top-level value.
func (d *jsonDecoder) startValue() {
	d.here(d.tokens.InputOffset())
	d.markOffset, d.given, d.values = d.markOffset+int64(d.offset), d.given-d.offset, d.values[:0]
	d.forget()
}

func (d *jsonDecoder) decode() (ast.Term, findings, error) {
	for !d.stopped {
		d.startValue()
		var err error
		inRun := d.tokens.StackDepth() > 0
		if kind := d.tokens.PeekKind(); kind == ']' || (kind == '[' && !inRun) {
			_, err = d.tokens.ReadToken()
		} else if err = d.value("", 0); err == nil {
			term, found := d.model.read(d.values)
			return term, found, nil
		}
		switch {
		case d.err != nil && err != nil:
			return nil, findings{}, d.err
		case errors.Is(err, io.EOF):
			return nil, findings{}, io.EOF
		case err != nil && !inRun && d.skipFence():
		case err != nil:
			return nil, d.recover(err, inRun), nil
		}
	}
	return nil, findings{}, io.EOF
}

// value appends the tree of the next value.
func (d *jsonDecoder) value(name string, depth int) error {
	if len(d.values) == maxModelValues {
		return limitError{tooManyTokens}
	}
	kind := d.tokens.PeekKind()
	if kind != '[' && kind != '{' {
		v, err := d.scalar()
		if v.name = name; err == nil {
			d.values = append(d.values, v)
		}
		return err
	}
	if depth == maxModelDepth {
		return limitError{tooDeep}
	}
	if _, err := d.tokens.ReadToken(); err != nil {
		return err
	}
	v, index := d.here(d.tokens.InputOffset()-1), len(d.values)
	if v.name, v.kind = name, valueArray; kind == '{' {
		v.kind = valueObject
	}
	d.values = append(d.values, v)
	for count, next := 0, d.tokens.PeekKind(); next != ']' && next != '}'; count, next = count+1, d.tokens.PeekKind() {
		if count == MaxTermTokens {
			return limitError{tooManyTokens}
		}
		var key value
		var err error
		if v.kind == valueObject {
			key, err = d.scalar()
		}
		if err == nil {
			err = d.value(key.text, depth+1)
		}
		if err != nil {
			return err
		}
	}
	d.values[index].size = int32(len(d.values) - index)
	_, err := d.tokens.ReadToken()
	return err
}

func (d *jsonDecoder) scalar() (value, error) {
	raw, err := d.tokens.ReadValue()
	if err != nil {
		return value{}, err
	}
	v := d.here(d.tokens.InputOffset() - int64(len(raw)))
	switch raw[0] {
	case 'n':
		v.kind = valueNull
	case 't', 'f':
		v.kind, v.text = valueBool, string(raw)
	case '"':
		text := []byte(raw[1 : len(raw)-1])
		if bytes.IndexByte(text, '\\') >= 0 || !utf8.Valid(text) {
			if text, err = jsontext.AppendUnquote(nil, raw); err != nil && utf8.Valid(raw) {
				d.model.report(v, loneSurrogate)
			} else if err != nil {
				d.model.report(v, explainWord(string(raw)))
			}
		}
		v.kind, v.text = valueString, string(text)
	default:
		v.kind, v.text = valueNumber, string(raw)
	}
	return v, nil
}

// skipFence passes a Markdown fence's line, if that is what stands in the place of a value.
func (d *jsonDecoder) skipFence() bool {
	const fence = "```"
	rest := bytes.TrimLeft(d.held()[d.offset:], " \t\r\n")
	start := len(d.held()) - len(rest)
	if len(d.values) > 0 || !d.has(start+len(fence)) || !bytes.HasPrefix(d.held()[start:], []byte(fence)) {
		return false
	}
	d.advanceTo(start)
	d.skipLine()
	d.restart()
	return true
}

// recover reports err. Between top-level values reading goes on at the next line
// that opens one; inside a top-level array there is no such place.
func (d *jsonDecoder) recover(err error, inRun bool) findings {
	at, problem := d.explain(err)
	d.model.report(at, problem)
	found := d.model.findings
	d.model.findings = findings{}
	if d.failures++; inRun || d.failures == MaxErrors {
		d.stopped = true
		return found
	}
	if len(d.values) > 0 && problem.code != CodeLimit {
		d.offset, d.pos = int(d.values[0].offset), d.values[0].pos
	}
	line := d.pos.Line
	d.skipUntil(func(c byte, startsLine bool) bool { return startsLine && d.pos.Line > line && (c == '{' || c == '[') })
	d.restart()
	return found
}

func (d *jsonDecoder) explain(err error) (value, *fault) {
	start := d.here(d.tokens.InputOffset())
	if len(d.values) > 0 {
		start = d.values[0]
	}
	if limit, ok := errors.AsType[limitError](err); ok {
		return start, limit.fault
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || syntax.Err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		return start, &fault{CodeIncomplete, "the JSON ends in the middle of a value", "it was cut off; get the rest"}
	}
	at, mend := d.here(syntax.ByteOffset), "JSON has double quotes, a comma between values and none after the last, and no comments"
	if rest := d.held()[at.offset:]; len(rest) > 0 && strings.IndexByte("(;", rest[0]) >= 0 {
		mend = "if this is AICL text, name the file .aicl or read it with --from text"
	}
	return at, &fault{CodeSyntax, "this is not JSON: " + syntax.Err.Error(), mend}
}
