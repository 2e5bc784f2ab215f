package coop

import (
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/diag"
)

type (
	// Bus is [bus.Bus].
	Bus = bus.Bus
	// BusOptions is [bus.Options].
	BusOptions = bus.Options
	// Store is [bus.Store].
	Store = bus.Store
	// Conv is [bus.Conv].
	Conv = bus.Conv
	// ConvInfo is [bus.ConvInfo].
	ConvInfo = bus.ConvInfo
	// Entry is [bus.Entry].
	Entry = bus.Entry
	// Event is [bus.Event].
	Event = bus.Event
	// EventKind is [bus.EventKind].
	EventKind = bus.EventKind
	// Receipt is [bus.Receipt].
	Receipt = bus.Receipt
	// Refusal is [bus.Refusal].
	Refusal = bus.Refusal
	// Mark is [bus.Mark].
	Mark = bus.Mark
	// Record is [bus.Record].
	Record = bus.Record
	// BlobHash is [bus.BlobHash].
	BlobHash = bus.BlobHash
	// BlobInfo is [bus.BlobInfo].
	BlobInfo = bus.BlobInfo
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
