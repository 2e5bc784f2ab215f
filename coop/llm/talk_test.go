package llm_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codebook/tokenizer"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/internal/testing/modeltest"
	"github.com/aicl-go/aicl/validate"
)

type fixture struct {
	llm.Talk
	a, b *modeltest.Server
}

func newFixture(t *testing.T, a, b []modeltest.Reply) *fixture {
	s := &fixture{a: modeltest.Serve(t, a...), b: modeltest.Serve(t, b...)}
	s.First = llm.Party{Name: "a", Voice: llm.Voice{Model: s.a.Model(t, model.ServerPlain), Role: "secret of a", Known: []string{"price"}}}
	s.Second = llm.Party{Name: "b", Voice: llm.Voice{Model: s.b.Model(t, model.ServerPlain), Role: "secret of b"}}
	return s
}

// talk returns each message's sender and letter, as "aP bC", and holds the transcript to check --strict.
func (s *fixture) talk(t *testing.T) (acts string, o outcome) {
	t.Helper()
	var terms []ast.Term
	for m, err := range s.Run(t.Context()) {
		if failure, ok := errors.AsType[*coop.Failure](err); ok {
			o.code = failure.Code
			break
		}
		must(t, err)
		terms, acts = append(terms, m.Form()), acts+" "+string(m.From)+string(m.Act.Letter())
		o.transcript += codec.Sprint(m.Form()) + "\n"
	}
	known := slices.Concat([]string{"price"}, s.First.Voice.Codebook.Concepts())
	if findings := validate.Check(terms, validate.Options{Known: known}); len(findings) > 0 {
		t.Errorf("%v, in:\n%s", findings, o.transcript)
	}
	return strings.TrimSpace(acts), o
}

func TestTalks(t *testing.T) {
	const thanks, offer = `(T >* (nl en "Thank you!"))`, "(P (price 80EUR))"
	type lines = []string
	for name, c := range map[string]struct {
		a, b     lines
		messages int
		acts     string
		code     ast.FailCode
		calls    int
	}{
		"a bargain":              {a: lines{offer, "(C)"}, b: lines{"(P ^a.1 (price 90EUR))", "(X)"}, acts: "aP bP aC bX", calls: 4},
		"a counter without ^id":  {a: lines{offer, "(C)"}, b: lines{"(P (price 90EUR))", "(X)"}, acts: "aP bP aC bX", calls: 4},
		"all said twice":         {a: lines{offer + "\n" + offer, "(C) (acc ^b.1)"}, b: lines{"(P (price 90EUR)) (P (price 90EUR))", "(X) (X)"}, acts: "aP bP aC bX", calls: 4},
		"alike, to two requests": {a: lines{offer + " (P >b (price 70EUR))", "(X)"}, b: lines{"(C ^a.1) (C)"}, acts: "aP aP bC bC aX", calls: 3},
		"a second proposal":      {a: lines{offer, "(C)"}, b: lines{"(P >a (price 90EUR))", "(C) (X)"}, acts: "aP bP aC bC bX", calls: 4},
		"endless thanks":         {a: lines{offer, thanks}, b: lines{"(C)\n" + thanks, thanks}, acts: "aP bC bT aT", calls: 3},
		"thanks as questions":    {a: lines{`(A (nl en "Thanks?"))`, `(T true) (A (nl en "Thanks?"))`}, b: lines{`(T true) (A (nl en "Thanks?"))`}, messages: 5, acts: "aA bT bA aT aA bF bX", code: ast.FailLimit, calls: 3},
		"thanks for an answer":   {a: lines{offer}, b: lines{thanks}, acts: "aP bR bX", code: ast.FailParse, calls: 3},
		"a greeting to open":     {a: lines{thanks, offer, "(X)"}, b: lines{"(C)"}, acts: "aP bC aX", calls: 4},
		"speaking for both":      {a: lines{offer + "\n(C b.1>a ^a.1)"}, b: lines{"(C)"}, acts: "aX", code: ast.FailParse, calls: 2},
		"an end with it open":    {a: lines{offer, "(X)"}, b: lines{"(X)", `(R :w (nl en "no")) (X)`}, acts: "aP bR bX", calls: 3},
		"work in two turns":      {a: lines{"(D (price 1EUR))", "(X)"}, b: lines{"(K)", "(Z)"}, acts: "aD bK bZ aX", calls: 4},
		"a word is defined":      {a: lines{"(P (rent 9EUR))", `(E rent :g (nl en "a month's rent"))`, "(P (rent 9EUR))", "(X)"}, b: lines{"(K)", "(C)"}, acts: "aE bK aP bC aX", calls: 6},
		"an unbound variable":    {a: lines{"(A (price $p))", "(X)"}, b: lines{"(T {$q 1})", "(T {$p 1})"}, acts: "aA bT aX", calls: 4},
		"the budget, mid-offer":  {a: lines{offer, "(P ^b.1 (price 81EUR))"}, b: lines{"(P ^a.1 (price 90EUR))"}, messages: 3, acts: "aP bP aP bR bX", code: ast.FailLimit, calls: 3},
		"a deadline in the past": {a: lines{"(P (price 1EUR) :b 20200101T0000Z)", offer, "(X)"}, b: lines{"(C)"}, acts: "aP bC aX", calls: 4},
		"each waits":             {a: lines{"(A (price $p))", thanks}, b: lines{"(A (price $q))"}, acts: "aA bA aT aF aB aX", code: ast.FailConflict, calls: 3},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t, modeltest.Says(c.a...), modeltest.Says(c.b...))
			s.Limits.Messages = c.messages
			acts, got := s.talk(t)
			if calls := len(s.a.Calls()) + len(s.b.Calls()); acts != c.acts || got.code != c.code || calls != c.calls {
				t.Errorf("%s, code %q, %d calls:\n%s", acts, got.code, calls, got.transcript)
			}
			for _, call := range s.b.Calls() {
				for _, turn := range call.Messages {
					if strings.Contains(turn.Content, "secret of a") {
						t.Errorf("b was shown a's brief: %s", turn.Content)
					}
				}
			}
		})
	}
}

