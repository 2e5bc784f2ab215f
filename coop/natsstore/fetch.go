package natsstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Messages are fetched with JetStream's get requests, not through consumers: a
// reader then leaves nothing on the server, and survives the loss of any node.
// The requests are made here because the client library asks any replica once a
// stream allows that, and cannot ask for a batch.
const (
	leaderGetPrefix = "$JS.API.STREAM.MSG.GET."
	directGetPrefix = "$JS.API.DIRECT.GET."

	batchMessages = 512
	batchBytes    = 256 << 10 // each reader holds one batch

	statusHeader     = "Status"
	statusEndOfBatch = "204"
	statusNotFound   = "404"
)

type getRequest struct {
	Seq      uint64 `json:"seq,omitempty"`
	LastFor  string `json:"last_by_subj,omitempty"`
	NextFor  string `json:"next_by_subj,omitempty"`
	Batch    int    `json:"batch,omitempty"`
	MaxBytes int    `json:"max_bytes,omitempty"`
}

// A stored is a message of a stream. Its seq is 0 if there was none.
type stored struct {
	subject string
	seq     uint64
	header  nats.Header
	data    []byte
}

// get fetches one message from a server that has every acknowledged write.
func (s *Store) get(ctx context.Context, stream string, request getRequest) (stored, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return stored{}, err
	}
	c, decode := call{subject: directGetPrefix + stream, fetches: stream != leaseStream}, decodeDirect
	if s.shared {
		c.subject, decode = leaderGetPrefix+stream, decodeLeaders
	}
	return retry(ctx, s, c, func(ctx context.Context) (stored, error) {
		answer, err := s.conn.RequestWithContext(ctx, c.subject, body)
		if err != nil {
			return stored{}, err
		}
		return decode(answer)
	})
}

// latest gets the last message on subject. The server says "not found" also of
// one that it cannot read, so that answer is checked against its index.
func (s *Store) latest(ctx context.Context, stream, subject string) (stored, error) {
	for range 3 { // a write or a deletion may come between the two requests
		m, err := s.get(ctx, stream, getRequest{LastFor: subject})
		if err != nil || m.seq != 0 {
			return m, err
		}
		if held, err := s.subjects(ctx, stream, subject); err != nil || len(held) == 0 {
			return stored{}, err
		}
	}
	return stored{}, s.damaged("cannot read " + describeLatest(subject))
}

func describeLatest(subject string) string {
	if strings.HasPrefix(subject, logPrefix) {
		return fmt.Sprintf("the last message of %q", convOf(subject))
	}
	if hash, _, ok := blobPart(subject); ok {
		return "the blob " + string(hash)
	}
	return "its latest message"
}

func decodeLeaders(answer *nats.Msg) (stored, error) {
	var body struct {
		Error   *jetstream.APIError `json:"error"`
		Message struct {
			Subject string `json:"subject"`
			Seq     uint64 `json:"seq"`
			Header  []byte `json:"hdrs"`
			Data    []byte `json:"data"`
		} `json:"message"`
	}
	err := json.Unmarshal(answer.Data, &body)
	switch {
	case err != nil:
		return stored{}, err
	case body.Error != nil && body.Error.ErrorCode == jetstream.JSErrCodeMessageNotFound:
		return stored{}, nil
	case body.Error != nil:
		return stored{}, body.Error
	}
	m := stored{subject: body.Message.Subject, seq: body.Message.Seq, data: body.Message.Data}
	if len(body.Message.Header) > 0 {
		m.header, err = nats.DecodeHeadersMsg(body.Message.Header)
	}
	return m, err
}

func decodeDirect(answer *nats.Msg) (stored, error) {
	switch status := answer.Header.Get(statusHeader); status {
	case "":
		seq, err := strconv.ParseUint(answer.Header.Get(jetstream.SequenceHeader), 10, 64)
		return stored{answer.Header.Get(jetstream.SubjectHeader), seq, answer.Header, answer.Data}, err
	case statusEndOfBatch, statusNotFound:
		return stored{}, nil
	default:
		return stored{}, fmt.Errorf("a get was answered with %s %s", status, answer.Header.Get("Description"))
	}
}

// scan yields the log's messages on subject whose seq is from first to last.
func (s *Store) scan(ctx context.Context, subject string, first, last uint64) iter.Seq2[stored, error] {
	return func(yield func(stored, error) bool) {
		for next := first; next <= last; {
			batch, err := s.next(ctx, subject, next, int(min(last-next, batchMessages-1))+1)
			if err == nil && len(batch) == 0 && subject == everySubject {
				err = s.explainEnd(ctx, next)
			}
			if err != nil {
				yield(stored{}, err)
			}
			if len(batch) == 0 {
				return
			}
			for _, m := range batch {
				if m.seq > last || !yield(m, nil) {
					return
				}
				next = m.seq + 1
			}
		}
	}
}

// explainEnd returns an error if the log goes on at seq, where a get found nothing.
func (s *Store) explainEnd(ctx context.Context, seq uint64) error {
	head, err := s.latest(ctx, logStream, everySubject)
	if err != nil || head.seq < seq {
		return err
	}
	if m, err := s.get(ctx, logStream, getRequest{Seq: seq, NextFor: everySubject}); err != nil || m.seq != 0 {
		return err // it was written since
	}
	return s.damaged(fmt.Sprintf("cannot read on from event %d", seq))
}

// next returns up to count messages on subject from seq on, and none only if
// there is none. A replica that lags gives too few, never wrong ones, so only
// an empty answer is checked with the leader.
func (s *Store) next(ctx context.Context, subject string, seq uint64, count int) ([]stored, error) {
	if s.batches.Load() && count > 1 {
		if batch := s.tryBatch(ctx, getRequest{Seq: seq, NextFor: subject, Batch: count, MaxBytes: batchBytes}); len(batch) > 0 {
			return batch, nil
		}
	}
	m, err := s.get(ctx, logStream, getRequest{Seq: seq, NextFor: subject})
	if err != nil || m.seq == 0 {
		return nil, err
	}
	return []stored{m}, nil
}

// tryBatch returns what any replica sends before the batch ends, or nothing.
func (s *Store) tryBatch(ctx context.Context, request getRequest) []stored {
	c := call{subject: directGetPrefix + logStream, fetches: true}
	batch, err := attempt(ctx, s, c, func(ctx context.Context) ([]stored, error) { return s.batch(ctx, c.subject, request) })
	if errors.Is(err, errDenied) {
		s.batches.Store(false)
	}
	return batch
}

func (s *Store) batch(ctx context.Context, subject string, request getRequest) (batch []stored, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	answers, err := s.conn.SubscribeSync(s.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = answers.Unsubscribe() }()
	if err := s.conn.PublishRequest(subject, answers.Subject, body); err != nil {
		return nil, err
	}
	for previous := "0"; ; {
		answer, err := answers.NextMsgWithContext(ctx)
		if err != nil {
			return batch, err
		}
		// Each answer names the one before it, so one lost on the way shows.
		m, err := decodeDirect(answer)
		if err != nil || m.seq == 0 || m.header.Get(jetstream.LastSequenceHeader) != previous {
			return batch, err
		}
		batch, previous = append(batch, m), m.header.Get(jetstream.SequenceHeader)
	}
}
