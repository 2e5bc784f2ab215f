package sign

import (
	"crypto/ed25519"
	"errors"
	"fmt"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

const algorithm = "ed25519"

// The ways in which verification fails. Test for them with [errors.Is].
var (
	ErrNoKey    = errors.New("the sender has no key")
	ErrUnsigned = errors.New("the message is not signed")
	ErrInvalid  = errors.New("the signature is wrong")
)

// Sign returns a copy of m whose :sig is k's signature, in place of any that it had.
// It fails if m cannot be written as text.
func (k PrivateKey) Sign(m *ast.Message) (*ast.Message, error) {
	if k.IsZero() {
		return nil, errors.New("cannot sign without a private key")
	}
	text, err := signedText(m)
	if err != nil {
		return nil, err
	}
	signature := encode(ed25519.Sign(k.secret(), text))
	return m.With(ast.KeySig, ast.NewForm(algorithm, ast.Str(signature))), nil
}

// Verify returns nil if m carries k's signature, else [ErrUnsigned] or [ErrInvalid].
func (k PublicKey) Verify(m *ast.Message) error {
	sig := m.Keys.Get(ast.KeySig)
	if sig == nil {
		return ErrUnsigned
	}
	spelt, ok := signatureIn(sig)
	if !ok {
		return fmt.Errorf(`%w: :sig is not (%s "…")`, ErrInvalid, algorithm)
	}
	var signature [ed25519.SignatureSize]byte
	if err := decode(signature[:], spelt); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	text, err := signedText(m)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if !ed25519.Verify(k[:], text, signature[:]) {
		return fmt.Errorf("%w: the message was changed after signing, or signed with another key", ErrInvalid)
	}
	return nil
}

// signatureIn accepts the bare form only: the signature does not cover :sig, so
// anything else in there could be changed at will.
func signatureIn(sig ast.Term) (string, bool) {
	f, ok := ast.AsForm(sig, algorithm)
	if !ok || len(f.Args) != 1 || len(f.Keys) > 0 || f.Conf != nil {
		return "", false
	}
	text, ok := f.Args[0].(*ast.String)
	if !ok {
		return "", false
	}
	return text.Value, true
}

func signedText(m *ast.Message) ([]byte, error) {
	const usualLength = 256
	form := m.Form()
	if form.Keys.Get(ast.KeySig) != nil {
		form.Keys = form.Keys.Without(ast.KeySig)
	}
	return codec.AppendText(make([]byte, 0, usualLength), form)
}
