package validate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

const depot = `(fact d:room :args [(bay text)] :ret (dim kg) :source @s)
(fact d:open :args [(bay text)] :source @s)
(fact d:survey :args [(bay text)] :from [(d:inspect $bay)])
(action d:inspect :args [(bay text)])
(action d:load :args [(bay text) (mass (dim kg))] :keys {for (opt (dim s)) from (opt instant)})
(rule fits :on (d:load $bay $m) :must (<= (calc:add $m (calc:sum (calc:earlier (d:load $bay $e) $e))) (d:room $bay)))
(rule open :on (d:load $bay :for $t) :when (> $t 45min) :must (or (d:open $bay) (> (d:survey $bay) 1kg)))
(rule slot :on (d:load $bay :from $at) :once [$bay $at])
(rule heavy :on (d:load $bay 2kg) :approval @s)`

// Each row holds spellings of one value.
var (
	bays   = [][]string{{"north", `"north"`}, {"B2", `"B2"`}}
	masses = [][]string{{"1kg", "1000g", "0.001t"}, {"2kg", "2e6mg"}, {"1lb", "16oz", "453.59237g"}, {"5kg", "5000.0g"}}
	spans  = [][]string{{"PT30M", "30min", `"PT30M"`, "1800s"}, {"1h", "PT60M"}}
	starts = [][]string{{"2027-01-05T09:00Z", "2027-01-05T18:00+09:00", `"2027-01-05T09:00Z"`}, {"2027-01-05T10:00Z"}}
)

// A twin is a text in two spellings.
type twin [2]string

func twinf(format string, parts ...twin) (out twin) {
	for side := range out {
		var args []any
		for _, part := range parts {
			args = append(args, part[side])
		}
		out[side] = fmt.Sprintf(format, args...)
	}
	return out
}

func spelt(t *rapid.T, values [][]string) twin {
	spellings := rapid.SampledFrom(rapid.SampledFrom(values).Draw(t, "value"))
	return twin{spellings.Draw(t, "one"), spellings.Draw(t, "other")}
}

func loading(t *rapid.T) twin {
	if rapid.Bool().Draw(t, "bare") {
		return twinf("(d:load %s %s)", spelt(t, bays), spelt(t, masses))
	}
	return twinf("(d:load %s %s :for %s :from %s)", spelt(t, bays), spelt(t, masses), spelt(t, spans), spelt(t, starts))
}

// depotLog draws a log in which facts are told and withdrawn, and loads are approved, taken on and failed.
func depotLog(t *rapid.T) (log twin) {
	for n := range rapid.IntRange(1, 14).Draw(t, "length") {
		var next twin
		switch rapid.IntRange(0, 8).Draw(t, "step") {
		case 0:
			next = twinf("(tell #s.N @s>@a (d:room %s %s))", spelt(t, bays), spelt(t, masses))
		case 1:
			next = twinf("(ask #a.N @a>@s (d:room %s $m)) (tell #s.N @s>@a ^a.N [{$m %s} {$m %s}])", spelt(t, bays), spelt(t, masses), spelt(t, masses))
		case 2:
			next = twinf("(tell #s.N @s>@a (d:open %s) (not (d:room %s %s)))", spelt(t, bays), spelt(t, bays), spelt(t, masses))
		case 3:
			next = twinf("(do #a.N @a>@b (d:inspect %s)) (ok #k.N @b>@a ^a.N) (done #b.N @b>@a ^a.N %s)", spelt(t, bays), spelt(t, masses))
		case 4:
			next = twinf("(prop #a.N @a>@s %s) (acc #s.N @s>@a ^a.N)", loading(t))
		case 5:
			next = twinf("(do #a.N @a>@b %s) (ok #k.N @b>@a ^a.N) (fail #b.N @b>@a ^a.N :code limit :why x)", loading(t))
		case 6:
			next = twinf(fmt.Sprintf("(retract #r.N @%s>@a ^%[1]s.%d :why x)", rapid.SampledFrom([]string{"s", "b"}).Draw(t, "by"), rapid.IntRange(0, n).Draw(t, "what")))
		default:
			next = twinf("(do #a.N @a>@b %s %s :if (< %s (d:room %s))) (ok #k.N @b>@a ^a.N) (done #b.N @b>@a ^a.N %s)",
				loading(t), loading(t), spelt(t, masses), spelt(t, bays), loading(t))
		}
		for side := range log {
			log[side] += strings.ReplaceAll(next[side], ".N", fmt.Sprint(".", n)) + "\n"
		}
	}
	return log
}

