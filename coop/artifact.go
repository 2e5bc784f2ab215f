package coop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/media"
	"github.com/aicl-go/aicl/sign"
)

// MaxInlineBytes is the most content that an artifact carries in its message.
// More is stored as a blob.
const MaxInlineBytes = 16 << 10

// An Artifact is what a task made:
// (coop:artifact ID :type T :task ID [:content "…"] [:data (blob …)] [:uri "…"] [:mime "…"] [:hash "sha256:…"] [:value V]).
//
// A specialist sets Content, Data or Value, and may leave ID, Task and Type to the runtime.
type Artifact struct {
	ID      string
	Type    string // such as text, image or code
	Task    TaskID
	Content string
	Data    *BlobInfo // bytes on the bus, in place of Content
	URI     string    // a hint for people; the runtime never opens it
	MIME    string
	Hash    BlobHash // of the bytes, if the sender gave one
	Value   ast.Term // the result as data; without other content, its text is that too
}

// Form returns a as a term.
func (a Artifact) Form() *ast.Form {
	f := ast.NewForm(headArtifact, codec.Word(a.ID)).With("type", codec.Word(a.Type)).With("task", codec.Word(string(a.Task)))
	switch {
	case a.Data != nil:
		f = f.With("data", served.BlobForm(*a.Data, a.MIME))
	case a.HasBytes():
		f = f.With("content", ast.Str(a.Content))
	}
	for _, key := range [...][2]string{{ast.KeyURI, a.URI}, {"mime", a.MIME}, {"hash", string(a.Hash)}} {
		if key[1] != "" {
			f = f.With(key[0], ast.Str(key[1]))
		}
	}
	if a.Value != nil {
		f = f.With("value", a.Value)
	}
	return f
}

// ParseArtifact reads a coop:artifact form, and ignores keys that it does not
// know. Its error is a [diag.List] of all faults.
func ParseArtifact(t ast.Term) (Artifact, error) {
	var form struct {
		_                struct{} `aicl:"coop:artifact,head"`
		ID               ast.Atom `aicl:",arg"`
		Type, Task, Hash ast.Atom `aicl:",optional"`
		Content, Value   ast.Term `aicl:",optional"`
		URI, MIME        string   `aicl:",optional"`
		Data             *struct {
			_     struct{}   `aicl:"blob,head"`
			Hash  BlobHash   `aicl:",arg,symbol"`
			Bytes ast.Number `aicl:",optional"`
			Media string     `aicl:",optional"`
		} `aicl:",optional"`
	}
	err := tolerantly.Unmarshal(t, &form)
	word := func(atom ast.Atom) string {
		if atom == nil {
			return ""
		}
		return plainText(atom)
	}
	a := Artifact{ID: word(form.ID), Type: word(form.Type), Task: TaskID(word(form.Task)), URI: form.URI, MIME: form.MIME, Hash: BlobHash(word(form.Hash)), Value: form.Value}
	if content, ok := form.Content.(*ast.String); ok {
		a.Content = content.Value
	} else if form.Content != nil {
		faults, _ := errors.AsType[diag.List](err)
		err = slices.Concat(faults, shapeFault(form.Content, ":content is a string, not "+diag.Shorten(form.Content.String()), ""))
	}
	if blob := form.Data; blob != nil {
		size, _ := blob.Bytes.Int64()
		a.Data, a.MIME = &BlobInfo{Hash: blob.Hash, Size: size}, cmp.Or(a.MIME, blob.Media)
	}
	return a, err
}

// UnmarshalAICL is [ParseArtifact] for [codec.Unmarshal].
func (a *Artifact) UnmarshalAICL(t ast.Term) (err error) {
	*a, err = ParseArtifact(t)
	return err
}

// MarshalAICL is [Artifact.Form] for [codec.Marshal].
func (a Artifact) MarshalAICL() (ast.Term, error) { return a.Form(), nil }

// HasBytes reports whether a can be opened: it is not a URI alone.
func (a Artifact) HasBytes() bool { return a.Data != nil || a.Content != "" || a.URI == "" }

// Open returns the artifact's bytes, from its message or from bus. If they do
// not have their hash, reading ends with [ErrCorrupt].
func (a Artifact) Open(ctx context.Context, bus Bus) (bytes io.ReadCloser, err error) {
	switch {
	case !a.HasBytes():
		return nil, fmt.Errorf("artifact %s has only a URI, which is never opened: %w", a.ID, ErrNotFound)
	case a.Data == nil && a.Content == "" && a.Value != nil && a.MIME == media.JSON:
		text, err := codec.PlainJSON(a.Value)
		return io.NopCloser(strings.NewReader(string(text) + "\n")), err
	case a.Data == nil:
		bytes = io.NopCloser(strings.NewReader(a.Content))
	default:
		if bytes, err = bus.GetBlob(ctx, a.Data.Hash); err != nil {
			return nil, fmt.Errorf("artifact %s: %w", a.ID, err)
		}
	}
	if a.Hash.Check() == nil {
		bytes = a.Hash.Verify(bytes)
	}
	return bytes, nil
}

// finished returns a as it travels in the done of task.
func (a Artifact) finished(ctx context.Context, bus Bus, task TaskID) (Artifact, error) {
	a.Task = task
	if a.ID == "" {
		a.ID = string(task) + "-out"
	}
	if a.Value != nil && a.Content == "" && a.Data == nil && a.URI == "" {
		a.Content = plainText(a.Value)
	}
	if a.Type == "" {
		if a.Type = "text"; a.Data != nil {
			a.Type = "file"
		}
	}
	if a.Data == nil && a.Hash != "" { // a hash that a model made up must not spoil good content
		sum := sha256.New()
		sum.Write([]byte(a.Content))
		a.Hash = BlobHash(sign.Digest(sum.Sum(nil)).String())
	}
	if a.Data == nil && (len(a.Content) > MaxInlineBytes || !utf8.ValidString(a.Content)) {
		info, err := bus.PutBlob(ctx, strings.NewReader(a.Content))
		if err != nil {
			return a, fmt.Errorf("cannot store the artifact: %w", err)
		}
		a.Data, a.Content = &info, ""
	}
	return a, nil
}
