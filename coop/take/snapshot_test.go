package take_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
)

func TestASnapshotFitsOnlyItsOwnHistory(t *testing.T) {
	inRig(t, func(r *rig) {
		r.say(`(do #user.1 @user>@billing (greet "ann"))`)
		taker := r.taker()
		must(taker.Pending(r.Context()))
		data := r.save(taker)
		resume := func(p take.Performer) error {
			_, err := take.Resume(r.Context(), p, conv, nil, bytes.NewReader(data))
			return err
		}
		another := r.performer
		if another.Client.Name = "orders"; resume(another) == nil {
			r.Error("it fits another performer")
		}
		elsewhere := newRig(r.TB, bus.New(bus.NewMemoryStore(), bus.Options{}))
		if err := resume(elsewhere.performer); !errors.Is(err, bus.ErrDeleted) {
			r.Errorf("on an empty store: %v", err)
		}
		elsewhere.say(`(do #user.1 @user>@billing (greet "bob"))`)
		if err := resume(elsewhere.performer); err == nil || !strings.Contains(err.Error(), "another conversation") {
			r.Errorf("on another store: %v", err)
		}
		if err := r.bus.Delete(r.Context(), conv); err != nil {
			r.Fatal(err)
		}
		r.say(`(do #user.1 @user>@billing (greet "ann"))`)
		if err := resume(r.performer); !errors.Is(err, bus.ErrDeleted) {
			r.Errorf("after a deletion: %v", err)
		}
	})
}

// A store that is put back from a backup keeps its epoch, and may grow as long again.
func TestATakerOfAReplacedHistoryIsNotSaved(t *testing.T) {
	read, restored := newRig(t, bus.New(bus.NewMemoryStore(), bus.Options{})), newRig(t, bus.New(bus.NewMemoryStore(), bus.Options{}))
	read.say(`(do #user.1 @user>@billing (greet "ann"))`)
	restored.say(`(do #user.1 @user>@billing (greet "bob"))`)
	store := &struct{ bus.Bus }{read.bus}
	read.performer.Client.Bus = store
	taker := read.taker()
	must(taker.Pending(t.Context()))
	store.Bus = restored.bus
	if err := taker.Save(t.Context(), io.Discard); !errors.Is(err, bus.ErrDeleted) {
		t.Errorf("got %v", err)
	}
}
