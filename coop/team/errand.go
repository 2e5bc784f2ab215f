package team

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/validate"
)

// retractTime is how long an errand that is given up waits for the hub to retract its tasks.
const retractTime = 10 * time.Second

// An Errand is one goal, for which a team runs.
type Errand struct {
	Hub       *coop.Hub
	Requester coop.Requester
	Conv      coop.Conv
	Goal      coop.Goal
	Retry     bool // open the goal again if it failed

	// Alone says that no other process will carry on with the conversation. The
	// hub takes up the goals that were left open there, so Run waits for those too.
	Alone bool

	// Opened is called once the goal is sent or found.
	Opened func(resumed bool)
	// Awaiting is called if the goal is closed and Run waits for others.
	Awaiting func()
	// Watch is called with each message of the conversation, and the goal's state by then or later.
	Watch func(coop.Entry, coop.Status)
}

// Run runs the hub until the goal is closed, and returns how it ended. If ctx
// ends first, the goal is retracted. No work is left running.
func (e Errand) Run(ctx context.Context, bus coop.Bus) (coop.Status, error) {
	open := e.Requester.Resume
	if e.Retry {
		open = e.Requester.Retry
	}
	// A send that is cut short might be stored all the same, and then nobody would retract it.
	steady, cancel := outlast(ctx, retractTime)
	defer cancel()
	pursuit, err := open(steady, bus, e.Conv, e.Goal)
	if err != nil {
		return coop.Status{}, err
	}
	e.Opened(pursuit.Resumed())

	serving, stop := Start(steady, bus, e.Hub)
	watched := 0
	watch := func(entry coop.Entry) {
		watched = entry.N
		e.Watch(entry, pursuit.Status())
	}
	follow := func(ctx context.Context) error {
		for entry, err := range pursuit.Follow(ctx) {
			if err != nil {
				return err
			}
			watch(entry)
		}
		return nil
	}
	wanted, giveUp := context.WithCancel(serving)
	defer giveUp()
	defer context.AfterFunc(ctx, giveUp)()
	if err = follow(wanted); err != nil && ctx.Err() != nil {
		if err = pursuit.Retract(serving); err == nil {
			err = follow(serving)
		}
		if err != nil && steady.Err() != nil {
			err = errors.New("gave up waiting for the goal and its tasks to be retracted")
		}
	} else if err == nil && e.Alone {
		if err = e.awaitOthers(wanted, bus, watched, watch); ctx.Err() != nil {
			err = nil // they stay open, as they were found
		}
	}
	if broke := stop(); broke != nil && err != nil {
		err = broke
	}
	return pursuit.Status(), err
}

// awaitOthers passes watch the messages after the first watched, until the hub has nothing open.
func (e Errand) awaitOthers(ctx context.Context, bus coop.Bus, watched int, watch func(coop.Entry)) error {
	hub := cmp.Or(e.Hub.Name, coop.DefaultHub)
	conv := client.Client{Bus: bus}.Open(e.Conv, nil)
	busy := func() bool {
		return slices.ContainsFunc(conv.Log().Open(), func(r validate.Request) bool { return r.Act == ast.Do && (r.To == hub || r.From == hub) })
	}
	if err := conv.Read(ctx); err != nil || (!busy() && conv.Log().Len() == watched) {
		return err
	}
	if busy() {
		e.Awaiting()
	}
	for entry, err := range conv.Follow(ctx, watched) {
		if err != nil {
			return err
		}
		if watch(entry); entry.N == conv.Log().Len() && !busy() {
			break
		}
	}
	return nil
}

// outlast returns a context that ends so long after ctx does.
func outlast(ctx context.Context, extra time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(extra, cancel) })
	return later, func() { forget(); cancel() }
}

// Start runs hub in the background. The context serving ends with ctx, or when
// the hub breaks down. Calling stop ends the hub, waits for it, and returns its error.
func Start(ctx context.Context, bus coop.Bus, hub *coop.Hub) (serving context.Context, stop func() error) {
	serving, cancel := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		defer cancel()
		ended <- hub.Run(serving, bus)
	}()
	return serving, func() error {
		cancel()
		return <-ended
	}
}
