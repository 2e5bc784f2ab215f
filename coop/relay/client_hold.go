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
	var line *holdLine
	err := c.retry(ctx, endlessPatience, func() error {
		line = newHoldLine(ctx)
		defer context.AfterFunc(ctx, line.hangUp)()
		err := line.acquire(c, name)
		if err != nil {
			line.hangUp()
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	held, end := context.WithCancelCause(ctx)
	go func() {
		for line.read() == lineHeld {
		}
		end(bus.ErrLeaseLost)
		line.hangUp()
	}()
	return held, sync.OnceFunc(func() {
		end(nil)
		_ = line.beats.Close()
		_ = wake.Sleep(line.open, releaseTimeout)
		line.hangUp()
	}), nil
}

// A holdLine is the open request by which a name is held.
type holdLine struct {
	open     context.Context
	hangUp   func()
	body     *io.PipeReader
	beats    *io.PipeWriter
	lines    *bufio.Scanner
	watchdog *time.Timer
}

func newHoldLine(ctx context.Context) *holdLine {
	open, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	line := &holdLine{open: open, hangUp: hangUp, watchdog: time.AfterFunc(holdClientSilence, hangUp)}
	line.body, line.beats = io.Pipe()
	context.AfterFunc(open, func() {
		line.watchdog.Stop()
		_ = line.body.Close()
	})
	go func() {
		for wake.Sleep(open, holdBeat) == nil {
			if _, err := line.beats.Write([]byte{'\n'}); err != nil {
				return
			}
		}
	}()
	return line
}

func (l *holdLine) acquire(c *Client, name ast.Name) error {
	answer, err := c.request(l.open, http.MethodPost, "/names/"+url.PathEscape(string(name)), l.body)
	if err != nil {
		return err
	}
	context.AfterFunc(l.open, func() { _ = answer.Close() })
	l.lines = bufio.NewScanner(answer)
	for {
		switch l.read() {
		case lineHeld:
			return nil
		case lineWaiting:
		default:
			return outage{errors.New("it hung up")}
		}
	}
}

// read returns the relay's next line, or "" if the line is dead.
func (l *holdLine) read() string {
	if !l.lines.Scan() {
		return ""
	}
	l.watchdog.Reset(holdClientSilence)
	return l.lines.Text()
}