func TestNoSpellingOrEncodingChangesAVerdict(t *testing.T) {
	opts := validate.Options{Vocabulary: vocabulary(t, depot)}
	encoders := []func([]byte, ast.Term) ([]byte, error){codec.AppendText, codec.AppendDense, codec.AppendJSON, codec.AppendCBOR}
	encodings := []codec.Encoding{codec.EncodingText, codec.EncodingDense, codec.EncodingJSON, codec.EncodingCBOR}
	rapid.Check(t, func(rt *rapid.T) {
		log, encoding := depotLog(rt), rapid.IntRange(0, len(encoders)-1).Draw(rt, "encoding")
		var data []byte
		for _, term := range parse(t, log[1]) {
			data, _ = encoders[encoding](data, term)
		}
		respelt, err := codec.Parse(string(data), codec.From(encodings[encoding]))
		if got, want := labels(validate.Check(respelt, opts)), labels(validate.Check(parse(t, log[0]), opts)); err != nil || !slices.Equal(got, want) {
			rt.Fatalf("%v\n%s%q\n%s%q", err, log[0], want, log[1], got)
		}
	})
}

func TestJudgeTryAndReplayAgreeWithAdd(t *testing.T) {
	opts := validate.Options{Vocabulary: vocabulary(t, depot)}
	rapid.Check(t, func(rt *rapid.T) {
		added, replayed := validate.New(opts), validate.New(opts)
		for _, term := range parse(t, depotLog(rt)[0]) {
			m, _ := ast.AsMessage(term)
			judged, isDo := replayed.Judge(replayed.Len(), "b", time.Time{})
			tried, want := replayed.Try(m).Findings, added.Add(m)
			if tried.Error() != want.Error() {
				rt.Fatalf("tried %v, added %v", tried, want)
			}
			if judged.Condition = nil; isDo && judged.Allows() == want.HasErrors() {
				rt.Fatalf("allowed: %v, but the ok gets %v", judged.Allows(), want)
			}
			replayed.Replay(m)
		}
	})
}

func TestMoreFactsFlipNoVerdict(t *testing.T) {
	opts := validate.Options{Vocabulary: vocabulary(t, depot)}
	rapid.Check(t, func(rt *rapid.T) {
		log := logAfter(t, twinf("(do #a.1 @a>@b %s %s :if (if (d:open %s) (not (< (d:room %s) %s))))",
			loading(rt), loading(rt), spelt(rt, bays), spelt(rt, bays), spelt(rt, masses))[0], opts)
		var facts []string // one for each form, so that none replaces a value
		for _, bay := range bays {
			facts = append(facts, fmt.Sprintf("(d:room %s %s)", bay[0], spelt(rt, masses)[0]),
				fmt.Sprintf(rapid.SampledFrom([]string{"(d:open %s)", "(not (d:open %s))"}).Draw(rt, "open"), bay[0]))
		}
		before := make([]vocab.Truth, 16)
		for i, fact := range append([]string{"(x:nothing)"}, rapid.Permutation(facts).Draw(rt, "facts")...) {
			_ = log.Add(message(t, fmt.Sprintf("(tell #s.%d @s>@a %s)", i, fact)))
			j, _ := log.Judge(1, "b", time.Time{})
			verdicts := []vocab.Truth{j.Condition.Verdict}
			for _, ruling := range j.Rulings {
				verdicts = append(verdicts, ruling.Verdict())
			}
			for k, verdict := range verdicts {
				if before[k] != vocab.Unknown && verdict != before[k] {
					rt.Fatalf("%s turns verdict %d from %s to %s", fact, k, before[k], verdict)
				}
			}
			before = verdicts
		}
	})
}
