package natsstore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/aicl-go/aicl/coop/bus"
)

// FolderOptions say how a folder is kept.
type FolderOptions struct {
	// SyncInterval, if not 0, has writes synced to disk that often, in place of
	// each before it returns. They then still survive the death of the process,
	// but the latest may be lost with the machine.
	SyncInterval time.Duration

	// Holder describes this process to another that finds the folder in use.
	Holder string

	// Logger gets the server's warnings and errors. Nil drops them.
	Logger *slog.Logger
}

// Open opens the store in dir, and makes it if it is not there. Its server runs
// in this process and listens on no socket. If another process has the folder
// open, the error is an [*InUseError]. If the folder has lost anything that was
// acknowledged, the error says what and wraps [ErrDamaged], and no file of the
// store is changed; see [Repair].
func Open(ctx context.Context, dir string, opts FolderOptions) (*Store, error) {
	folder, err := lockFolder(ctx, dir, opts.Holder)
	if err != nil {
		return nil, err
	}
	return openLocked(ctx, folder, opts)
}

// openLocked unlocks the folder if it fails.
func openLocked(ctx context.Context, folder *folder, opts FolderOptions) (*Store, error) {
	made, err := folder.checkFormat()
	var found *survey
	if err == nil {
		found, err = surveyFolder(ctx, folder.dir, made, true)
	}
	if err == nil {
		err = found.err()
	}
	if err != nil {
		return nil, errors.Join(err, folder.unlock())
	}
	s := &Store{
		where:    "the store in " + folder.dir,
		link:     newLink(),
		patience: defaultPatience,
		names:    bus.NewMemoryStore().(nameKeeper), // the lock keeps other processes out
	}
	s.batches.Store(true)
	log := &serverLog{logger: opts.Logger, link: s.link}
	embedded, err := server.NewServer(&server.Options{
		ServerName:        "aicl",
		DontListen:        true,
		NoSigs:            true,
		JetStream:         true,
		StoreDir:          folder.dir,
		JetStreamMaxStore: math.MaxInt64 / 2, // the disk is the limit; the default follows its free space
		SyncAlways:        opts.SyncInterval == 0,
		SyncInterval:      opts.SyncInterval,
		WriteDeadline:     time.Hour, // the client is this process: a pause is no slow consumer
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", s.where, err), folder.unlock())
	}
	embedded.SetLogger(log, false, false)
	embedded.Start()
	s.stop = func() error { return s.shutDown(embedded, folder) }
	if err := s.attach(ctx, embedded, folder, made, found); err != nil {
		return nil, errors.Join(err, log.firstFault(), s.stop())
	}
	return s, nil
}

// shutDown does not wait for ever: after a failed write the server can deadlock.
// The folder then stays locked until the process ends.
func (s *Store) shutDown(embedded *server.Server, folder *folder) error {
	done := make(chan error, 1)
	go func() {
		embedded.Shutdown()
		embedded.WaitForShutdown()
		s.ledger.close()
		done <- folder.unlock()
	}()
	limit := s.patience
	if s.link.failed() != nil {
		limit = attemptTimeout
	}
	select {
	case err := <-done:
		return err
	case <-time.After(limit):
		return fmt.Errorf("%s did not stop within %s; what it acknowledged is safe", s.where, limit)
	}
}

func (s *Store) attach(ctx context.Context, embedded *server.Server, folder *folder, made bool, found *survey) (err error) {
	if !embedded.JetStreamEnabled() || s.link.failed() != nil || !embedded.ReadyForConnections(s.patience) {
		return fmt.Errorf("%s did not start", s.where)
	}
	options := append(s.link.options(retryPause), nats.InProcessServer(embedded), nats.Timeout(s.patience))
	if s.conn, err = nats.Connect("", options...); err != nil {
		return fmt.Errorf("%s: %w", s.where, err)
	}
	defer func() {
		if err != nil {
			s.conn.Close()
		}
	}()
	if s.js, err = jetstream.New(s.conn); err != nil {
		return err
	}
	if made {
		// The server skips a stream that it cannot open. Making it anew would hide the loss.
		for _, name := range []string{logStream, blobStream} {
			if _, err := s.stream(ctx, name); err != nil {
				return fmt.Errorf("the stream %s did not open: %w", name, err)
			}
		}
	}
	if _, err := s.prepare(ctx, 1); err != nil {
		return err
	}
	start := found.baseline()
	if found.counted() {
		start.BlobSeq = found.tally.BlobSeq
	}
	if start.Blobs, err = s.countBlobs(ctx, found); err != nil {
		return err
	}
	if s.ledger = openLedger(folder.dir, start); made {
		return nil
	}
	return folder.write(formatFile, strconv.Itoa(format))
}

// countBlobs returns how many whole blobs the server has.
func (s *Store) countBlobs(ctx context.Context, found *survey) (n uint64, err error) {
	if found.blobs.skipped || found.counted() && found.blobs.count() == found.tally.Blobs {
		return found.tally.Blobs, nil
	}
	sizes, err := s.subjects(ctx, blobStream, blobPrefix+"*."+sizeToken)
	for _, subject := range sizes {
		if hash, _, _ := blobPart(subject); found.blobs.whole[hash] {
			n++
		}
	}
	return n, err
}

// serverLog passes on what the embedded server finds wrong.
type serverLog struct {
	logger *slog.Logger
	first  atomic.Pointer[error]
	link   *link
}

// writeFailure matches the server's reports of a write that failed. It answers
// no such write, and takes no other until it is started again.
var writeFailure = regexp.MustCompile(`(?i)(?:critical write error|permission denied while writing msg, disabling JetStream): (.*)`)

// staleIndex matches what the server says after any kill, as it rebuilds its
// index from the messages, which the survey has found whole.
var staleIndex = regexp.MustCompile(`\] Stream state |Recovering stream state from index errored`)

func (l *serverLog) fault(level slog.Level, layout string, args []any) {
	fault := fmt.Errorf(layout, args...)
	if staleIndex.MatchString(fault.Error()) {
		return
	}
	l.first.CompareAndSwap(nil, &fault)
	if match := writeFailure.FindStringSubmatch(fault.Error()); match != nil {
		// What the server holds in memory may not be on the disk.
		l.link.giveUp(fmt.Errorf("stopped after a write failed (%s); make room or mend the disk, and start again", match[1]))
	}
	if l.logger != nil {
		l.logger.Log(context.Background(), level, "store", "fault", fault)
	}
}

func (l *serverLog) firstFault() error {
	if fault := l.first.Load(); fault != nil {
		return *fault
	}
	return nil
}

func (l *serverLog) Warnf(layout string, args ...any)  { l.fault(slog.LevelWarn, layout, args) }
func (l *serverLog) Errorf(layout string, args ...any) { l.fault(slog.LevelError, layout, args) }
func (*serverLog) Noticef(string, ...any)              {}
func (*serverLog) Debugf(string, ...any)               {}
func (*serverLog) Tracef(string, ...any)               {}

func (l *serverLog) Fatalf(layout string, args ...any) {
	l.fault(slog.LevelError, layout, args)
	l.link.giveUp(fmt.Errorf(layout, args...))
}
