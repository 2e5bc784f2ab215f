package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/coop/internal/seq"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

// DefaultTalkMessages is the budget of a [Talk] that sets none.
const DefaultTalkMessages = 40

// A Party is one side of a [Talk]. Its Voice's Role is its brief, which the other side never sees.
type Party struct {
	Name  ast.Name
	Voice Voice
	Key   sign.PrivateKey // unless it is zero, signs every message
}

// A Talk is a conversation between two models, of which First opens.
//
// A model is called only when a message calls for its answer or brings it one,
// and the talk is over when neither is, or at an end. The heads that either
// side knows are known to both. If one has a codebook, the runtime first asks
// the other side for its tokenizer and codebook, and packs only if both match.
type Talk struct {
	First, Second Party

	// Limits are the budgets of the whole talk. If Messages is 0, it is [DefaultTalkMessages].
	// The budget of model calls is each Voice's.
	Limits coop.Limits
}

// Run yields each message once it is validated. If a budget runs out, a model
// fails or ctx ends, the runtime closes all that is open and ends the
// conversation, even beyond the budget; the error, a [*coop.Failure], comes last.
func (t Talk) Run(ctx context.Context) iter.Seq2[*ast.Message, error] {
	return seq.From(func(emit func(*ast.Message) error) error {
		ctx := ctx // each run has its own deadline
		run, err := t.session(emit)
		if err != nil {
			return err
		}
		if t.Limits.Time > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, t.Limits.Time, coop.OverLimit("time", ast.Span(t.Limits.Time)))
			defer cancel()
		}
		if err = run.agree(); err == nil {
			err = run.converse(ctx)
		}
		if failure, ok := errors.AsType[*coop.Failure](err); ok {
			return cmp.Or(run.closeDown(failure), err)
		}
		return err
	})
}

// A session is a talk under way.
type session struct {
	speaker, listener *side
	log               *validate.Log
	history           []*ast.Message
	budget            int // of messages
	emit              func(*ast.Message) error
}

func (t Talk) session(emit func(*ast.Message) error) (*session, error) {
	if t.First.Name == t.Second.Name {
		return nil, fmt.Errorf("%w %q: the two sides need different names", coop.ErrBadName, t.First.Name)
	}
	var known []string
	for _, p := range []Party{t.First, t.Second} {
		if !codec.ValidName(p.Name) {
			return nil, fmt.Errorf("%w %q: an agent's name is ASCII letters, digits and _ . : / -", coop.ErrBadName, diag.Shorten(string(p.Name)))
		}
		if err := p.Voice.check(p.Name); err != nil {
			return nil, err
		}
		known = slices.Concat(known, p.Voice.known())
	}
	words := cmp.Or(t.First.Voice.Vocabulary, t.Second.Voice.Vocabulary)
	t.First.Voice.Known, t.Second.Voice.Known = known, known
	t.First.Voice.Vocabulary, t.Second.Voice.Vocabulary = words, words
	return &session{
		speaker: &side{Party: t.First, called: true}, listener: &side{Party: t.Second},
		log: validate.New(validate.Options{Known: known, Vocabulary: words}), budget: cmp.Or(t.Limits.Messages, DefaultTalkMessages), emit: emit,
	}, nil
}

func (run *session) swap() { run.speaker, run.listener = run.listener, run.speaker }

// agree has the runtime ask and answer about tokenizer and codebook, with no model call.
func (run *session) agree() error {
	asker, answerer := run.speaker, run.listener
	if asker.Voice.Codebook == nil {
		asker, answerer = answerer, asker
	}
	if asker.Voice.Codebook == nil {
		return nil
	}
	asking := codebook.NewHandshake(asker.Voice.Codebook, asker.Voice.Tokenizer)
	for _, question := range asking.Asks() {
		ask, err := run.compose(asker, ast.NewMessage(ast.Ask, "", "", answerer.Name, question))
		if err != nil {
			return err
		}
		var answer ast.Term = ast.NewForm("none")
		if v := answerer.Voice; v.Tokenizer != nil {
			answer, _ = codebook.NewHandshake(v.Codebook, v.Tokenizer).Answer(ask)
		}
		tell, err := run.compose(answerer, ask.Reply(ast.Tell, "", answer))
		if err != nil {
			return err
		}
		asking.Observe(ask, tell)
	}
	if !asking.Agreed() {
		asker.Voice.Codebook, answerer.Voice.Codebook = nil, nil
	}
	return nil
}

// compose sends a message of the runtime's own in from's name. No model is shown it.
func (run *session) compose(from *side, d *ast.Message) (*ast.Message, error) {
	place := draft.Place{Log: run.log, Speaker: from.Name, Participants: []ast.Name{run.speaker.Name, run.listener.Name}}
	m, err := place.Expand(d)
	if err != nil {
		return nil, err
	}
	return run.deliver(from, m, from.Voice.now())
}

// deliver seals and records m. A model's message has its stamp already, and at is zero.
func (run *session) deliver(from *side, m *ast.Message, at time.Time) (*ast.Message, error) {
	sealed, err := client.Seal(run.log, m, at, from.Key)
	if err != nil {
		return nil, err
	}
	m = sealed.Message
	run.log.Replay(m)
	run.history = append(run.history, m)
	own := *m // the caller's to change
	return m, run.emit(&own)
}

func (run *session) converse(ctx context.Context) error {
	for !run.log.Ended("", run.speaker.Name, run.listener.Name) {
		if !run.speaker.isDue(run.log) {
			if run.swap(); !run.speaker.isDue(run.log) {
				return run.deadlock()
			}
		}
		if err := run.checkRoom(1); err != nil {
			return err
		}
		said, err := run.speaker.speak(ctx, run)
		if ctx.Err() != nil {
			return interruption(ctx)
		}
		if err = cmp.Or(err, run.checkRoom(len(said))); err != nil {
			return err
		}
		for _, m := range said {
			if _, err := run.deliver(run.speaker, m, time.Time{}); err != nil {
				return err
			}
			run.listener.receive(m, run.log)
		}
		run.swap()
	}
	return nil
}
