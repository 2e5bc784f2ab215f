package view

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/validate"
)

const (
	refreshInterval = 5 * time.Second        // of ages and deadlines while no message comes
	gatherTime      = 100 * time.Millisecond // so that a burst of messages is one update
)

// Live is the view of a conversation on a bus.
type Live struct {
	Bus     coop.Bus
	Conv    coop.Conv
	Options validate.Options
	Now     func() time.Time
}

// LivePolicy returns the Content-Security-Policy header for [Live.WriteHTML].
func LivePolicy() string { return policy(true) + "; frame-ancestors 'none'" }

// WriteHTML writes the page as the conversation stands. The page then reads
// [Live.Stream] from its own address with "/updates?after=N&epoch=E" added.
func (l Live) WriteHTML(ctx context.Context, w io.Writer) error {
	f := follower{Live: l}
	u, err := f.catchUp(ctx)
	if err != nil {
		return err
	}
	return writePage(w, string(l.Conv), pageData{Live: true, Update: u})
}

// Stream sends updates, each one line of JSON, to a page that has the first
// after messages of the given epoch. It returns nil when ctx ends.
func (l Live) Stream(ctx context.Context, after int, epoch uint64, send func(line []byte) error) error {
	f := follower{Live: l}
	for first := true; ; first = false {
		u, err := f.catchUp(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, ErrTooLong):
			u = update{Fault: err.Error()}
		case err != nil:
			return err
		case first && u.Epoch == epoch && 0 <= after && after <= len(u.Messages):
			u.First, u.Messages = after, u.Messages[after:]
			u.Findings = slices.DeleteFunc(u.Findings, func(f finding) bool { return f.N < after })
		}
		line, err := json.Marshal(u)
		if err == nil {
			err = send(append(line, '\n'))
		}
		if err != nil || u.Fault != "" {
			return err
		}
		f.await(ctx)
	}
}

// A follower holds a conversation as far as it was read.
type follower struct {
	Live
	diagram *Diagram
	epoch   uint64
}

// catchUp reads what is new, or starts again if the conversation was deleted.
func (f *follower) catchUp(ctx context.Context) (update, error) {
	info, err := f.Bus.Stat(ctx, f.Conv)
	switch {
	case err != nil:
		return update{}, err
	case info.Len > MaxMessages:
		return update{}, ErrTooLong
	case f.diagram == nil || info.Epoch != f.epoch:
		f.diagram, f.epoch = New(f.Options), info.Epoch
	}
	for entry, err := range f.Bus.Read(ctx, f.Conv, f.diagram.log.Len()) {
		if errors.Is(err, coop.ErrDeleted) || (err == nil && entry.Epoch != f.epoch) {
			break // the next update starts again
		}
		if err == nil {
			err = f.diagram.Add(entry.Message)
		}
		if err != nil {
			return update{}, err
		}
	}
	u := f.diagram.takeUpdate(f.Now().UTC().Truncate(time.Second))
	u.Epoch = f.epoch
	return u, nil
}

// await returns when there may be news. A fault of the bus shows again in catchUp.
func (f *follower) await(ctx context.Context) {
	waiting, cancel := context.WithTimeout(ctx, refreshInterval)
	defer cancel()
	for range f.Bus.Follow(waiting, f.Conv, f.diagram.log.Len()) { //nolint:errcheck // catchUp reports a fault
		break
	}
	select {
	case <-ctx.Done():
	case <-time.After(gatherTime):
	}
}