func TestTheGrammarFollowsWhatIsOpen(t *testing.T) {
	s := newFixture(t, modeltest.Says("(A >* (price $p))", "(X)"), modeltest.Says("(T {$p 1})"))
	s.First.Voice.Model, s.Second.Voice.Model = s.a.Model(t, model.ServerLlama), s.b.Model(t, model.ServerLlama)
	_, got := s.talk(t)
	contains(t, got.transcript, "(ask #a.1 @a>@b ")
	opening, answering, closing := s.a.Calls()[0].Grammar, s.b.Calls()[0].Grammar, s.a.Calls()[1].Grammar
	for _, c := range []struct{ grammar, has, lacks string }{{opening, "prop", "tell"}, {answering, "tell", "ask"}, {closing, "end", "acc"}} {
		if !strings.Contains(c.grammar, "\n"+c.has+" ::=") || strings.Contains(c.grammar, "\n"+c.lacks+" ::=") {
			t.Errorf("want %s and no %s in:\n%.600s", c.has, c.lacks, c.grammar)
		}
	}
}

func TestTheGrammarHasTheNamespacedHeadsOfBriefAndTalk(t *testing.T) {
	s := newFixture(t, modeltest.Says("(P (shop:price 9EUR))", "(X)"), modeltest.Says("(C)"))
	s.First.Voice.Role = "Propose (shop:price 9EUR), and keep (shop:margin 2EUR) to yourself."
	s.First.Voice.Model, s.Second.Voice.Model = s.a.Model(t, model.ServerLlama), s.b.Model(t, model.ServerLlama)
	s.talk(t)
	contains(t, s.a.Calls()[0].Grammar, `"shop:price"`)
	if answering := s.b.Calls()[0].Grammar; !strings.Contains(answering, `"shop:price"`) || strings.Contains(answering, "shop:margin") {
		t.Errorf("b's grammar is:\n%.600s", answering)
	}
}

func TestATalkEndsWhenItsTimeIsUp(t *testing.T) {
	s := newFixture(t, []modeltest.Reply{{Hang: true}}, modeltest.Says("(C)"))
	s.Limits.Time = 20 * time.Millisecond
	if acts, got := s.talk(t); acts != "aX" || got.code != ast.FailLimit {
		t.Errorf("%s, code %q", acts, got.code)
	}
}

func TestPackingWaitsForTheHandshake(t *testing.T) {
	book, err := codebook.Read(strings.NewReader(`{"concepts": {"meeting": ["会"]}}`), "book.json")
	must(t, err)
	chars, err := tokenizer.Open("chars")
	must(t, err)
	other, err := tokenizer.Open("heuristic")
	must(t, err)
	for name, c := range map[string]struct {
		second       llm.Voice
		writes, sees string
	}{
		"both match":        {llm.Voice{Codebook: book, Tokenizer: chars}, "会", "(会 1)"},
		"another tokenizer": {llm.Voice{Codebook: book, Tokenizer: other}, "meeting", "(meeting 1)"},
		"no codebook":       {llm.Voice{}, "meeting", "(meeting 1)"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t, modeltest.Says("(P ("+c.writes+" 1))", "(X)"), modeltest.Says("(C)"))
			s.First.Voice.Codebook, s.First.Voice.Tokenizer = book, chars
			s.Second.Voice.Codebook, s.Second.Voice.Tokenizer = c.second.Codebook, c.second.Tokenizer
			acts, got := s.talk(t)
			if acts != "aA bT aA bT aP bC aX" {
				t.Fatalf("%s:\n%s", acts, got.transcript)
			}
			contains(t, got.transcript, "(tokenizer $t)", "(codebook $id)", "(meeting 1)", `:digest "sha256:`)
			contains(t, s.b.Calls()[0].Last(), c.sees)
		})
	}
}
