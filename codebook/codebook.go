// Package codebook shortens messages on the wire with a table that two agents share.
//
// A codebook gives each concept, which is an ordinary symbol, some other spellings:
// its forms. A [Packer] writes whichever costs the fewest tokens, and unpacking brings
// the concept back, so validation, hashes and signatures never see a form.
// A [Handshake] finds out whether the other agent has the same table.
//
// This package links no vocabulary; its sub-package tokenizer has them.
package codebook

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// The codes of this package's diagnostics.
const (
	CodeInvalid    diag.Code = "bad-codebook"   // a table breaks a rule
	CodeTruncation diag.Code = "truncated-form" // a warning: a form is the start of its concept's id
	CodeStandardID diag.Code = "standard-id"    // a warning: a table has a standard id, but not its concepts
	CodeFormInUse  diag.Code = "form-in-use"    // a term cannot be packed, as it holds a form as a word of its own
)

// A Codebook is a valid table of concepts and their forms. It never changes.
type Codebook struct {
	id, name, digest string
	concepts         []string
	forms            map[string][]string // by concept
	conceptOf        map[string]string   // by form
	warnings         diag.List
}

// ID returns the symbol under which the table is published, or "".
func (b *Codebook) ID() string { return b.id }

// Name returns the table's name for people, or "".
func (b *Codebook) Name() string { return b.name }

// Digest identifies the concepts and their forms: "sha256:" and 16 hex digits.
func (b *Codebook) Digest() string { return b.digest }

// Concepts returns the concept ids in the table's order. A nil Codebook has none.
func (b *Codebook) Concepts() []string {
	if b == nil {
		return nil
	}
	return slices.Clone(b.concepts)
}

// Forms returns the forms of a concept in the table's order, without its id.
func (b *Codebook) Forms(concept string) []string { return slices.Clone(b.forms[concept]) }

// Warnings returns what is legal in the table but unwise.
func (b *Codebook) Warnings() diag.List { return slices.Clone(b.warnings) }

// Unpacking returns the option with which a reader of package codec takes each
// form as its concept, in messages and in drafts. For a nil Codebook it resolves nothing.
func (b *Codebook) Unpacking() codec.Option {
	if b == nil {
		return codec.Resolving(nil)
	}
	return codec.Resolving(func(word string) (string, bool) {
		concept, ok := b.conceptOf[word]
		return concept, ok
	})
}

// Unpack returns the terms of packed text. A word that is neither an atom nor a form is an error that names it.
func (b *Codebook) Unpack(text string) ([]ast.Term, error) { return codec.Parse(text, b.Unpacking()) }

// digestOf hashes forms as canonical JSON.
func digestOf(forms map[string][]string) string {
	text := []byte{'{'}
	for i, concept := range slices.Sorted(maps.Keys(forms)) {
		text = append(appendItem(text, i, concept), ":["...)
		for j, form := range forms[concept] {
			text = appendItem(text, j, form)
		}
		text = append(text, ']')
	}
	sum := sha256.Sum256(append(text, '}'))
	return "sha256:" + hex.EncodeToString(sum[:8])
}

func appendItem(dst []byte, index int, s string) []byte {
	if index > 0 {
		dst = append(dst, ',')
	}
	dst, _ = jsontext.AppendQuote(dst, s) // the decoder let only valid UTF-8 through
	return dst
}
