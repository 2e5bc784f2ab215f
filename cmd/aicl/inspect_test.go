package main

import (
	"bytes"
	"fmt"
	"io"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/corpus"
)

// cost returns how long work takes, and the most memory that Go holds meanwhile beyond what it held before.
func cost(work func()) (time.Duration, uint64) {
	held := func() uint64 {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		metrics.Read(samples)
		return samples[0].Value.Uint64() - samples[1].Value.Uint64()
	}
	debug.FreeOSMemory()
	before, start, done := held(), time.Now(), make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for peak, tick := before, time.Tick(5*time.Millisecond); ; peak = max(peak, held()) {
		select {
		case <-done:
			return time.Since(start), max(peak, held()) - before
		case <-tick:
		}
	}
}

// BenchmarkInspect measures the time and memory of whole commands on 100,000 messages, as ratios to check.
// The usual log is the target's; the other two make each command print a line for every message.
func BenchmarkInspect(b *testing.B) {
	const messages, rounds = 100_000, 3
	var usual, allOpen, oneChain bytes.Buffer
	n, lastID := 0, ""
	for m := range corpus.Messages(corpus.ASCII) {
		fmt.Fprintln(&usual, codec.Sprint(m.Form()))
		fmt.Fprintf(&allOpen, "(ask #m.%d @a%d>@a%d (x:rows orders $r) :at 2027-01-05T09:00Z)\n", n, n%499, n%503+1)
		fmt.Fprintf(&oneChain, "(prop #m.%d @a%d>@a%d ^m.%d (x:price %dUSD) :at 2027-01-05T09:00Z)\n", n, n%2, 1-n%2, n-1, n)
		if n, lastID = n+1, string(m.ID); n == messages {
			break
		}
	}
	for _, log := range []struct {
		name, id string
		text     []byte
	}{{"usual", lastID, usual.Bytes()}, {"all-open", "m.7", allOpen.Bytes()}, {"one-chain", "m.7", oneChain.Bytes()}} {
		b.Run(log.name, func(b *testing.B) {
			commands := [][]string{{"check", "--known", strings.Join(corpus.Known(), ",")}, {"waiting"}, {"explain"}, {"thread", "-", log.id}}
			times, peaks := make([][]time.Duration, len(commands)), make([][]uint64, len(commands))
			for b.Loop() {
				for i := range rounds * len(commands) {
					i %= len(commands)
					spent, peak := cost(func() {
						if status := run(b.Context(), commands[i], bytes.NewReader(log.text), io.Discard, io.Discard); status != statusOK && i != 0 {
							b.Errorf("%s: status %d", commands[i], status)
						}
					})
					times[i], peaks[i] = append(times[i], spent), append(peaks[i], peak)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slices.Min(times[0]).Seconds(), "s/check")
			b.ReportMetric(float64(slices.Min(peaks[0]))/1e6, "MB/check")
			for i := 1; i < len(commands); i++ {
				b.ReportMetric(slices.Min(times[i]).Seconds()/slices.Min(times[0]).Seconds(), commands[i][0]+"-time/check")
				b.ReportMetric(float64(slices.Min(peaks[i]))/float64(slices.Min(peaks[0])), commands[i][0]+"-memory/check")
			}
		})
	}
}
