package natsstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/wake"
)

const (
	// pollInterval bounds the delay when the notice of a change is lost.
	pollInterval = 2 * time.Second
	// everySubject matches all conversations, also as a key to wait for.
	everySubject = ">"
	// seekSlack is how many small records a read would rather skip than bisect further.
	seekSlack = 32
	// listWorkers is how many conversations List asks about at once.
	listWorkers = 16
	// usageLag is how long a cluster may take to notice that there is room.
	usageLag = 3 * time.Second
)

func logSubject(conv bus.Conv) string { return logPrefix + escape(string(conv)) }

// convOf undoes logSubject, as far as it can.
func convOf(subject string) bus.Conv {
	token := strings.TrimPrefix(subject, logPrefix)
	name, _ := unescape(token)
	return bus.Conv(cmp.Or(name, token))
}

// record decodes a message of the log stream, or gives the zero Record for none.
func (s *Store) record(m stored) (bus.Record, error) {
	if m.seq == 0 {
		return bus.Record{}, nil
	}
	name, nameErr := unescape(strings.TrimPrefix(m.subject, logPrefix))
	epoch, epochErr := strconv.ParseUint(m.header.Get(epochHeader), 10, 64)
	n, nErr := strconv.Atoi(m.header.Get(positionHeader))
	if errors.Join(nameErr, epochErr, nErr) != nil || n < 0 {
		return bus.Record{}, fmt.Errorf("%s: message %d of the stream %s was not written by aicl", s.where, m.seq, logStream)
	}
	if n == 0 {
		epoch = m.seq
	}
	s.recordBytes.Store((s.recordBytes.Load() + int64(len(m.data))) / 2)
	return bus.Record{Conv: bus.Conv(name), Mark: bus.Mark{Seq: m.seq, Epoch: epoch, N: n}, Data: m.data}, nil
}

func (s *Store) getRecord(ctx context.Context, request getRequest) (bus.Record, error) {
	m, err := s.get(ctx, logStream, request)
	if err != nil {
		return bus.Record{}, err
	}
	return s.record(m)
}

// Last implements [bus.Store].
func (s *Store) Last(ctx context.Context, conv bus.Conv) (bus.Mark, error) {
	if mark, ok := s.written.recallMark(conv); ok && !s.shared && ctx.Err() == nil && s.link.failed() == nil && s.conn.IsConnected() {
		return mark, nil
	}
	last, err := s.lastRecord(ctx, logSubject(conv))
	return last.Mark, err
}

func (s *Store) lastRecord(ctx context.Context, subject string) (bus.Record, error) {
	m, err := s.latest(ctx, logStream, subject)
	if err != nil {
		return bus.Record{}, err
	}
	return s.record(m)
}

// Append implements [bus.Store].
func (s *Store) Append(ctx context.Context, conv bus.Conv, last bus.Mark, data []byte) (bus.Mark, error) {
	seq, err := s.write(ctx, conv, last, last.N+1, &nats.Msg{Subject: logSubject(conv), Header: nats.Header{}, Data: data})
	if err != nil {
		return bus.Mark{}, err
	}
	return bus.Mark{Seq: seq, Epoch: last.Epoch, N: last.N + 1}, nil
}

// Delete implements [bus.Store]. It writes a marker that replaces the
// conversation's records, so a deletion has its one place among the appends and
// reaches all who follow.
func (s *Store) Delete(ctx context.Context, conv bus.Conv, last bus.Mark) error {
	err := s.ledger.checkRoom(last.N + 1)
	if err != nil {
		return fmt.Errorf("%s: nothing was deleted: %w", s.where, err)
	}
	s.ledger.countDeletion(last.N+int(min(last.Epoch, 1)), func() (marker uint64, sure bool) {
		if marker, err = s.markDeleted(ctx, conv, last); s.ledger == nil || !errors.Is(err, bus.ErrConflict) {
			return marker, err == nil
		}
		now, lastErr := s.Last(ctx, conv) // the conflict may be with an attempt of our own
		return 0, lastErr == nil && now.Epoch == last.Epoch
	})
	if s.shared && isFull(err) {
		return s.deleteWhenFull(ctx, conv, last)
	}
	return err
}

