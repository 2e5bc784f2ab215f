package validate

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
)

// A Signed says whether a message's signature holds.
type Signed string

// The outcomes of checking a signature.
const (
	SignedTrue    Signed = "true"
	SignedFalse   Signed = "false"   // it is missing or wrong
	SignedUnknown Signed = "unknown" // there is no key for the sender
)

// A Party is one side of an agreement.
type Party struct {
	Message *ast.Message
	Signed  Signed
}

// An Agreement is a prop and an acc that replies to it, valid or not.
type Agreement struct {
	Prop, Acc   Party
	Digest      sign.Digest // of the prop
	Bound       bool        // the acc repeats the prop's body or names its digest
	Errors      []diag.Code // those of both messages, sorted
	RetractedBy ast.ID      // the first valid retract of either message, if any
}

// Agreements checks a whole transcript and returns its agreements in the order of their accs.
func Agreements(messages iter.Seq[*ast.Message], opts Options) []Agreement {
	type side struct {
		Party
		errors []diag.Code
	}
	log, sides := New(opts), map[serial]side{}
	var accs []serial
	for m := range messages {
		r := log.review(m, log.verify(m))
		log.record(&r)
		accepts := m.Act == ast.Acc && r.target != 0 && log.at(r.target).act == ast.Prop
		if m.Act == ast.Prop || accepts {
			sides[serial(log.Len())] = side{Party{m, r.signed()}, errorCodes(r.findings)}
		}
		if accepts {
			accs = append(accs, serial(log.Len()))
		}
	}
	agreements := make([]Agreement, len(accs))
	for i, n := range accs {
		p := log.at(n).target
		prop, acc, offer := sides[p], sides[n], log.at(p).request.offer
		agreements[i] = Agreement{
			Prop: prop.Party, Acc: acc.Party, Digest: offer.digest,
			Bound:       log.repeatsOffer(acc.Message, offer) || offer.namedBy(acc.Message),
			Errors:      sortedSet(slices.Concat(prop.errors, acc.errors)),
			RetractedBy: log.firstRetract(p, n),
		}
	}
	return agreements
}

func (r *review) signed() Signed {
	switch {
	case r.log.keys == nil, errors.Is(r.signature, sign.ErrNoKey):
		return SignedUnknown
	case r.signature != nil:
		return SignedFalse
	}
	return SignedTrue
}

func errorCodes(findings diag.List) []diag.Code {
	var codes []diag.Code
	for _, finding := range findings {
		if finding.Level == diag.Error {
			codes = append(codes, finding.Code)
		}
	}
	return sortedSet(codes)
}

func sortedSet(codes []diag.Code) []diag.Code {
	slices.Sort(codes)
	return slices.Compact(codes)
}

func (l *Log) firstRetract(a, b serial) ast.ID {
	first, other := l.at(a).retractedBy, l.at(b).retractedBy
	if first == 0 || (other != 0 && other < first) {
		first = other
	}
	if first == 0 {
		return ""
	}
	return l.at(first).id
}

// Verified reports whether two different parties' signatures hold, neither
// message has an error, and neither was retracted. It does not ask for Bound.
func (a Agreement) Verified() bool {
	return a.Prop.Signed == SignedTrue && a.Acc.Signed == SignedTrue &&
		a.Prop.Message.From != a.Acc.Message.From && len(a.Errors) == 0 && a.RetractedBy == ""
}

// Findings returns the warning [UnboundAcc] unless the agreement is bound.
func (a Agreement) Findings() diag.List {
	if a.Bound {
		return nil
	}
	prop, acc := a.Prop.Message, a.Acc.Message
	k := newRemark(UnboundAcc, acc.ID, acc.Pos, fmt.Sprintf("this acc is not bound to the terms of #%s, so @%s could swap them under that id", short(prop.ID), short(prop.From)))
	k.see(diag.Note{Place: diag.Place{Pos: prop.Pos}, Text: "the proposal"}).
		help("repeat the proposal's body, or add its :digest, as aicl sign does")
	return diag.List{diag.Diagnostic(k)}
}

// Form returns the agreement as the term that aicl agreement prints.
func (a Agreement) Form() *ast.Form {
	prop, acc := a.Prop.Message, a.Acc.Message
	form := ast.NewForm("agreement").
		With("proposed", ast.RefTo(prop.ID)).
		With("accepted", ast.RefTo(acc.ID)).
		With("between", ast.NewList(&ast.Agent{Name: prop.From}, &ast.Agent{Name: acc.From})).
		With("terms", termsOf(prop)).
		With(ast.KeyDigest, ast.Str(a.Digest.String())).
		With("bound", &ast.Bool{Value: a.Bound}).
		With("signed", a.signatures()).
		With("verified", &ast.Bool{Value: a.Verified()})
	for _, key := range [...]string{ast.KeyIf, ast.KeyBy} {
		if value := prop.Keys.Get(key); value != nil {
			form = form.With(key, value)
		}
	}
	if len(a.Errors) > 0 {
		codes := ast.NewList()
		for _, code := range a.Errors {
			codes.Items = append(codes.Items, ast.Sym(string(code)))
		}
		form = form.With("errors", codes)
	}
	if a.RetractedBy != "" {
		form = form.With("retracted-by", ast.RefTo(a.RetractedBy))
	}
	return form
}

func termsOf(prop *ast.Message) ast.Term {
	if len(prop.Body) == 1 && is[*ast.Form](prop.Body[0]) {
		return prop.Body[0]
	}
	return ast.NewForm("terms", prop.Body...)
}

// signatures has one entry if an agent accepted its own prop, and then the worse outcome.
func (a Agreement) signatures() *ast.Map {
	switch {
	case a.Prop.Message.From != a.Acc.Message.From:
		return ast.NewMap(a.Prop.signature(), a.Acc.signature())
	case a.Prop.Signed == SignedTrue:
		return ast.NewMap(a.Acc.signature())
	}
	return ast.NewMap(a.Prop.signature())
}

func (p Party) signature() ast.Entry {
	entry := ast.Entry{Key: &ast.Agent{Name: p.Message.From}, Value: &ast.Bool{Value: p.Signed == SignedTrue}}
	if p.Signed == SignedUnknown {
		entry.Value = ast.Sym(string(SignedUnknown))
	}
	return entry
}
