// Package bus carries conversations between agents.
//
// A conversation is a named log that only grows. A [Bus] checks each message
// against the log before it admits it, gives it one position, and hands it to
// whoever follows. A [Store] keeps the bytes under a bus.
//
// [NewMemoryStore] serves libraries and tests. Package natsstore keeps
// conversations in a folder or on a NATS cluster, and package relay serves a
// bus over HTTP; this package links neither.
package bus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// A Bus carries conversations between agents. Its methods may be called at
// once from many goroutines, also from inside a loop over one of its iterators.
// An iterator that yields an error stops.
type Bus interface {
	// Send stores m, unaltered, at the end of conv, which need not exist yet.
	// If the bus refuses m, the error is a *Refusal and nothing has changed.
	// After any other error m may or may not be stored. Sending it again is
	// safe: the same canonical text gets its first position back.
	Send(ctx context.Context, conv Conv, m *ast.Message) (Receipt, error)

	// Read yields the messages that conv holds now after the first after. It
	// sees every message whose Send has returned. An unknown conversation is empty.
	Read(ctx context.Context, conv Conv, after int) iter.Seq2[Entry, error]

	// Follow is Read, but then waits for more. It ends with ctx's error, or
	// with ErrDeleted if the conversation is deleted.
	Follow(ctx context.Context, conv Conv, after int) iter.Seq2[Entry, error]

	// Inbox yields, from all conversations and in the order of storing, the
	// messages that name sent or that are addressed to it or to everyone; with
	// an empty name, all messages. It starts after the event with the given
	// Seq, which is 0 for a full replay, yields one CaughtUp event when the
	// past is told, and goes on until ctx ends. Its memory is bounded.
	Inbox(ctx context.Context, name ast.Name, after uint64) iter.Seq2[Event, error]

	// Stat describes conv. An unknown conversation has length 0.
	Stat(ctx context.Context, conv Conv) (ConvInfo, error)

	// List describes the conversations that hold a message, sorted by name.
	List(ctx context.Context) ([]ConvInfo, error)

	// Delete removes conv and the blobs that no other conversation names. The
	// name can then be used afresh. An unknown conversation is ErrNotFound.
	Delete(ctx context.Context, conv Conv) error

	// PutBlob stores the bytes of r, at most MaxBlobBytes, under their hash.
	PutBlob(ctx context.Context, r io.Reader) (BlobInfo, error)

	// GetBlob opens a blob, or returns ErrNotFound. If the bytes do not have
	// that hash, reading ends with ErrCorrupt in place of io.EOF.
	GetBlob(ctx context.Context, hash BlobHash) (io.ReadCloser, error)

	// Hold waits until nobody else holds name, and takes it. The context held
	// ends when ctx does, when release is called, or, with the cause
	// ErrLeaseLost, when the name may have passed to another. The name is kept
	// until release is called, so call it in each case, once the work has stopped.
	Hold(ctx context.Context, name ast.Name) (held context.Context, release func(), err error)
}

// A ConditionalSender is a [Bus] that can store a message on the condition that
// its sender has seen all that comes before it.
type ConditionalSender interface {
	// SendAfter is Send to seen.Conv, but stores m only if that conversation
	// still has seen's Len and Epoch. Otherwise the error is [ErrConflict] and
	// nothing has changed. A message that is stored already gets its position back.
	SendAfter(ctx context.Context, seen ConvInfo, m *ast.Message) (Receipt, error)
}

// A HoldReporter is a [Bus] or a [Store] that can tell whether a name is held.
type HoldReporter interface {
	// Held reports whether anybody holds name now, without taking it. A holder
	// that died counts until its lease runs out. The error wraps
	// [errors.ErrUnsupported] if what lies under the bus cannot tell.
	Held(ctx context.Context, name ast.Name) (bool, error)
}

// The limits of a bus.
const (
	MaxMessageBytes = 1_000_000 // a message's canonical text
	MaxBlobBytes    = 1 << 30   // one blob
	MaxNameBytes    = 255       // the name of a conversation, or a name that is held
)

