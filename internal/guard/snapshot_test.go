package guard

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/coop/bus"
)

// A hangingBus never answers a read from the middle of its history, as for a snapshot's last message.
type hangingBus struct {
	bus.Bus
	bus.ConditionalSender
	length int
	hung   chan struct{}
	ended  chan error
}

func (r *rig) hang() *hangingBus {
	info, err := r.Bus.Stat(r.Context(), r.Conv)
	if err != nil {
		r.Fatal(err)
	}
	b := &hangingBus{Bus: r.Bus, length: info.Len, hung: make(chan struct{}, 1), ended: make(chan error, 1)}
	b.ConditionalSender, _ = r.Bus.(bus.ConditionalSender)
	r.Bus = b
	return b
}

func (b *hangingBus) Read(ctx context.Context, conv bus.Conv, after int) iter.Seq2[bus.Entry, error] {
	if after == 0 || after >= b.length {
		return b.Bus.Read(ctx, conv, after)
	}
	return func(yield func(bus.Entry, error) bool) {
		b.hung <- struct{}{}
		<-ctx.Done()
		b.ended <- ctx.Err()
		yield(bus.Entry{}, ctx.Err())
	}
}

func TestAHangingStoreNeitherHoldsUpTheEndNorCostsTheSnapshot(t *testing.T) {
	r := newRig(t, rules)
	p, end := r.start()
	for range 40 {
		r.allowed(p.Call("echo", fmt.Sprintf(`{"text":%q}`, strings.Repeat("long ", 8000))))
	}
	_ = end()
	path, sound := filepath.Join(snapshotFolder(r.Folder, r.Conv), "t"), r.Bus
	endWhileHanging := func(during string) {
		r.Bus = sound
		b := r.hang()
		p, end := r.start()
		p.Await(p.Request("tools/list", "{}"))
		<-b.hung
		if err := end(); err != nil || !errors.Is(<-b.ended, context.Canceled) {
			t.Errorf("during %s the guard waited for the store's time limit, and ended with %v", during, err)
		}
	}
	endWhileHanging("a start")
	if err := os.Remove(path); err != nil {
		t.Errorf("the snapshot is gone: %v", err)
	}
	endWhileHanging("a save")
}
