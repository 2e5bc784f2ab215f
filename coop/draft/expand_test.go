package draft_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

func placeAfter(t *testing.T, transcript string, participants ...ast.Name) draft.Place {
	t.Helper()
	terms, err := codec.Parse(transcript)
	if err != nil {
		t.Fatal(err)
	}
	log := validate.New(validate.Options{})
	for _, term := range terms {
		_ = log.AddTerm(term)
	}
	return draft.Place{Log: log, Speaker: "b", Participants: participants}
}

func expand(p draft.Place, text string) (*ast.Message, error) {
	drafts, err := draft.Read(text)
	if err != nil {
		return nil, err
	}
	return p.Expand(drafts[0])
}

const (
	oneAsk  = "(A a.1>b (up))"
	twoAsks = "(A a.1>b (up)) (A c.1>* (up))"
	oneDo   = "(D a.1>b (go))"
)

func TestExpand(t *testing.T) {
	for _, c := range []struct{ log, draft, want string }{
		{oneAsk, "(T ^a.1 true)", "(tell #b.1 @b>@a ^a.1 true)"},
		{oneAsk, "(tell true :s ping ~0.5)", "(tell #b.1 @b>@a ^a.1 true :src ping ~0.5)"},
		{oneAsk, "(T >a true)", "(tell #b.1 @b>@a true)"},
		{oneAsk, "(A (up))", "(ask #b.1 @b>@a (up))"},
		{oneAsk, "(X)", "(end #b.1 @b>@a)"},
		{oneAsk, "(tell #b.7 @b>@a ^a.1 true)", "(tell #b.1 @b>@a ^a.1 true)"},
		{oneAsk, "(tell #a.1 @b>@a ^a.1 true)", "(tell #b.1 @b>@a ^a.1 true)"},
		{twoAsks, "(T ^c.1 true)", "(tell #b.1 @b>@c ^c.1 true)"},
		{twoAsks, "(T >* ^c.1 true)", "(tell #b.1 @b>* ^c.1 true)"},
		{twoAsks + "(T b.4>c ^c.1 true)", "(T true)", "(tell #b.5 @b>@a ^a.1 true)"},
		{twoAsks + "(D c.2>b (go))", "(K)", "(ok #b.1 @b>@c ^c.2)"},
		{oneDo, "(Z)", "(done #b.1 @b>@a ^a.1)"},
		{oneDo + "(K b.1>a ^a.1) (D a.2>b (go))", "(Z)", "(done #b.2 @b>@a ^a.1)"},
		{"(P a.1>b (x))", "(P (y))", "(prop #b.1 @b>@a (y))"},
		{"(P a.1>b (x))", "(P ^a.1 (y))", "(prop #b.1 @b>@a ^a.1 (y))"},
		{"(S b.1>* (up $x))", "(U ^b.1)", "(unsub #b.2 @b>* ^b.1)"},
		{"(T b.1>a x) (tell #b.2 @a>@b y)", "(B ^b.1 :w z)", "(retract #b.3 @b>@a ^b.1 :why z)"},
		{"(A a.1>b (up) :c x) (A c.1>b (up) :c y)", "(T true :c y)", "(tell #b.1 @b>@c ^c.1 true :conv y)"},
		{"(A a.1>b (up) :c x)", "(T true)", "(tell #b.1 @b>@a ^a.1 true)"},
	} {
		if m, err := expand(placeAfter(t, c.log), c.draft); err != nil {
			t.Errorf("%s after %s: %v", c.draft, c.log, err)
		} else if got := codec.Sprint(m.Form()); got != c.want {
			t.Errorf("%s after %s: got %s, want %s", c.draft, c.log, got, c.want)
		}
	}
}

func TestExpandSaysHowToMend(t *testing.T) {
	for _, c := range []struct {
		log, draft string
		code       diag.Code
		says       string
	}{
		{oneAsk, "(T a.2>b true)", draft.CodeForeignHeader, "from @a, but you are @b"},
		{oneAsk, "(tell #b.1 @a>@b ^a.1 true)", draft.CodeForeignHeader, "leave out the id"},
		{twoAsks, "(T true)", draft.CodeWhichMessage, "^a.1 (ask from @a) or ^c.1 (ask from @c)"},
		{oneAsk, "(K)", draft.CodeWhichMessage, "the ask ^a.1 takes tell, no, fail or clar"},
		{oneDo, "(T true)", draft.CodeWhichMessage, ">a or >* for everyone"},
		{oneAsk, "(T ^a.9 true)", draft.CodeWhichMessage, "reply to ^a.1"},
		{"(S b.1>a (up $x)) (T b.2>a x)", "(U)", draft.CodeWhichMessage, "about ^b.1 (sub from @b)"},
		{twoAsks, "(A (up))", draft.CodeWhichReceiver, ">a, >c or >*"},
		{oneAsk, "(A >b (up))", draft.CodeWhichReceiver, "that is you"},
		{oneAsk, "(tell #b.1 @b>@a.1 ^a.1 true)", draft.CodeWhichReceiver, "this reply goes to @a"},
		{"", "(A (up))", draft.CodeWhichReceiver, ">*"},
	} {
		_, err := expand(placeAfter(t, c.log), c.draft)
		if !findings(err).Has(c.code) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s after %s: got %v, want %s with %q", c.draft, c.log, err, c.code, c.says)
		}
	}
}

