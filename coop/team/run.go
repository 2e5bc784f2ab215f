package team

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

const (
	// retractTime is how long a run that is given up waits for the hub to retract its tasks.
	retractTime = 10 * time.Second
	// How long a run bears a store that fails: a cluster may be choosing a leader, a folder will hardly mend.
	ownPatience    = 5 * time.Second
	sharedPatience = time.Minute
)

// RunOptions vary [Team.Run]. The zero value is ready.
type RunOptions struct {
	Key   sign.PrivateKey // unless it is zero, signs the goal; see [Team.Trust]
	Retry bool            // open the goal again if it failed

	// Shared says that other processes use the store. The team then works for
	// all its conversations, and finishes the tasks that it has begun before Run
	// returns. Otherwise it works in conv alone, and finishes the goals left open there.
	Shared bool

	OnOpen    func(resumed bool)            // is called once the goal is sent or found
	OnWait    func()                        // if the goal is closed and Run waits for others
	OnMessage func(coop.Entry, coop.Status) // with each message of conv, and the goal's state by then or later
}

// Run sends goal in conv, or resumes it if it is there, and runs the team until
// it is closed. The status of a goal that failed has the artifacts that were
// finished. If ctx ends first, the goal is retracted. No work is left running.
func (t *Team) Run(ctx context.Context, bus coop.Bus, conv coop.Conv, goal coop.Goal, opts RunOptions) (coop.Status, error) {
	if t = t.forOneRun(opts.Shared, opts.Shared); !opts.Shared {
		bus = confine(ctx, bus, conv)
	}
	requester := coop.Requester{Hub: t.Hub.Name, Options: t.Hub.Options}
	requester.Options.Key = opts.Key
	open := requester.Resume
	if opts.Retry {
		open = requester.Retry
	}
	// A send that is cut short might be stored all the same, and then nobody would retract it.
	steady, cancel := outlast(ctx, retractTime)
	defer cancel()
	pursuit, err := open(steady, bus, conv, goal)
	if err != nil {
		return coop.Status{}, err
	}
	if opts.OnOpen != nil {
		opts.OnOpen(pursuit.Resumed())
	}

	serving, stop := t.Start(steady, bus)
	watched := 0
	watch := func(entry coop.Entry) {
		if watched = entry.N; opts.OnMessage != nil {
			opts.OnMessage(entry, pursuit.Status())
		}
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
	} else if err == nil && !opts.Shared {
		if err = t.awaitOthers(wanted, client.Client{Bus: bus}.Open(conv, nil), watched, watch, opts.OnWait); ctx.Err() != nil {
			err = nil // they stay open, as they were found
		}
	}
	if broke := stop(); broke != nil && err != nil {
		err = broke
	}
	if err == nil {
		watchLastWords(steady, bus, conv, watched, watch)
	}
	status := pursuit.Status()
	for _, task := range status.Tasks {
		if status.Failure != nil && task.Artifact != nil {
			status.Artifacts = append(status.Artifacts, *task.Artifact)
		}
	}
	return status, err
}

// watchLastWords passes watch the messages after the first watched, up to the last retract or
// late outcome. A task's questions and proposals are retracted only after the task, and so after its goal.
func watchLastWords(ctx context.Context, bus coop.Bus, conv coop.Conv, watched int, watch func(coop.Entry)) {
	var unseen []coop.Entry
	for entry, err := range bus.Read(ctx, conv, watched) {
		if err != nil {
			return // the goal has ended as it has
		}
		if unseen = append(unseen, entry); entry.Message.Keys.Get(take.KeyFor) == nil && entry.Message.Act != ast.Retract {
			continue
		}
		for _, entry := range unseen {
			watch(entry)
		}
		unseen = nil
	}
}

// forOneRun returns a copy of t that gives up on a failing store. If it is
// to finish, it lets the work that it has begun for others end before it stops.
func (t *Team) forOneRun(shared, finish bool) *Team {
	hub, patience := *t.Hub, ownPatience
	if hub.Specialists = nil; shared {
		patience = sharedPatience
	}
	hub.Options.Patience = cmp.Or(hub.Options.Patience, patience)
	for _, original := range t.Hub.Specialists {
		s := *original
		if s.Options.Patience = cmp.Or(s.Options.Patience, patience); finish {
			s.Grace = cmp.Or(s.Grace, s.Timeout, coop.DefaultTimeout)
		}
		hub.Specialists = append(hub.Specialists, &s)
	}
	return &Team{Hub: &hub, absent: t.absent}
}

// awaitOthers passes watch the messages after the first watched, until the hub has nothing open.
func (t *Team) awaitOthers(ctx context.Context, conv *client.Conversation, watched int, watch func(coop.Entry), onWait func()) error {
	hub := cmp.Or(t.Hub.Name, coop.DefaultHub)
	busy := func() bool {
		return slices.ContainsFunc(conv.Log().Open(), func(r validate.Request) bool { return r.Act == ast.Do && (r.To == hub || r.From == hub) })
	}
	if err := conv.Read(ctx); err != nil || (!busy() && conv.Log().Len() == watched) {
		return err
	}
	if busy() && onWait != nil {
		onWait()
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

// Start runs the team in the background. The context serving ends with ctx, or when
// the hub breaks down. Calling stop ends the hub, waits for it, and returns its error.
func (t *Team) Start(ctx context.Context, bus coop.Bus) (serving context.Context, stop func() error) {
	serving, cancel := context.WithCancel(ctx)
	group, serving := errgroup.WithContext(serving)
	group.Go(func() error { return t.Hub.Run(serving, bus) })
	for _, agent := range t.absent {
		group.Go(func() error { return agent.Run(serving, bus) })
	}
	return serving, func() error {
		cancel()
		return group.Wait()
	}
}
