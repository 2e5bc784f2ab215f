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
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/validate"
)

// The modes of [Write].
const (
	Full         Mode = "full" // a whole message, in dense text
	Draft        Mode = "draft"
	DraftGrammar Mode = "draft-grammar" // a draft under the grammar of its turn
)

// Writing returns a question for each of the first limit situations, or of all if limit is 0, in each mode.
func Writing(limit int) ([]Question, error) {
	cases, err := situations()
	if err != nil {
		return nil, err
	}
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

// now is the time in every situation.
var now = time.Date(2027, 5, 3, 8, 0, 0, 0, time.UTC)

func (s situation) question(mode Mode) (q Question, err error) {
	messages, err := parseMessages(s.log + s.want)
	if err != nil {
		return q, err
	}
	history, want := messages[:len(messages)-1], messages[len(messages)-1]
	target, err := s.target(want, history)
	if err != nil {
		return q, err
	}
	place := func() draft.Place {
		log := validate.New(validate.Options{Known: s.heads, Vocabulary: s.team.words})
		for _, m := range history {
			log.Replay(m)
		}
		return draft.Place{Log: log, Speaker: want.From, Participants: s.others}
	}
	shown, err := prompt.View{}.Show(now, history...)
	if err != nil {
		return q, err
	}
	q = Question{
		name: s.name, mode: mode, system: prompt.System(prompt.Drafts, nil) + s.team.lesson(), want: s.want,
		text:  fmt.Sprintf("%s\n\nYou are %s, talking with %s. %s Write the one message.", shown, want.From, wording.Join(s.others, "%s", " and "), s.brief),
		judge: func(reply string) (Outcome, string) { return target.judge(reply, mode, place()) },
	}
	if mode == Full {
		q.system = prompt.System(prompt.Dense, nil) + s.team.lesson()
		return q, nil
	}
	untimed := *want // the runtime adds the time to a draft
	untimed.Keys = want.Keys.Without(ast.KeyAt)
	short, err := place().Shorten(&untimed)
	if err != nil {
		return q, err
	}
	text, err := codec.Style{Dense: true}.AppendDraft(nil, short)
	q.want = string(text)
	if mode == DraftGrammar {
		q.turn, _ = s.turn(place()).Grammar() // an end is always legal
		q.grammar = model.Grammar{GBNF: q.turn.GBNF(), Lark: q.turn.Lark()}
	}
	return q, err
}

func (s situation) target(want *ast.Message, history []*ast.Message) (target, error) {
	t := target{Message: want, leeway: s.leeway}
	if len(want.Body) > 0 {
		t.bodies = append(t.bodies, normalBody(want.Act, want.Body))
		t.topic, _ = t.bodies[0].(*ast.Form)
	} else if i := slices.IndexFunc(history, func(m *ast.Message) bool { return m.ID == want.ReplyTo }); i >= 0 {
		t.topic, _ = normalBody(history[i].Act, history[i].Body).(*ast.Form)
	}
	for _, text := range s.also {
		body, err := codec.Parse(text)
		if err != nil {
			return t, err
		}
		t.bodies = append(t.bodies, normalBody(want.Act, body))
	}
	return t, nil
}

// turn offers every legal act and every word, and holds requests to the words that their receiver serves.
func (s situation) turn(place draft.Place) grammar.Turn {
	turn := grammar.Turn{Place: place, Vocabulary: s.team.words, Serves: map[ast.Name][]string{}}
	for name, words := range s.team.serves {
		if turn.Heads = append(turn.Heads, words...); slices.Contains(s.others, name) {
			turn.Serves[name] = words
		}
	}
	return turn
}

// Turn returns the grammar that a reply is held to, or nil, and a correct reply.
func (q Question) Turn() (g *grammar.Grammar, want string) { return q.turn, q.want }
