// Package toolresult turns what a tool returned into a term.
package toolresult

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
)

// MaxInlineBytes is the most text that a result has in its message. More is stored as a blob.
const MaxInlineBytes = 64 << 10

const (
	mediaJSON = "application/json"
	mediaText = "text/plain"
)

// Blobs keeps bytes; every bus does.
type Blobs interface {
	PutBlob(ctx context.Context, r io.Reader) (bus.BlobInfo, error)
}

// A Result is how a call of a tool ended.
type Result struct {
	Value  ast.Term // nil if the tool returned nothing, or failed
	Failed bool     // the tool said so itself
	Reason string   // the text of a failure
}

// content is an item of a result's content, as far as it matters here.
type content struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Data     string `json:"data"`
	Blob     string `json:"blob"`
	MIME     string `json:"mimeType"`
	Resource *content
}

// Read reads the JSON of the result of an MCP tools/call. Its value is the
// structured content, or else the content: one item as itself, several as a
// list. Binary content is a blob, and so is what is too large or cannot be a
// term. The only errors are those of blobs.
func Read(ctx context.Context, blobs Blobs, raw []byte) (Result, error) {
	var wire struct {
		Content    []jsontext.Value `json:"content"`
		Structured jsontext.Value   `json:"structuredContent"`
		IsError    bool             `json:"isError"`
	}
	whole := func() (Result, error) {
		blob, err := Blob(ctx, blobs, raw, mediaJSON)
		return Result{Value: blob}, err
	}
	if json.Unmarshal(raw, &wire, jsontext.AllowInvalidUTF8(true)) != nil {
		return whole()
	}
	items := make([]content, len(wire.Content))
	for i, item := range wire.Content {
		if json.Unmarshal(item, &items[i], jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true)) != nil {
			items[i] = content{}
		}
	}
	if wire.IsError {
		var lines []string
		for _, item := range items {
			if item.Type == "text" {
				lines = append(lines, item.Text)
			}
		}
		return Result{Failed: true, Reason: strings.Join(lines, "\n")}, nil
	}
	if len(wire.Structured) > 0 && wire.Structured.Kind() != 'n' {
		value, err := object(ctx, blobs, wire.Structured)
		return Result{Value: value}, err
	}
	values := make([]ast.Term, len(items))
	for i, item := range items {
		var err error
		if values[i], err = item.term(ctx, blobs, wire.Content[i]); err != nil {
			return Result{}, err
		}
	}
	switch list := ast.NewList(values...); {
	case len(values) == 0:
		return Result{}, nil
	case len(values) == 1:
		return Result{Value: values[0]}, nil
	case fits(list):
		return Result{Value: list}, nil
	}
	return whole()
}

func (c content) term(ctx context.Context, blobs Blobs, raw []byte) (ast.Term, error) {
	if c.Type == "text" {
		if len(c.Text) <= MaxInlineBytes {
			if term := Text(c.Text); fits(term) {
				return term, nil
			}
		}
		return Blob(ctx, blobs, []byte(c.Text), mediaText)
	}
	if c.Resource != nil {
		c.Data, c.MIME = c.Resource.Blob, c.Resource.MIME
	}
	if data, err := base64.StdEncoding.DecodeString(c.Data); err == nil && len(data) > 0 {
		return Blob(ctx, blobs, data, c.MIME)
	}
	return object(ctx, blobs, raw)
}

func object(ctx context.Context, blobs Blobs, raw []byte) (ast.Term, error) {
	if len(raw) <= MaxInlineBytes {
		if term, err := codec.ParsePlainJSON(raw); err == nil && fits(term) {
			return term, nil
		}
	}
	return Blob(ctx, blobs, raw, mediaJSON)
}

// Text returns a tool's text as a term if it is a JSON object or array, and else as a string.
func Text(text string) ast.Term {
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		if term, err := codec.ParsePlainJSON([]byte(text)); err == nil && codec.Check(ast.NewList(term)) == nil {
			return term
		}
	}
	return ast.Str(text)
}

// fits reports whether t can stand in a message, or in the report of one that came late.
func fits(t ast.Term) bool {
	text, err := codec.Text(ast.NewList(ast.NewList(ast.NewList(t))))
	return err == nil && len(text) <= MaxInlineBytes
}

// Blob stores data, and returns the term that names it.
func Blob(ctx context.Context, blobs Blobs, data []byte, media string) (ast.Term, error) {
	info, err := blobs.PutBlob(ctx, bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("cannot store a blob: %w", err)
	}
	blob := ast.NewForm("blob", ast.Sym(string(info.Hash))).With("bytes", ast.Int(info.Size))
	if media != "" && len(media) <= bus.MaxNameBytes {
		blob = blob.With("media", ast.Str(media))
	}
	return blob, nil
}