func (s *Store) markDeleted(ctx context.Context, conv bus.Conv, last bus.Mark) (uint64, error) {
	return s.write(ctx, conv, last, 0, &nats.Msg{Subject: logSubject(conv), Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}})
}

// deleteWhenFull makes room for the marker by dropping the records first. If
// there is still none, the conversation is gone without a marker.
func (s *Store) deleteWhenFull(ctx context.Context, conv bus.Conv, last bus.Mark) error {
	if now, err := s.Last(ctx, conv); err != nil || now != last {
		return cmp.Or(err, bus.ErrConflict)
	}
	if err := s.purge(ctx, logStream, logSubject(conv), last.Seq+1); err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < usageLag; {
		if _, err := s.markDeleted(ctx, conv, bus.Mark{Epoch: last.Epoch}); !isFull(err) {
			return err
		}
		if err := wake.Sleep(ctx, usageLag/10); err != nil {
			return err
		}
	}
	return nil
}

// write stores m at position n if last is still the latest on its subject. That
// condition also makes it safe to repeat.
func (s *Store) write(ctx context.Context, conv bus.Conv, last bus.Mark, n int, m *nats.Msg) (uint64, error) {
	m.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(last.Seq, 10))
	m.Header.Set(epochHeader, strconv.FormatUint(last.Epoch, 10))
	m.Header.Set(positionHeader, strconv.Itoa(n))
	turn := s.written.begin()
	seq, err := s.publish(ctx, m)
	s.ledger.acknowledge(seq)
	s.written.note(turn, conv, bus.Mark{Seq: seq, Epoch: last.Epoch, N: n})
	s.announce(m.Subject) // even after an error it may be stored
	if isConflict(err) {
		return 0, bus.ErrConflict
	}
	return seq, err
}

