package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// SendOptions vary [Team.Send]. The zero value is ready.
type SendOptions struct {
	Key    sign.PrivateKey // unless it is zero, signs what @user sends; see [Team.Trust]
	Retry  bool            // send a request again if it was not served, unless it may have run
	Strict bool            // send nothing after a request that was not served
	Shared bool            // as in [RunOptions]

	// OnRequest is called with each message that is sent or found, before OnMessage is.
	OnRequest func(id ast.ID, found bool)
	OnMessage func(coop.Entry) // with each message of conv, from the first
}

// An Outcome is how a request ended.
type Outcome struct {
	ID     ast.ID
	Result validate.Result
	Act    ast.Act // of the message that closed it
}

// Send sends requests in conv, each once the one before is answered, and runs the
// team until all are. They may be drafts: the sender is then @user, and the receiver
// whoever serves the word. If one has a fault, none is sent.
//
// What conv holds already is not sent again, so the same call resumes after a crash;
// only a question without an id is asked anew once it is closed. If ctx ends first,
// the open requests are retracted. No work is left running.
func (t *Team) Send(ctx context.Context, b coop.Bus, conv coop.Conv, requests []*ast.Message, opts SendOptions) ([]Outcome, error) {
	requests, err := t.address(ctx, b, requests, opts.Shared)
	if err != nil {
		return nil, err
	}
	if t = t.forOneRun(opts.Shared, true); !opts.Shared {
		b = confine(ctx, b, conv)
	}
	own := t.Hub.Options
	s := &sending{SendOptions: opts, team: t, inDoubt: map[int]bool{}, repeats: map[int]ast.ID{}, made: map[int][]int{}, earlier: map[vocab.Key][]int{}}
	for _, m := range requests {
		s.earlier[contentOf(m)] = nil
	}
	sender := client.Client{Bus: b, Known: own.Known, Vocabulary: own.Vocabulary, Patience: own.Patience, Now: own.Now, Logger: own.Logger}
	s.view = sender.Open(conv, s.note)
	if sender.Key = opts.Key; !opts.Key.IsZero() {
		s.signing = sender.Open(conv, nil)
	}
	// A send that is cut short might be stored all the same, and then nobody would retract it.
	steady, cancel := outlast(ctx, retractTime)
	defer cancel()
	if err := s.view.Read(steady); err != nil {
		return nil, err
	}
	found := make([]int, len(requests))
	for i, m := range requests {
		if found[i] = s.find(m); found[i] != 0 {
			s.adopt(found[i], true)
		}
	}

	serving, stop := t.Start(steady, b)
	wanted, giveUp := context.WithCancel(serving)
	defer giveUp()
	defer context.AfterFunc(ctx, giveUp)()
	if err = s.sendAll(wanted, serving, requests, found); err != nil && ctx.Err() != nil {
		if err = s.retractAll(serving); err != nil && steady.Err() != nil {
			err = errors.New("gave up waiting for the requests to be retracted")
		}
	}
	if broke := stop(); broke != nil && err != nil {
		err = broke
	}
	return s.outcomes(), err
}

// address returns the requests with their routes, or the first fault that can be seen without a conversation.
func (t *Team) address(ctx context.Context, b coop.Bus, requests []*ast.Message, shared bool) (addressed []*ast.Message, _ error) {
	var names []string
	for _, name := range t.Names() {
		names = append(names, string(name))
	}
	for _, p := range t.Hub.People {
		names = append(names, string(p.Name))
	}
	for _, request := range requests {
		m := *request
		if m.From = cmp.Or(m.From, coop.DefaultRequester); m.To == "" && m.ReplyTo == "" {
			m.To = t.serverOf(m.Body)
		}
		var fault string
		if findings := t.Hub.Options.Vocabulary.Check(ast.NewList(m.Body...)); findings.HasErrors() && m.Act.IsRequest() {
			fault = "does not fit the vocabulary: " + findings[0].Text
			if findings[0].Help != "" {
				fault += " (" + findings[0].Help + ")"
			}
		} else if m.To == "" && m.ReplyTo == "" {
			fault = fmt.Sprintf("has no receiver, and no agent of the team serves its word; name one, as in (%s >%s …)", m.Act, names[len(names)-1])
		} else if !shared && client.AwaitsAnswer(&m) && m.To != "" && m.To != ast.Everyone && !slices.Contains(names, string(m.To)) && !isHeld(ctx, b, m.To) {
			fault = fmt.Sprintf("goes to @%s, who is not in the team (%s)", m.To, diag.Suggest(string(m.To), names, "@", "agents"))
		}
		if fault != "" {
			return nil, fmt.Errorf("the %s at %s %s; nothing was sent", m.Act, m.Pos, diag.Printable(fault))
		}
		addressed = append(addressed, &m)
	}
	return addressed, nil
}

