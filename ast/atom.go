package ast

import "strconv"

// An Atom is a term without parts: a [*Symbol], [*Keyword], [*Var], [*Agent],
// [*Route], [*Ref], [*Reply], [*String], [*Bool], [*Null], [*Number],
// [*Quantity], [*Instant], [*Date] or [*Duration].
type Atom interface {
	Term
	// String returns the atom's canonical text. It checks nothing; the encoders do.
	String() string
	// AppendTo appends what String returns.
	AppendTo(dst []byte) []byte
}

// An ID identifies a message, without the "#". By convention it is "sender.n".
type ID string

// A Name identifies an agent, without the "@".
type Name string

// Everyone is the receiver of a broadcast.
const Everyone Name = "*"

// A Symbol is a bare word or a comparison: tokyo, coop:task, <=.
type Symbol struct {
	Pos  Pos
	Name string
}

// A Keyword is a :word that stands as a value. The keys of a form are [Fields].
type Keyword struct {
	Pos  Pos
	Name string // without the colon
}

// A Var is a variable: $t.
type Var struct {
	Pos  Pos
	Name string // without the dollar sign
}

// An Agent names a participant: @bob.
type Agent struct {
	Pos  Pos
	Name Name
}

// A Route says who sends to whom: @a>@b, or @a>* when To is [Everyone].
type Route struct {
	Pos      Pos
	From, To Name
}

// A Ref names a message or another thing by id: #a.3.
type Ref struct {
	Pos Pos
	ID  ID
}

// A Reply names the message that is answered: ^a.3.
type Reply struct {
	Pos Pos
	ID  ID
}

// A String is quoted text.
type String struct {
	Pos   Pos
	Value string
}

// A Bool is true or false.
type Bool struct {
	Pos   Pos
	Value bool
}

// A Null is the atom null.
type Null struct {
	Pos Pos
}

// AppendTo implements [Atom].
func (a *Symbol) AppendTo(dst []byte) []byte { return append(dst, a.Name...) }

// AppendTo implements [Atom].
func (a *Keyword) AppendTo(dst []byte) []byte { return append(append(dst, ':'), a.Name...) }

// AppendTo implements [Atom].
func (a *Var) AppendTo(dst []byte) []byte { return append(append(dst, '$'), a.Name...) }

// AppendTo implements [Atom].
func (a *Agent) AppendTo(dst []byte) []byte { return append(append(dst, '@'), a.Name...) }

// AppendTo implements [Atom].
func (a *Ref) AppendTo(dst []byte) []byte { return append(append(dst, '#'), a.ID...) }

// AppendTo implements [Atom].
func (a *Reply) AppendTo(dst []byte) []byte { return append(append(dst, '^'), a.ID...) }

// AppendTo implements [Atom].
func (a *String) AppendTo(dst []byte) []byte { return appendQuoted(dst, a.Value) }

// AppendTo implements [Atom].
func (a *Bool) AppendTo(dst []byte) []byte { return strconv.AppendBool(dst, a.Value) }

// AppendTo implements [Atom].
func (*Null) AppendTo(dst []byte) []byte { return append(dst, "null"...) }

// AppendTo implements [Atom].
func (a *Route) AppendTo(dst []byte) []byte {
	dst = append(append(append(dst, '@'), a.From...), '>')
	if a.To != Everyone {
		dst = append(dst, '@')
	}
	return append(dst, a.To...)
}

var shortEscapes = [...]byte{'\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '"': '"', '\\': '\\'}

func needsEscape(c byte) bool { return c < ' ' || c == '"' || c == '\\' }

func appendQuoted(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	plain := 0
	for i := range len(s) {
		c := s[i]
		if !needsEscape(c) {
			continue
		}
		dst = append(dst, s[plain:i]...)
		plain = i + 1
		if short := shortEscapes[c]; short != 0 {
			dst = append(dst, '\\', short)
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
	}
	return append(append(dst, s[plain:]...), '"')
}
