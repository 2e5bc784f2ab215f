package eval

import (
	"fmt"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/coop/grammar"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/coop/prompt"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/validate"
)

// The modes of [Write].
const (
	Full         Mode = "full" // a whole message, in dense text
	Draft        Mode = "draft"
	DraftGrammar Mode = "draft-grammar" // a draft under the grammar of its turn
)

// The ways in which a reply that parses can fall short.
const (
	OffTarget Outcome = "off-target" // valid, but not the act, receiver and ^id that the situation calls for
	Invalid   Outcome = "invalid"    // the validator finds an error
	BadHeader Outcome = "header"     // a part of the header is missing or wrong
)

// Writing returns a question for each of the first limit situations, or of all if limit is 0, in each mode.
func Writing(limit int) ([]Question, error) {
	cases := situations()
	if limit > 0 {
		cases = cases[:min(limit, len(cases))]
	}
	var questions []Question
	for _, mode := range []Mode{Full, Draft, DraftGrammar} {
		for _, s := range cases {
			q, err := s.question(mode)
			if err != nil {
				return nil, fmt.Errorf("the situation %s: %w", s.name, err)
			}
			questions = append(questions, q)
		}
	}
	return questions, nil
}

func (s situation) question(mode Mode) (q Question, err error) {
	messages, err := parseMessages(s.log + s.want)
	if err != nil {
		return q, err
	}
	history, want := messages[:len(messages)-1], messages[len(messages)-1]
	place := func() draft.Place {
		log := validate.New(validate.Options{Known: s.heads})
		for _, m := range history {
			log.Replay(m)
		}
		return draft.Place{Log: log, Speaker: want.From, Participants: s.others}
	}
	shown, err := prompt.View{}.Show(time.Date(2027, 5, 3, 8, 0, 0, 0, time.UTC), history...)
	if err != nil {
		return q, err
	}
	q = Question{
		name: s.name, mode: mode, system: prompt.System(prompt.Drafts, nil), want: s.want,
		text:  fmt.Sprintf("%s\n\nYou are %s, talking with %s. %s Write the one message.", shown, want.From, wording.Join(s.others, "%s", " and "), s.brief),
		judge: func(reply string) (Outcome, string) { return judgeWriting(reply, mode, place(), want) },
	}
	if mode == Full {
		q.system = prompt.System(prompt.Dense, nil)
		return q, nil
	}
	short, err := place().Shorten(want)
	if err != nil {
		return q, err
	}
	text, err := codec.Style{Dense: true}.AppendDraft(nil, short)
	q.want = string(text)
	if mode == DraftGrammar {
		if g, ok := (grammar.Turn{Place: place()}).Grammar(); ok {
			q.grammar = model.Grammar{GBNF: g.GBNF(), Lark: g.Lark()}
		}
	}
	return q, err
}

// judgeWriting holds every message of the reply to the validator, and the first to want's act and address.
func judgeWriting(reply string, mode Mode, place draft.Place, want *ast.Message) (Outcome, string) {
	drafts, err := draft.Read(reply)
	if err != nil {
		return Unparseable, firstFault(err)
	}
	for i, m := range drafts {
		if mode == Full {
			err = checkHeader(m, place)
		} else if m, err = place.Expand(m); err == nil {
			drafts[i] = m
		}
		if err != nil {
			return BadHeader, firstFault(err)
		}
		findings := place.Log.Add(m)
		if at := slices.IndexFunc(findings, isAboutHeader); at >= 0 {
			return BadHeader, firstFault(findings[at:])
		}
		if findings.HasErrors() {
			return Invalid, firstFault(findings)
		}
	}
	if got := drafts[0]; got.Act != want.Act || got.To != want.To || got.ReplyTo != want.ReplyTo {
		return OffTarget, "it means " + codec.Sprint(got.Form())
	}
	return Correct, ""
}

func isAboutHeader(d diag.Diagnostic) bool {
	return d.Code == validate.DupID || d.Code == validate.BadReply
}

func checkHeader(m *ast.Message, place draft.Place) error {
	switch {
	case m.ID == "" || m.From == "":
		return fmt.Errorf("this %s lacks its id or its route", m.Act)
	case m.From != place.Speaker:
		return fmt.Errorf("the sender is @%s, not @%s", m.From, place.Speaker)
	case m.To != ast.Everyone && !slices.Contains(place.Others(), m.To):
		return fmt.Errorf("@%s is none of the other agents", m.To)
	}
	return nil
}