// serverOf returns the first agent that serves the first served word in body, or "".
func (t *Team) serverOf(body []ast.Term) (server ast.Name) {
	words := t.Words()
	ast.Walk(ast.NewList(body...), func(term ast.Term) bool {
		if f, ok := term.(*ast.Form); ok && server == "" {
			if i := slices.IndexFunc(words, func(w coop.ServedWord) bool { return w.Name == f.Head }); i >= 0 {
				server = words[i].Agent
			}
		}
		return server == ""
	})
	return server
}

func isHeld(ctx context.Context, b coop.Bus, name ast.Name) (held bool) {
	if reporter, ok := b.(bus.HoldReporter); ok {
		held, _ = reporter.Held(ctx, name) // if nobody can tell, the team is all there is
	}
	return held
}

// A sending is one call of [Team.Send].
type sending struct {
	SendOptions
	team    *Team
	view    *client.Conversation
	inDoubt map[int]bool         // the fails after which their request may have run
	signing *client.Conversation // the same with the key; nil without one
	repeats map[int]ast.ID       // for a retry, the id of the first request that it repeats
	watched int                  // how many messages OnMessage has had
	own     []int                // the positions of the messages that were sent or found
	made    map[int][]int        // the requests that were made for each request
	earlier map[vocab.Key][]int  // for the content of each request, the messages that have it and are not yet spoken for
}

// contentOf is what makes two messages the same request.
func contentOf(m *ast.Message) vocab.Key {
	says := &ast.Form{Head: m.Act.String(), Args: m.Body, Keys: m.Keys.Without(ast.KeyAt).Without(ast.KeySig).Without(ast.KeyConv).Without(coop.KeyRetry)}
	if m.ReplyTo != "" {
		return vocab.KeyOf(says, ast.Str(string(m.From)), ast.RefTo(m.ReplyTo))
	}
	return vocab.KeyOf(says, ast.Str(string(m.From)), ast.Str(string(m.To)))
}

// cited returns the position of the message that a key of m refers to, or 0.
func (s *sending) cited(m *ast.Message, key string) int {
	id, ok := ast.AsRef(m.Keys.Get(key))
	if !ok {
		return 0
	}
	entry, _ := s.view.Log().Resolve(m, id)
	return entry.N
}

func (s *sending) note(entry coop.Entry) {
	m := entry.Message
	if cause := s.cited(m, take.KeyFor); cause != 0 && m.Act.IsRequest() {
		s.made[cause] = append(s.made[cause], entry.N)
	}
	if take.MayHaveRun(m) {
		s.inDoubt[entry.N] = true
	}
	content := contentOf(m)
	if same, isWanted := s.earlier[content]; isWanted {
		if i := slices.Index(same, s.cited(m, coop.KeyRetry)); i >= 0 {
			repeated, _ := s.view.Log().At(same[i])
			s.repeats[entry.N], same[i] = cmp.Or(s.repeats[same[i]], repeated.ID), entry.N
		} else {
			s.earlier[content] = append(same, entry.N)
		}
	}
}

// find returns the position of the message that stands for m in the conversation, or 0. Each stands for one.
func (s *sending) find(m *ast.Message) int {
	log, content := s.view.Log(), contentOf(m)
	i := slices.IndexFunc(s.earlier[content], func(n int) bool {
		entry, _ := log.At(n)
		if m.ID != "" {
			return entry.ID == m.ID || s.repeats[n] == m.ID
		}
		return !entry.Closed || (m.Act != ast.Ask && m.Act != ast.Sub)
	})
	if i < 0 {
		return 0
	}
	n := s.earlier[content][i]
	s.earlier[content] = slices.Delete(s.earlier[content], i, i+1)
	return n
}

func (s *sending) adopt(n int, found bool) {
	s.own = append(s.own, n)
	if entry, _ := s.view.Log().At(n); s.OnRequest != nil {
		s.OnRequest(entry.ID, found)
	}
}

