package bus

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/aicl-go/aicl/ast"
)

// A Store keeps logs of bytes, blobs and leases for one or more buses. It knows
// nothing of AICL, and the bus checks names and hashes before it is called. Its
// methods may be called at once from many goroutines.
type Store interface {
	// Last returns the mark of the latest change to conv: the zero Mark if
	// there was none. It sees every change that was acknowledged.
	Last(ctx context.Context, conv Conv) (Mark, error)

	// Append adds a record to conv if last is still its latest mark, and
	// otherwise returns ErrConflict. A nil error means that the record is
	// durable. After any error, ErrConflict too, it may be stored all the same.
	Append(ctx context.Context, conv Conv, last Mark, data []byte) (Mark, error)

	// Read yields the records of conv from position after+1 up to last, or
	// ends with ErrDeleted if they are gone.
	Read(ctx context.Context, conv Conv, after int, last Mark) iter.Seq2[Record, error]

	// Wait returns the latest mark of conv as soon as that is not last.
	Wait(ctx context.Context, conv Conv, last Mark) (Mark, error)

	// Delete drops the records of conv if last is still its latest mark, and
	// otherwise returns ErrConflict. It is a change too, with a mark whose N is 0.
	Delete(ctx context.Context, conv Conv, last Mark) error

	// List describes the conversations that hold a record, in any order.
	List(ctx context.Context) ([]ConvInfo, error)

	// Changes yields, in order, the changes to all conversations whose Seq is
	// above after and at most upTo, but for records that were deleted since.
	Changes(ctx context.Context, after, upTo uint64) iter.Seq2[Record, error]

	// Head returns the Seq of the latest change to any conversation, or 0, as
	// soon as that is at least atLeast.
	Head(ctx context.Context, atLeast uint64) (uint64, error)

	// PutBlob stores the bytes of r under hash; if reading fails, nothing.
	PutBlob(ctx context.Context, hash BlobHash, r io.Reader) error

	// GetBlob opens a blob, or returns ErrNotFound.
	GetBlob(ctx context.Context, hash BlobHash) (io.ReadCloser, error)

	// DeleteBlob removes a blob, if it is there.
	DeleteBlob(ctx context.Context, hash BlobHash) error

	// Hold leases a name, as [Bus] describes.
	Hold(ctx context.Context, name ast.Name) (held context.Context, release func(), err error)
}

// ErrConflict is the error for a write to a conversation that has changed
// since the writer last looked.
var ErrConflict = errors.New("the conversation has changed")

// A Mark identifies a change to a conversation. No two changes in a store have
// the same one, even if a name is deleted and used again.
type Mark struct {
	Seq   uint64 // the change's place among those of all conversations, from 1
	Epoch uint64 // the Seq of the conversation's latest deletion, or 0
	N     int    // the conversation's length after the change
}

// A Record is a change to a conversation: Data at position N or, if N is 0, its
// deletion. Data must not be altered.
type Record struct {
	Conv Conv
	Mark
	Data []byte
}
