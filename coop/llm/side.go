package llm

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/grammar"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

const talkDuty = `You are talking with @%s, who cannot see these instructions. Write only your own next messages.
They are called on only by a request or by the answer to one of theirs, so open with a request, and do not thank.
Answer what is open. When the matter is settled, or cannot be, write (X).`

// A side is a party with what its model has read and written.
type side struct {
	Party
	chat   []model.Turn
	sent   []*ast.Message // in its last turn
	unread []*ast.Message
	called bool // something unread calls for its answer or brings it one
}

// receive takes in the other side's message, which is the last in log.
func (s *side) receive(m *ast.Message, log *validate.Log) {
	shown := *m
	shown.Keys = m.Keys.Without(ast.KeyDigest) // it costs tokens, and tells a model nothing
	s.unread = append(s.unread, &shown)
	entry, _ := log.At(log.Len())
	request, isReply := log.At(entry.ReplyTo)
	switch {
	case m.Act.IsRequest() && !entry.Closed, m.Act == ast.Clar:
		s.called = true
	case isReply && request.From == s.Name && request.Closed:
		isEvent := request.Act == ast.Sub && m.Act == ast.Tell
		s.called = s.called || isEvent || request.Act.AnsweredBy(m.Act) || m.Act == ast.Done || m.Act == ast.Fail
	}
}

// isDue reports whether s was called on, or owes an answer and waits for none.
func (s *side) isDue(log *validate.Log) bool {
	owes, awaits := s.open(log)
	return s.called || len(owes) > 0 && len(awaits) == 0
}

func (s *side) open(log *validate.Log) (owes, awaits []validate.Request) {
	for _, request := range log.Open() {
		if request.From == s.Name {
			awaits = append(awaits, request)
		} else {
			owes = append(owes, request)
		}
	}
	return owes, awaits
}

func (s *side) speak(ctx context.Context, run *session) ([]*ast.Message, error) {
	owed, awaited := s.open(run.log)
	opens := s.opens()
	text, err := s.Voice.show(s.unread...)
	if err != nil {
		return nil, err
	}
	s.chat = append(s.chat, model.Turn{Role: model.User, Text: text + s.notes(owed)})
	t := &turn{
		Voice: s.Voice, speaker: s.Name, listener: run.listener.Name, history: run.history,
		duty: fmt.Sprintf(talkDuty, run.listener.Name), chat: s.chat,
		tolerated: validate.UnresolvedTerm, // the other side can ask what a word means
		offer:     grammar.Turn{Acts: usefulActs(opens, owed, awaited), Heads: s.namespacedHeads(run.history)},
		judge: func(said []*ast.Message, log *validate.Log) diag.List {
			if opens && len(log.Open()) == 0 {
				return offTask(ast.Pos{}, "open with A, D or P", "nothing here calls for an answer, so the talk would be over")
			}
			return s.judge(said, owed, log)
		},
	}
	said, err := t.take(ctx)
	if err != nil {
		return nil, err
	}
	s.chat = append(s.chat, model.Turn{Role: model.Assistant, Text: s.asWritten(said)})
	said[0] = t.spent.On(said[0])
	s.sent, s.unread, s.called = said, nil, false
	return said, nil
}

func (s *side) opens() bool { return len(s.chat) == 0 && len(s.unread) == 0 }

var namespacedHead = regexp.MustCompile(`\(([A-Za-z_][\w./-]*:[\w.:/-]+)`)

// namespacedHeads returns those in the brief and in the talk so far. They need no def, but a grammar must be told of them.
func (s *side) namespacedHeads(history []*ast.Message) (heads []string) {
	texts := []string{s.Voice.Role}
	for _, m := range history {
		texts = append(texts, codec.Sprint(m.Form()))
	}
	for _, match := range namespacedHead.FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		heads = append(heads, match[1])
	}
	return heads
}

