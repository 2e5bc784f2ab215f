package main

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/corpus"
)

// BenchmarkInspect times whole commands on 100,000 messages, as ratios to check.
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
			commands := [][]string{{"check", "--known", strings.Join(corpus.Known(), ",")}, {"waiting"}, {"thread", "-", log.id}}
			times := make([][]time.Duration, len(commands))
			for b.Loop() {
				for i := range rounds * len(commands) {
					args := commands[i%len(commands)]
					runtime.GC()
					start := time.Now()
					if status := run(b.Context(), args, bytes.NewReader(log.text), io.Discard, io.Discard); status != statusOK && args[0] != "check" {
						b.Fatalf("%s: status %d", args, status)
					}
					times[i%len(commands)] = append(times[i%len(commands)], time.Since(start))
				}
			}
			check := slices.Min(times[0]).Seconds()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(check, "s/check")
			b.ReportMetric(slices.Min(times[1]).Seconds()/check, "waiting/check")
			b.ReportMetric(slices.Min(times[2]).Seconds()/check, "thread/check")
		})
	}
}
