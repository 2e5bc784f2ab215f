// Package sendinput reads what a person or a script gives aicl send.
package sendinput

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// maxBytes bounds what [Read] takes.
const maxBytes = 64 << 20

// Read returns all that input holds: whole messages in any encoding and, in
// text, drafts among them. Faults are a [diag.List], and then there are no messages.
func Read(name string, input io.Reader, warn func(diag.Diagnostic), options ...codec.Option) ([]*ast.Message, error) {
	data, err := io.ReadAll(io.LimitReader(input, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB; send it in parts", name, maxBytes>>20)
	}
	var warnings diag.List
	options = slices.Concat(options, []codec.Option{codec.Named(name), codec.OnWarning(func(d diag.Diagnostic) { warnings = append(warnings, d) })})
	reader := codec.NewReader(bytes.NewReader(data), options...)
	messages, err := wholeMessages(reader)
	if encoding := reader.Encoding(); err != nil && (encoding == codec.EncodingText || encoding == codec.EncodingDense) {
		warnings = nil
		if data, err = io.ReadAll(codec.UTF8(bytes.NewReader(data))); err == nil {
			messages, err = codec.ParseDrafts(string(data), options...)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, d := range warnings {
		warn(d)
	}
	for _, m := range messages {
		keepOwnID(m)
	}
	return messages, nil
}

// keepOwnID takes the ref in (tell #b.5 >a …) as the id, which a model's draft would have as its body.
func keepOwnID(d *ast.Message) {
	if d.ID != "" || len(d.Body) == 0 {
		return
	}
	if ref, ok := d.Body[0].(*ast.Ref); ok {
		d.ID, d.IDPos, d.Body = ref.ID, ref.Pos, d.Body[1:]
	}
}

func wholeMessages(reader *codec.Reader) (messages []*ast.Message, _ error) {
	for term, err := range reader.Terms() {
		if err != nil {
			return nil, err
		}
		m, ok := ast.AsMessage(term)
		if !ok {
			faults := validate.Check([]ast.Term{term}, validate.Options{})
			for i := range faults {
				reader.Locate(&faults[i])
			}
			return nil, faults
		}
		messages = append(messages, m)
	}
	return messages, nil
}