// sendAll sends in steady the requests that were not found at a position, and waits in ctx.
func (s *sending) sendAll(ctx, steady context.Context, requests []*ast.Message, found []int) error {
	log := s.view.Log()
	for i, m := range requests {
		n := found[i]
		if n != 0 && s.Retry && s.mayRepeat(n) {
			again, failed := *m, n
			earlier, _ := log.At(n)
			again.ID, n = "", 0
			m, s.own = again.With(coop.KeyRetry, ast.RefTo(earlier.ID)), slices.DeleteFunc(s.own, func(own int) bool { return own == failed })
		}
		if n == 0 {
			if err := cmp.Or(s.watch(ctx, func() bool { return true }), ctx.Err()); err != nil {
				return err
			}
			sent, err := s.send(steady, m)
			if err != nil {
				return fmt.Errorf("the %s at %s was not sent: %w", m.Act, m.Pos, err)
			}
			n = sent
			s.adopt(n, false)
		}
		// Later requests may be what a subscription is there to see.
		if err := s.watch(ctx, func() bool { return s.isSettled(n) || (m.Act == ast.Sub && log.Outcome(n).TakenBy != 0) }); err != nil {
			return err
		}
		if s.Strict && log.Outcome(n).Failed() {
			return s.retractAll(steady)
		}
	}
	return s.watch(ctx, s.allSettled)
}

// mayRepeat reports whether the request at position n was not served, and nothing would run twice
// by it that must not. What a goal repeats is for the hub to say.
func (s *sending) mayRepeat(n int) bool {
	log, hub := s.view.Log(), s.team.Hub
	request, _ := log.At(n)
	outcome := log.Outcome(n)
	mayHaveRun := request.Act == ast.Do && outcome.TakenBy != 0 && (s.inDoubt[outcome.Answer] || outcome.Result == validate.Withdrawn)
	isIdempotent := func(agent *coop.Specialist) bool { return agent.Name == request.To && agent.Idempotent }
	return outcome.Failed() && (!mayHaveRun || request.To == cmp.Or(hub.Name, coop.DefaultHub) || slices.ContainsFunc(hub.Specialists, isIdempotent))
}

// send stores m, and returns its position once the view has read that far.
func (s *sending) send(ctx context.Context, m *ast.Message) (int, error) {
	view := s.view
	if m.From == coop.DefaultRequester && s.signing != nil {
		view = s.signing
	}
	sent, err := view.Send(ctx, m)
	if err != nil {
		return 0, err
	}
	return sent.N, s.view.Read(ctx)
}

// isSettled reports whether nobody owes an answer to the message at position n, or to what was made for it.
func (s *sending) isSettled(n int) bool {
	entry, _ := s.view.Log().At(n)
	isOpen := entry.Act.IsRequest() && !entry.Closed && (entry.Act != ast.Def || entry.To != ast.Everyone)
	return !isOpen && !slices.ContainsFunc(s.made[n], func(made int) bool { return !s.isSettled(made) })
}

func (s *sending) allSettled() bool {
	return !slices.ContainsFunc(s.own, func(n int) bool { return !s.isSettled(n) })
}

// watch passes on all that is read, and what comes until enough holds.
func (s *sending) watch(ctx context.Context, enough func() bool) error {
	if s.watched == s.view.Log().Len() && enough() {
		return nil
	}
	for entry, err := range s.view.Follow(ctx, s.watched) {
		if err != nil {
			return err
		}
		if s.watched = entry.N; s.OnMessage != nil {
			s.OnMessage(entry)
		}
		if s.watched == s.view.Log().Len() && enough() {
			break
		}
	}
	return nil
}

func (s *sending) retractAll(ctx context.Context) error {
	for _, n := range s.own {
		if err := s.view.Read(ctx); err != nil {
			return err
		}
		request, _ := s.view.Log().At(n)
		if !request.Act.IsRequest() || request.Closed {
			continue
		}
		retract := ast.NewMessage(ast.Retract, "", request.From, request.To).With(ast.KeyWhy, ast.NewForm("coop:cancelled"))
		retract.ReplyTo = request.ID
		if _, err := s.send(ctx, retract); err != nil {
			return err
		}
	}
	return s.watch(ctx, s.allSettled)
}

func (s *sending) outcomes() (outcomes []Outcome) {
	log := s.view.Log()
	for _, n := range slices.Sorted(slices.Values(s.own)) {
		if request, _ := log.At(n); request.Act.IsRequest() {
			outcome := log.Outcome(n)
			closer, _ := log.At(outcome.By)
			outcomes = append(outcomes, Outcome{request.ID, outcome.Result, closer.Act})
		}
	}
	return outcomes
}
