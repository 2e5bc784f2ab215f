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
	"sync/atomic"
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

// ErrDamaged is the error for a store that has lost what it acknowledged.
var ErrDamaged = errors.New("damaged")

// A Store is a [bus.Store] on JetStream.
type Store struct {
	conn     *nats.Conn
	js       jetstream.JetStream
	where    string // the folder or the cluster, for errors
	shared   bool   // other processes write too, and replicas may lag
	link     *link
	batches  atomic.Bool   // the server answers our direct gets in batches
	patience time.Duration // how long a store that does not answer is tried
	changed  wake.Waiters[string]
	names    nameKeeper

	ledger      *ledger // of a folder
	written     writeMemory
	readTo      atomic.Pointer[cursor]
	recordBytes atomic.Int64 // the size of recent records

	closeOnce sync.Once
	stop      func() error // ends the embedded server, if there is one
}

type nameKeeper interface {
	Hold(context.Context, ast.Name) (context.Context, func(), error)
	bus.HoldReporter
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

// damaged is the error for a loss that shows while the store is open.
func (s *Store) damaged(loss string) error {
	s.ledger.update(func() { s.ledger.damaged = true })
	mend := "end the processes that have it open, and run `aicl log --repair`"
	if s.shared {
		mend = "its streams must keep every message; see the servers' logs"
	}
	return fmt.Errorf("%s is %w: it %s; %s", s.where, ErrDamaged, loss, mend)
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