// The errors of buses and stores. Test for them with [errors.Is].
var (
	ErrNotFound  = errors.New("not found")
	ErrDeleted   = errors.New("the conversation was deleted")
	ErrTooLarge  = errors.New("too large")
	ErrCorrupt   = errors.New("the bytes do not match their hash")
	ErrBadName   = errors.New("bad name")
	ErrLeaseLost = errors.New("the hold on the name was lost")
)

// A DamageError is the error for a stored message that does not parse. A reader can go on after its Mark.
type DamageError struct {
	Conv Conv
	Mark Mark
	Err  error
}

// Error names the message and its fault.
func (e *DamageError) Error() string {
	return fmt.Sprintf("stored message %d of %q is damaged: %v", e.Mark.N, e.Conv, e.Err)
}

// Unwrap returns Err.
func (e *DamageError) Unwrap() error { return e.Err }

// A Conv is the name of a conversation on a bus. It is independent of the :conv
// key of the messages in it.
type Conv string

// Check returns an error that wraps [ErrBadName] unless c is 1 to
// [MaxNameBytes] bytes of UTF-8 without control characters, and not ".", ".." or "/".
func (c Conv) Check() error { return checkName("a conversation's name", string(c)) }

func checkName(what, name string) error {
	var fault string
	switch {
	case name == "":
		fault = "be empty"
	case name == "." || name == ".." || name == "/":
		fault = `be ".", ".." or "/", which no URL can carry`
	case len(name) > MaxNameBytes:
		fault = fmt.Sprintf("be longer than %d bytes", MaxNameBytes)
	case !utf8.ValidString(name):
		fault = "hold bytes that are not UTF-8"
	case strings.ContainsFunc(name, unicode.IsControl):
		fault = "hold a control character"
	default:
		return nil
	}
	return fmt.Errorf("%w %q: %s cannot %s", ErrBadName, diag.Shorten(name), what, fault)
}

// A ConvInfo describes a conversation.
type ConvInfo struct {
	Conv  Conv
	Len   int    // how many messages it holds
	Epoch uint64 // changes when it is deleted, and only then
}

// An Entry is a message at its place in a conversation.
type Entry struct {
	Conv    Conv
	Epoch   uint64       // as in [ConvInfo]
	N       int          // the position, from 1
	Text    string       // the canonical text
	Message *ast.Message // its terms must not be altered, as other readers may share them
}

// An EventKind says what an [Event] reports.
type EventKind uint8

// The kinds of event.
const (
	Stored   EventKind = iota + 1 // a message was stored
	Deleted                       // Conv was deleted: forget what was known of it
	CaughtUp                      // all that was stored when the inbox was opened has been yielded
)

// An Event is an item of an inbox. Only a Stored event has a whole Entry.
type Event struct {
	Kind EventKind
	Seq  uint64 // its place among the events of all conversations
	Entry
}

// A Receipt says that a message is stored.
type Receipt struct {
	N        int       // its position in the conversation, from 1
	Warnings diag.List // a resend repeats them only if the bus still has them in memory
}

// The codes of the findings that only a bus makes.
const (
	CodeTooLarge      diag.Code = "too-large"      // more than [MaxMessageBytes]
	CodeAtSkew        diag.Code = "at-skew"        // :at is too far from the bus's clock
	CodeRetractClosed diag.Code = "retract-closed" // a retract of a do that is closed
)

// A Refusal is the error of a message that a bus did not admit.
type Refusal struct {
	Findings diag.List // the reasons, all of level error
}

// Error lists the reasons on one line.
func (r *Refusal) Error() string {
	reasons := make([]string, len(r.Findings))
	for i, d := range r.Findings {
		reasons[i] = d.Summary()
	}
	return "message refused: " + strings.Join(reasons, "; ")
}

// Is reports whether target is [ErrTooLarge] and the message was refused for its size.
func (r *Refusal) Is(target error) bool {
	return target == ErrTooLarge && (r.Findings.Has(CodeTooLarge) || r.Findings.Has(codec.CodeLimit))
}
