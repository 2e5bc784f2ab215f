package folder

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/natsstore"
)

// The socket speaks HTTP, for its cancellation and its streams. A call is a POST
// to wirePrefix and its operation; the body is a request in gob, and so is the
// answer. The bytes of a blob follow the one or the other.
const (
	wirePrefix     = "/1/"
	failureTrailer = "Failure" // why a blob ends early
)

type operation string

const (
	opGreet      operation = "greet"
	opLast       operation = "last"
	opAppend     operation = "append"
	opRead       operation = "read"
	opWait       operation = "wait"
	opDelete     operation = "delete"
	opList       operation = "list"
	opChanges    operation = "changes"
	opHead       operation = "head"
	opPutBlob    operation = "put-blob"
	opGetBlob    operation = "get-blob"
	opDeleteBlob operation = "delete-blob"
)

const (
	pageBytes     = 512 << 10
	longestWait   = 10 * time.Second // then a wait is answered with More, so that silence means trouble
	answerTimeout = 45 * time.Second // beyond the store's own patience
)

type request struct {
	Conv      bus.Conv
	Mark      bus.Mark
	After     int
	Seq, UpTo uint64
	Hash      bus.BlobHash
	Data      []byte
}

type answer struct {
	Mark    bus.Mark
	Records []bus.Record
	Infos   []bus.ConvInfo
	More    bool // ask again, for the next page or to wait on
	Error   string
	Kind    int // 1 and the index in errorKinds, or 0
}

// errorKinds are the errors that callers test for. The list only grows.
var errorKinds = []error{bus.ErrConflict, bus.ErrDeleted, bus.ErrNotFound, bus.ErrCorrupt, natsstore.ErrDamaged}

func (a *answer) fail(err error) {
	a.Error, a.Kind = err.Error(), 1+slices.IndexFunc(errorKinds, func(kind error) bool { return errors.Is(err, kind) })
}

func (a *answer) err() error {
	if a.Error == "" {
		return nil
	}
	failure := &holdersError{text: a.Error}
	if 0 < a.Kind && a.Kind <= len(errorKinds) {
		failure.kind = errorKinds[a.Kind-1]
	}
	return failure
}

type holdersError struct {
	text string
	kind error
}

func (e *holdersError) Error() string { return e.text }
func (e *holdersError) Unwrap() error { return e.kind }

// atSocket calls use with an address for the socket at path. An address holds
// about 100 bytes, so a longer path is reached through a link.
func atSocket[T any](path string, use func(address string) (T, error)) (none T, err error) {
	const longest = 100
	if len(path) <= longest {
		return use(path)
	}
	temp, err := os.MkdirTemp("", "aicl-")
	if err != nil {
		return none, err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	link := filepath.Join(temp, "d")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return none, err
	}
	return use(filepath.Join(link, filepath.Base(path)))
}
