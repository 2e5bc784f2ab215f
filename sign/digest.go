package sign

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

const digestPrefix = "sha256:"

// A Digest is the SHA-256 of a message's signed text, or of a blob's bytes.
type Digest [sha256.Size]byte

// DigestOf returns the digest of m's canonical text without its :sig.
// It fails if m cannot be written as text.
func DigestOf(m *ast.Message) (Digest, error) {
	text, err := signedText(m)
	if err != nil {
		return Digest{}, err
	}
	return sha256.Sum256(text), nil
}

// ParseDigest reads what [Digest.String] writes, and no other spelling.
func ParseDigest(text string) (Digest, error) {
	var d Digest
	digits, ok := strings.CutPrefix(text, digestPrefix)
	if ok && len(digits) == hex.EncodedLen(len(d)) && digits == strings.ToLower(digits) {
		if _, err := hex.Decode(d[:], []byte(digits)); err == nil {
			return d, nil
		}
	}
	return Digest{}, fmt.Errorf("%q is not sha256: and 64 lower-case hex digits", diag.Shorten(text))
}

// String returns "sha256:" and 64 lower-case hex digits.
func (d Digest) String() string { return digestPrefix + hex.EncodeToString(d[:]) }

// Bind returns a copy of acc that names the proposal's digest, so that a
// signature made afterwards covers the terms and not only their id. An acc
// that has a :digest keeps it: its sender may have seen other terms.
func Bind(acc *ast.Message, proposal Digest) *ast.Message {
	if acc.Keys.Get(ast.KeyDigest) != nil {
		return acc
	}
	return acc.With(ast.KeyDigest, ast.Str(proposal.String()))
}
