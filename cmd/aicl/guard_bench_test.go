package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/folder"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/internal/testing/mcptest"
)

// BenchmarkGuard times a direct call, a synced send, and a guarded call on a new
// history and on a long one. They take turns, so that noise falls on all alike.
func BenchmarkGuard(b *testing.B) {
	const history, turns = 100_000, 400
	newFolder := func() guardFolder {
		const counting = `(rule budget :on (t:pay :to $to :amount $n) :must (< (calc:sum (calc:earlier (t:pay :to $to :amount $m) $m)) 1e9))`
		f := newGuardFolder(b)
		if err := os.WriteFile(f.rules, []byte(guardRulesText+counting), 0o600); err != nil {
			b.Fatal(err)
		}
		return f
	}
	long := newFolder()
	send, closeStore := folderSender(b, long.store, time.Hour)
	for i := 1; i <= history; i++ {
		const at = ":at 2026-01-01T00:00:00.123Z"
		send(`(do #client.%d @client>@t (t:pay :amount 1 :to "p-%[1]d") %s :nonce "ABCDEFGHIJKL")`, i, at)
		send(`(ok #t.%d @t>@client ^client.%d %s :nonce "ABCDEFGHIJKLMNOPQRSTUVWXYZ" :vocab "sha256:0123456789abcdef")`, 2*i-1, i, at)
		send(`(done #t.%d @t>@client ^client.%d {paid 1 to "p-%[2]d"} %s)`, 2*i, i, at)
	}
	closeStore()
	send, closeStore = folderSender(b, b.TempDir(), 0)
	defer closeStore()
	sends := 0
	pay := func(p peerProcess) func() {
		return func() { requirePaid(b, p.Call("pay", `{"to":"ann","amount":1}`)) }
	}
	start := func(unit string) peerProcess {
		began := time.Now()
		guard := long.guard("0")
		guard.Await(guard.Request("tools/list", "{}"))
		for range 5 { // a slow machine can take longer over the history than one call waits
			if !guard.Call("echo", `{"text":"first"}`).Result.IsError {
				break
			}
		}
		b.ReportMetric(time.Since(began).Seconds(), unit)
		return guard
	}
	for b.Loop() {
		if err := os.RemoveAll(filepath.Join(long.store, "snapshots")); err != nil {
			b.Fatal(err)
		}
		first := start("s-to-first-call-without-snapshot")
		awaitSnapshot(b, long.store)
		reportPeak(b, first.pid, "MB-without-snapshot")
		first.kill()
		old := start("s-to-first-call")

		steps := []func(){
			pay(startPeer(b, mcptest.Command("-journal", long.journal)...)),
			func() { sends++; send(`(tell #a.%d @a>@b (nl en "one"))`, sends) },
			pay(newFolder().guard("0")),
			pay(old),
		}
		times := make([][]float64, len(steps))
		for range turns {
			for i, step := range steps {
				began := time.Now()
				step()
				times[i] = append(times[i], time.Since(began).Seconds()*1000)
			}
		}
		median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[turns/2] }
		for i, unit := range []string{"ms-direct", "ms-send", "ms-guarded", "ms-guarded-long"} {
			b.ReportMetric(median(i), unit)
		}
		b.ReportMetric(median(2)/(median(0)+3*median(1)), "guarded/(direct+3sends)")
		b.ReportMetric(median(3)/median(2), "long/new")
		reportPeak(b, old.pid, "MB")
		old.kill()
	}
}

func reportPeak(b *testing.B, pid int, unit string) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if size := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); size != nil {
		kB, _ := strconv.ParseFloat(string(size[1]), 64)
		b.ReportMetric(kB/1024, unit)
	}
}

func folderSender(b *testing.B, dir string, syncInterval time.Duration) (send func(format string, args ...any), closeStore func()) {
	store, err := folder.Open(b.Context(), dir, natsstore.FolderOptions{SyncInterval: syncInterval})
	if err != nil {
		b.Fatal(err)
	}
	on := bus.New(store, bus.Options{})
	return func(format string, args ...any) {
		m, err := codec.ParseMessage(fmt.Sprintf(format, args...))
		if err == nil {
			_, err = on.Send(b.Context(), "guard-t", m)
		}
		if err != nil {
			b.Fatal(err)
		}
	}, func() { _ = store.Close() }
}
