package validate_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/corpus"
	"github.com/aicl-go/aicl/validate"
)

const exchange = `(ask #a.%[1]d.1 @a>@b (geo:temp oslo $t :unit C) :at 2027-01-05T09:00Z)
(tell #b.%[1]d.1 @b>@a ^a.%[1]d.1 {$t 3C} :src met ~0.9)
(do #a.%[1]d.2 @a>@b (ci:build web :region eu-west-1) :by 2027-01-05T09:10Z)
(ok #b.%[1]d.2 @b>@a ^a.%[1]d.2 :at 2027-01-05T09:00Z :eta PT5M)
(done #b.%[1]d.3 @b>@a ^a.%[1]d.2 (ci:built web :for (ref #a.%[1]d.2)))
(prop #a.%[1]d.3 @a>@b (cal:meet :with [@a @b] :dur PT30M))
(acc #b.%[1]d.4 @b>@a ^a.%[1]d.3)
`

func repeat(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func BenchmarkCorpus(b *testing.B) {
	var text strings.Builder
	text.WriteString(corpus.Preamble)
	for m := range corpus.Messages(corpus.ASCII) {
		if text.WriteString(m.String() + "\n"); text.Len() > 2e6 {
			break
		}
	}
	for name, opts := range map[string]validate.Options{"known": {Known: corpus.Known()}, "rules": {Vocabulary: vocabulary(b, corpus.Vocabulary)}} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for _, err := range validate.New(opts).Scan(codec.NewReader(strings.NewReader(text.String())).Terms(), time.Time{}) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}

// BenchmarkReplayCalls is a start-up on stored calls, less the reading of their text.
func BenchmarkReplayCalls(b *testing.B) {
	const calls = 100_000
	opts := validate.Options{Vocabulary: vocabulary(b, `(action fs:write :keys any) (fact fs:written :args [(path text)] :from [(fs:write :path $path)])
		(rule once :on (fs:write :path $p) :once [$p]) (rule quota :on (fs:write) :must (< (count (calc:earlier (fs:write) 1)) 1e9))`)}
	text := repeat(`(do #a.%d @a>@b (fs:write :path "/notes/%[1]d.txt" :content "a line of text") :at 2027-01-05T09:00Z)
		(ok #k.%[1]d @b>@a ^a.%[1]d :at 2027-01-05T09:00Z) (done #b.%[1]d @b>@a ^a.%[1]d {content "wrote /notes/%[1]d.txt"} :at 2027-01-05T09:00Z)`+"\n", calls)
	for b.Loop() {
		var spent time.Duration
		before, log := heapSize(), validate.New(opts)
		for term, err := range codec.NewReader(strings.NewReader(text)).Terms() {
			if err != nil {
				b.Fatal(err)
			}
			m, _ := ast.AsMessage(term)
			start := time.Now()
			log.Replay(m)
			spent += time.Since(start)
		}
		b.ReportMetric(float64(heapSize()-before)/calls, "B-kept/call")
		b.ReportMetric(float64(spent.Nanoseconds())/calls, "ns/call")
		runtime.KeepAlive(log)
	}
}

// The time per item should stay about the same as each shape grows tenfold.
func BenchmarkCheck(b *testing.B) {
	for _, shape := range []struct {
		name string
		text func(items int) string
	}{
		{"messages", func(n int) string { return repeat(exchange, n/7) }},
		{"open", func(n int) string { return repeat("(do #a.%d @a>@b x)", n) }},
		{"takers", func(n int) string { return doAll + repeat("(ok #b.%d @b%[1]d>@a ^a.1)", n) }},
		{"words", func(n int) string {
			return repeat(`(def #a.%d @a>* word-%[1]d :uri "u")(tell #b.%[1]d @b>@a (wrod-%[1]d))`, n/2)
		}},
		{"rows", func(n int) string { return ask + "(tell #b.1 @b>@a ^a.1 [" + repeat("{$t %d}", n) + "])" }},
		{"variables", func(n int) string {
			return "(ask #a.1 @a>@b [" + repeat("$v%d ", n) + "])(tell #b.1 @b>@a ^a.1 {" + repeat("$v%d 1 ", n) + "})"
		}},
		{"findings", func(n int) string { return "(tell #a.1 @a>@b " + repeat("$v%d ", n) + ")" }},
	} {
		for _, items := range []int{7_000, 70_000} {
			b.Run(fmt.Sprint(shape.name, "/", items), func(b *testing.B) {
				terms := parse(b, shape.text(items))
				for b.Loop() {
					_ = check(terms, validate.Options{}, time.Time{})
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*items), "ns/item")
			})
		}
	}
}
