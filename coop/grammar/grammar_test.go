package grammar

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/validate"
)

func validDrafts(t *testing.T) []string {
	t.Helper()
	text, err := os.ReadFile("testdata/drafts.txt")
	if err != nil {
		t.Fatal(err)
	}
	return append(strings.Split(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n"), "(K)\n(Z 1)\n")
}

func faultyDrafts() []string {
	return []string{
		"", "hello", "(Y x)", "(T x", "(T x))", "(T x,)", "(T >a >b x)", "(T ~0.5 x ~0.5)", "(T x ~1.5)", "(T x :s)",
		"(T x :s a :src b)", "(F :e a :w b :code c)", "(T (f :x 1 :y 2 :x 3))", "(T {$a 1 $a 2})", `(T {"a" 1 "\u0061" 2})`, "(T {1 a 1.0 b})", "(T {$a})",
		"(T 2027-02-29)", "(T 1900-02-29)", "(T 0000-01-01)", "(T 2027-04-31)", "(T 2027-01-01T24:00Z)", "(T 20270101T1260Z)", "(T 20271301T0900Z)", "(T 20270101T0900+24)",
		"(T 1e999)", "(T 5e3e2)", `(T "\ud800")`, `(T "\udc00\ud800")`, `(T "\x")`, "(T \"a\nb\")", "(T (true))", "(T (PT1H))",
		"(T " + strings.Repeat("[", codec.MaxDepth) + strings.Repeat("]", codec.MaxDepth) + ")",
	}
}

func TestAcceptsValidDraftsAsWrittenAndAsPrinted(t *testing.T) {
	g := Drafts()
	for _, text := range validDrafts(t) {
		drafts, err := codec.ParseDrafts(text)
		if err != nil || !g.accepts(text) {
			t.Errorf("not accepted: %s (%v)", text, err)
			continue
		}
		for _, style := range []codec.Style{{}, {Dense: true}} {
			if printed, err := style.AppendDraft(nil, drafts[0]); err != nil || !g.accepts(string(printed)) {
				t.Errorf("not accepted: %s (%v)", printed, err)
			}
		}
	}
}

func TestRefusesFaultyDrafts(t *testing.T) {
	g := Drafts()
	for _, text := range faultyDrafts() {
		if _, err := draft.Read(text); err == nil || g.accepts(text) {
			t.Errorf("%q: accepted %v, and read with %v", text, g.accepts(text), err)
		}
	}
}

func TestAnyThreeKeysInAnyOrder(t *testing.T) {
	g, keys := Drafts(), []string{"0", "at", "e", "m", "zed"}
	for _, x := range keys {
		for _, y := range keys {
			for _, z := range keys {
				for _, format := range []string{"(T (f :%s 1 :%s 2 :%s 3))", "(T {$%s 1 $%s 2 $%s 3})"} {
					if text := fmt.Sprintf(format, x, y, z); g.accepts(text) != (x != y && y != z && x != z) {
						t.Errorf("%s: accepted %v", text, g.accepts(text))
					}
				}
			}
		}
	}
}

func TestDaysAreThoseOfTheCalendar(t *testing.T) {
	date := day("-")
	check := func(year, month, dayOfMonth int) {
		text := fmt.Sprintf("%04d-%02d-%02d", year, month, dayOfMonth)
		if _, err := time.Parse(time.DateOnly, text); matches(date, text) != (err == nil && year > 0) {
			t.Errorf("%s: accepted %v", text, matches(date, text))
		}
	}
	for year := range 10_000 {
		check(year, 2, 29)
		check(year, 1, 1)
	}
	for n := range 14 * 33 {
		check(2027, n/33, n%33)
	}
}

func TestWhatItGeneratesParses(t *testing.T) {
	for _, text := range Drafts().samples(1, 5000) {
		checkParses(t, text)
	}
}

// checkParses reads text as a model's reply, of which no line may be lost.
func checkParses(t *testing.T, text string) {
	t.Helper()
	if drafts, err := draft.Read(text); err != nil || len(drafts) != 1+strings.Count(strings.TrimSpace(text), "\n") {
		t.Errorf("%s\n%d drafts, %v", text, len(drafts), err)
	}
}

func turnAfter(t *testing.T, transcript string) Turn {
	t.Helper()
	terms, err := codec.Parse(transcript)
	if err != nil {
		t.Fatal(err)
	}
	log := validate.New(validate.Options{Known: []string{"up", "temp"}})
	for _, term := range terms {
		_ = log.AddTerm(term)
	}
	return Turn{Place: draft.Place{Log: log, Speaker: "b"}}
}

const busy = `(A a.1>b (temp $place $t)) (A c.1>* (up)) (D a.2>b (up)) (D c.2>b (up)) (K b.1>c ^c.2) (P a.3>b (up))
	(E a.4>b load :g (nl en "x")) (K b.2>a ^a.4) (S a.5>b (load $x)) (K b.3>a ^a.5) (S b.4>a (load $y)) (W c.3>b ^b.1) (T c.4>b x)`

func narrowed(t *testing.T, turn Turn) *Grammar {
	t.Helper()
	g, ok := turn.Grammar()
	if !ok {
		t.Fatal("no act is legal")
	}
	return g
}

func TestWhatATurnGeneratesIsValid(t *testing.T) {
	book, _ := codebook.Standard("aicl.sched.1")
	seen := map[ast.Act]bool{}
	for _, transcript := range []string{busy, "(D a.1>b (up))", "(A a.1>b (temp $a $b $c $d $e))", "(T a.1>b x) (X c.1>b)"} {
		turn := turnAfter(t, transcript)
		turn.Codebook = book
		for _, text := range narrowed(t, turn).samples(2, 700) {
			fresh := turnAfter(t, transcript)
			fresh.Codebook = book
			seen[checkValid(t, fresh, text)] = true
		}
	}
	if len(seen) != len(ast.Acts()) {
		t.Errorf("only these acts came up: %v", seen)
	}
}

// checkValid adds a reply to the turn's log, and returns its first act.
func checkValid(t *testing.T, turn Turn, reply string) ast.Act {
	t.Helper()
	drafts, err := draft.Read(reply, turn.Codebook.Unpacking())
	if err != nil || len(drafts) != 1+strings.Count(reply, "\n") {
		t.Fatalf("%s\n%d drafts, %v", reply, len(drafts), err)
	}
	for _, d := range drafts {
		m, err := turn.Expand(d)
		if err != nil {
			t.Fatalf("%s\n%v", reply, err)
		}
		if findings := turn.Log.Add(m); findings.HasErrors() {
			t.Errorf("%s\n%v", reply, findings)
		}
	}
	return drafts[0].Act
}

func TestATurnOffersWhatIsLegal(t *testing.T) {
	g := narrowed(t, turnAfter(t, busy))
	for _, text := range legalWhenBusy() {
		if !g.accepts(text) {
			t.Errorf("not accepted: %s", text)
		}
	}
	for _, text := range illegalWhenBusy() {
		if g.accepts(text) {
			t.Errorf("accepted: %s", text)
		}
	}
}

func legalWhenBusy() []string {
	return []string{
		"(T ^a.1 {$t 4C $place oslo} ~0.9 :s met)", "(tell ^a.1 [])", "(T ^c.1 false)", "(T ^a.5 {$x 1})", "(T ^c.3 x :s (none))",
		"(K)", "(K ^a.2 :t PT5M)\n(Z ^a.2 3)", "(Z)", "(F ^c.2 :w (ref #a.2) :e timeout)", "(C)", `(R :w (nl en "no"))`, "(P ^a.3 (up 2))",
		"(A >a (load $x :unit pc))", "(A >a (some $x (not (count [a] 1))))", "(T >a (and (up :z 1 :a 2 :m {y 1 x 2}) (nl en \"x\")))", "(U ^b.4)", "(B ^b.1 :w x)", "(W ^c.4)", "(Q ^c.4 (unk x))", "(X >*)", `(E >c rate :g (nl en "x") :r [a (b number)] :v bool)`,
	}
}

func illegalWhenBusy() []string {
	return []string{
		"(T true)", "(T ^a.9 true)", "(T ^a.1 {$t 4C})", "(T ^c.1 maybe)", "(T ^c.3 x)", "(T >a (up $x))", "(K ^a.1)", "(K ^c.2)", "(Z ^a.2)",
		"(N ^a.1)", "(F ^c.2 :w x :e oops)", "(A (up))", "(A >d (up))", "(A >a (down))", "(T >a (nl hello))", "(T >a (ref #a.9))", "(B ^a.1 :w x)", "(U ^a.5)",
	}
}

func TestATurnForATask(t *testing.T) {
	turn := turnAfter(t, "(D a.1>b (coop:task t1 write))")
	turn.Task, turn.Acts = "t1", []ast.Act{ast.Ok, ast.Done, ast.No}
	g := narrowed(t, turn)
	for text, want := range map[string]bool{
		"(K)\n(Z (coop:artifact x :type text :task t1 :content \"hi\"))": true,
		"(K)\n(Z (coop:artifact x :type text :task t2 :content \"hi\"))": false,
		"(K)\n(Z)": false, "(K)": false, "(N :w x)": true, "(X)": false,
	} {
		if g.accepts(text) != want {
			t.Errorf("%s: accepted %v", text, !want)
		}
	}
	turn.Acts = []ast.Act{ast.Acc}
	if _, ok := turn.Grammar(); ok {
		t.Error("there is a grammar without a legal act")
	}
}

// llama-server only logs a grammar that it cannot load, so what it refuses is ruled out here.
func TestRulesAreNamedPlainly(t *testing.T) {
	name := regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
	for _, g := range []*Grammar{Drafts(), narrowed(t, turnAfter(t, busy))} {
		seen := map[string]bool{}
		for _, r := range g.rules {
			if !name.MatchString(r.name) || seen[r.name] {
				t.Errorf("the name %q", r.name)
			}
			seen[r.name] = true
		}
	}
}

func TestTheGrammarOfAnyDraftsNeverRecurses(t *testing.T) {
	finished := map[*rule]bool{}
	var visit func(*rule)
	visit = func(r *rule) {
		if done, met := finished[r]; met {
			if !done {
				t.Fatalf("%s uses itself", r.name)
			}
			return
		}
		finished[r] = false
		eachRule(r.body, visit)
		finished[r] = true
	}
	visit(Drafts().rules[0])
}

func TestATurnsGrammarIsSmall(t *testing.T) {
	turn := turnAfter(t, busy)
	turn.Heads = strings.Fields("sale status-of price notify refund order deliver invoice cancel reserve")
	checkSize(t, narrowed(t, turn))
	turn = turnAfter(t, `(D a.1>b (coop:goal (nl en "a page")))`)
	turn.Skills, turn.Acts = []coop.Skill{"draw", "write"}, []ast.Act{ast.Tell, ast.No, ast.Fail, ast.Clar}
	checkSize(t, narrowed(t, turn))
}

func checkSize(t *testing.T, g *Grammar) {
	t.Helper()
	gbnf, lark := len(g.GBNF()), len(g.Lark())
	if t.Logf("%d bytes of GBNF, %d of Lark", gbnf, lark); max(gbnf, lark) >= 30_000 {
		t.Error("that is not under 30 kB")
	}
}

func TestNoGBNFLiteralHidesABracketOrASpace(t *testing.T) {
	if text := narrowed(t, turnAfter(t, busy)).GBNF(); strings.Contains(text, `"(status`) || strings.Contains(text, `" ^a.`) || !strings.Contains(text, `" " "^a.`) {
		t.Errorf("%.500s", text)
	}
}
