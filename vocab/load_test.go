package vocab_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

const faultWords = `(vocab s) (action s:pay :args [(to text)] :keys {sum (qty EUR)}) (fact s:due :args [(to text)] :ret (qty EUR) :source @b) (fact s:open)
`

// Each text has one fault, which stands at the last occurrence of at.
var faultCases = []struct{ text, at, says string }{
	{`(acton x)`, `(acton`, `did you mean action?`},
	{`[x]`, `[x]`, `is no declaration`},
	{`(fact)`, `(fact`, `has no name`},
	{`(fact "x")`, `"x"`, `must be a symbol`},
	{`(fact x y)`, `y`, `stands under no key`},
	{`(fact x :gloss y)`, `y`, `must be a string`},
	{`(action x :source @a)`, `:source`, `has no key :source`},
	{`(fact x :source b)`, `b`, `@name`},
	{`(fact x :source [])`, `[]`, `must name an agent`},
	{`(vocab t:)`, `t:`, `leave the colon out`},
	{`(fact s:pay)`, `s:pay`, `given twice`},
	{`(fact status)`, `status`, `core word`},
	{`(fact ask)`, `ask`, `is an act`},
	{`(fact calc:x)`, `calc:x`, `belongs to the language`},
	{`(fact x :ret boolean)`, `boolean`, `did you mean bool?`},
	{`(fact x :ret list)`, `list`, `(list text)`},
	{`(fact x :ret (enum a b))`, `(enum`, `(in [small large])`},
	{`(fact x :ret (in a b))`, `(in`, `(in [small large])`},
	{`(fact x :ret (range 5 1))`, `(range`, `admits nothing`},
	{`(fact x :ret (dim "m^999999"))`, `"m^`, `from 1 to 12`},
	{`(fact x :ret (qty "m//s"))`, `"m/`, `both sides`},
	{`(fact x :ret ` + strings.Repeat("(list ", 32) + "text" + strings.Repeat(")", 33), `text`, `more than 32 deep`},
	{`(fact x :ret (in [` + strings.Repeat("1 ", 20_000) + `]))`, `(fact`, `more than 20000 terms`},
	{`(fact x :ret (range 0 0.12345678901234567890123))`, `0.1`, `precision-lost`},
	{`(fact x :ret (or ` + strings.Repeat("text ", 257) + `))`, `(or`, `more than 256 options`},
	{`(fact x :args {k text})`, `{k`, `must be a list`},
	{`(fact x :args [(k text)] :keys {k text})`, `[(k`, `name k twice`},
	{`(fact x :keys {k text "k" text})`, `"k"`, `given twice`},
	{`(fact x :keys {"a b" text})`, `"a b"`, `cannot be the key`},
	{`(fact x :keys {size number} :notes {sise "s"})`, `sise`, `did you mean size?`},
	{`(fact x :args [(to text)] :from [(s:pay $too)])`, `$too`, `did you mean $to?`},
	{`(fact x :from (s:pay))`, `(s:pay`, `list of patterns`},
	{`(rule r :must true)`, `(rule`, `has no :on`},
	{`(rule r :on (s:pay) :when true)`, `(rule`, `demands nothing`},
	{`(rule r :on (s:pay) :once []) (rule r :on (s:pay) :once [])`, `r :on`, `given twice`},
	{`(rule r :on (s:pya) :once [])`, `(s:pya`, `did you mean s:pay?`},
	{`(rule r :on (s:due) :once [])`, `(s:due`, `not an action`},
	{`(rule r :on (s:pay :sun $s) :once [])`, `:sun`, `did you mean :sum?`},
	{`(rule r :on (s:pay :sum 5) :once [])`, `5`, `as in 5EUR`},
	{`(rule r :on (s:pay :sum (s:due a)) :once [])`, `(s:due`, `not evaluated`},
	{`(rule r :on (s:pay $t) :given {$u $t} :once [$u])`, `$u`, `variables of the rule's pattern`},
	{`(rule r :on (s:pay $t) :given {$t 1} :must true)`, `$t`, `bound by the pattern`},
	{`(rule r :on (s:pay) :given {$a $b $b (count (calc:earlier (s:pay $a) 1))} :must true)`, `$a $b`, `$a needs $b needs $a`},
	{`(rule r :on (s:pay) :must (and (all $x (if (in $x [1]) true)) $x))`, `$x`, `nothing binds`},
	{`(rule r :on (s:pay) :must (some $x (and (in $x $x) true)))`, `$x`, `nothing binds`},
	{`(rule r :on (s:pay) :must (s:open))`, `(s:open`, `anybody may tell`},
	{`(rule r :on (s:pay) :must (s:pay a :sum 1EUR))`, `(s:pay`, `calc:earlier`},
	{`(rule r :on (s:pay) :must (> (s:due) 0EUR))`, `(s:due`, `its to is missing`},
	{`(rule r :on (s:pay) :must (= (s:due a) 5USD))`, `5USD`, `sig-ret`},
	{`(rule r :on (s:pay) :must (> (add 1 2) 0))`, `(add`, `write calc:add`},
	{`(rule r :on (s:pay) :must (calc:maches a "b"))`, `(calc:maches`, `did you mean calc:matches?`},
	{`(rule r :on (s:pay) :must (< 1 2 3))`, `(<`, `takes 2 arguments`},
	{`(rule r :on (s:pay) :must (calc:each $x [] $x :were true))`, `:were`, `:where`},
	{`(rule r :on (s:pay) :must (calc:matches a "(b"))`, `"(b"`, `missing closing )`},
	{`(rule r :on (s:pay) :must (calc:matches a "(abcdefghijkl){999}"))`, `"(abc`, `more than 10000 parts`},
	{`(rule r :on (lost) :once []) (action lost :gloss 5€)`, `5€`, `syntax`},
}

