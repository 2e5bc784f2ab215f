package take_test

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/internal/testing/bustest"
	"github.com/aicl-go/aicl/internal/testing/natstest"
)

// The buses here have no vocabulary, so only the takers uphold the rules.

func TestFiftyRequestsRaceOnTwoBuses(t *testing.T) {
	store := bus.NewMemoryStore()
	race(t, bus.New(store, bus.Options{}), bus.New(store, bus.Options{}))
}

func TestFiftyRequestsRaceThroughTwoRelaysOnACluster(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts three servers")
	}
	t.Parallel()
	cluster := natstest.NewCluster(t)
	var relays [2]bus.Bus
	for i := range relays {
		store := must(natsstore.Connect(t.Context(), cluster.URL(), natsstore.ClusterOptions{Patience: 2 * time.Minute}))
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		var serving sync.WaitGroup
		serving.Go(func() {
			if err := relay.Serve(t.Context(), listener, bus.New(store, bus.Options{}), relay.Options{}); err != nil {
				t.Error(err)
			}
		})
		t.Cleanup(func() { serving.Wait(); bustest.Check(t, store.Close()) })
		relays[i] = must(relay.Dial(t.Context(), "http://"+listener.Addr().String(), relay.ClientOptions{}))
	}
	race(t, relays[0], relays[1])
}

// race has fifty requests sent and taken at once, half through each bus, and every fifth through both.
func race(t *testing.T, buses ...bus.Bus) {
	for _, test := range []struct {
		name, body string
		taken      int32
	}{
		{"budget", "(refund A1 :amount 15EUR)", 6},
		{"once", "(greet ann)", 1},
		{"approval", "(refund A1 :amount 24EUR)", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t, buses[0])
			r.say("(prop #friend.1 @friend>@manager (refund A1 :amount 24EUR))")
			r.say("(acc #manager.1 @manager>@friend ^friend.1)")
			ctx, stop := context.WithCancel(t.Context())
			var others, requests sync.WaitGroup
			others.Go(func() { answerAll(ctx, buses[1]) })

			var takers []*take.Taker
			for _, r.performer.Client.Bus = range buses {
				takers = append(takers, r.taker())
			}
			var taken atomic.Int32
			for i := range 50 {
				requests.Go(func() {
					do := must(codec.ParseMessage(fmt.Sprintf("(do #u%d.1 @u%[1]d>@billing %s)", i, test.body)))
					n := must(buses[i%2].Send(ctx, conv, do)).N
					for j, taker := range takers {
						if j != i%2 && i%5 != 0 {
							continue
						}
						requests.Go(func() {
							result, err := taker.Take(ctx, n, time.Hour)
							if err == nil && result.Fresh {
								taken.Add(1)
								_, err = taker.Finish(ctx, n, &ast.Message{Act: ast.Done})
							}
							if err != nil || (result.State != take.Taken && result.State != take.Refused) {
								t.Errorf("#%s ended with %+v and %v", do.ID, result, err)
							}
						})
					}
				})
			}
			requests.Wait()
			stop()
			others.Wait()
			if taken.Load() != test.taken {
				t.Errorf("%d had leave to act, want %d", taken.Load(), test.taken)
			}
			r.holds(int(test.taken), "(ok ")
			r.holds(50-int(test.taken), "(no ")
			r.isClean()
			bustest.Check(t, buses[0].Delete(t.Context(), conv))
		})
	}
}

// answerAll speaks for @orders, who was paid 100 EUR, and for @manager, who approves nothing more.
func answerAll(ctx context.Context, b bus.Bus) {
	for entry, err := range b.Follow(ctx, conv, 0) {
		if err != nil {
			return
		}
		m, id := entry.Message, ast.ID(fmt.Sprintf("re.%d", entry.N))
		if m.Act == ast.Ask { // a bus refuses the answer to what was retracted meanwhile
			_, _ = b.Send(ctx, conv, m.Reply(ast.Tell, id, ast.Bind("value", ast.Qty(100, "EUR"))))
		} else if m.Act == ast.Prop && m.From == "billing" {
			_, _ = b.Send(ctx, conv, m.Reply(ast.Rej, id).With(ast.KeyWhy, ast.Sym("enough")))
		}
	}
}
