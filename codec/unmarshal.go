package codec

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// CodeShape is the code of a term that does not fit the Go value that it is read into.
const CodeShape diag.Code = "shape"

// An Unmarshaler reads itself from a term. An error that is no [diag.List] is given the term's position.
type Unmarshaler interface {
	UnmarshalAICL(ast.Term) error
}

var (
	unmarshalerType     = reflect.TypeFor[Unmarshaler]()
	textUnmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()
	termType            = reflect.TypeFor[ast.Term]()
)

// Unmarshal reads t into the value that v points to, by the rules of [Marshal].
//
// A string is read from a string, a symbol or free text. A struct without a head is
// read from a map, also of bindings such as {$x 1}, or from the keys of any form.
// A key that is missing and not optional is a fault, and so is an unknown one.
//
// If t does not fit, the error is a [diag.List] of all faults, each with its
// position, and v holds whatever did fit. Any other error is in v's type.
func Unmarshal(t ast.Term, v any) error { return UnmarshalOptions{}.Unmarshal(t, v) }

// UnmarshalOptions vary [Unmarshal].
type UnmarshalOptions struct {
	AllowUnknown bool      // pass over keys that a struct lacks
	Code         diag.Code // of the faults; if empty, [CodeShape]
}

// Unmarshal is [Unmarshal] with these options.
func (o UnmarshalOptions) Unmarshal(t ast.Term, v any) error {
	target := reflect.ValueOf(v)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("codec: Unmarshal needs a pointer that is not nil, and got %T", v)
	}
	u := &unmarshaller{UnmarshalOptions: o}
	u.value(slot{}, t, target.Elem())
	if u.misuse != nil {
		return u.misuse
	}
	return u.faults.Err()
}

type unmarshaller struct {
	UnmarshalOptions
	faults diag.List
	misuse error
}

// A slot is the place of a term within the one that is read.
type slot struct {
	path  string // such as :tasks[2].name; empty for the whole
	depth int
	tagOptions
}

func (s slot) String() string { return cmp.Or(diag.Shorten(s.path), "the term") }

func (s slot) inside(step string, o tagOptions) slot { return slot{s.path + step, s.depth + 1, o} }

func (s slot) member(name string, o tagOptions) slot {
	if s.path != "" {
		name = "." + name
	}
	return s.inside(name, o)
}

func (u *unmarshaller) fault(pos ast.Pos, help, format string, args ...any) {
	if len(u.faults) < MaxErrors {
		u.faults = append(u.faults, (&fault{cmp.Or(u.Code, CodeShape), fmt.Sprintf(format, args...), help}).at(pos))
	}
}

func (u *unmarshaller) wrong(s slot, t ast.Term, want, help string) {
	if len(u.faults) < MaxErrors {
		u.fault(t.Position(), cmp.Or(s.help, help), "%s is %s, not %s", s, want, diag.Shorten(t.String()))
	}
}

func (u *unmarshaller) adopt(s slot, t ast.Term, err error) {
	if list, ok := errors.AsType[diag.List](err); ok {
		u.faults = append(u.faults, list[:min(len(list), MaxErrors-len(u.faults))]...)
	} else if err != nil {
		u.fault(t.Position(), s.help, "%s: %s", s, err)
	}
}

var termClasses = map[reflect.Type]string{
	reflect.TypeFor[*ast.Form](): "a form in ( )", reflect.TypeFor[*ast.List](): "a list in [ ]", reflect.TypeFor[*ast.Map](): "a map in { }",
	reflect.TypeFor[*ast.Symbol](): "a symbol", reflect.TypeFor[*ast.Keyword](): "a keyword", reflect.TypeFor[*ast.Var](): "a variable",
	reflect.TypeFor[*ast.Agent](): "an agent, such as @bob", reflect.TypeFor[*ast.Route](): "a route", reflect.TypeFor[*ast.Ref](): "an id, such as #a.1",
	reflect.TypeFor[*ast.Reply](): "a reply", reflect.TypeFor[*ast.String](): "a string", reflect.TypeFor[*ast.Bool](): "true or false",
	reflect.TypeFor[*ast.Null](): "null", reflect.TypeFor[*ast.Number](): "a number", reflect.TypeFor[*ast.Quantity](): "a quantity",
	reflect.TypeFor[*ast.Instant](): "an instant", reflect.TypeFor[*ast.Date](): "a date", reflect.TypeFor[*ast.Duration](): "a duration",
	reflect.TypeFor[ast.Atom](): "a single word or value",
}

