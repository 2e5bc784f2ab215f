package people

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/validate"
)

// retryTime is how long a console waits before it reads from a failing bus again.
const retryTime = time.Second

// A Console puts the requests of one conversation to the people at a terminal, one at a time.
type Console struct {
	People []take.Performer // on one bus
	Conv   bus.Conv

	// In is the terminal. If it is nil or has ended, or a person's key is missing,
	// the console only says what waits, and how to answer it.
	In  io.Reader
	Out io.Writer
	// Hold keeps other output off the terminal until its result is called.
	Hold func() (release func())
	// Before, unless it is nil, returns when the request at position n may be shown.
	Before func(ctx context.Context, n int)
	// Command returns the command line that answers a request from elsewhere.
	Command func(Request) string

	in     *bufio.Reader
	lines  chan string // nil until the first question
	typing bool        // a line was asked for, and has not come
}

// Run goes on until ctx ends or the conversation is deleted. A read of In may outlast it.
func (c *Console) Run(ctx context.Context) {
	convs := map[ast.Name]*Conversation{}
	for _, person := range c.People {
		convs[person.Client.Name] = Open(person, c.Conv)
	}
	for after := 0; ctx.Err() == nil; pause(ctx) {
		for entry, err := range c.People[0].Client.Bus.Follow(ctx, c.Conv, after) {
			if err == nil && entry.Message.Act.IsRequest() && convs[entry.Message.To] != nil {
				err = c.offer(ctx, convs[entry.Message.To], entry.N)
			}
			if errors.Is(err, bus.ErrDeleted) {
				return
			} else if err != nil {
				break
			}
			after = entry.N
		}
	}
}

// offer puts the request at position n to its person, if it still waits.
func (c *Console) offer(ctx context.Context, conv *Conversation, n int) error {
	requests, _, err := conv.Waiting(ctx)
	i := slices.IndexFunc(requests, func(r Request) bool { return r.N == n })
	if i >= 0 && c.Before != nil {
		c.Before(ctx, n)
	}
	if i >= 0 && ctx.Err() == nil {
		c.put(ctx, conv, requests[i])
	}
	return err
}

func pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(retryTime):
	}
}

// awaitNews returns when the conversation may have grown, or ctx ends.
func awaitNews(ctx context.Context, b bus.Bus, seen bus.ConvInfo) {
	for _, err := range b.Follow(ctx, seen.Conv, seen.Len) {
		if err != nil {
			pause(ctx)
		}
		return
	}
}

// waits reports whether r is not known to be closed.
func waits(ctx context.Context, conv *Conversation, r Request) bool {
	requests, _, err := conv.Waiting(ctx)
	return ctx.Err() == nil && (err != nil || holds(requests, r))
}

func holds(requests []Request, r Request) bool {
	return slices.ContainsFunc(requests, func(other Request) bool { return other.Digest == r.Digest })
}

// whileOpen returns a context that ends once r is closed.
func whileOpen(ctx context.Context, conv *Conversation, r Request) (context.Context, context.CancelFunc) {
	open, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for open.Err() == nil {
			switch requests, seen, err := conv.Waiting(open); {
			case errors.Is(err, bus.ErrDeleted), err == nil && !holds(requests, r):
				return
			case err != nil:
				pause(open)
			default:
				awaitNews(open, conv.client.Bus, seen)
			}
		}
	}()
	return open, cancel
}

func (c *Console) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.Out, format, args...) }

func (c *Console) put(ctx context.Context, conv *Conversation, r Request) {
	defer c.Hold()()
	_, mustSign := conv.client.Keys[r.To]
	asks := c.In != nil && (!mustSign || !conv.client.Key.IsZero())
	if asks && c.typing { // what was typed for an earlier request must not answer this one
		c.printf("\nAnother request waits for @%s. Press Enter to see it. ", r.To)
		if _, _ = c.readLine(ctx); !waits(ctx, conv, r) {
			return
		}
	}
	c.printf("\nFor @%s, %s", r.To, r)
	if asks && c.ask(ctx, conv, r) {
		return
	}
	end := "until it is answered"
	if !r.Due.IsZero() {
		end = fmt.Sprintf("for %s at most, and no answer counts as a no", english.Span(max(r.Due.Sub(conv.client.Now()), 0).Round(time.Second)))
	}
	c.printf("To answer: %s\nThe run waits %s. Ctrl-C withdraws the request.\n\n", c.Command(r), end)
}

// ask reports whether r needs nothing more of the console.
func (c *Console) ask(ctx context.Context, conv *Conversation, r Request) bool {
	open, cancel := whileOpen(ctx, conv, r)
	defer cancel()
	for {
		a, ok := c.readAnswer(open, r)
		if !ok {
			if c.printf("\n"); open.Err() != nil && ctx.Err() == nil {
				c.printf("#%s waits no longer.\n", r.ID)
			}
			return open.Err() != nil
		}
		_, err := conv.Answer(ctx, r.ID, a)
		if err == nil || ctx.Err() != nil {
			return true
		}
		c.printf("%s\n", diag.Printable(err.Error()))
		if refusal, ok := errors.AsType[*bus.Refusal](err); !waits(ctx, conv, r) || (ok && refusal.Findings.Has(validate.PropExpired)) {
			return true
		} else if LacksSignature(err) {
			return false
		}
	}
}

func (c *Console) readAnswer(ctx context.Context, r Request) (a Answer, ok bool) {
	prompt := map[Kind]string{
		Proposal: "Approve? [yes/no] ", YesNo: "Is it so? [yes/no] ", OpenQuestion: "Your answer: ", Task: "Done? [yes/no, or the result] ",
	}[r.Kind]
	for a.Digest = r.Digest; a.Text == ""; {
		c.printf("%s", prompt)
		if a.Text, ok = c.readLine(ctx); !ok {
			return a, false
		}
	}
	if r.Kind != OpenQuestion && a.is("y") {
		a.Text = "yes"
	} else if r.Kind != OpenQuestion && a.is("n") {
		a.Text = "no"
	}
	if a.is("no") && (r.Kind == Proposal || r.Kind == Task) {
		c.printf("Why not? ")
		a.Why, _ = c.readLine(ctx)
	}
	return a, ctx.Err() == nil
}

// readLine reads only when it is asked to, as a job in the background is stopped if it reads.
func (c *Console) readLine(ctx context.Context) (line string, ok bool) {
	if c.In == nil {
		return "", false
	}
	if c.lines == nil {
		c.in, c.lines = bufio.NewReader(c.In), make(chan string, 1)
	}
	if !c.typing {
		c.typing = true
		go func() {
			if line, err := c.in.ReadString('\n'); err == nil {
				c.lines <- line
			} else {
				close(c.lines)
			}
		}()
	}
	select {
	case line, ok = <-c.lines:
		if c.typing = false; !ok {
			c.In = nil
		}
	case <-ctx.Done():
	}
	return strings.TrimSpace(line), ok
}
