// Package natsstore keeps conversations in NATS JetStream: in a server inside
// this process, under a folder ([Open]), or on a cluster that several processes
// share ([Connect]). A [Store] goes under a coop bus.
package natsstore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/wake"
)

// The stored layout. A change to it that an older program would misread needs
// a new format.
const (
	format    = 1
	formatKey = "aicl.format" // in the metadata of the log stream

	logStream   = "AICL_LOG"
	blobStream  = "AICL_BLOBS"
	leaseBucket = "AICL_NAMES"

	logPrefix    = "aicl.log."    // and the escaped name of a conversation
	blobPrefix   = "aicl.blob."   // and hex digits, a dot, and a chunk's number or "size"
	noticePrefix = "aicl.stored." // where a cluster announces what its log stream took

	epochHeader    = "Aicl-Epoch"
	positionHeader = "Aicl-N" // 0 on the marker of a deletion
)

// ErrNewerFormat is the error for a store that a later version wrote.
var ErrNewerFormat = errors.New("written by a newer version of aicl")

// A Store is a [bus.Store] on JetStream.
type Store struct {
	conn     *nats.Conn
	js       jetstream.JetStream
	where    string          // the folder or the cluster, for errors
	shared   bool            // other processes write too, and replicas may lag
	batches  bool            // the server answers direct gets in batches
	patience time.Duration   // how long a store that does not answer is tried
	broken   context.Context // of a folder: ends, with the cause, when a write has failed
	changed  wake.Waiters[string]
	names    interface {
		Hold(context.Context, ast.Name) (context.Context, func(), error)
	}

	closeOnce sync.Once
	stop      func() error // ends the embedded server, if there is one
}

var _ bus.Store = (*Store)(nil)

// Close ends the connection and, for a folder, stops its server and unlocks it.
// Release the names that are held first.
func (s *Store) Close() (err error) {
	s.closeOnce.Do(func() {
		s.conn.Close()
		if s.stop != nil {
			err = s.stop()
		}
	})
	return err
}

// prepare checks the format of the streams, and makes those that are missing.
func (s *Store) prepare(ctx context.Context, replicas int) error {
	logs := jetstream.StreamConfig{
		Name:        logStream,
		Description: "AICL conversations",
		Subjects:    []string{logPrefix + "*"},
		Replicas:    replicas,
		AllowDirect: true,
		AllowRollup: true,
		Metadata:    map[string]string{formatKey: strconv.Itoa(format)},
	}
	if s.shared {
		logs.RePublish = &jetstream.RePublish{Source: logPrefix + "*", Destination: noticePrefix + "{{wildcard(1)}}", HeadersOnly: true}
	}
	found, err := s.ensureStream(ctx, logs)
	if err != nil {
		return err
	}
	if err := checkFormat(found.Metadata[formatKey]); err != nil {
		return fmt.Errorf("the stream %s in %s: %w", logStream, s.where, err)
	}
	_, err = s.ensureStream(ctx, jetstream.StreamConfig{
		Name:              blobStream,
		Description:       "AICL blobs",
		Subjects:          []string{blobPrefix + "*.*"},
		Replicas:          found.Replicas,
		AllowDirect:       true,
		MaxMsgsPerSubject: 1,
	})
	return err
}

// ensureStream leaves an existing stream as its operator set it.
func (s *Store) ensureStream(ctx context.Context, want jetstream.StreamConfig) (jetstream.StreamConfig, error) {
	stream, err := retry(ctx, s, func(ctx context.Context) (jetstream.Stream, error) {
		stream, err := s.js.Stream(ctx, want.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return s.js.CreateStream(ctx, want)
		}
		return stream, err
	})
	if err != nil {
		return want, fmt.Errorf("opening the stream %s: %w", want.Name, err)
	}
	return stream.CachedInfo().Config, nil
}

func checkFormat(text string) error {
	switch version, err := strconv.Atoi(text); {
	case err != nil || version < 1:
		return fmt.Errorf("%.20q is no format of aicl's: something else wrote it", text)
	case version > format:
		return fmt.Errorf("%w: it has format %d and this program reads format %d; upgrade aicl", ErrNewerFormat, version, format)
	}
	return nil
}
