package llm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/coop/grammar"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/coop/prompt"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// A turn is one occasion on which a model speaks.
type turn struct {
	Voice
	speaker, listener ast.Name
	others            []ast.Name     // whom it can address besides
	history           []*ast.Message // what the reply is checked against
	duty              string         // tells the model what it is there for
	chat              []model.Turn   // what it has read and written; the last is the user's
	acts              []ast.Act      // those that it may use; if nil, all

	// offer is what its grammar allows, but for the place and the codebook.
	offer grammar.Turn

	// parse reads the drafts in the text that is left of a reply; if nil, [codec.ParseDrafts].
	parse func(text string, options ...codec.Option) ([]*ast.Message, error)
	// judge finds fault with valid messages as a whole. log holds them.
	judge func(said []*ast.Message, log *validate.Log) diag.List
	// tolerated is a finding that is worth the correction, but not the failure; it may be empty.
	tolerated diag.Code
	// unchecked, unless it is nil, picks the drafts that are the bus's to judge.
	unchecked func(d *ast.Message) bool

	account     *coop.Account // pays for its calls; may be nil
	spent       client.Usage
	contextFull bool // it has failed for that
}

// take returns what the model says, stamped and not yet signed. Its error is a
// [*coop.Failure] unless ctx has ended.
func (t *turn) take(ctx context.Context) ([]*ast.Message, error) {
	if err := t.check(t.speaker); err != nil {
		return nil, coop.Failf(ast.FailInternal, "%v", err)
	}
	request := model.Request{System: t.system(), Turns: t.chat, MaxTokens: t.MaxTokens, Grammar: t.grammar()}
	for isCorrection := false; ; isCorrection = true {
		reply, err := t.call(ctx, request, isCorrection)
		if err != nil {
			return nil, err
		}
		said, findings := t.read(reply)
		switch {
		case len(findings) == 0, isCorrection && !slices.ContainsFunc(findings, t.isFatal):
			return said, nil
		case reply.ContextFull:
			t.contextFull = true
			return nil, coop.Failf(ast.FailLimit, "the model's context filled up before its reply was whole")
		case isCorrection && reply.Stop == model.StopLimit:
			return nil, coop.Failf(ast.FailLimit, "the model's reply reached its token limit (max-tokens) of %d, also after a correction", cmp.Or(t.MaxTokens, model.MaxTokens(t.Model)))
		case isCorrection:
			return nil, coop.Failf(ast.FailParse, "the model's reply was not valid, also after a correction: %s", inWords(findings))
		}
		if t.Logger != nil {
			t.Logger.Info("correcting a reply", "agent", t.speaker, "findings", inWords(findings))
		}
		request.Turns = append(slices.Clip(request.Turns),
			model.Turn{Role: model.Assistant, Text: reply.Text},
			model.Turn{Role: model.User, Text: prompt.Correction(findings[:min(len(findings), codec.MaxErrors)])})
	}
}

func (t *turn) isFatal(d diag.Diagnostic) bool { return d.Code != t.tolerated }

// call returns an answer or a reply that was cut off.
func (t *turn) call(ctx context.Context, request model.Request, isCorrection bool) (model.Reply, error) {
	if err := ctx.Err(); err != nil {
		return model.Reply{}, err
	}
	if err := t.Budget.Spend(); err != nil {
		return model.Reply{}, err
	}
	if err := t.account.Spend(); err != nil {
		return model.Reply{}, err
	}
	reply, err := t.Model.Generate(ctx, request)
	t.account.Charge(reply.Usage.Input, reply.Usage.Output)
	t.spent = t.spent.Plus(client.Usage{Calls: 1, In: int64(reply.Usage.Input), Out: int64(reply.Usage.Output)})
	t.Meter.count(t.speaker, reply.Usage, isCorrection)
	switch {
	case ctx.Err() != nil:
		return reply, ctx.Err()
	case err != nil:
		t.contextFull = errors.Is(err, model.ErrContextFull)
		return reply, coop.Failf(failCodeOf(err), "%v", err)
	case reply.Stop != model.StopRefusal:
		return reply, nil
	case strings.TrimSpace(reply.Text) == "":
		return reply, coop.Failf(ast.FailDenied, "the model refused")
	}
	return reply, coop.Failf(ast.FailDenied, "the model refused: %s", reply.Text)
}

