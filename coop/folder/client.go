package folder

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/seq"
)

// errGone says that the holder ended before its answer did.
var errGone = errors.New("the folder's holder is gone")

func silentHolder(dir string, waited time.Duration) error {
	return fmt.Errorf("the process that holds the folder %s has not answered for %s; resume or end it (the file holder there names it)", dir, waited)
}

// A client is the data as the holder serves it.
type client struct {
	dir       string
	transport *http.Transport
	closed    context.Context
	cancel    context.CancelFunc
}

func newClient(dir, socket string) *client {
	c := &client{dir: dir, transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			conn, err := atSocket(socket, func(address string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", address) })
			if err != nil {
				return nil, err
			}
			return boundedConn{conn}, nil
		},
		IdleConnTimeout:     answerTimeout / 2,
		MaxIdleConnsPerHost: 16,
	}}
	c.closed, c.cancel = context.WithCancel(context.Background())
	return c
}

// A boundedConn fails once nothing has moved, either way, for answerTimeout.
type boundedConn struct{ net.Conn }

func (c boundedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(answerTimeout)) // it fails only when closed
	return c.Conn.Read(p)
}

func (c boundedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(answerTimeout))
	return c.Conn.Write(p)
}

// close ends the calls under way, as if the holder had gone.
func (c *client) close() error {
	c.cancel()
	c.transport.CloseIdleConnections()
	return nil
}

// A reply is what follows an answer.
type reply struct {
	rest     *bufio.Reader
	response *http.Response
	explain  func(error) error
	done     func()
}

func (r *reply) Read(p []byte) (int, error) {
	n, err := r.rest.Read(p)
	switch failure := r.response.Trailer.Get(failureTrailer); {
	case err == nil:
	case !errors.Is(err, io.EOF):
		err = r.explain(err)
	case failure != "":
		err = errors.New(failure)
	}
	return n, err
}

func (r *reply) Close() error {
	defer r.done()
	return r.response.Body.Close()
}

// start makes a request, with the bytes of blob after it if that is not nil.
func (c *client) start(ctx context.Context, op operation, q request, blob io.Reader) (a answer, r *reply, err error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(q); err != nil {
		return a, nil, err
	}
	var body io.Reader = &encoded
	if blob != nil {
		body = io.MultiReader(body, blob)
	}
	calling, cancel := context.WithCancel(ctx)
	unhook := context.AfterFunc(c.closed, cancel)
	r = &reply{done: func() { unhook(); cancel() }, explain: func(err error) error { return c.explain(ctx, err) }}
	post, err := http.NewRequestWithContext(calling, http.MethodPost, "http://localhost"+wirePrefix+string(op), body)
	if err == nil {
		r.response, err = c.transport.RoundTrip(post) //nolint:bodyclose // the reply does
	}
	if err != nil {
		r.done()
		return a, nil, r.explain(err)
	}
	if r.rest = bufio.NewReader(r.response.Body); r.response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the process that holds the folder %s is of another version; end it, or use its aicl", c.dir)
	} else if err = gob.NewDecoder(r.rest).Decode(&a); err != nil {
		err = r.explain(err)
	}
	if err != nil {
		return answer{}, nil, errors.Join(err, r.Close())
	}
	return a, r, nil
}

// explain says what a failure of the connection means.
func (c *client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return silentHolder(c.dir, answerTimeout)
	}
	return errGone
}

func (c *client) call(ctx context.Context, op operation, q request, blob io.Reader) (answer, error) {
	a, r, err := c.start(ctx, op, q, blob)
	if err != nil {
		return a, err
	}
	_, _ = io.Copy(io.Discard, r) // so that the connection is used again
	_ = r.Close()
	return a, a.err()
}

func (c *client) greet(ctx context.Context) error {
	_, err := c.call(ctx, opGreet, request{}, nil)
	return err
}

func (c *client) Last(ctx context.Context, conv bus.Conv) (bus.Mark, error) {
	a, err := c.call(ctx, opLast, request{Conv: conv}, nil)
	return a.Mark, err
}

func (c *client) Append(ctx context.Context, conv bus.Conv, last bus.Mark, record []byte) (bus.Mark, error) {
	a, err := c.call(ctx, opAppend, request{Conv: conv, Mark: last, Data: record}, nil)
	return a.Mark, err
}

func (c *client) Delete(ctx context.Context, conv bus.Conv, last bus.Mark) error {
	_, err := c.call(ctx, opDelete, request{Conv: conv, Mark: last}, nil)
	return err
}

func (c *client) List(ctx context.Context) ([]bus.ConvInfo, error) {
	a, err := c.call(ctx, opList, request{}, nil)
	return a.Infos, err
}

func (c *client) Wait(ctx context.Context, conv bus.Conv, last bus.Mark) (bus.Mark, error) {
	return c.wait(ctx, opWait, request{Conv: conv, Mark: last})
}

func (c *client) Head(ctx context.Context, atLeast uint64) (uint64, error) {
	head, err := c.wait(ctx, opHead, request{Seq: atLeast})
	return head.Seq, err
}

func (c *client) wait(ctx context.Context, op operation, q request) (bus.Mark, error) {
	for {
		if a, err := c.call(ctx, op, q, nil); err != nil || !a.More {
			return a.Mark, err
		}
	}
}

func (c *client) Read(ctx context.Context, conv bus.Conv, after int, last bus.Mark) iter.Seq2[bus.Record, error] {
	return c.pages(ctx, opRead, request{Conv: conv, After: after, Mark: last})
}

func (c *client) Changes(ctx context.Context, after, upTo uint64) iter.Seq2[bus.Record, error] {
	return c.pages(ctx, opChanges, request{Seq: after, UpTo: upTo})
}

func (c *client) pages(ctx context.Context, op operation, first request) iter.Seq2[bus.Record, error] {
	return seq.From(func(emit func(bus.Record) error) error {
		for q := first; ; {
			a, failure := c.call(ctx, op, q, nil)
			for _, record := range a.Records {
				if err := emit(record); err != nil {
					return err
				}
				q.After, q.Seq = record.N, record.Seq
			}
			if failure != nil || !a.More {
				return failure
			}
		}
	})
}

func (c *client) PutBlob(ctx context.Context, hash bus.BlobHash, r io.Reader) error {
	_, err := c.call(ctx, opPutBlob, request{Hash: hash}, r)
	return err
}

func (c *client) GetBlob(ctx context.Context, hash bus.BlobHash) (io.ReadCloser, error) {
	a, blob, err := c.start(ctx, opGetBlob, request{Hash: hash}, nil)
	if err != nil {
		return nil, err
	}
	if err := a.err(); err != nil {
		_ = blob.Close() // nothing follows an error
		return nil, err
	}
	return blob, nil
}

func (c *client) DeleteBlob(ctx context.Context, hash bus.BlobHash) error {
	_, err := c.call(ctx, opDeleteBlob, request{Hash: hash}, nil)
	return err
}
