package take_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
)

// BenchmarkHistory compares a call under a :once, from its do to its done, in a
// short conversation and after 100,000 calls, and weighs what a taker keeps of those.
func BenchmarkHistory(b *testing.B) {
	const history, batch = 100_000, 1000
	caller := func() (*rig, func(times int) time.Duration) {
		r := newRig(b, bus.New(bus.NewMemoryStore(), bus.Options{Vocabulary: shop}))
		taker, calls := r.taker(), 0
		return r, func(times int) time.Duration {
			began := time.Now()
			for range times {
				calls++
				var sent client.Sent
				err := taker.Use(b.Context(), func(view *client.Conversation) (err error) {
					sent, err = view.Send(b.Context(), ast.NewMessage(ast.Do, "", "user", "billing", ast.NewForm("greet", ast.Str(fmt.Sprint("guest ", calls)))))
					return err
				})
				if !must(taker.Take(b.Context(), must(sent, err).N, 0)).Fresh {
					b.Fatal("a call was not taken on")
				}
				must(taker.Finish(b.Context(), sent.N, &ast.Message{Act: ast.Done}))
			}
			return time.Since(began)
		}
	}
	r, callLong := caller()
	callLong(history)
	_, callShort := caller()
	var short, long time.Duration
	for b.Loop() {
		short, long = short+callShort(batch), long+callLong(batch)
	}
	b.ReportMetric(float64(long)/float64(short), "long/short")
	b.ReportMetric(float64(long.Microseconds())/float64(b.N*batch), "µs/call")

	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before, taker := heap(), take.Open(r.performer, conv, nil)
	must(taker.Pending(b.Context()))
	b.ReportMetric((heap()-before)/float64(history+b.N*batch), "B-kept/call")
	runtime.KeepAlive([]any{taker, callLong, callShort})
}
