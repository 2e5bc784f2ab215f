package coop

import (
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/diag"
)

// These types are those of package [bus], which describes them.
type (
	Bus        = bus.Bus
	BusOptions = bus.Options
	Store      = bus.Store
	Conv       = bus.Conv
	ConvInfo   = bus.ConvInfo
	Entry      = bus.Entry
	Event      = bus.Event
	EventKind  = bus.EventKind
	Receipt    = bus.Receipt
	Refusal    = bus.Refusal
	Mark       = bus.Mark
	Record     = bus.Record
	BlobHash   = bus.BlobHash
	BlobInfo   = bus.BlobInfo
)

// The limits, kinds of event and codes of package [bus].
const (
	MaxMessageBytes = bus.MaxMessageBytes
	MaxBlobBytes    = bus.MaxBlobBytes
	MaxNameBytes    = bus.MaxNameBytes

	Stored   EventKind = bus.Stored
	Deleted  EventKind = bus.Deleted
	CaughtUp EventKind = bus.CaughtUp

	CodeTooLarge      diag.Code = bus.CodeTooLarge
	CodeAtSkew        diag.Code = bus.CodeAtSkew
	CodeRetractClosed diag.Code = bus.CodeRetractClosed
)

// The errors of package [bus].
var (
	ErrNotFound  = bus.ErrNotFound
	ErrDeleted   = bus.ErrDeleted
	ErrTooLarge  = bus.ErrTooLarge
	ErrCorrupt   = bus.ErrCorrupt
	ErrBadName   = bus.ErrBadName
	ErrLeaseLost = bus.ErrLeaseLost
	ErrConflict  = bus.ErrConflict
)

// NewBus is [bus.New].
func NewBus(store Store, opts BusOptions) Bus { return bus.New(store, opts) }

// NewMemoryStore is [bus.NewMemoryStore].
func NewMemoryStore() Store { return bus.NewMemoryStore() }
