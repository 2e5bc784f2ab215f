package take

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// The keys of the messages that are made here.
const (
	KeyFor   = "for"   // (ref #id) of the request that a message was made for
	KeyNote  = "note"  // in words, what a :why does not say
	KeyNonce = "nonce" // sets apart messages that would else be the same
	keyVocab = "vocab" // of an ok: the digest of the vocabulary that it was judged by
)

// The heads of reasons and reports.
const (
	headUnmet       = "coop:unmet"
	headRule        = "coop:rule"
	headOverdue     = "coop:overdue"
	headInterrupted = "coop:interrupted"
	headCancelled   = "coop:cancelled"
	headOutcome     = "coop:outcome"
)

// The most text in a reason, and in a term that it quotes.
const (
	mostReasonBytes = 4 << 10
	mostQuotedBytes = 400
)

// Interrupted returns the outcome of an action that began and may or may not
// have had its effect. Rules count it as run. The note may be empty.
func Interrupted(note string) *ast.Message {
	m := (&ast.Message{Act: ast.Fail}).With(ast.KeyCode, ast.Sym(string(ast.FailInternal))).With(ast.KeyWhy, ast.NewForm(headInterrupted))
	if note != "" {
		m = m.With(KeyNote, English(note))
	}
	return m
}

// MayHaveRun reports whether m is a fail that leaves open if the action has had its effect.
func MayHaveRun(m *ast.Message) bool {
	code, _ := ast.AsText(m.Keys.Get(ast.KeyCode))
	_, interrupted := ast.AsForm(m.Keys.Get(ast.KeyWhy), headInterrupted)
	return m.Act == ast.Fail && (ast.FailCode(code) == ast.FailTimeout || interrupted)
}

// English returns (nl en TEXT), of at most 4 KiB.
func English(text string) *ast.Form { return ast.NL("en", cut(text, mostReasonBytes)) }

func cut(text string, most int) string {
	if len(text) > most {
		text = text[:most-len("…")] + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

func quote(t ast.Term) string { return cut(t.String(), mostQuotedBytes) }

// Reason returns in words why m turns a request down, fails it or withdraws it.
func Reason(m *ast.Message) string {
	why := m.Keys.Get(ast.KeyWhy)
	if m.Act == ast.Clar && len(m.Body) > 0 {
		why = m.Body[0]
	}
	worded := []ast.Term{m.Keys.Get(KeyNote), why}
	if f, ok := why.(*ast.Form); ok && (f.Head == headRule || f.Head == "parse") && len(f.Args) > 0 {
		worded = append(worded, f.Args[len(f.Args)-1])
	}
	for _, t := range worded {
		if _, text, ok := ast.AsNL(t); ok {
			return text
		} else if s, ok := t.(*ast.String); ok {
			return s.Value
		}
	}
	if why == nil {
		return "no reason was given"
	}
	return quote(why)
}

// beside returns a draft in the :conv of an earlier message.
func (l *Ledger) beside(earlier validate.Entry, act ast.Act, to ast.Name, body ...ast.Term) *ast.Message {
	m := ast.NewMessage(act, "", l.self, to, body...)
	if earlier.Conv != "" {
		conv, _ := codec.ParseTerm(string(earlier.Conv), codec.From(codec.EncodingText)) // canonical text always reads back
		m = m.With(ast.KeyConv, conv)
	}
	return m
}

// reply returns what a draft of an act, a body and keys says, in answer to request.
func (l *Ledger) reply(request validate.Entry, says *ast.Message) *ast.Message {
	m := l.beside(request, says.Act, request.From, says.Body...)
	m.ReplyTo, m.Conf = request.ID, says.Conf
	for _, field := range says.Keys {
		m = m.With(field.Key, field.Value)
	}
	return m
}

// madeFor returns a message that do has caused.
func (l *Ledger) madeFor(do validate.Entry, act ast.Act, to ast.Name, body ...ast.Term) *ast.Message {
	return l.beside(do, act, to, body...).With(KeyFor, ast.RefTo(do.ID))
}

func (l *Ledger) retraction(c *child, why ast.Term) *ast.Message {
	own := l.at(c.n)
	m := l.beside(own, ast.Retract, own.To).With(ast.KeyWhy, why)
	m.ReplyTo = own.ID
	return m
}

func (l *Ledger) ok(do validate.Entry, evidence []validate.Entry) *ast.Message {
	m := citing(l.reply(do, &ast.Message{Act: ast.Ok}), evidence).With(KeyNonce, ast.Str(l.performer.NoncePrefix+rand.Text()))
	if v := l.performer.Client.Vocabulary; v != nil {
		m = m.With(keyVocab, ast.Str(v.Digest()))
	}
	return m
}

func citing(m *ast.Message, evidence []validate.Entry) *ast.Message {
	if len(evidence) == 0 {
		return m
	}
	refs := ast.NewList()
	for _, entry := range evidence {
		refs.Items = append(refs.Items, ast.RefTo(entry.ID))
	}
	return m.With(ast.KeySrc, refs)
}

func refusal(why ast.Term) *ast.Message { return (&ast.Message{Act: ast.No}).With(ast.KeyWhy, why) }

func refusalf(format string, args ...any) *ast.Message {
	return refusal(English(fmt.Sprintf(format, args...)))
}

func instant(t time.Time) *ast.Instant { return ast.Time(t.UTC().Truncate(time.Millisecond)) }

// Tell returns the tell by which the performer gives the requester of the do at
// position n a fact of [Step.Needs]. A fact without a :ret takes true or false.
func (l *Ledger) Tell(n int, fact validate.Fact, value ast.Term) (*ast.Message, error) {
	if value == nil {
		return nil, fmt.Errorf("@%s knows no value of %s", l.self, quote(fact.Form))
	}
	said := fact.Question()
	if truth, isTruth := value.(*ast.Bool); said != fact.Form {
		said = &ast.Form{Head: said.Head, Args: append(slices.Clip(said.Args[:len(said.Args)-1]), value), Keys: said.Keys}
	} else if !isTruth {
		return nil, fmt.Errorf("%s is true or false, not %s", quote(fact.Form), quote(value))
	} else if !truth.Value {
		said = ast.NewForm("not", said)
	}
	if findings := (vocab.Checker{Vocabulary: l.performer.Client.Vocabulary}).Form(said); len(findings) > 0 {
		return nil, fmt.Errorf("%s", findings[0].Text)
	}
	do := l.at(n)
	return l.madeFor(do, ast.Tell, do.From, said), nil
}

// Report returns the tell that keeps the outcome of the do at position n, a done
// or a fail, when it is too late to answer with that: (coop:outcome (ref #id) (done …)).
func (l *Ledger) Report(n int, outcome *ast.Message) *ast.Message {
	const mostReportedBytes = 900_000 // of one message
	do := l.at(n)
	said := &ast.Form{Head: outcome.Act.String(), Args: outcome.Body, Keys: outcome.Keys.Without(ast.KeyConv)}
	report := l.madeFor(do, ast.Tell, do.From, ast.NewForm(headOutcome, ast.RefTo(do.ID), said))
	trial := *report
	trial.ID = l.log.NextID(l.self)
	if text := said.String(); len(text) > mostReportedBytes || len(l.log.Try(&trial).Findings) > 0 { // a tell is held to more than a done
		report.Body = []ast.Term{ast.NewForm(headOutcome, ast.RefTo(do.ID), ast.NewForm(said.Head, ast.Str(cut(text, mostReportedBytes/8))))}
	}
	return report
}
