package relay

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/wake"
)

// releaseTimeout is how long a release waits for the relay to confirm it.
const releaseTimeout = 3 * time.Second

// Hold implements [bus.Bus]. The name is lost with the connection to the relay.
func (c *Client) Hold(ctx context.Context, name ast.Name) (context.Context, func(), error) {
	var hold *holdRequest
	err := c.retry(ctx, endlessPatience, func() error {
		hold = newHoldRequest(ctx)
		defer context.AfterFunc(ctx, hold.cancel)()
		err := hold.acquire(c, name)
		if err != nil {
			hold.cancel()
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	held, end := context.WithCancelCause(ctx)
	go func() {
		for hold.read() == lineHeld {
		}
		end(bus.ErrLeaseLost)
		hold.cancel()
	}()
	return held, sync.OnceFunc(func() {
		end(nil)
		_ = hold.beats.Close()
		_ = wake.Sleep(hold.open, releaseTimeout)
		hold.cancel()
	}), nil
}

// Held implements [bus.HoldReporter]. At a relay that cannot tell, the error wraps [errors.ErrUnsupported].
func (c *Client) Held(ctx context.Context, name ast.Name) (bool, error) {
	body, err := get[heldBody](ctx, c, c.opts.Patience, "/names/"+url.PathEscape(string(name)))
	return body.Held, err
}

// A holdRequest is the open request by which a name is held.
type holdRequest struct {
	open     context.Context
	cancel   func()
	body     *io.PipeReader
	beats    *io.PipeWriter
	lines    *bufio.Scanner
	watchdog *time.Timer
}

func newHoldRequest(ctx context.Context) *holdRequest {
	open, cancel := context.WithCancel(context.WithoutCancel(ctx))
	hold := &holdRequest{open: open, cancel: cancel, watchdog: time.AfterFunc(holdClientSilence, cancel)}
	hold.body, hold.beats = io.Pipe()
	context.AfterFunc(open, func() {
		hold.watchdog.Stop()
		_ = hold.body.Close()
	})
	go func() {
		for wake.Sleep(open, holdBeat) == nil {
			if _, err := hold.beats.Write([]byte{'\n'}); err != nil {
				return
			}
		}
	}()
	return hold
}

func (h *holdRequest) acquire(c *Client, name ast.Name) error {
	answer, err := c.request(h.open, http.MethodPost, "/names/"+url.PathEscape(string(name)), h.body)
	if err != nil {
		return err
	}
	context.AfterFunc(h.open, func() { _ = answer.Close() })
	h.lines = bufio.NewScanner(answer)
	for {
		switch h.read() {
		case lineHeld:
			return nil
		case lineWaiting:
		default:
			return outage{errors.New("it closed the connection")}
		}
	}
}

// read returns the relay's next line, or "" if the request has ended.
func (h *holdRequest) read() string {
	if !h.lines.Scan() {
		return ""
	}
	h.watchdog.Reset(holdClientSilence)
	return h.lines.Text()
}