// usefulActs returns the acts that can move the talk on. A sub is not among them, as nothing happens between turns.
func usefulActs(opens bool, owed, awaited []validate.Request) []ast.Act {
	switch {
	case opens:
		return []ast.Act{ast.Ask, ast.Do, ast.Prop, ast.Def}
	case len(owed) > 0:
		acts := []ast.Act{ast.Clar}
		if len(awaited) == 0 && owed[len(owed)-1].Act != ast.Ask { // small models answer questions with questions for ever
			acts = append(acts, ast.Ask, ast.Def)
		}
		for _, request := range owed {
			acts = append(acts, request.Act.Answers()...)
		}
		return acts
	case len(awaited) > 0:
		return []ast.Act{ast.Ask, ast.Tell, ast.Do, ast.Prop, ast.Def, ast.Clar, ast.Why, ast.Retract}
	}
	return []ast.Act{ast.Ask, ast.Tell, ast.Do, ast.Prop, ast.Def, ast.Clar, ast.Why, ast.Retract, ast.End}
}

// notes tells the model the ids that its messages got, and what is open.
func (s *side) notes(owed []validate.Request) string {
	var text strings.Builder
	if s.opens() {
		text.WriteString("\n; you speak first")
	}
	if len(s.sent) > 0 {
		text.WriteString("\n; your last turn was sent as")
		for _, m := range s.sent {
			text.WriteString(" " + string(m.ID))
		}
	}
	if len(owed) > 0 {
		text.WriteString("\n; open: " + listRequests(owed) + "; answer with " + letters(owed[len(owed)-1].Act.Answers()))
	}
	return text.String()
}

func listRequests(requests []validate.Request) string {
	items := make([]string, len(requests))
	for i, request := range requests {
		items[i] = fmt.Sprintf("the %s ^%s", request.Act, request.ID)
	}
	return strings.Join(items, ", ")
}

// asWritten returns messages as drafts, so that the model's own past is a good example, without its reasoning and mistakes.
func (s *side) asWritten(said []*ast.Message) string {
	lines := make([]string, len(said))
	for i, m := range said {
		d := *m
		d.Keys = d.Keys.Without(ast.KeyAt).Without(ast.KeyDigest)
		if d.ReplyTo != "" || d.Act != ast.Tell && d.To != ast.Everyone {
			d.To = ""
		}
		lines[i] = s.Voice.asDraft(&d)
	}
	return strings.Join(lines, "\n")
}

// judge refuses a turn that would leave a request open for good, or that a bus would not carry.
func (s *side) judge(said []*ast.Message, owed []validate.Request, log *validate.Log) (findings diag.List) {
	owes, awaits := s.open(log)
	answered := false
	for _, m := range said {
		if text, err := codec.Text(m.Form()); err != nil {
			findings = append(findings, findingsIn(err)...)
		} else if len(text) > coop.MaxMessageBytes {
			findings = append(findings, offTask(m.Pos, "write less", "a message has at most %d bytes", coop.MaxMessageBytes)...)
		}
		at, _ := m.SentAt()
		if by, ok := m.Deadline(); ok && m.Act.IsRequest() && !by.After(at) {
			findings = append(findings, offTask(m.Pos, "drop the deadline, or name a later one", "the deadline %s has passed already", ast.Time(by))...)
		}
		if m.Act == ast.End && len(owes)+len(awaits) > 0 {
			findings = append(findings, offTask(m.Pos, "end only once all is answered", "this end leaves open %s", listRequests(slices.Concat(owes, awaits)))...)
		}
		answered = answered || m.Act != ast.Tell && slices.ContainsFunc(owed, func(r validate.Request) bool { return r.ID == m.ReplyTo })
	}
	if len(findings) == 0 && len(owed) > 0 && len(owes) >= len(owed) && !answered && len(awaits) == 0 {
		return offTask(ast.Pos{}, "answer it, or ask for what you need first", "the reply leaves open %s", listRequests(owes))
	}
	return findings
}
