package vocab_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/vocab"
)

// Each row spells one value in several ways.
var spellings = [][]string{
	{`A1`, `"A1"`}, {`b`, `"b"`}, {`"7"`}, {`true`}, {`false`}, {`null`}, {`@b`},
	{`7`, `7.0`, `0.7e1`}, {`0`, `-0.0`}, {`0.1`, `1e-1`}, {`1e22`, `10000000000000000000000`},
	{`1kg`, `1000g`, `0.001t`}, {`1lb`, `16oz`, `453.59237g`}, {`5EUR`, `5.00EUR`}, {`50%`},
	{`36km/h`, `10m/s`}, {`15mg/kg`, `0.015mg/g`}, {`1Gbps`, `125MB/s`},
	{`PT30M`, `"PT30M"`, `0.5h`, `PT1800S`}, {`P1Y`, `"P12M"`},
	{`2027-03-01`, `"2027-03-01"`}, {`2027-03-01T09:00Z`, `"2027-03-01T10:00:00+01:00"`},
	{`[1kg A1]`, `[1000g "A1"]`}, {`{k 7 l b}`, `{"l" "b" k 7.0}`},
}

var expressionShapes = []string{
	`(and P P)`, `(or P P)`, `(not P)`, `(if P P)`, `(= X X)`, `(!= X X)`, `(< X X)`, `(>= X X)`, `(in X [X X])`, `(f X)`,
	`(all $i (if (in $i [X X]) (<= $i X)))`, `(some $i (and (in $i [X X]) (f $i)))`,
	`(calc:add X X)`, `(calc:sub X X)`, `(calc:mul X X)`, `(calc:div X X)`, `(calc:sum [X X])`, `(calc:get X k)`,
	`(if P X X)`, `(count (calc:each $i [X X] $i :where P))`, `(f X)`, `(f X)`,
}

const conditionShapes = 12 // the first of expressionShapes

// generate draws an expression by shape, and the spelling of its values by spell.
func generate(shape, spell *rand.Rand, isCondition bool, depth int) string {
	if depth == 0 || (!isCondition && shape.IntN(2) == 0) {
		row := spellings[shape.IntN(len(spellings))]
		return row[spell.IntN(len(row))]
	}
	shapes := expressionShapes[conditionShapes:]
	if isCondition {
		shapes = expressionShapes[:conditionShapes]
	}
	var text strings.Builder
	for _, c := range shapes[shape.IntN(len(shapes))] {
		if c == 'P' || c == 'X' {
			text.WriteString(generate(shape, spell, c == 'P', depth-1))
		} else {
			text.WriteRune(c)
		}
	}
	return text.String()
}

// A world evaluates conditions both in and outside a rule.
type world struct {
	v     *vocab.Vocabulary
	facts vocab.FactMap
}

const worldWords = `(action go) (fact f :args [(x any)] :ret any :source @s) (rule r :on (go) :must true)`

func (w world) learn(shape, spell *rand.Rand) {
	key, value := w.v.FactKey(form("(f "+generate(shape, spell, false, 0)+")")), generate(shape, spell, false, 0)
	if truth := shape.IntN(4); truth < 2 {
		value = fmt.Sprint(truth == 1)
	}
	if w.facts[key] == nil {
		w.facts[key] = term(value)
	}
}

func (w world) verdicts(expr ast.Term) [2]vocab.Truth {
	scope := vocab.Scope{Facts: w.facts}
	return [2]vocab.Truth{w.v.Eval(expr, scope).Truth(), w.v.Rules()[0].Eval(expr, scope).Truth()}
}

func seeded(seed, stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, stream)) }

func TestEqualityAndKeysGoByValue(t *testing.T) {
	rows := append([][]string{{`100C`, `212F`, `373.15K`}, {`(x 1kg :k A1 :l 1 ~0.5)`, `(x 1000g :l 1 :k "A1")`}, {`[[] 7]`}, {`[[7]]`}}, spellings...)
	for i, row := range rows {
		for j, other := range rows {
			for _, a := range row {
				for _, b := range other {
					if vocab.Equal(term(a), term(b)) != (i == j) || (vocab.KeyOf(term(a)) == vocab.KeyOf(term(b))) != (i == j) {
						t.Errorf("%s and %s: equal should be %t", a, b, i == j)
					}
				}
			}
		}
	}
}

func TestNoSpellingOrEncodingChangesAVerdict(t *testing.T) {
	v, decided := parse(t, worldWords), 0
	for seed := range uint64(900) {
		var first [2]vocab.Truth
		for i, encode := range []func([]byte, ast.Term) ([]byte, error){codec.AppendText, codec.AppendJSON, codec.AppendCBOR} {
			shape, spell, w := seeded(seed, 0), seeded(seed, uint64(i+1)), world{v, vocab.FactMap{}}
			for range 12 {
				w.learn(shape, spell)
			}
			encoded, _ := encode(nil, term(generate(shape, spell, true, 1+int(seed%3))))
			for expr, err := range codec.NewReader(bytes.NewReader(encoded)).Terms() {
				if got := w.verdicts(expr); i == 0 && err == nil {
					first = got
				} else if err != nil || got != first {
					t.Fatalf("seed %d: %s is %v, and otherwise spelt %v (%v)", seed, expr, got, first, err)
				}
			}
		}
		if first[1] != vocab.Unknown {
			decided++
		}
	}
	if decided < 100 {
		t.Errorf("only %d conditions were true or false", decided)
	}
}

func TestMoreFactsTakeNoVerdictBack(t *testing.T) {
	v, settled := parse(t, worldWords), 0
	for seed := range uint64(900) {
		random, w := seeded(seed, 9), world{v, vocab.FactMap{}}
		expr := term(generate(random, random, true, 1+int(seed%3)))
		before := w.verdicts(expr)
		for range 15 {
			w.learn(random, random)
			w.learn(random, random)
			now := w.verdicts(expr)
			for i := range now {
				if before[i] != vocab.Unknown && now[i] != before[i] {
					t.Fatalf("seed %d: %s was %v and is %v", seed, expr, before, now)
				}
			}
			if now != before {
				settled++
			}
			before = now
		}
	}
	if settled < 30 {
		t.Errorf("facts settled only %d conditions", settled)
	}
}

func BenchmarkKeyOf(b *testing.B) {
	f := term(`(weather:temp oslo 18.5C :window PT10M)`)
	for b.Loop() {
		vocab.KeyOf(f)
	}
}

func BenchmarkCheck(b *testing.B) {
	checker, f := vocab.Checker{Vocabulary: parse(b, shop)}, form(`(shop:refund A1 :amount 12.5EUR :reason late)`)
	for b.Loop() {
		_ = checker.Form(f)
	}
}

// BenchmarkRule judges a refund and adds it to the history.
func BenchmarkRule(b *testing.B) {
	v := parse(b, shop)
	r, history, refund := v.Rules()[0], v.NewHistory(), form(`(shop:refund A1 :amount 12.5EUR)`)
	facts := vocab.FactMap{v.FactKey(form(`(shop:paid A1)`)): term(`180EUR`)}
	for b.Loop() {
		vars, _ := r.Match(refund)
		r.Eval(r.Must, vocab.Scope{Vars: vars, Facts: facts, History: history})
		history.Add(refund, "b")
	}
}

func BenchmarkParse(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "(action w%d :keys {n number})\n(rule r%[1]d :on (w%[1]d :n $n) :must (< $n 5))\n", i)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				parse(b, text.String())
			}
		})
	}
}
