package relay_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/internal/testing/bustest"
	"github.com/aicl-go/aicl/internal/testing/natstest"
)

func TestTwoRelaysOnAClusterThatLosesItsLeader(t *testing.T) {
	t.Parallel()
	const senders, each = 4, 40
	cluster := natstest.NewCluster(t)
	var relays [2]coop.Bus
	for i := range relays {
		store, err := natsstore.Connect(t.Context(), cluster.URL(), natsstore.ClusterOptions{Patience: 2 * time.Minute})
		bustest.Check(t, err)
		t.Cleanup(func() { bustest.Check(t, store.Close()) })
		relays[i] = relayed(t, store)
	}
	bustest.RacingClosers(t, relays[0], relays[1])

	acknowledged, followed := make([]string, senders*each), []string{}
	var count atomic.Int32
	midway := make(chan struct{})
	group, ctx := errgroup.WithContext(t.Context())
	for sender := range senders {
		group.Go(func() error {
			for i := range each {
				m := ast.NewMessage(ast.Tell, ast.ID(fmt.Sprintf("s%d.%d", sender, i)), "s", "r", ast.Int(int64(i)))
				receipt, err := relays[sender%2].Send(ctx, "load", m)
				if err != nil {
					return err
				}
				acknowledged[receipt.N-1] = codec.Sprint(m.Form())
				if count.Add(1) == senders*each/2 {
					close(midway)
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		for entry, err := range relays[1].Follow(ctx, "load", 0) {
			if followed = append(followed, entry.Text); err != nil || len(followed) == senders*each {
				return err
			}
		}
		return nil
	})
	select {
	case <-midway:
		cluster.StopLeader(t)
	case <-ctx.Done():
	}
	bustest.Check(t, group.Wait())
	if !slices.Equal(followed, acknowledged) {
		t.Errorf("a follower saw %q, but the acknowledged order is %q", followed, acknowledged)
	}
	for _, relay := range relays {
		bustest.WantLog(t, relay, "load", acknowledged...)
	}

	infos, err := relays[0].List(t.Context())
	bustest.Check(t, err)
	for _, info := range infos {
		bustest.Check(t, relays[1].Delete(t.Context(), info.Conv))
	}
	bustest.RacingClosers(t, relays[0], relays[1])
}
