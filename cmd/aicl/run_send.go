package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/cmd/aicl/internal/account"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/team"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

// requestsOption reads all that --send names.
func requestsOption(c *cli.Context) (requests []*ast.Message, _ error) {
	for _, source := range c.StringSlice("send") {
		read, err := readMessages(c, source)
		if err != nil {
			return nil, err
		}
		requests = append(requests, read...)
	}
	if len(requests) == 0 && c.IsSet("send") {
		return nil, errors.New("--send holds no message")
	}
	return requests, nil
}

// printPatience bounds a person's wait for the lines before their request, since nobody may be reading those.
const printPatience = 5 * time.Second

// A printMark is the position up to which a run has printed its conversation. One goroutine may await it.
type printMark struct {
	n     atomic.Int64
	moved chan struct{} // has room for one
}

func (m *printMark) set(n int) {
	m.n.Store(int64(n))
	select {
	case m.moved <- struct{}{}:
	default:
	}
}

func (m *printMark) await(ctx context.Context, n int) {
	ctx, cancel := context.WithTimeout(ctx, printPatience)
	defer cancel()
	for m.n.Load() < int64(n) && ctx.Err() == nil {
		select {
		case <-m.moved:
		case <-ctx.Done():
		}
	}
}

// sendRequests is aicl run with --send.
func sendRequests(ctx context.Context, c *cli.Context, t *team.Team, bus coop.Bus, conv coop.Conv, requests []*ast.Message, key sign.PrivateKey, printed *printMark) error {
	var story account.Account
	var printing error
	repeated := false
	announce := sync.OnceFunc(func() { sayf(c, "conversation %s", diag.Printable(string(conv))) })
	outcomes, err := t.Send(ctx, bus, conv, requests, team.SendOptions{
		Key: key, Retry: c.Bool("retry"), Strict: c.Bool("strict"), Shared: c.IsSet("nats") || c.IsSet("relay"),
		OnRequest: func(id ast.ID, found bool) {
			announce()
			story.Follow(id, found)
			repeated = repeated || found
		},
		OnMessage: func(entry coop.Entry) {
			text := entry.Text + "\n"
			if !c.Bool("transcript") {
				text = story.Lines(entry.Message)
			}
			if printing == nil && text != "" {
				_, printing = io.WriteString(c.App.Writer, text)
			}
			printed.set(entry.N)
		},
	})
	if refusal, ok := errors.AsType[*coop.Refusal](err); ok {
		printFindings(c, withoutPlaces(refusal.Findings))
		return errors.New("a request was refused by the store; those after it were not sent")
	} else if err != nil {
		return err
	}
	summary, served := summarize(outcomes, c.Bool("strict"))
	if repeated {
		summary += "\nWhat was sent before was not sent again. To repeat a request, give it an id of its own; --retry repeats those that were not served and cannot have run."
	}
	switch sayf(c, "%s", summary); {
	case !served || ctx.Err() != nil:
		return errReported
	case printing != nil:
		return fmt.Errorf("cannot print the conversation: %w", printing)
	}
	return nil
}

// summarize counts the outcomes. Unless it is strict, a refusal is the team's answer and no failure.
func summarize(outcomes []team.Outcome, strict bool) (summary string, served bool) {
	counts := map[string]int{}
	for _, outcome := range outcomes {
		switch {
		case outcome.Result == validate.Withdrawn:
			counts["retracted"]++
		case outcome.Act == ast.No || outcome.Act == ast.Rej:
			counts["refused"]++
		case outcome.Result == validate.Failed:
			counts["failed"]++
		case outcome.Act == ast.Done:
			counts["done"]++
		default:
			counts["answered"]++
		}
	}
	var parts []string
	for _, how := range []string{"done", "answered", "refused", "failed", "retracted"} {
		if counts[how] > 0 {
			parts = append(parts, fmt.Sprint(counts[how], " ", how))
		}
	}
	if parts == nil {
		return "no message called for an answer", true
	}
	return strings.Join(parts, ", "), counts["failed"]+counts["retracted"] == 0 && (!strict || counts["refused"] == 0)
}