func failCodeOf(err error) ast.FailCode {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return ast.FailTimeout
	case errors.Is(err, model.ErrContextFull):
		return ast.FailLimit
	case errors.Is(err, model.ErrDenied):
		return ast.FailDenied
	}
	if answer, ok := errors.AsType[*model.StatusError](err); ok {
		switch answer.Status {
		case http.StatusUnauthorized, http.StatusForbidden:
			return ast.FailDenied
		case http.StatusTooManyRequests, http.StatusRequestEntityTooLarge:
			return ast.FailLimit
		case http.StatusRequestTimeout, http.StatusGatewayTimeout:
			return ast.FailTimeout
		}
	}
	return ast.FailInternal
}

// place returns a log of the history that is the caller's to add to.
func (t *turn) place() draft.Place {
	log := validate.New(validate.Options{Known: t.known(), Vocabulary: t.Vocabulary})
	for _, m := range t.history {
		log.Replay(m)
	}
	return draft.Place{Log: log, Speaker: t.speaker, Participants: append([]ast.Name{t.listener}, t.others...)}
}

// read returns the messages of a reply and all that is wrong with them, warnings included.
func (t *turn) read(reply model.Reply) (said []*ast.Message, findings diag.List) {
	drafts, err := t.drafts(reply)
	if err != nil {
		return nil, findingsIn(err)
	}
	place := t.place()
	record := func(d *ast.Message) {
		m, err := place.Expand(d)
		if err != nil {
			findings = append(findings, findingsIn(err)...)
			return
		}
		m = t.stamp(m, place.Log)
		if said = append(said, m); t.unchecked == nil || !t.unchecked(m) {
			findings = append(findings, place.Log.Add(m)...)
		}
	}
	for _, d := range drafts {
		if isOwn := d.From == "" || d.From == t.speaker; isOwn && t.acts != nil && !slices.Contains(t.acts, d.Act) {
			findings = append(findings, offTask(d.Pos, "use "+letters(t.acts), "this turn takes no %s", d.Act)...)
			continue
		}
		if d.To == ast.Everyone && d.Act != ast.Def { // a turn has one listener, and only a def gains by a broadcast
			d.To = t.listener
		}
		if repeats(place, d, said) {
			continue
		}
		if countered := soleProposal(place, d); countered != "" {
			d.ReplyTo = countered
		}
		findings = append(findings, echoed(d)...)
		if ok := missingOK(place, d); ok != nil {
			record(ok)
		}
		record(d)
	}
	if !slices.ContainsFunc(findings, t.isFatal) {
		findings = append(findings, t.judge(said, place.Log)...)
	}
	return said, findings
}

func (t *turn) drafts(reply model.Reply) ([]*ast.Message, error) {
	if reply.Stop == model.StopLimit { // even what is whole may be only a part of the answer
		return nil, diag.List{{Level: diag.Error, Code: codec.CodeIncomplete, Text: "the reply was cut off at the token limit", Help: "reason less and write less"}}
	}
	text, err := draft.Extract(reply.Text)
	if err != nil {
		return nil, err
	}
	if t.parse != nil {
		return t.parse(text, t.Codebook.Unpacking())
	}
	return codec.ParseDrafts(text, t.Codebook.Unpacking())
}

// stamp gives m the keys that are the runtime's to write, whatever the model put there.
func (t *turn) stamp(m *ast.Message, log *validate.Log) *ast.Message {
	m.Keys = m.Keys.Without(ast.KeySig).Without(ast.KeyConv)
	return log.Bind(client.Usage{}.On(m).With(ast.KeyAt, ast.Time(t.now())))
}

// missingOK returns the draft of the ok that has to come before d, or nil.
func missingOK(place draft.Place, d *ast.Message) *ast.Message {
	if d.Act != ast.Done {
		return nil
	}
	done, err := place.Expand(d)
	if err != nil {
		return nil
	}
	for _, request := range place.Log.Answerable(place.Speaker, ast.Ok) {
		if request.ID == done.ReplyTo && request.Act == ast.Do {
			return &ast.Message{Act: ast.Ok, ReplyTo: request.ID}
		}
	}
	return nil
}

// soleProposal returns the proposal that d counters, if d is a prop without a header and just
// one awaits the speaker. Were d a proposal of its own, both could be accepted.
func soleProposal(place draft.Place, d *ast.Message) ast.ID {
	if d.Act != ast.Prop || d.To != "" || d.ReplyTo != "" {
		return ""
	}
	if open := place.Log.Answerable(place.Speaker, ast.Prop); len(open) == 1 {
		return open[0].ID
	}
	return ""
}

func letters(acts []ast.Act) string {
	words := make([]string, len(acts))
	for i, act := range acts {
		words[i] = string(act.Letter())
	}
	return strings.Join(words, ", ")
}
