package english

import (
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

func TestSentences(t *testing.T) {
	for _, c := range []struct {
		message  string
		answered ast.Act
		want     string
	}{
		{`(ask #a.1 @a>@b (temp oslo $t $w :unit C))`, 0,
			`@a asks @b for $t and $w such that “temp oslo $t $w” (unit: C).`},
		{`(ask #a.1 @a>* (all $x (if (in $x [p q]) (up $x))))`, 0,
			`@a asks everyone whether it is so that for every $x, (if ($x is either p or q) then “up $x”).`},
		{`(ask #a.1 @a>@b ^b.1 (up $x))`, ast.Tell,
			`@a asks @b, in reply to the statement #b.1, for $x such that “up $x”.`},
		{`(tell #a.1 @a>@b ^b.1 false ~0.07)`, ast.Ask,
			`@a tells @b, in answer to the question #b.1: no, with 7% confidence.`},
		{`(tell #a.1 @a>@b ^b.1 {$b 2 $a [x y]} :part [1 2] :src meter)`, ast.Ask,
			`@a tells @b, in answer to the question #b.1: $a is (x and y) and $b is 2, as part 1 of 2, citing as evidence meter.`},
		{`(tell #a.1 @a>@b ^b.1 [{$n 1} {$n 2}])`, ast.Ask,
			`@a tells @b, in answer to the question #b.1: 2 results, ($n is 1) and ($n is 2).`},
		{`(tell #a.1 @a>@b ^b.1 (none) :src (none))`, ast.Ask,
			`@a tells @b, in answer to the question #b.1: nothing matches, citing no evidence.`},
		{`(tell #a.1 @a>@b ^b.1 (rain ~0.2))`, ast.Sub,
			`@a notifies @b of an event for the subscription #b.1: “rain” (with 20% confidence).`},
		{`(do #a.1 @a>@b (pay 5USD) :if (and (not (late)) (or (< x 1) y)) :by 2027-01-05T09:00:30+09:00 :note (nl ja "急") :conv c)`, 0,
			`@a asks @b to carry out “pay 5USD”, only if (it is not so that “late”) and ((x is less than 1) or y), due by 2027-01-05 09:00:30 UTC+09:00, with “note” set to ("急" in language ja), in conversation c.`},
		{`(ok #a.1 @a>@b ^b.1 :eta P1MT1M2.5S)`, ast.Do,
			`@a tells @b that it takes on the request #b.1, expecting to finish within 1 month 1 minute 2.5 seconds.`},
		{`(fail #a.1 @a>@b ^b.1 :why (ref #c.2) :code limit)`, 0,
			`@a tells @b that it could not handle the message #b.1, with the code limit, because of #c.2.`},
		{`(clar #a.1 @a>@b ^b.1 (amb bank [river money]))`, ast.Do,
			`@a asks @b to clarify the request #b.1: bank could mean either river or money.`},
		{`(tell #a.1 @a>@b (coop:plan [(coop:task t1 draw :in {prompt (nl und "a fox")})]))`, 0,
			`@a tells @b: the plan is (task t1 of skill draw (in: prompt is "a fox")).`},
		{`(done #a.1 @a>@b)`, 0,
			`@a tells @b that it has finished a message that it does not name.`},
		{`(prop #a.1 @a>@b ^b.1 (meet) (eat) :sig (ed25519 "x"))`, ast.Prop,
			`@a proposes to @b, in place of the proposal #b.1: “meet” and “eat”, with a signature that is not checked here.`},
		{`(prop #a.1 @a>@b (sell car) :by 2027-01-05T09:00Z :if (< paid 2027-02-01))`, 0,
			`@a proposes to @b: “sell car”, only if paid is before 2027-02-01, open to acceptance until 2027-01-05 09:00 UTC.`},
		{`(def #a.1 @a>@b risk :args [id] :ret number :gloss (nl en "odds"))`, 0,
			`@a defines for @b the word risk, meaning "odds", taking id, giving number.`},
		{`(tell #a.1 @a>@b (= "{1}" "{to}") (< 1 2 3))`, 0,
			`@a tells @b: ("{1}" equals "{to}") and “< 1 2 3”.`},
	} {
		m, err := codec.ParseMessage(c.message)
		if err != nil {
			t.Fatal(err)
		}
		if got := Sentence(m, Answered{Act: c.answered, From: m.To}); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.message, got, c.want)
		}
	}
}

