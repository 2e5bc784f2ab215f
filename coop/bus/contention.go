package bus

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/aicl-go/aicl/ast"
)

// Of two buses that write to one conversation, the one that wrote last is up to
// date and would win every race. So a bus that keeps losing holds a lease for
// the conversation, and one that keeps winning looks for that lease and gives way.
// The lease only asks: safety rests on the conditional append alone.
const (
	lossesBeforeAsking = 3
	winsBetweenLooks   = 16
	timeBetweenLooks   = 50 * time.Millisecond
	longestYield       = 250 * time.Millisecond
	// contentionLimit is how long one write goes on losing races before it fails.
	contentionLimit = 30 * time.Second
)

// turnLease is a name that no agent can hold, as it has a control character.
func turnLease(conv Conv) ast.Name {
	sum := sha256.Sum256([]byte(conv))
	return ast.Name(fmt.Sprintf("\x01%x", sum[:16]))
}

// A contention counts the races that one write has lost.
type contention struct {
	store  Store
	conv   Conv
	losses int
	since  time.Time
	cancel context.CancelFunc
}

// lose notes a lost race, and returns an error once it is time to give up.
func (c *contention) lose(ctx context.Context) error {
	switch c.losses++; {
	case c.losses == 1:
		c.since = time.Now()
	case c.losses == lossesBeforeAsking:
		ctx, c.cancel = context.WithCancel(ctx)
		go func() {
			if held, release, err := c.store.Hold(ctx, turnLease(c.conv)); err == nil {
				<-held.Done()
				release()
			}
		}()
	case time.Since(c.since) > contentionLimit:
		return fmt.Errorf("conversation %q: other writers came first %d times in %v; try again", c.conv, c.losses, contentionLimit)
	}
	return nil
}

func (c *contention) end() {
	if c.cancel != nil {
		c.cancel()
	}
}

// A streak counts a bus's writes to a conversation since it last looked for the lease.
type streak struct {
	wins  int
	since time.Time
}

// giveWay waits a moment for another bus to write, if one has asked to.
func (b *localBus) giveWay(ctx context.Context, conv Conv, last Mark, run *streak) {
	leases, ok := b.store.(HoldReporter)
	if !ok || run.wins < winsBetweenLooks || time.Since(run.since) < timeBetweenLooks {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, longestYield)
	defer cancel()
	// A fault of the store shows in the write that follows.
	if asked, _ := leases.Held(ctx, turnLease(conv)); asked {
		_, _ = b.store.Wait(ctx, conv, last)
	}
	*run = streak{since: time.Now()}
}
