package view

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/validate"
)

const (
	refreshInterval = 5 * time.Second        // of a stream's ages and deadlines while no message comes
	gatherTime      = 100 * time.Millisecond // so that a burst of messages is one update
	readAttempts    = 3                      // on a conversation that is replaced meanwhile
)

// Live serves the views of the conversations on a bus. It is safe for concurrent use.
type Live struct {
	bus    bus.Bus
	now    func() time.Time
	models modelCache
}

// NewLive returns the views of b, which check messages with opts.
func NewLive(b bus.Bus, opts validate.Options, now func() time.Time) *Live {
	return &Live{bus: b, now: now, models: modelCache{bus: b, opts: opts, entries: map[bus.Conv]*cachedModel{}}}
}

// LivePolicy returns the Content-Security-Policy header for [Live.WriteHTML].
func LivePolicy() string { return diagramPage().header() }

// WriteHTML writes the page with its first update. The page gets the rest from
// its own address with "/next" added, for [Live.Next], and "/messages/N", for [Live.Message].
func (l *Live) WriteHTML(ctx context.Context, w io.Writer, conv bus.Conv) error {
	u, err := l.Next(ctx, conv, Position{})
	if err != nil {
		return err
	}
	return diagramPage().write(w, string(conv), true, u.JSON)
}

// Next returns the update for a page at from, without waiting for news. The caller must not change it.
func (l *Live) Next(ctx context.Context, conv bus.Conv, from Position) (Update, error) {
	return l.update(ctx, conv, from, false)
}

func (l *Live) update(ctx context.Context, conv bus.Conv, from Position, whole bool) (u Update, err error) {
	err = l.use(ctx, conv, func(m *model, info bus.ConvInfo) (err error) {
		u, err = m.update(ctx, query{from: from, info: info, now: l.now().UTC().Truncate(time.Second), whole: whole})
		return err
	})
	return u, err
}

// Message returns all that the page shows of message n, from 1, as JSON. If there is none, the error is [bus.ErrNotFound].
func (l *Live) Message(ctx context.Context, conv bus.Conv, n int) ([]byte, error) {
	var whole message
	err := l.use(ctx, conv, func(m *model, info bus.ConvInfo) error {
		if n < 1 || n > info.Len {
			return fmt.Errorf("message %d of %d: %w", n, info.Len, bus.ErrNotFound)
		}
		return m.read(ctx, info, n-1, func(entry bus.Entry) bool {
			whole = describeMessage(m.log, n, entry.Message, true)
			return false
		})
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(whole)
}

// use calls work with the model of conv, which nobody else has meanwhile, and the conversation's present length.
func (l *Live) use(ctx context.Context, conv bus.Conv, work func(*model, bus.ConvInfo) error) error {
	m, release, err := l.models.acquire(ctx, conv)
	if err != nil {
		return err
	}
	defer release()
	for attempt := 1; ; attempt++ {
		info, err := l.bus.Stat(ctx, conv)
		switch {
		case err != nil:
			return err
		case info.Len > MaxMessages:
			return ErrTooLong
		}
		if err := work(m, info); !errors.Is(err, errReplaced) || attempt == readAttempts {
			return err
		}
	}
}

// Stream sends each update after from, with whole messages, as soon as there is one. It returns nil when ctx ends.
func (l *Live) Stream(ctx context.Context, conv bus.Conv, from Position, send func(line []byte) error) error {
	for {
		u, err := l.update(ctx, conv, from, true)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, ErrTooLong):
			line, err := json.Marshal(update{Fault: err.Error()})
			return errors.Join(err, send(append(line, '\n')))
		case err != nil:
			return err
		}
		if err := send(u.JSON); err != nil {
			return err
		}
		if from = u.Next; !u.More {
			l.await(ctx, conv, from.After)
		}
	}
}

// await returns when there may be news. A fault of the bus shows again in the next update.
func (l *Live) await(ctx context.Context, conv bus.Conv, after int) {
	waiting, cancel := context.WithTimeout(ctx, refreshInterval)
	defer cancel()
	for range l.bus.Follow(waiting, conv, after) { //nolint:errcheck // the next update reports a fault
		break
	}
	select {
	case <-ctx.Done():
	case <-time.After(gatherTime):
	}
}
