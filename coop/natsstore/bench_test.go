package natsstore_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/internal/testing/natstest"
)

// Each benchmark does a fixed amount of work and reports a ratio, so run them
// with -benchtime 1x.

func folderBus(b *testing.B, syncInterval time.Duration) coop.Bus {
	return coop.NewBus(open(b, b.TempDir(), natsstore.FolderOptions{SyncInterval: syncInterval}), coop.BusOptions{})
}

// A dialogue is a conversation of tasks, each a do, an ok and a done.
type dialogue struct {
	bus  coop.Bus
	conv coop.Conv
	sent int
}

func (d *dialogue) message() *ast.Message {
	task := d.sent / 3
	do := ast.NewMessage(ast.Do, ast.ID(fmt.Sprint("hub.", task)), "hub", "img",
		ast.NewForm("coop:task", ast.Sym("t1"), ast.Sym("image-gen")).With("in", ast.NewMap(ast.Entry{Key: ast.Sym("prompt"), Value: ast.Str("a red fox")})))
	switch id := ast.ID(fmt.Sprint("img.", d.sent)); d.sent % 3 {
	case 1:
		return do.Reply(ast.Ok, id)
	case 2:
		return do.Reply(ast.Done, id, ast.NewForm("coop:artifact", ast.Sym("a1")).With("type", ast.Sym("text")).With("content", ast.Str("a fox")))
	}
	return do
}

func (d *dialogue) send(b *testing.B, count int) error {
	for range count {
		if _, err := d.bus.Send(b.Context(), d.conv, d.message()); err != nil {
			return err
		}
		d.sent++
	}
	return nil
}

// rates does count operations of each kind, in turns, so that all kinds meet
// the same load, and returns how many of each were done in a second.
func rates(b *testing.B, count int, kinds ...func(count int) error) []float64 {
	const turns = 10
	spent := make([]time.Duration, len(kinds))
	for range turns {
		for i, work := range kinds {
			start := time.Now()
			check(b, work(count/turns))
			spent[i] += time.Since(start)
		}
	}
	perSecond := make([]float64, len(kinds))
	for i := range kinds {
		perSecond[i] = float64(count) / spent[i].Seconds()
	}
	b.ReportMetric(0, "ns/op")
	return perSecond
}

func (d *dialogue) sender(b *testing.B) func(int) error {
	return func(count int) error { return d.send(b, count) }
}

func BenchmarkSendAtLength(b *testing.B) {
	for b.Loop() {
		short, long := &dialogue{bus: folderBus(b, time.Second), conv: "c"}, &dialogue{bus: folderBus(b, time.Second), conv: "c"}
		check(b, long.send(b, 100_000))
		check(b, short.send(b, 1000))
		r := rates(b, 1000, short.sender(b), long.sender(b))
		b.ReportMetric(r[1], "sends/s")
		b.ReportMetric(r[0]/r[1], "cost-at-100k/1k")
	}
}

// syncer appends a message's bytes to a file and syncs it.
func syncer(b *testing.B) func(int) error {
	file, err := os.Create(filepath.Join(b.TempDir(), "log"))
	check(b, err)
	b.Cleanup(func() { check(b, file.Close()) })
	line := codec.Sprint(new(dialogue).message().Form())
	return func(count int) error {
		for range count {
			if _, err := file.WriteString(line); err != nil {
				return err
			}
			if err := file.Sync(); err != nil {
				return err
			}
		}
		return nil
	}
}

func BenchmarkSyncedSend(b *testing.B) {
	for b.Loop() {
		one := &dialogue{bus: folderBus(b, 0), conv: "c"}
		r := rates(b, 1500, syncer(b), one.sender(b))
		b.ReportMetric(r[0], "fsyncs/s")
		b.ReportMetric(r[1], "sends/s")
		b.ReportMetric(r[1]/r[0], "sends/fsync")
	}
}

func BenchmarkSynced64Conversations(b *testing.B) {
	for b.Loop() {
		bus, dialogues := folderBus(b, 0), make([]*dialogue, 64)
		for i := range dialogues {
			dialogues[i] = &dialogue{bus: bus, conv: coop.Conv(fmt.Sprint(i))}
		}
		r := rates(b, 30*len(dialogues), syncer(b), func(count int) error {
			var group errgroup.Group
			for _, d := range dialogues {
				group.Go(func() error { return d.send(b, count/len(dialogues)) })
			}
			return group.Wait()
		})
		b.ReportMetric(r[1], "sends/s")
		b.ReportMetric(r[1]/r[0], "sends/fsync")
	}
}

func BenchmarkIntervalSend(b *testing.B) {
	node := natstest.Server(b, func(o *server.Options) { o.DontListen = true })
	conn, err := nats.Connect("", nats.InProcessServer(node))
	check(b, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	check(b, err)
	_, err = js.CreateStream(b.Context(), jetstream.StreamConfig{Name: "bare"})
	check(b, err)
	line := []byte(codec.Sprint(new(dialogue).message().Form()))
	bare := func(count int) error {
		for range count {
			if _, err := js.Publish(b.Context(), "bare", line); err != nil {
				return err
			}
		}
		return nil
	}
	for b.Loop() {
		one := &dialogue{bus: folderBus(b, time.Second), conv: "c"}
		r := rates(b, 20_000, bare, one.sender(b))
		b.ReportMetric(r[0], "publishes/s")
		b.ReportMetric(r[1], "sends/s")
		b.ReportMetric(r[1]/r[0], "sends/publish")
	}
}

// BenchmarkMemoryOverConversations measures the live heap of the bus and the
// embedded server together, at 5,000 finished conversations and at 10,000.
func BenchmarkMemoryOverConversations(b *testing.B) {
	const half = 5000
	for b.Loop() {
		bus := folderBus(b, time.Second)
		var heap [2]float64
		for round := range heap {
			for i := range half {
				check(b, (&dialogue{bus: bus, conv: coop.Conv(fmt.Sprint(round, "-", i))}).send(b, 9))
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC() // the first only ages the pools
			runtime.ReadMemStats(&stats)
			heap[round] = float64(stats.HeapAlloc)
		}
		runtime.KeepAlive(bus)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(heap[1]/(1<<20), "MiB-at-10k")
		b.ReportMetric(heap[1]/heap[0], "heap-at-10k/5k")
	}
}

// BenchmarkOpen opens a folder of 300,000 messages, all of which are checked.
func BenchmarkOpen(b *testing.B) {
	dir := b.TempDir()
	s := open(b, dir, natsstore.FolderOptions{SyncInterval: time.Second})
	bus := coop.NewBus(s, coop.BusOptions{})
	for i := range 1000 {
		check(b, (&dialogue{bus: bus, conv: coop.Conv(fmt.Sprint(i))}).send(b, 300))
	}
	check(b, s.Close())
	for b.Loop() {
		check(b, open(b, dir, natsstore.FolderOptions{}).Close())
	}
}

func BenchmarkLedger(b *testing.B) {
	for b.Loop() {
		for name, interval := range map[string]time.Duration{"synced": 0, "interval": time.Second} {
			bare := open(b, b.TempDir(), natsstore.FolderOptions{SyncInterval: interval})
			bare.DropLedger()
			with, without := &dialogue{bus: folderBus(b, interval), conv: "c"}, &dialogue{bus: coop.NewBus(bare, coop.BusOptions{}), conv: "c"}
			r := rates(b, 6000, with.sender(b), without.sender(b))
			b.ReportMetric(r[1]/r[0], name+"-with/without")
		}
	}
}
