package validate_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

func saved(t rapid.TB, log *validate.Log) []byte {
	var data bytes.Buffer
	if err := log.Save(&data); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func restored(t rapid.TB, log *validate.Log, opts validate.Options) *validate.Log {
	again, err := validate.Restore(bytes.NewReader(saved(t, log)), opts)
	if err != nil {
		t.Fatal(err)
	}
	return again
}

// rareStates reaches what the drawn logs seldom do.
const rareStates = `(def #a.1 @a>* w :uri "u" :args [(n number)] :ret bool) (def #a.2 @a>@b v :uri "u" :keys {k text}) (ok #b.1 @b>@a ^a.2)
(ask #a.3 @a>@b (w $n) (status (ref #a.2) $s)) (tell #b.2 @b>@a ^a.3 {$n x $s done} :part [1 2]) (tell #b.3 @b>@a (status (ref #a.3) failed))
(sub #a.4 @a>@b (x:load $l)) (ok #b.4 @b>@a ^a.4) (unsub #a.5 @a>@b ^a.4) (ok #b.5 @b>@a ^a.5) (tell #b.6 @b>@a ^a.4 {$l 1})
(tell #s.1 @s>@a (x:level 1) ~0.5) (do #a.6 @a>* (d:load north 1kg) :if (and (> (x:level) 2) (< (calc:now) 2028-01-01T00:00Z)) :at 2027-01-05T09:00+02:00)
(ok #b.7 @b>@a ^a.6 :at 2027-01-05T09:00Z :eta PT5M) (retract #b.8 @b>@a ^b.7 :why x) (ok #b.9 @b>@a ^a.6) (no #c.1 @c>@a ^a.6 :why x)
(tell #s.2 @s>@a (x:level 2)) (tell #s.3 @s>@a (not (x:level 2))) (tell #s.4 @s>@a (x:level 0)) (done #b.10 @b>@a ^a.6)
(tell #lost ^gone) (tell #b.11 @b>@a ^lost x) (prop #a.7 @a>@s (d:load north 2kg)) (acc #s.5 @s>@a ^a.7) (do #a.8 @a>@b (d:load north 2kg)) (ok #b.12 @b>@a ^a.8)
(do #a.9 @a>* x) (ok #b.13 @b>@a ^a.9 :at 2027-01-05T09:00Z :eta PT5M) (ask #a.10 @a>@b (w 1 $r))`

// A log that is restored after each message holds what it held, and finds what one finds that never was.
func TestARestoredLogIsTheSame(t *testing.T) {
	dumper, now := validate.NewDumper(), instant(t, "2027-01-05T09:00Z")
	compare := func(tb rapid.TB, text string, opts validate.Options) {
		whole, resumed := validate.New(opts), validate.New(opts)
		for _, term := range parse(t, text) {
			if got, want := resumed.AddTerm(term), whole.AddTerm(term); dumper.Dump(&got) != dumper.Dump(&want) {
				tb.Fatalf("%s\ngot  %v\nwant %v", term, got, want)
			}
			resumed = restored(tb, resumed, opts)
		}
		if got, want := dumper.Dump(restored(tb, whole, opts)), dumper.Dump(whole); got != want {
			tb.Fatalf("restored %s\nsaved    %s", got, want)
		}
		if got, want := slices.Collect(resumed.Unfinished(now)), slices.Collect(whole.Unfinished(now)); dumper.Dump(&got) != dumper.Dump(&want) {
			tb.Fatalf("got  %v\nwant %v", got, want)
		}
	}
	withRules := validate.Options{Vocabulary: vocabulary(t, depot)}
	compare(t, rareStates, withRules)
	for seed := range 80 {
		compare(t, rapid.Custom(transcript).Example(seed), validate.Options{})
		compare(t, rapid.Custom(depotLog).Example(seed)[0], withRules)
	}
	unused := slices.DeleteFunc(dumper.Unused(), func(field string) bool {
		return !strings.HasPrefix(field, "validate.") || field == "validate.factStore.older" // it takes 100,000 forms
	})
	if len(unused) > 0 {
		t.Errorf("no log had %v; add a case to rareStates", unused)
	}
}

func TestRestoreRefusesOtherOptions(t *testing.T) {
	opts := validate.Options{Vocabulary: vocabulary(t, depot)}
	data := saved(t, validate.New(opts))
	for want, other := range map[string]validate.Options{
		"vocabulary":          {Vocabulary: vocabulary(t, strings.Replace(depot, "45min", "46min", 1))},
		"list of known heads": {Vocabulary: opts.Vocabulary, Known: []string{"w"}},
		"set of keys":         {Vocabulary: opts.Vocabulary, Keys: sign.Keys{}},
	} {
		if _, err := validate.Restore(bytes.NewReader(data), other); err == nil || !strings.HasSuffix(err.Error(), "another "+want) {
			t.Errorf("with another %s: %v", want, err)
		}
	}
}

func TestRulesInAnotherOrderKeepTheirHistory(t *testing.T) {
	const first, second = "(rule a :on (lib:lend $x) :once [$x])", "(rule b :on (lib:lend) :must (< (count (calc:earlier (lib:lend) 1)) 9))"
	log := validate.New(withRules(t, first+second))
	for _, term := range parse(t, "(do #a.1 @a>@b (lib:lend x)) (ok #b.1 @b>@a ^a.1) (do #a.2 @a>@b (lib:lend x))") {
		_ = log.AddTerm(term)
	}
	if findings := restored(t, log, withRules(t, second+first)).Add(message(t, "(ok #b.2 @b>@a ^a.2)")); !findings.Has(validate.RuleBroken) {
		t.Errorf("a second loan gives %v", findings)
	}
}

func TestRestoreRefusesAnyDamage(t *testing.T) {
	opts := validate.Options{Vocabulary: vocabulary(t, depot)}
	log := validate.New(opts)
	for _, term := range parse(t, rareStates+repeat(exchange, 600)) {
		_ = log.AddTerm(term)
	}
	data := saved(t, log)
	for at := 0; at < len(data); at += 1 + at/8 + len(data)/400*min(at/16, 1) {
		flipped := slices.Clone(data)
		flipped[at] ^= 4
		for _, damaged := range [][]byte{flipped, data[:at]} {
			if _, err := validate.Restore(bytes.NewReader(damaged), opts); err == nil {
				t.Fatalf("damage at byte %d of %d was not seen", at, len(data))
			}
		}
	}
	input := bytes.NewReader(append(data, "next"...))
	again, err := validate.Restore(input, opts)
	if rest, _ := io.ReadAll(input); err != nil || state(again) != state(log) || string(rest) != "next" {
		t.Errorf("the whole snapshot gives %v, and leaves %q", err, rest)
	}
}

func TestATermThatCannotBeWrittenIsNotSaved(t *testing.T) {
	log := validate.New(validate.Options{})
	_ = log.Add(ast.NewMessage(ast.Do, "a.1", "a", "b", ast.Sym("two words")))
	if err := log.Save(io.Discard); err == nil {
		t.Error("it was saved")
	}
}

// What an ok has spent depends on which facts were fresh at the time.
func TestRestoreRefusesAnotherFreshFor(t *testing.T) {
	const history = `(do #a.1 @a>@b (lib:look :title emma)) (ok #b.1 @b>@a ^a.1) (done #b.2 @b>@a ^a.1 {weight 1kg} :at 2027-01-05T09:00Z)
		(do #a.2 @a>@b (lib:lend emma)) (ok #b.3 @b>@a ^a.2 :at 2027-01-05T09:30Z) (do #a.3 @a>@b (lib:lend emma))`
	long := withRules(t, "(rule heavy :on (lib:lend $t) :when (> (calc:get (lib:book $t) weight) 2kg) :once [$t])")
	short := long
	long.FreshFor, short.FreshFor = time.Hour, time.Minute
	for want, opts := range map[bool]validate.Options{true: long, false: short} {
		if j, _ := logAfter(t, history, opts).Judge(6, "b", instant(t, "2027-01-05T11:00Z")); j.Allows() != want {
			t.Errorf("fresh for %v: allowed %v", opts.FreshFor, !want)
		}
	}
	if _, err := validate.Restore(bytes.NewReader(saved(t, logAfter(t, history, long))), short); err == nil {
		t.Error("it was restored")
	}
}
