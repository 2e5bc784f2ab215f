package sign

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A PublicKey verifies one agent's signatures.
type PublicKey [ed25519.PublicKeySize]byte

// ParsePublicKey reads what [PublicKey.String] writes. Its error never quotes text.
func ParsePublicKey(text string) (PublicKey, error) {
	var key PublicKey
	if err := decode(key[:], text); err != nil {
		return PublicKey{}, fmt.Errorf("not a public key: %w", err)
	}
	return key, nil
}

// String returns the key as it stands in a keys file.
func (k PublicKey) String() string { return encode(k[:]) }

// A PrivateKey signs messages. Only [PrivateKey.Reveal] gives the secret away:
// printing, logging or marshalling a key does not. The zero PrivateKey signs nothing.
type PrivateKey struct {
	// A function, because reflection cannot look inside one.
	secret func() ed25519.PrivateKey
}

// GenerateKey returns a new random key.
func GenerateKey() PrivateKey {
	var seed [ed25519.SeedSize]byte
	_, _ = rand.Read(seed[:]) // documented never to fail
	return keyFromSeed(seed)
}

// ParsePrivateKey reads what [PrivateKey.Reveal] writes. Its error never quotes text.
func ParsePrivateKey(text string) (PrivateKey, error) {
	var seed [ed25519.SeedSize]byte
	if err := decode(seed[:], text); err != nil {
		return PrivateKey{}, fmt.Errorf("not a private key: %w", err)
	}
	return keyFromSeed(seed), nil
}

func keyFromSeed(seed [ed25519.SeedSize]byte) PrivateKey {
	key := ed25519.NewKeyFromSeed(seed[:])
	return PrivateKey{secret: func() ed25519.PrivateKey { return key }}
}

// IsZero reports whether k is the zero PrivateKey.
func (k PrivateKey) IsZero() bool { return k.secret == nil }

// Public returns the key that verifies k's signatures.
func (k PrivateKey) Public() PublicKey {
	if k.IsZero() {
		return PublicKey{}
	}
	return PublicKey(k.secret()[ed25519.SeedSize:])
}

// Reveal returns the secret as it stands in a key file.
func (k PrivateKey) Reveal() string {
	if k.IsZero() {
		return ""
	}
	return encode(k.secret().Seed())
}

// String names the key by its public half.
func (k PrivateKey) String() string { return "private key for " + k.Public().String() }

func encode(data []byte) string { return base64.RawURLEncoding.EncodeToString(data) }

// decode fills dst from the one spelling that encode gives.
func decode(dst []byte, text string) error {
	want := base64.RawURLEncoding.EncodedLen(len(dst))
	switch {
	case strings.ContainsAny(text, "+/="):
		return errors.New("it is in standard base64; write - for +, _ for /, and no = at the end")
	case utf8.RuneCountInString(text) != want:
		return fmt.Errorf("it has %d characters, not the %d of base64url", utf8.RuneCountInString(text), want)
	}
	data, err := base64.RawURLEncoding.Strict().DecodeString(text)
	if err != nil || len(data) != len(dst) {
		return errors.New("it is not base64url in its one canonical spelling")
	}
	copy(dst, data)
	return nil
}
