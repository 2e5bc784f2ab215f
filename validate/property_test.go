package validate_test

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/validate"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	_ = flag.Set("rapid.checks", "500")
	os.Exit(m.Run())
}

var (
	bodies = []string{
		"", "x", "true", "(none)", "[]", "{$t 3C}", "[{$t 1} {$s done}]", "{$s done $t x}", "{$s nearly}", "(w $t)", "w", `(w "s" 1 2)`,
		"(status (ref #m.1) $s)", "(status (ref #m.2) done)", "(unk w)", "(ref #a.99)", "(nl 1)", "(< 1kg 2g)", "1.0 USD", "12e45ab", "3f9a2c1",
		"(x:f :z (w $t) :k (v $t) :y None)", "(all $t (w $t))", "(blob x :bytes 1.0)", "(end #n.1 @a>@b)", "{b $u a $100}",
	}
	keys = []string{
		":why x", ":code timeout", ":src s", ":part [1 2]", ":conv c", ":at 2027-01-05T09:30+01:00", ":by 2027-01-05T08:00Z",
		":eta PT5M", `:uri "u"`, ":args [(n number)]", ":ret bool", `:digest "d"`, ":if (v)",
	}
)

// transcript draws a log whose replies are mostly addressed well, so that they reach the deeper rules.
func transcript(t *rapid.T) string {
	var text strings.Builder
	var routes [][2]string
	for n := range rapid.IntRange(1, 25).Draw(t, "length") {
		route := [2]string{rapid.SampledFrom([]string{"@a", "@b", "@c"}).Draw(t, "from"), rapid.SampledFrom([]string{"@a", "@b", "*"}).Draw(t, "to")}
		act, id, reply := rapid.SampledFrom(ast.Acts()).Draw(t, "act"), n, ""
		if n > 0 && (act.Needs().Reply || rapid.Bool().Draw(t, "replies")) {
			target := rapid.IntRange(0, n-1).Draw(t, "target")
			reply = fmt.Sprintf("^m.%d", target)
			switch asked := routes[target]; {
			case rapid.IntRange(0, 9).Draw(t, "astray") == 9:
			case act == ast.Retract || act == ast.Unsub:
				route = asked
			case asked[1] == "*":
				route[1] = asked[0]
			default:
				route = [2]string{asked[1], asked[0]}
			}
		}
		if rapid.IntRange(0, 19).Draw(t, "repeats") == 19 {
			id = n / 2
		}
		routes = append(routes, route)
		fields := strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 0, 4, rapid.ID).Draw(t, "keys"), " ")
		fields = strings.Replace(fields, "[1 2]", fmt.Sprintf("[%d 2]", 1+n%2), 1)
		fmt.Fprintf(&text, "(%s #m.%d %s>%s %s %s %s)\n", act, id, route[0], route[1], reply, rapid.SampledFrom(bodies).Draw(t, "body"), fields)
	}
	return text.String()
}

func TestEveryEncodingHasTheSameFindings(t *testing.T) {
	now := instant(t, "2027-01-05T09:00Z")
	encoders := map[codec.Encoding]func([]byte, ast.Term) ([]byte, error){
		codec.EncodingText: codec.AppendText, codec.EncodingDense: codec.AppendDense,
		codec.EncodingJSON: codec.AppendJSON, codec.EncodingCBOR: codec.AppendCBOR,
	}
	summaries := func(terms []ast.Term) (lines []string) {
		for _, f := range check(terms, validate.Options{}, now) {
			lines = append(lines, f.Summary()+"; "+f.Help)
		}
		slices.Sort(lines)
		return lines
	}
	rapid.Check(t, func(rt *rapid.T) {
		terms := parse(t, transcript(rt))
		want := summaries(terms)
		for encoding, encode := range encoders {
			var data []byte
			for _, term := range terms {
				var err error
				if data, err = encode(data, term); err != nil {
					rt.Fatal(err)
				}
			}
			again, err := codec.Parse(string(data), codec.From(encoding))
			if got := summaries(again); err != nil || !slices.Equal(got, want) {
				rt.Fatalf("%s: %v\ngot  %q\nwant %q", encoding, err, got, want)
			}
		}
	})
}

// state is all that a log tells of itself.
func state(log *validate.Log) string {
	var entries []validate.Entry
	for n := range log.Len() {
		entry, _ := log.At(n + 1)
		entries = append(entries, entry)
	}
	return fmt.Sprint(entries, log.Open(), log.Participants(), log.Known("a", "b"), log.Ended("", "a", "b"))
}

func TestTryCommitAndReplayAgreeWithAdd(t *testing.T) {
	now := instant(t, "2027-01-05T09:00Z")
	rapid.Check(t, func(rt *rapid.T) {
		added, tried, replayed := validate.New(validate.Options{}), validate.New(validate.Options{}), validate.New(validate.Options{})
		terms := parse(t, transcript(rt))
		for i, term := range terms {
			m, _ := ast.AsMessage(term)
			unsent, _ := ast.AsMessage(terms[len(terms)-1-i])
			tried.Try(unsent)
			_ = slices.Collect(tried.Unfinished(now))
			trial, want := tried.Try(m), added.Add(m)
			if !reflect.DeepEqual(trial.Findings, want) || !reflect.DeepEqual(tried.Commit(trial), want) {
				rt.Fatalf("tried %v, added %v", trial.Findings, want)
			}
			replayed.Replay(m)
		}
		for _, log := range []*validate.Log{tried, replayed} {
			if state(log) != state(added) || !reflect.DeepEqual(slices.Collect(log.Unfinished(now)), slices.Collect(added.Unfinished(now))) {
				rt.Fatalf("got  %s\nwant %s", state(log), state(added))
			}
		}
	})
}

func TestRetractingTheLastMessageRestoresWhatWasOpen(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		log, terms := validate.New(validate.Options{}), parse(t, transcript(rt))
		for _, term := range terms[:len(terms)-1] {
			_ = log.AddTerm(term)
		}
		before := fmt.Sprint(log.Open(), log.Known("a", "b"), log.Ended("", "a", "b"))
		m, _ := ast.AsMessage(terms[len(terms)-1])
		if log.Add(m).Has(validate.DupID) || m.Act == ast.Retract {
			return
		}
		_ = log.Add(&ast.Message{Act: ast.Retract, ID: "undo", From: m.From, To: m.To, ReplyTo: m.ID})
		if after := fmt.Sprint(log.Open(), log.Known("a", "b"), log.Ended("", "a", "b")); after != before {
			rt.Fatalf("before %s\nafter  %s", before, after)
		}
	})
}

func FuzzCheck(f *testing.F) {
	var rules string
	for _, e := range validate.Explanations() {
		if f.Add(e.Wrong); e.Code == validate.RuleBroken {
			rules = e.Vocab + "(rule once :on (bank:withdraw $account) :once [$account] :approval @auditor)"
		}
	}
	now, words := instant(f, "2027-01-05T10:00Z"), vocabulary(f, rules)
	f.Fuzz(func(t *testing.T, text string) {
		terms, _ := codec.Parse(text, codec.From(codec.EncodingText))
		for _, finding := range append(check(terms, validate.Options{}, now), check(terms, validate.Options{Vocabulary: words}, now)...) {
			if finding.Level == "" || finding.Help == "" || !finding.Place.Pos.IsValid() {
				t.Errorf("an unfinished finding: %+v", finding)
			}
		}
	})
}
