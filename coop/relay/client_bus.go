package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/seq"
	"github.com/aicl-go/aicl/coop/internal/spool"
	"github.com/aicl-go/aicl/diag"
)

type pageBody struct {
	Messages []messageBody `json:"messages"`
	pageEnd
}

func convPath(prefix string, conv bus.Conv) (string, error) {
	return prefix + url.PathEscape(string(conv)), conv.Check()
}

func get[T any](ctx context.Context, c *Client, patience time.Duration, path string) (answer T, err error) {
	err = c.retry(ctx, patience, func() error { return c.call(ctx, http.MethodGet, path, nil, &answer) })
	return answer, err
}

// Send implements [bus.Bus].
func (c *Client) Send(ctx context.Context, conv bus.Conv, m *ast.Message) (bus.Receipt, error) {
	path, err := convPath("/c/", conv)
	if err != nil {
		return bus.Receipt{}, err
	}
	return c.send(ctx, path, m)
}

// SendAfter implements [bus.ConditionalSender]. At a relay that cannot, the error wraps [errors.ErrUnsupported].
func (c *Client) SendAfter(ctx context.Context, seen bus.ConvInfo, m *ast.Message) (bus.Receipt, error) {
	path, err := convPath("/conversations/", seen.Conv)
	if err != nil {
		return bus.Receipt{}, err
	}
	return c.send(ctx, fmt.Sprintf("%s/after/%d?epoch=%d", path, seen.Len, seen.Epoch), m)
}

func (c *Client) send(ctx context.Context, path string, m *ast.Message) (bus.Receipt, error) {
	text, err := codec.Text(m.Form())
	if faults, ok := errors.AsType[diag.List](err); ok {
		return bus.Receipt{}, &bus.Refusal{Findings: faults}
	}
	if err != nil {
		return bus.Receipt{}, err
	}
	if len(text) > bus.MaxMessageBytes {
		return bus.Receipt{}, tooLarge(m.ID)
	}
	var receipt receiptBody
	err = c.retry(ctx, c.opts.Patience, func() error { return c.call(ctx, http.MethodPost, path, strings.NewReader(text), &receipt) })
	if err == nil && receipt.N < 1 {
		err = fmt.Errorf("%s gave the message no position", c.where)
	}
	return bus.Receipt{N: receipt.N, Warnings: decodeFindings(receipt.Findings)}, err
}

// Read implements [bus.Bus].
func (c *Client) Read(ctx context.Context, conv bus.Conv, after int) iter.Seq2[bus.Entry, error] {
	return seq.From(func(emit func(bus.Entry) error) error {
		r := &reading{client: c, conv: conv, after: max(after, 0)}
		err := r.page(ctx, c.opts.Patience, 0, emit)
		for end := r.seen.Len; err == nil && r.after < end; {
			err = r.page(ctx, c.opts.Patience, 0, emit)
		}
		return err
	})
}

// Follow implements [bus.Bus].
func (c *Client) Follow(ctx context.Context, conv bus.Conv, after int) iter.Seq2[bus.Entry, error] {
	return seq.From(func(emit func(bus.Entry) error) error {
		r := &reading{client: c, conv: conv, after: max(after, 0)}
		for wait := time.Duration(0); ; wait = clientWait {
			if err := r.page(ctx, endlessPatience, wait, emit); err != nil {
				return err
			}
		}
	})
}

// A reading is a client's place in a conversation.
type reading struct {
	client *Client
	conv   bus.Conv
	after  int
	seen   convBody // as the last page had it; unnamed before the first
}

func (r *reading) page(ctx context.Context, patience, wait time.Duration, emit func(bus.Entry) error) error {
	path, err := convPath("/c/", r.conv)
	if err != nil {
		return err
	}
	path += fmt.Sprintf("?after=%d&wait=%g&limit=%d", r.after, wait.Seconds(), pageMessages)
	if r.seen.Conv != "" {
		path += fmt.Sprintf("&epoch=%d", r.seen.Epoch)
	}
	page, err := get[pageBody](ctx, r.client, patience, path)
	if err != nil {
		return err
	}
	now := convBody{Conv: r.conv, Len: page.Next} // all that the Python implementation's relay tells
	if page.Conversation != nil {
		now = *page.Conversation
	}
	if r.seen.Conv != "" && (now.Epoch != r.seen.Epoch || now.Len < r.seen.Len) {
		return bus.ErrDeleted
	}
	r.seen = now
	for _, m := range page.Messages {
		entry, err := r.client.entry(r.conv, now.Epoch, m)
		if err != nil {
			return err
		}
		if err := emit(entry); err != nil {
			return err
		}
	}
	r.after = max(r.after, page.Next)
	return nil
}