// expect returns t as a T, or reports that it is none.
func expect[T ast.Term](u *unmarshaller, s slot, t ast.Term, help string) (T, bool) {
	typed, ok := t.(T)
	if !ok {
		u.wrong(s, t, termClasses[reflect.TypeFor[T]()], help)
	}
	return typed, ok
}

func (u *unmarshaller) value(s slot, t ast.Term, target reflect.Value) {
	_, isNull := t.(*ast.Null)
	switch given, kind := reflect.ValueOf(t), target.Kind(); {
	case ast.IsNil(t):
		u.fault(ast.Pos{}, s.help, "%s is missing", s)
	case s.depth > MaxDepth:
		u.fault(t.Position(), tooDeep.help, "%s", tooDeep.text)
	case kind == reflect.Interface && storedAsTerm(t, target): // the next case would compare all of the interface's methods
	case given.Type().AssignableTo(target.Type()):
		target.Set(given)
	case given.Type() == target.Addr().Type():
		target.Set(given.Elem())
	case isNull && s.optional:
		target.SetZero()
	case termClasses[target.Type()] != "" || termClasses[target.Addr().Type()] != "":
		u.wrong(s, t, cmp.Or(termClasses[target.Type()], termClasses[target.Addr().Type()]), "")
	case isNull && kind == reflect.Pointer:
		target.SetZero()
	case kind == reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		u.value(s, t, target.Elem())
	case !u.known(s, t, target):
		u.byKind(s, t, target)
	}
}

// storedAsTerm puts t in a target that is an [ast.Term], or an [ast.Atom] if t is one, and reports whether it did.
func storedAsTerm(t ast.Term, target reflect.Value) (ok bool) {
	switch p := target.Addr().Interface().(type) {
	case *ast.Term:
		*p, ok = t, true
	case *ast.Atom:
		if atom, isAtom := t.(ast.Atom); isAtom {
			*p, ok = atom, true
		}
	}
	return ok
}

// known reads the types that have a term of their own, and reports whether target is of one.
func (u *unmarshaller) known(s slot, t ast.Term, target reflect.Value) bool {
	switch p := target.Addr().Interface().(type) {
	case Unmarshaler:
		u.adopt(s, t, p.UnmarshalAICL(t))
	case *ast.Message:
		if m, ok := ast.AsMessage(t); ok {
			*p = *m
		} else {
			u.wrong(s, t, "a message", "")
		}
	case *ast.Name:
		if text, ok := ast.AsText(t); ok {
			*p = ast.Name(text)
		} else if agent, ok := expect[*ast.Agent](u, s, t, ""); ok {
			*p = agent.Name
		}
	case *ast.ID:
		if text, ok := ast.AsText(t); ok {
			*p = ast.ID(text)
		} else if id, ok := ast.AsRef(t); ok {
			*p = id
		} else if ref, ok := expect[*ast.Ref](u, s, t, ""); ok {
			*p = ref.ID
		}
	case *time.Time:
		if instant, ok := expect[*ast.Instant](u, s, t, "write it like 2026-11-05T09:00Z, without quotes"); ok {
			*p = instant.Time
		}
	case *time.Duration:
		*p = u.duration(s, t)
	case *big.Int:
		if n := u.amount(s, t); n != nil && n.IsInt() {
			p.Set(n.BigInt())
		} else if n != nil {
			u.wrong(s, t, "a whole number", "")
		}
	case encoding.TextUnmarshaler:
		if text, ok := u.text(s, t); ok {
			u.adopt(s, t, p.UnmarshalText([]byte(text)))
		}
	default:
		return false
	}
	return true
}