func TestParticipantsNeedNotHaveSpoken(t *testing.T) {
	if m, err := expand(placeAfter(t, "", "b", "z"), "(D (go))"); err != nil || m.To != "z" {
		t.Errorf("got %v, %v", m, err)
	}
}

// In a random conversation, each message's shortest draft expands to it, and no draft with less of a header does.
func TestShortenAndExpandAreInverse(t *testing.T) {
	if err := flag.Set("rapid.seed", "5"); err != nil {
		t.Fatal(err)
	}
	bodies := [][]ast.Term{nil, {ast.NewForm("up")}, {&ast.Ref{ID: "x.1"}}, {&ast.Route{From: "x", To: "y"}}}
	rapid.Check(t, func(rt *rapid.T) {
		names := []ast.Name{"a", "b", "c.d"}[:rapid.IntRange(2, 3).Draw(rt, "agents")]
		log, count := validate.New(validate.Options{}), map[ast.Name]int{}
		var sent []*ast.Message
		for range 30 {
			speaker := rapid.IntRange(0, len(names)-1).Draw(rt, "speaker")
			from, to := names[speaker], rapid.SampledFrom([]ast.Name{names[(speaker+1)%len(names)], ast.Everyone}).Draw(rt, "to")
			m := ast.NewMessage(rapid.SampledFrom(ast.Acts()).Draw(rt, "act"), ast.ID(fmt.Sprint(from, ".", count[from]+1)), from, to, rapid.SampledFrom(bodies).Draw(rt, "body")...)
			if len(sent) > 0 && (m.Act.Needs().Reply || rapid.Bool().Draw(rt, "replies")) {
				target := sent[len(sent)-1-rapid.IntRange(0, len(sent)-1).Draw(rt, "back")]
				if m.ReplyTo = target.ID; target.From != from && target.To != ast.Everyone {
					m.To = target.From
				}
			} else if m.Act.Needs().Reply {
				continue
			}
			checkInverse(t, rt, draft.Place{Log: log, Speaker: from, Participants: names}, m)
			log.Replay(m)
			sent, count[from] = append(sent, m), count[from]+1
		}
	})
}

func checkInverse(t *testing.T, rt *rapid.T, p draft.Place, m *ast.Message) {
	short, err := p.Shorten(m)
	if err != nil {
		rt.Fatalf("%s: %v", codec.Sprint(m.Form()), err)
	}
	text := written(t, short)
	if back, err := expand(p, text); err != nil || !codec.Equal(back.Form(), m.Form()) {
		rt.Fatalf("%s became %s, which expands to %v, %v", codec.Sprint(m.Form()), text, back, err)
	}
	for _, part := range []string{" >" + string(short.To), " ^" + string(short.ReplyTo)} {
		if less := strings.Replace(text, part, "", 1); less != text {
			if back, err := expand(p, less); err == nil && codec.Equal(back.Form(), m.Form()) {
				rt.Fatalf("%s is shorter than %s", less, text)
			}
		}
	}
}

func TestShortenRefusesWhatNoDraftGives(t *testing.T) {
	for _, text := range []string{"(K b.1>a)", "(T b.1>a ^a.9 true)", "(T a.2>b true)"} {
		m, _ := codec.ParseMessage(text)
		if d, err := placeAfter(t, oneDo).Shorten(m); err == nil {
			t.Errorf("%s gave %s", text, written(t, d))
		}
	}
}

// Whatever expands is a message of the speaker's that can be sent, and that its shortest draft gives again.
func FuzzExpand(f *testing.F) {
	for _, seed := range []string{
		"(T ^a.1 {$t 4C} ~0.5)", "(K)", "(Z (ref #a.2))", "(A >* (up))", "(B ^b.1 :w x)", "(T b.9>c ^c.1 true :c x)",
		"(T a.3>b true)", "(T >a #x.1 @x>@y)", "(P >a ^a.1 ^a.2 >c)", "<think>(X)</think>(N ^a.2 :w busy)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		p := placeAfter(t, twoAsks+"(D a.2>b (go)) (S b.1>* (up $x))")
		m, err := expand(p, reply)
		if err != nil {
			if findings(err) == nil {
				t.Fatalf("an error without findings: %v", err)
			}
			return
		}
		sent, err := codec.ParseMessage(codec.Sprint(m.Form()))
		if err != nil || sent.From != "b" || sent.ID != "b.2" || sent.To != m.To || sent.ReplyTo != m.ReplyTo {
			t.Fatalf("%s is sent as %v, %v", codec.Sprint(m.Form()), sent, err)
		}
		short, err := p.Shorten(m)
		if err != nil {
			t.Fatal(err)
		}
		if text, err := (codec.Style{Dense: true}).AppendDraft(nil, short); err == nil { // a capital for a head has no dense text
			if back, err := expand(p, string(text)); err != nil || !codec.Equal(back.Form(), m.Form()) {
				t.Fatalf("%s became %s, which expands to %v, %v", codec.Sprint(m.Form()), text, back, err)
			}
		}
	})
}