func (c *Client) entry(conv bus.Conv, epoch uint64, body messageBody) (bus.Entry, error) {
	m, err := codec.ParseMessage(body.Text, codec.From(codec.EncodingText))
	if err != nil {
		return bus.Entry{}, fmt.Errorf("%s sent a damaged message %d of %q: %w", c.where, body.N, conv, err)
	}
	return bus.Entry{Conv: conv, Epoch: epoch, N: body.N, Text: body.Text, Message: m}, nil
}

// Inbox implements [bus.Bus].
func (c *Client) Inbox(ctx context.Context, name ast.Name, after uint64) iter.Seq2[bus.Event, error] {
	return seq.From(func(emit func(bus.Event) error) error {
		for next, wait := after, time.Duration(0); ; {
			path := fmt.Sprintf("/inbox?for=%s&after=%d&wait=%g", url.QueryEscape(string(name)), next, wait.Seconds())
			page, err := get[inboxBody](ctx, c, endlessPatience, path)
			if err == nil {
				err = c.emitEvents(page.Events, emit)
			}
			if next = page.Next; err == nil && page.CaughtUp && wait == 0 {
				wait, err = clientWait, emit(bus.Event{Kind: bus.CaughtUp, Seq: next})
			}
			if err != nil {
				return err
			}
		}
	})
}

func (c *Client) emitEvents(bodies []eventBody, emit func(bus.Event) error) (err error) {
	for _, body := range bodies {
		event := bus.Event{Kind: bus.Deleted, Seq: body.Seq, Entry: bus.Entry{Conv: body.Conv, Epoch: body.Epoch}}
		if !body.Deleted {
			event.Kind = bus.Stored
			if event.Entry, err = c.entry(body.Conv, body.Epoch, messageBody{body.N, body.Text}); err != nil {
				return err
			}
		}
		if err := emit(event); err != nil {
			return err
		}
	}
	return nil
}

// Stat implements [bus.Bus].
func (c *Client) Stat(ctx context.Context, conv bus.Conv) (bus.ConvInfo, error) {
	path, err := convPath("/conversations/", conv)
	if err != nil {
		return bus.ConvInfo{}, err
	}
	body, err := get[convBody](ctx, c, c.opts.Patience, path)
	return bus.ConvInfo(body), err
}

// List implements [bus.Bus].
func (c *Client) List(ctx context.Context) ([]bus.ConvInfo, error) {
	list, err := get[listBody](ctx, c, c.opts.Patience, "/conversations")
	var infos []bus.ConvInfo
	for _, body := range list.Conversations {
		infos = append(infos, bus.ConvInfo(body))
	}
	return infos, err
}

// Delete implements [bus.Bus]. It is tried once, as a second request could
// remove a new conversation of that name.
func (c *Client) Delete(ctx context.Context, conv bus.Conv) error {
	path, err := convPath("/conversations/", conv)
	if err != nil {
		return err
	}
	return c.retry(ctx, 0, func() error { return c.call(ctx, http.MethodDelete, path, nil, nil) })
}

// PutBlob implements [bus.Bus].
func (c *Client) PutBlob(ctx context.Context, r io.Reader) (bus.BlobInfo, error) {
	content, err := spool.New(r, bus.MaxBlobBytes)
	if errors.Is(err, spool.ErrTooLong) {
		err = fmt.Errorf("%w: a blob holds at most %d bytes", bus.ErrTooLarge, bus.MaxBlobBytes)
	}
	if err != nil {
		return bus.BlobInfo{}, err
	}
	defer content.Close()
	var body blobBody
	err = c.retry(ctx, c.opts.Patience, func() error {
		return c.call(ctx, http.MethodPut, "/blobs/"+content.Hash, content.Reader(), &body)
	})
	return bus.BlobInfo(body), err
}

// GetBlob implements [bus.Bus].
func (c *Client) GetBlob(ctx context.Context, hash bus.BlobHash) (io.ReadCloser, error) {
	if err := hash.Check(); err != nil {
		return nil, err
	}
	var blob io.ReadCloser
	err := c.retry(ctx, c.opts.Patience, func() (err error) {
		blob, err = c.request(ctx, http.MethodGet, "/blobs/"+string(hash), nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	return hash.Verify(blob), nil
}