func (s *Store) publish(ctx context.Context, m *nats.Msg) (uint64, error) {
	ack, err := retry(ctx, s, call{subject: m.Subject, upload: len(m.Data)}, func(ctx context.Context) (*jetstream.PubAck, error) {
		return s.js.PublishMsg(ctx, m, jetstream.WithRetryAttempts(0))
	})
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

func (s *Store) announce(subject string) {
	s.changed.Wake(subject)
	s.changed.Wake(everySubject)
}

// Read implements [bus.Store].
func (s *Store) Read(ctx context.Context, conv bus.Conv, after int, last bus.Mark) iter.Seq2[bus.Record, error] {
	return func(yield func(bus.Record, error) bool) {
		if after >= last.N {
			return
		}
		subject, next := logSubject(conv), after+1
		first, err := s.seek(ctx, subject, next, last)
		if err != nil {
			yield(bus.Record{}, err)
			return
		}
		for record := range s.readFiles(ctx, conv, next, first, last) {
			if !yield(record, nil) {
				s.readTo.Store(&cursor{subject, record.Mark})
				return
			}
			first, next = record.Seq+1, next+1
		}
		for record, err := range s.records(ctx, subject, first, last.Seq) {
			if err != nil {
				yield(bus.Record{}, err)
				return
			}
			if record.N < next {
				continue
			}
			if record.N > next {
				break
			}
			if !yield(record, nil) {
				return
			}
			next++
		}
		if next <= last.N {
			yield(bus.Record{}, s.explainGap(ctx, conv, next, last))
		}
	}
}

// explainGap says why position n, which last promised, is not there.
func (s *Store) explainGap(ctx context.Context, conv bus.Conv, n int, last bus.Mark) error {
	now, err := s.Last(ctx, conv)
	switch {
	case err != nil:
		return err
	case now.Epoch != last.Epoch || now.Seq == 0:
		return bus.ErrDeleted
	}
	return s.damaged(fmt.Sprintf("has lost message %d of %q", n, conv))
}

// seek returns a seq at or shortly before position n. The stream interleaves
// all conversations, so it bisects.
func (s *Store) seek(ctx context.Context, subject string, n int, last bus.Mark) (uint64, error) {
	if n == last.N {
		return last.Seq, nil
	}
	low, lowN := last.Epoch+1, 1 // the first record from low on has position lowN
	high := last.Seq - min(last.Seq, uint64(last.N-n))
	slack := int(max(1, min(seekSlack, batchBytes/(1+s.recordBytes.Load()))))
	if at := s.readTo.Load(); at != nil && at.subject == subject && at.Epoch == last.Epoch && at.N <= n {
		low, lowN = at.Seq, at.N
	}
	for n-lowN > slack && low+uint64(n-lowN+slack) < high {
		middle := low + (high-low)/2
		found, err := s.getRecord(ctx, getRequest{Seq: middle, NextFor: subject})
		switch {
		case err != nil:
			return 0, err
		case found.Seq == 0 || found.Epoch != last.Epoch:
			return low, nil // deleted meanwhile, as the reader will find
		case found.N > n:
			high = middle
		default:
			low, lowN = found.Seq, found.N
		}
	}
	return low + uint64(n-lowN), nil
}

// A cursor is where a long read was left, as one page by page goes on from there.
type cursor struct {
	subject string
	bus.Mark
}

// Changes implements [bus.Store].
func (s *Store) Changes(ctx context.Context, after, upTo uint64) iter.Seq2[bus.Record, error] {
	if after >= upTo {
		return func(func(bus.Record, error) bool) {}
	}
	return s.records(ctx, everySubject, after+1, upTo)
}

func (s *Store) records(ctx context.Context, subject string, first, last uint64) iter.Seq2[bus.Record, error] {
	return func(yield func(bus.Record, error) bool) {
		for m, err := range s.scan(ctx, subject, first, last) {
			var record bus.Record
			if err == nil {
				record, err = s.record(m)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// Wait implements [bus.Store].
func (s *Store) Wait(ctx context.Context, conv bus.Conv, last bus.Mark) (now bus.Mark, err error) {
	err = s.changed.Until(ctx, logSubject(conv), pollInterval, func() (bool, error) {
		now, err = s.Last(ctx, conv)
		if err == nil && now.Seq == 0 && last.N > 0 { // see deleteWhenFull
			err = bus.ErrDeleted
		}
		return now.Seq > last.Seq, err
	})
	return now, err
}

// Head implements [bus.Store].
func (s *Store) Head(ctx context.Context, atLeast uint64) (head uint64, err error) {
	start := time.Now()
	err = s.changed.Until(ctx, everySubject, pollInterval, func() (bool, error) {
		// Who waits for long still asks, in case a failed write was overtaken.
		if known, sure := s.written.recall(); sure && !s.shared && atLeast > 0 && (known >= atLeast || time.Since(start) < pollInterval) {
			head = known
			return head >= atLeast, nil
		}
		m, err := s.latest(ctx, logStream, everySubject)
		head = m.seq
		return head >= atLeast, err
	})
	return head, err
}

// List implements [bus.Store].
func (s *Store) List(ctx context.Context) ([]bus.ConvInfo, error) {
	subjects, err := s.subjects(ctx, logStream, everySubject)
	if err != nil {
		return nil, err
	}
	infos := make([]bus.ConvInfo, len(subjects))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(listWorkers)
	for i, subject := range subjects {
		group.Go(func() error {
			last, err := s.lastRecord(ctx, subject)
			infos[i] = bus.ConvInfo{Conv: last.Conv, Len: last.N, Epoch: last.Epoch}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(infos, func(c bus.ConvInfo) bool { return c.Len == 0 }), nil
}