func TestAQuestionAsksOnlyForWhatAnAnswerMustBind(t *testing.T) {
	body, err := codec.Parse(`(= $n (count (up $host))) (= $all (calc:each $x $list $x)) (> $n 0)`)
	if got := strings.Join(Variables(body), " "); err != nil || got != "$n $all $list" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestASendersWordsNeverPassForTheSentencesOwn(t *testing.T) {
	for meant, imitation := range map[string]string{
		`(< balance 5)`:                `(balance is less than 5)`,
		`(and x y)`:                    `(x and y)`,
		`(not (paid))`:                 `(it is not so that paid)`,
		`(check (= a b))`:              `(check (a equals b))`,
		`(status (ref #a.0) done)`:     `(the status of #a.0 is done)`,
		`(coop:task t1 draw)`:          `(task t1 of skill draw)`,
		`(wait PT5M)`:                  `(wait 5 minutes)`,
		`(pay ~0.5)`:                   `(pay with 50% confidence)`,
		`(pay) :why (or (owed) (due))`: `(pay) :why (owed or due)`,
	} {
		var said []string
		for _, body := range []string{meant, imitation} {
			m, err := codec.ParseMessage("(do #a.1 @a>@b " + body + ")")
			if err != nil {
				t.Fatal(err)
			}
			said = append(said, Sentence(m, Answered{}))
		}
		if said[0] == said[1] {
			t.Errorf("%s and %s are both said as %s", meant, imitation, said[0])
		}
	}
}

func TestEveryActIsSaidItsOwnWay(t *testing.T) {
	seen := map[string]ast.Act{}
	for _, act := range ast.Acts() {
		m := ast.NewMessage(act, "a.1", "a", "b", ast.Sym("subject"))
		m.ReplyTo = "b.1"
		said := Sentence(m, Answered{})
		if other, dup := seen[said]; dup || !strings.Contains(said, "subject") || !strings.Contains(said, "@b") || !strings.Contains(said, "#b.1") {
			t.Errorf("%s is said as %q (as is %s)", act, said, other)
		}
		seen[said] = act
	}
}

func TestSpan(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0s", 90 * time.Second: "1m 30s", time.Hour + time.Second: "1h", 50 * time.Hour: "2d 2h", -time.Minute: "-1m",
	} {
		if got := Span(d); got != want {
			t.Errorf("Span(%v) = %q, want %q", d, got, want)
		}
	}
}

// A sentence is one printable line, is the same in canonical text, and loses no plain symbol.
func FuzzSentence(f *testing.F) {
	f.Add(`(tell #a.1 @a>@b ^x (nl en "\u001b[2J\n\u202e\u009b") {b 1 a 2} :z [] :part 3 :args x)`)
	f.Add(`(ask #a.1 @a>* (some) (all 1) (nl) (ref) (and x) :why {} ~0)`)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := codec.ParseMessage(text)
		if err != nil {
			return
		}
		answered := Answered{Act: ast.Ask, About: text}
		said := Sentence(m, answered)
		if strings.ContainsFunc(said, func(r rune) bool { return unicode.IsControl(r) || r == '\u202e' }) {
			t.Errorf("unprintable: %q", said)
		}
		if again, err := codec.ParseMessage(codec.Sprint(m.Form())); err != nil || Sentence(again, answered) != said {
			t.Errorf("the canonical text is not said as %q (%v)", said, err)
		}
		for _, term := range m.Body {
			if symbol, ok := term.(*ast.Symbol); ok && !strings.Contains(said, symbol.Name) {
				t.Errorf("%s is lost from %q", symbol.Name, said)
			}
		}
	})
}
