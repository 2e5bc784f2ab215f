package codec

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/parser"
)

// A Style is a way to write text. The zero Style writes canonical text.
type Style struct {
	// Dense shortens messages. A top-level term that is no message stays readable.
	Dense bool
	// Spell, if set, gives the word to write for each symbol, head and keyword
	// name. Keys and map entries are sorted by what it returns. This is how a
	// codebook packs.
	Spell func(symbol string) string
}

// Append appends t on one line, without a line end. After an error dst is returned as it was.
func (s Style) Append(dst []byte, t ast.Term) ([]byte, error) {
	p := newPrinter(dst, s)
	p.refuseReserved = s.Dense
	p.Dense = s.Dense && isMessage(t)
	return p.print(dst, t)
}

func isMessage(t ast.Term) bool {
	form, ok := t.(*ast.Form)
	if !ok || form == nil {
		return false
	}
	_, isAct := ast.ActNamed(form.Head)
	return isAct && hasHeader(form)
}

// AppendText appends t's canonical text.
func AppendText(dst []byte, t ast.Term) ([]byte, error) { return Style{}.Append(dst, t) }

// AppendDense appends t's dense text. It refuses a term that has a short key as
// a key or a single capital as a head, since that would read back as another.
func AppendDense(dst []byte, t ast.Term) ([]byte, error) { return Style{Dense: true}.Append(dst, t) }

// Text returns t's canonical text.
func Text(t ast.Term) (string, error) { return Style{}.text(t) }

// Dense returns t's dense text; see [AppendDense].
func Dense(t ast.Term) (string, error) { return Style{Dense: true}.text(t) }

func (s Style) text(t ast.Term) (text string, err error) {
	err = s.lend(t, func(line []byte) { text = string(line) })
	return text, err
}

// Hash returns the SHA-256 of t's canonical text, in hex.
func Hash(t ast.Term) (hash string, err error) {
	err = Style{}.lend(t, func(line []byte) {
		sum := sha256.Sum256(line)
		hash = hex.EncodeToString(sum[:])
	})
	return hash, err
}

// Check returns the error that writing t would give.
func Check(t ast.Term) error { return Style{}.lend(t, func([]byte) {}) }

// ValidName reports whether name can follow a sigil: as an agent's name, an id, a key or a variable.
func ValidName[Name ~string](name Name) bool {
	return classify("@"+string(name)) == parser.AICLLexerAGENT
}

// ValidSymbol reports whether name can be written as a symbol, and so as a head.
func ValidSymbol[Name ~string](name Name) bool {
	return classify(string(name)) == parser.AICLLexerSYMBOL
}

// Word returns text as a symbol if it can be written as one, and else as a string.
func Word(text string) ast.Atom {
	if ValidSymbol(text) {
		return ast.Sym(text)
	}
	return ast.Str(text)
}

// lend passes use t's text in a buffer that is reused afterwards.
func (s Style) lend(t ast.Term, use func(line []byte)) error {
	buffer := borrowBuffer()
	defer returnBuffer(buffer)
	line, err := s.Append((*buffer)[:0], t)
	if *buffer = line; err == nil {
		use(line)
	}
	return err
}

// Sprint returns t's canonical text for people to read. In place of a term that
// cannot be written it gives the reason, in angle brackets.
func Sprint(t ast.Term) string {
	text, err := Text(t)
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return text
}

// Equal reports whether a and b have the same canonical text. A term that has none equals no term.
func Equal(a, b ast.Term) bool {
	equal := false
	err := Style{}.lend(a, func(first []byte) {
		_ = Style{}.lend(b, func(second []byte) { equal = string(first) == string(second) })
	})
	return err == nil && equal
}
