package validate

import (
	"errors"
	"fmt"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/vocab"
)

// An effect is what a reply does to its request.
type effect uint8

const (
	noEffect effect = iota
	takesOn
	closes
	addsSlice
)

// A review works out what is wrong with a message and what recording it would do.
type review struct {
	log            *Log
	m              *ast.Message
	convName       Conv
	from, to, conv nameIndex
	target         serial // what its ^id names
	namesake       serial // what its own id named until now
	signature      error

	findings diag.List
	reported map[subject]bool
	quiet    bool // the findings are not wanted
	faulty   bool // it has an error
	forged   bool // it has its effect on requests, and none on facts and rules

	void     bool // it closes, takes on and withdraws nothing
	effect   effect
	part     part
	promised *time.Time
	claims   []claim

	bodyKey    vocab.Key  // of a request
	asked      []ast.Term // the body of the ask or sub that a tell answers
	rows       []row
	said       []saying
	rules      *ruleCheck // of an ok that takes a do on
	lookedBack int
}

func (l *Log) begin(m *ast.Message) review {
	r := review{log: l, m: m, convName: l.ConvOf(m), from: l.agents.index(m.From), to: l.agents.index(m.To)}
	r.conv = l.convs.index(r.convName)
	r.namesake = l.find(r.conv, m.ID)
	if m.ReplyTo != "" {
		r.target = l.find(r.conv, m.ReplyTo)
	}
	return r
}

func (l *Log) verify(m *ast.Message) error {
	if l.keys == nil {
		return nil
	}
	return l.keys.Verify(m)
}

func (l *Log) review(m *ast.Message, signature error) review {
	r := l.begin(m)
	r.signature = signature
	r.alone()
	r.checkSignature()
	r.againstLog()
	r.checkWords()
	if m.Act == ast.Tell {
		r.hear()
	}
	return r
}

func (r *review) againstLog() {
	m := r.m
	if r.namesake != 0 {
		r.report(DupID, m.IDPos, "the id #%s is already in use%s", short(m.ID), inConv(r.convName)).
			see(r.log.note(r.namesake, "it was first used here")).
			help("give each message an id of its own; from here on #%s names this one", short(m.ID))
	}
	if m.ReplyTo != "" {
		r.checkReply()
	}
	if m.Act == ast.Tell {
		r.checkStatements()
	}
	if m.Act.IsRequest() {
		r.checkLoop()
	}
	if end := r.log.endedBy(r.conv, r.from, r.to); end != 0 && m.Act != ast.End {
		r.report(AfterEnd, m.Pos, "this %s comes after #%s ended the conversation", m.Act, short(r.log.at(end).id)).
			see(r.log.note(end, "the conversation ends here")).
			help("send it before the end, or start another conversation with a new :conv")
	}
}

func (r *review) signatureHolds() bool {
	return r.signature == nil || errors.Is(r.signature, sign.ErrNoKey)
}

func (r *review) checkSignature() {
	m, from := r.m, r.m.From
	r.void = !r.signatureHolds()
	switch {
	case r.signature == nil:
	case errors.Is(r.signature, sign.ErrNoKey):
		r.report(SigNoKey, m.RoutePos, "there is no key for @%s, so anyone could have sent this", short(from)).
			help("add the public key of @%s to the keys file", short(from))
	case errors.Is(r.signature, sign.ErrUnsigned):
		r.report(SigMissing, m.Pos, "@%s has a key, but this message is not signed", short(from)).
			help("sign it: aicl sign FILE --key KEY --agent %s", short(from))
	default:
		r.report(SigInvalid, keyPos(m, ast.KeySig), "%v", r.signature).
			help("do not trust it; have @%s sign it again, with the key that the keys file names", short(from))
	}
}

// cited returns the message that (ref #id) means here.
func (r *review) cited(id ast.ID) serial {
	switch {
	case r.m.Keys.Get(ast.KeyConv) != nil:
		return r.log.find(r.conv, id)
	case r.target != 0:
		if n := r.log.find(r.conv, id); n != 0 {
			return n
		}
	}
	return r.log.latest(id)
}

// A remark is a finding that is being written. A nil one takes no notice.
type remark diag.Diagnostic

func newRemark(code diag.Code, id ast.ID, pos ast.Pos, text string) remark {
	return remark{Level: levelOf(code), Code: code, ID: id, Text: text, Place: diag.Place{Pos: pos}}
}

// report adds a finding. The result is good until the next one is added.
func (r *review) report(code diag.Code, pos ast.Pos, format string, args ...any) *remark {
	return r.reportAs(levelOf(code), code, pos, format, args...)
}

func (r *review) reportAs(level diag.Level, code diag.Code, pos ast.Pos, format string, args ...any) *remark {
	if r.faulty = r.faulty || level == diag.Error; r.quiet {
		return nil
	}
	if !pos.IsValid() {
		pos = r.m.Pos
	}
	r.findings = append(r.findings, diag.Diagnostic{
		Level: level, Code: code, ID: clone(r.m.ID), Text: fmt.Sprintf(format, args...), Place: diag.Place{Pos: pos},
	})
	return (*remark)(&r.findings[len(r.findings)-1])
}

func (k *remark) help(format string, args ...any) {
	if k != nil {
		k.Help = fmt.Sprintf(format, args...)
	}
}

func (k *remark) see(note diag.Note) *remark {
	if k != nil {
		k.Related = append(k.Related, note)
	}
	return k
}

// note points to message n. Where that has no position, it is named instead.
func (l *Log) note(n serial, text string) diag.Note {
	rec := l.at(n)
	if !rec.pos.IsValid() {
		text = fmt.Sprintf("message %d, #%s: %s", n, short(rec.id), text)
	}
	return diag.Note{Place: diag.Place{Pos: rec.pos}, Text: text}
}

// A subject is what a finding is about, for those that are made once per message.
type subject struct {
	code diag.Code
	name string
}

func (r *review) firstTime(code diag.Code, name string) bool {
	if r.reported[subject{code, name}] {
		return false
	}
	if r.reported == nil {
		r.reported = map[subject]bool{}
	}
	r.reported[subject{code, name}] = true
	return true
}

func keyPos(m *ast.Message, key string) ast.Pos {
	if value := m.Keys.Get(key); value != nil {
		return value.Position()
	}
	return m.Pos
}

func short[S ~string](s S) string { return diag.Shorten(string(s)) }

// quote shows a term in a finding. The parts of a compound term are left out,
// so that nested findings do not print the same large term again and again.
func quote(t ast.Term) string {
	switch t := t.(type) {
	case *ast.Form:
		if len(t.Args)+len(t.Keys) == 0 {
			return "(" + short(t.Head) + ")"
		}
		return "(" + short(t.Head) + " …)"
	case *ast.List:
		return "a list"
	case *ast.Map:
		return "a map"
	}
	return short(codec.Sprint(t))
}

func instant(t time.Time) string { return ast.Time(t).String() }

func inConv(conv Conv) string {
	if conv == "" {
		return ""
	}
	return " in conversation " + short(conv)
}

// withArticle returns "an ask", "a tell" and so on.
func withArticle(act ast.Act) string {
	switch name := act.String(); name[0] {
	case 'a', 'e', 'i', 'o', 'u':
		return "an " + name
	default:
		return "a " + name
	}
}