func (u *unmarshaller) byKind(s slot, t ast.Term, target reflect.Value) {
	switch kind := target.Kind(); {
	case kind == reflect.Bool:
		if b, ok := expect[*ast.Bool](u, s, t, ""); ok {
			target.SetBool(b.Value)
		}
	case kind == reflect.String:
		if text, ok := u.text(s, t); ok {
			target.SetString(text)
		}
	case target.CanInt() || target.CanUint() || target.CanFloat():
		u.number(s, t, target)
	case kind == reflect.Slice || kind == reflect.Array:
		if list, ok := expect[*ast.List](u, s, t, ""); ok {
			u.items(s, list, target)
		}
	case kind == reflect.Map && target.Type().Key().Kind() == reflect.String:
		if m, ok := expect[*ast.Map](u, s, t, ""); ok {
			u.mapping(s, m, target)
		}
	case kind == reflect.Struct:
		u.structure(s, t, target)
	default:
		u.misuse = fmt.Errorf("codec: a %s cannot be read from a term", target.Type())
	}
}

func (u *unmarshaller) text(s slot, t ast.Term) (string, bool) {
	if s.symbol {
		if symbol, ok := expect[*ast.Symbol](u, s, t, "write a bare word that starts with a letter"); ok {
			return symbol.Name, true
		}
		return "", false
	}
	text, ok := ast.AsText(t)
	if !ok {
		_, text, ok = ast.AsNL(t)
	}
	if !ok {
		u.wrong(s, t, "a string", "put it in double quotes")
	} else if s.nonEmpty && text == "" {
		u.fault(t.Position(), s.help, "%s is empty", s)
	}
	return text, ok
}

func (u *unmarshaller) duration(s slot, t ast.Term) time.Duration {
	duration, ok := expect[*ast.Duration](u, s, t, "write PT30S for 30 seconds, PT5M for 5 minutes")
	if !ok {
		return 0
	}
	length, fixed := duration.Length()
	if !fixed {
		u.fault(duration.Pos, "minutes come after T, as in PT5M", "%s cannot be in months or years, whose length varies", s)
	} else if s.positive && length <= 0 {
		u.wrong(s, t, "a duration above zero", "")
	}
	return length
}

// amount returns the number that t is, or has in the slot's unit, or nil after a fault.
func (u *unmarshaller) amount(s slot, t ast.Term) (n *ast.Number) {
	if s.unit == "" {
		n, _ = expect[*ast.Number](u, s, t, "")
	} else if q, ok := t.(*ast.Quantity); ok && q.Unit == s.unit {
		n = &q.Amount
	} else {
		u.wrong(s, t, "a quantity in "+s.unit, "write it like 5"+s.unit)
	}
	if n != nil && s.positive && n.Float64() <= 0 {
		u.wrong(s, t, "a number above zero", "")
		return nil
	}
	return n
}

func (u *unmarshaller) number(s slot, t ast.Term, target reflect.Value) {
	n := u.amount(s, t)
	if n == nil {
		return
	}
	switch whole, f := n.BigInt(), n.Float64(); {
	case target.CanFloat() && !math.IsInf(f, 0) && !target.OverflowFloat(f):
		target.SetFloat(f)
	case whole == nil && !target.CanFloat():
		u.wrong(s, t, "a whole number", "")
	case target.CanInt() && whole.IsInt64() && !target.OverflowInt(whole.Int64()):
		target.SetInt(whole.Int64())
	case target.CanUint() && whole.IsUint64() && !target.OverflowUint(whole.Uint64()):
		target.SetUint(whole.Uint64())
	default:
		u.wrong(s, t, "a number that fits "+target.Kind().String(), "")
	}
}

func (u *unmarshaller) items(s slot, list *ast.List, target reflect.Value) {
	count := len(list.Items)
	if s.nonEmpty && count == 0 {
		u.fault(list.Pos, s.help, "%s is empty", s)
	}
	if target.Kind() == reflect.Slice {
		target.Set(reflect.MakeSlice(target.Type(), count, count))
	} else if count != target.Len() {
		u.wrong(s, list, "a list of "+strconv.Itoa(target.Len()), "")
		return
	}
	for i, item := range list.Items {
		u.value(s.inside("["+strconv.Itoa(i)+"]", s.inner()), item, target.Index(i))
	}
}
