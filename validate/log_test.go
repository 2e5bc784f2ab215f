package validate_test

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

func logOf(t *testing.T, text string) *validate.Log {
	t.Helper()
	log := validate.New(validate.Options{})
	for _, term := range parse(t, text) {
		_ = log.AddTerm(term)
	}
	return log
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

const busy = `
(do #a.1 @a>* x :conv c :at 2027-01-05T09:00Z :by 2027-01-05T10:00Z)
(ok #c.1 @c>@a ^a.1 :at 2027-01-05T09:01Z :eta PT9M)
(ok #b.1 @b>@a ^a.1 :at 2027-01-05T09:01Z :eta PT4M)
(ask #a.2 @a>@b x)
(tell #b.2 @b>@a ^a.2 x :part [1 2])
(prop #b.3 @b>@a x)
(ask #a.3 @a>@b x)
(retract #a.4 @a>@b ^a.3 :why x)
(end #c.2 @c>@b)`

func TestOpen(t *testing.T) {
	var got []string
	open := logOf(t, busy).Open()
	for _, r := range open {
		got = append(got, fmt.Sprintln(r.N, r.ID, r.Conv, r.State, r.OwedBy))
	}
	equal(t, "open", got, []string{"1 a.1 c accepted [b c]\n", "4 a.2  partial [b]\n", "6 b.3  unanswered [a]\n"})
	equal(t, "times", []string{open[0].SentAt.Format("15:04"), open[0].Promised.Format("15:04"), open[0].Deadline.Format("15:04")},
		[]string{"09:00", "09:05", "10:00"})
}

func TestAnswerable(t *testing.T) {
	log := logOf(t, busy)
	for _, c := range []struct {
		agent ast.Name
		act   ast.Act
		want  []ast.ID
	}{
		{"b", ast.Done, []ast.ID{"a.1"}}, {"b", ast.Fail, []ast.ID{"a.1", "a.2"}}, {"b", ast.Ok, nil},
		{"new", ast.Ok, []ast.ID{"a.1"}}, {"new", ast.Done, nil}, {"a", ast.Acc, []ast.ID{"b.3"}}, {"a", ast.Ok, nil},
	} {
		var got []ast.ID
		for _, r := range log.Answerable(c.agent, c.act) {
			got = append(got, r.ID)
		}
		equal(t, fmt.Sprint(c.agent, " ", c.act), got, c.want)
	}
}

func TestQueries(t *testing.T) {
	log := logOf(t, busy)
	retracted, _ := log.Lookup("", "a.3")
	equal(t, "a.3", retracted, validate.Entry{N: 7, Act: ast.Ask, ID: "a.3", From: "a", To: "b", Pos: ast.Pos{Line: 8, Column: 1}, Closed: true, Retracted: true})
	joined, _ := log.At(2)
	equal(t, "the joined conversation", joined.Conv, "c")
	equal(t, "the reply's target", joined.ReplyTo, 1)
	_, found := log.Lookup("", "a.1")
	equal(t, "a.1 outside its conversation", found, false)
	cited, _ := log.Resolve(message(t, "(tell #b.9 @b>@a (ref #a.1))"), "a.1")
	equal(t, "a ref without :conv", cited.N, 1)
	equal(t, "participants", log.Participants(), []ast.Name{"a", "c", "b"})
	equal(t, "ended", []bool{log.Ended("", "b", "c"), log.Ended("", "a", "b"), log.Ended("c", "b", "c")}, []bool{true, false, false})
}

func TestKnownAndUnresolved(t *testing.T) {
	log := logOf(t, def+ok+`(def #a.2 @a>* all-w :uri "u")`)
	extra := func(heads []string) []string { return slices.DeleteFunc(heads, ast.IsCore) }
	equal(t, "a and b", extra(log.Known("b", "a")), []string{"all-w", "w"})
	equal(t, "a and c", extra(log.Known("a", "c")), []string{"all-w"})
	equal(t, "unresolved", log.Unresolved(message(t, "(tell #a.3 @a>@c (w (z) (w) (all-w)) :src (s))")), []string{"w", "z"})
}

func TestCommitAfterTheLogGrew(t *testing.T) {
	log := logOf(t, do+ok)
	first, second := log.Try(message(t, "(done #b.2 @b>@a ^a.1)")), log.Try(message(t, "(done #b.3 @b>@a ^a.1)"))
	equal(t, "findings of the trials", len(first.Findings)+len(second.Findings)+len(log.Commit(first)), 0)
	equal(t, "the loser", labels(log.Commit(second)), []string{"error closed-twice b.3"})
}

func TestCommitAndReplayDoNotVerify(t *testing.T) {
	key := sign.GenerateKey()
	keys := sign.Keys{"b": key.Public()}
	log := validate.New(validate.Options{Keys: keys})
	log.Replay(message(t, do))
	log.Replay(message(t, ok))
	done, err := key.Sign(message(t, "(done #b.2 @b>@a ^a.1)"))
	if err != nil {
		t.Fatal(err)
	}
	trial := log.Try(done)
	keys["b"] = sign.GenerateKey().Public()
	log.Replay(message(t, "(tell #a.2 @a>@b x)"))
	equal(t, "findings", log.Commit(trial), nil)
	equal(t, "open", len(log.Open()), 0)
}

func TestAForgedMessageChangesNothing(t *testing.T) {
	log := validate.New(validate.Options{Keys: sign.Keys{"a": sign.GenerateKey().Public()}})
	log.Replay(message(t, ask))
	for _, forged := range parse(t, `(retract #a.2 @a>@b ^a.1 :why x)(def #a.3 @a>* w :uri "u")(end #a.4 @a>*)`) {
		_ = log.AddTerm(forged)
	}
	equal(t, "open, ended, defined", []bool{len(log.Open()) == 1, log.Ended("", "a", "b"), slices.Contains(log.Known("a", "b"), "w")}, []bool{true, false, false})
}

func heapSize() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestTheLogKeepsNoSourceText(t *testing.T) {
	const rounds, padding = 400, 1 << 14
	log, before := validate.New(validate.Options{}), heapSize()
	for i := range rounds {
		for _, format := range []string{
			`(def #d.%d @d%[1]d>* w%[1]d :uri %q :args [p (q (qty kg))] :ret (list t) :conv c%[1]d)`,
			`(ask #a.%d @a>@b%[1]d (w%[1]d $v (unknown%[1]d)) :note %q :at 2027-01-05T09:00+09:00)`,
			`(tell #t.%d @a>@b (x:size p%[1]d 5kg) :note %q)`,
			`(prop #p.%d @a>@b %q)`,
		} {
			_ = log.Add(message(t, fmt.Sprintf(format, i, strings.Repeat("x", padding))))
		}
	}
	if grown := heapSize() - before; grown > rounds*padding/2 {
		t.Errorf("the log of %d messages holds %d bytes", log.Len(), grown)
	}
	runtime.KeepAlive(log)
}

func TestAgreements(t *testing.T) {
	key := sign.GenerateKey()
	agreementsIn := func(text string) []validate.Agreement {
		var signed []*ast.Message
		for _, term := range parse(t, text) {
			m, _ := ast.AsMessage(term)
			m, err := key.Sign(m)
			if err != nil {
				t.Fatal(err)
			}
			signed = append(signed, m)
		}
		return validate.Agreements(slices.Values(signed), validate.Options{Keys: sign.Keys{"a": key.Public(), "b": key.Public(), "c": {1}}})
	}
	for _, c := range []struct {
		log, says string
		verified  bool
	}{
		{"(prop #a.1 @a>@b x y :if z :by 2027-01-05T09:00Z)(acc #b.1 @b>@a ^a.1 x y)", ":bound true :by 2027-01-05T09:00Z", true},
		{"(prop #a.1 @a>@b x :if z)(acc #b.1 @b>@a ^a.1)", ":if z :proposed (ref #a.1) :signed {@a true @b true} :terms (terms x)", true},
		{"(prop #a.1 @a>* x)(acc #a.2 @a>* ^a.1)", ":signed {@a true}", false},
		{prop + "(acc #c.1 @c>@a ^a.1)", ":errors [sig-invalid wrong-party]", false},
		{"(prop #a.1 @a>* x)(acc #d.1 @d>@a ^a.1)", "{@a true @d unknown}", false},
		{prop + "(retract #a.2 @a>@b ^a.1 :why x)(acc #b.1 @b>@a ^a.1)", ":retracted-by (ref #a.2)", false},
		{prop + "(prop #a.1 @a>@b (x:other))(acc #b.1 @b>@a ^a.1)", ":errors [dup-id]", false},
		{prop + "(acc #b.1 @b>@a ^a.1)(prop #a.1 @a>@b (x:other))", ":terms (x:meet)", true},
	} {
		all := agreementsIn(c.log)
		if len(all) != 1 {
			t.Fatalf("%s: %d agreements", c.log, len(all))
		}
		if line := codec.Sprint(all[0].Form()); !strings.Contains(line, c.says) || all[0].Verified() != c.verified {
			t.Errorf("%s: got %s, want %s and verified %t", c.log, line, c.says, c.verified)
		}
		equal(t, "the warning", all[0].Findings().Has(validate.UnboundAcc), !all[0].Bound)
	}
}

func TestBindNamesTheProposal(t *testing.T) {
	log := logOf(t, prop)
	bound := log.Bind(message(t, "(acc #b.1 @b>@a ^a.1)"))
	equal(t, "findings", log.Try(bound).Findings, diag.List(nil))
	equal(t, "against other terms", labels(logOf(t, "(prop #a.1 @a>@b y)").Add(bound)), []string{"error acc-differs b.1"})
}