func faultsOf(t *testing.T, text string) diag.List {
	t.Helper()
	_, err := vocab.Parse(text)
	faults, ok := errors.AsType[diag.List](err)
	if !ok {
		t.Fatalf("%s: the error is %v", diag.Shorten(text), err)
	}
	return faults
}

func TestEachSlipIsOneFaultAtItsPlace(t *testing.T) {
	for _, c := range faultCases {
		faults := faultsOf(t, faultWords+c.text)
		want := ast.Pos{Line: 2, Column: uint32(strings.LastIndex(c.text, c.at) + 1)}
		if len(faults) != 1 || faults[0].Place.Pos != want || !strings.Contains(faults.Error(), c.says) {
			t.Errorf("%s:\n%v\nwant one fault at %s that says %s", diag.Shorten(c.text), faults, want, c.says)
		}
	}
}

func TestAllFaultsComeAtOnceInOrder(t *testing.T) {
	faults := faultsOf(t, "(rule r :on (x) :once [])\n(fact y :ret ,)\n(fact z :ret txet)\n")
	for i, fault := range faults {
		if int(fault.Place.Pos.Line) != i+1 || len(faults) != 3 {
			t.Fatal(faults)
		}
	}
}

func TestDigestIsOfTheSortedCanonicalLines(t *testing.T) {
	sum := sha256.Sum256([]byte("(action b :gloss \"g\" :ret any)\n(fact a)\n"))
	if got, want := parse(t, "(fact a) ; first\n(action  b :ret any :gloss \"g\")").Digest(), fmt.Sprintf("sha256:%x", sum[:8]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFilesAndTermsLoadAsOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rules.aicl")
	if err := os.WriteFile(path, []byte("\ufeff(rule ask-first :on (tool:call) :approval @ann)\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	v, err := vocab.Load(path, "tool", path, "tool")
	if err != nil {
		t.Fatal(err)
	}
	larger, err := vocab.New(append(v.Sources(), vocab.Source{Terms: []ast.Term{ast.NewForm("action", ast.Sym("ping"))}})...)
	if err != nil || larger.Word("ping") == nil || v.Word("ping") != nil || len(larger.RulesOn("tool:call")) != 1 {
		t.Fatalf("%v: %v", larger.Words(), err)
	}
	if place := larger.Rules()[0].Place; place.File != path || !strings.Contains(place.Excerpt.After, "ask-first") {
		t.Errorf("the rule is at %+v", place)
	}
}

func TestAGlossMayBeWrittenAsInADef(t *testing.T) {
	if got := parse(t, `(action ship :gloss (nl en "Send it."))`).Word("ship").Gloss; got != "Send it." {
		t.Errorf("the gloss is %q", got)
	}
}
