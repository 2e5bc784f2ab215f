package grammar

import (
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// mostRecent is how many of the latest messages can be cited, questioned or withdrawn.
const mostRecent = 32

// A Turn is an agent's turn to speak.
type Turn struct {
	draft.Place
	// Acts, unless empty, are the only acts on offer.
	Acts []ast.Act
	// Heads are offered besides those that the log knows. A head with a ":" is always
	// known, but a grammar cannot guess it: list here those that the model may need.
	Heads []string
	// Codebook, if set, lets forms stand for its concepts as heads and symbols.
	Codebook *codebook.Codebook
	// Task, if set, makes the body of a done the (coop:artifact …) of this task, with its :content.
	// An ok must then have its done or fail with it.
	Task coop.TaskID
	// Skills, if set, make a tell the (coop:plan …) for an open do, of up to 32 tasks t1, t2, … with these skills, each a symbol.
	Skills []coop.Skill
	// Vocabulary declares the words of Serves, and may declare some of Heads.
	Vocabulary *vocab.Vocabulary
	// Serves names, for some of the participants, the words of Vocabulary that they serve. Such an agent can
	// only be asked for its facts and told to do its actions. A form of one of these words, or of a declared word among
	// Heads, has the declared arguments, keys and types wherever it stands. No other declared word is offered.
	Serves map[ast.Name][]string
	// InWords are agents of Serves that can also be asked a question in words, as (nl …).
	InWords []ast.Name
	// Recall, beside Serves, offers (ask (ref #id)) with no receiver for each of these ids.
	Recall []ast.ID
}

// Grammar returns the grammar of the drafts that are legal now: one draft, or
// the ok to a do with its done or fail on the next line. A reply names its
// message, an answer binds the question's variables, and the keys that an act
// needs are there. It is not ok if none of the turn's acts is legal.
func (t Turn) Grammar() (g *Grammar, ok bool) {
	b := newBuilder()
	b.turn, b.heads = &t, t.heads()
	var drafts alt
	for _, act := range ast.Acts() {
		if !t.offers(act) {
			continue
		}
		if moves := b.moves(act); len(moves) > 0 {
			drafts = append(drafts, b.rule(act.String(), is(seq{lit("("), spellings(act), moves})))
		}
	}
	if len(drafts) == 0 {
		return nil, false
	}
	return b.finish(drafts), true
}

func (t *Turn) offers(act ast.Act) bool { return len(t.Acts) == 0 || slices.Contains(t.Acts, act) }

// moves returns what can follow act: a header, the rest and the closing bracket.
func (b *builder) moves(act ast.Act) alt {
	if act == ast.Tell && len(b.turn.Skills) > 0 {
		return b.plans()
	}
	var moves alt
	if len(b.turn.Serves) > 0 && (act == ast.Ask || act == ast.Sub || act == ast.Do) {
		moves = b.requests(act)
	} else if !act.Needs().Reply {
		if receivers := b.receivers(act); receivers != nil {
			moves = append(moves, seq{receivers, b.content(act, validate.Entry{})})
		}
	}
	for _, target := range b.turn.targets(act) {
		move := seq{b.turn.header(act, target), b.content(act, target)}
		if act == ast.Ok && target.Act == ast.Do {
			move = append(move, b.outcome(target))
		}
		moves = append(moves, move)
	}
	return moves
}

// outcome is the done or fail that may follow the ok to do.
func (b *builder) outcome(do validate.Entry) expr {
	var outcomes alt
	for _, act := range []ast.Act{ast.Done, ast.Fail} {
		if b.turn.offers(act) {
			header := lit(" ^" + do.ID)
			outcomes = append(outcomes, seq{spellings(act), b.turn.optionalIfSole(header, do), b.content(act, do)})
		}
	}
	if outcomes == nil {
		return seq{}
	}
	outcome := seq{lit("\n("), outcomes}
	if b.turn.Task != "" { // a specialist gets no later turn
		return outcome
	}
	return opt(outcome)
}

// optionalIfSole lets header be left out if do is all that the speaker owes.
func (t *Turn) optionalIfSole(header expr, do validate.Entry) expr {
	if owed := t.Log.Answerable(t.Speaker, ast.Fail); len(owed) == 1 && owed[0].N == do.N {
		return opt(header)
	}
	return header
}

// receivers is the header of a draft that is no reply, or nil if nobody listens.
func (b *builder) receivers(act ast.Act) expr {
	t := b.turn
	var names alt
	others := t.Others()
	for _, name := range others {
		if !t.Log.Ended("", t.Speaker, name) || act == ast.End {
			names = append(names, lit(" >"+name))
		}
	}
	if len(names) == 0 {
		return nil
	}
	if len(names) == len(others) {
		names = append(names, lit(" >*"))
	}
	if m, err := t.Expand(&ast.Message{Act: act}); err == nil && m.ReplyTo == "" {
		return opt(names)
	}
	return names
}

// header names target, which may be left out where a draft without it means the same.
func (t *Turn) header(act ast.Act, target validate.Entry) expr {
	header := lit(" ^" + target.ID)
	if m, err := t.Expand(&ast.Message{Act: act}); err == nil && m.ReplyTo == target.ID {
		return opt(header)
	}
	return header
}

// targets returns the messages that the speaker can reply to with act.
func (t *Turn) targets(act ast.Act) []validate.Entry {
	var targets []validate.Entry
	for _, request := range t.Log.Answerable(t.Speaker, act) {
		if t.canName(request.Entry) {
			targets = append(targets, request.Entry)
		}
	}
	for _, e := range t.recent() {
		own := e.From == t.Speaker
		received := !own && (e.To == t.Speaker || e.To == ast.Everyone)
		switch {
		case e.Retracted:
		case act == ast.Why && received,
			act == ast.Clar && received && !e.Act.IsRequest(),
			act == ast.Tell && received && e.Act == ast.Sub && e.Closed,
			act == ast.Unsub && own && e.Act == ast.Sub,
			act == ast.Retract && own && e.Act != ast.Retract && (e.Act != ast.Do || !e.Closed):
			if t.passes(act, e) {
				targets = append(targets, e)
			}
		}
	}
	return targets
}

// passes reports whether the validator finds nothing in a plain reply to target.
func (t *Turn) passes(act ast.Act, target validate.Entry) bool {
	probe := &ast.Message{Act: act, ReplyTo: target.ID}
	if act.Needs().Body {
		probe.Body = []ast.Term{ast.NewForm("unk", ast.Sym("x"))}
	}
	if act.Needs().Why {
		probe = probe.With(ast.KeyWhy, ast.Sym("x"))
	}
	m, err := t.Expand(probe)
	return err == nil && len(t.Log.Try(m).Findings) == 0
}

// canName reports whether e's id still names e.
func (t *Turn) canName(e validate.Entry) bool {
	named, ok := t.Log.Resolve(&ast.Message{From: t.Speaker}, e.ID)
	return ok && named.N == e.N
}

func (t *Turn) recent() []validate.Entry {
	var entries []validate.Entry
	for n := max(1, t.Log.Len()-mostRecent+1); n <= t.Log.Len(); n++ {
		if e, _ := t.Log.At(n); t.canName(e) {
			entries = append(entries, e)
		}
	}
	return entries
}

func (t *Turn) recentIDs() []ast.ID {
	var ids []ast.ID
	for _, e := range t.recent() {
		ids = append(ids, e.ID)
	}
	return ids
}

// heads returns the heads that take any arguments, in all their spellings.
func (t *Turn) heads() []string {
	heads := slices.Concat(t.Heads, t.Codebook.Concepts(), t.Log.Known(t.Speaker, ast.Everyone))
	for _, other := range t.Others() {
		heads = append(heads, t.Log.Known(t.Speaker, other)...)
	}
	heads = slices.DeleteFunc(heads, func(head string) bool {
		return codec.Check(ast.NewForm(head)) != nil || isShaped(head) || ast.IsReservedHead(head) ||
			t.Vocabulary.Word(head) != nil || t.Vocabulary.Closed(head)
	})
	heads = append(heads, t.forms()...)
	slices.Sort(heads)
	return slices.Compact(heads)
}

func (t *Turn) forms() []string {
	var forms []string
	for _, concept := range t.Codebook.Concepts() {
		forms = append(forms, t.Codebook.Forms(concept)...)
	}
	return slices.DeleteFunc(forms, func(form string) bool { return strings.ContainsFunc(form, func(r rune) bool { return r < ' ' }) })
}

// foreignForms returns the forms that have no symbol's shape.
func (t *Turn) foreignForms() []string {
	return slices.DeleteFunc(t.forms(), codec.ValidSymbol[string])
}
