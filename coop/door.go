package coop

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// Estimates of what a door keeps in memory, in bytes.
const (
	doorWeight    = 2 << 10
	messageWeight = 256 // and a share of its text, for ids, names and defs
	warningWeight = 512
)

// A door knows one conversation up to a mark, and judges what may come next.
type door struct {
	opts     BusOptions
	last     Mark
	log      *validate.Log
	stored   map[textSum]int   // the position of each message
	warnings map[int]diag.List // by position, of the messages that this door let in
	weight   int
}

type textSum = [sha256.Size]byte

func newDoor(opts BusOptions) *door {
	return &door{
		opts:     opts,
		log:      validate.New(validate.Options{Known: opts.Known, Keys: opts.Keys}),
		stored:   map[textSum]int{},
		warnings: map[int]diag.List{},
		weight:   doorWeight,
	}
}

// An arrival is a message as it would be stored.
type arrival struct {
	text    []byte
	sum     textSum
	message *ast.Message // read back from text, so the door sees what a replay will
}

func newArrival(m *ast.Message) (arrival, error) {
	text, err := codec.AppendText(nil, m.Form())
	if err == nil && len(text) > MaxMessageBytes {
		err = diag.List{{
			Level: diag.Error, Code: CodeTooLarge, ID: m.ID,
			Text: fmt.Sprintf("the message has %d bytes of canonical text, and the limit is %d", len(text), MaxMessageBytes),
			Help: "store large content as a blob",
		}}
	}
	if err == nil {
		m, err = codec.ParseMessage(string(text), codec.From(codec.EncodingText))
	}
	if findings, ok := errors.AsType[diag.List](err); ok {
		err = &Refusal{Findings: findings}
	}
	return arrival{text, sha256.Sum256(text), m}, err
}

// judge changes nothing. For a message that is to be stored it returns a trial
// for [door.admit]; for one that is stored already, only its receipt.
func (d *door) judge(a arrival) (Receipt, *validate.Trial, error) {
	if n, ok := d.stored[a.sum]; ok {
		return Receipt{N: n, Warnings: slices.Clone(d.warnings[n])}, nil, nil
	}
	trial := d.log.Try(a.message)
	var reasons diag.List
	for _, finding := range trial.Findings {
		if barsEntry(finding) {
			finding.Level = diag.Error
			reasons = append(reasons, finding)
		}
	}
	reasons = slices.Concat(reasons, d.checkRetract(a.message), d.checkSkew(a.message))
	if len(reasons) > 0 {
		return Receipt{}, nil, &Refusal{Findings: reasons}
	}
	return Receipt{N: d.last.N + 1, Warnings: trial.Findings}, trial, nil
}

// barsEntry holds for errors, and for the warnings of a closer that lost a race.
func barsEntry(finding diag.Diagnostic) bool {
	switch finding.Code {
	case validate.StaleReply, validate.LateDone, validate.AnsweredTwice:
		return true
	default:
		return finding.Level == diag.Error
	}
}

func (d *door) checkRetract(m *ast.Message) diag.List {
	if m.Act != ast.Retract {
		return nil
	}
	if target, ok := d.log.Resolve(m, m.ReplyTo); !ok || target.Act != ast.Do || !target.Closed {
		return nil
	}
	return diag.List{{
		Level: diag.Error, Code: CodeRetractClosed, ID: m.ID,
		Text: fmt.Sprintf("#%s is closed already, so it can no longer be retracted", diag.Shorten(string(m.ReplyTo))),
		Help: "read the conversation to see how it ended",
	}}
}

func (d *door) checkSkew(m *ast.Message) diag.List {
	at, ok := m.SentAt()
	if !ok || d.opts.Skew <= 0 {
		return nil
	}
	now := d.opts.Now()
	if now.Sub(at).Abs() <= d.opts.Skew {
		return nil
	}
	return diag.List{{
		Level: diag.Error, Code: CodeAtSkew, ID: m.ID,
		Text: fmt.Sprintf(":at %s is more than %g seconds off; the time is %s",
			ast.Time(at), d.opts.Skew.Seconds(), ast.Time(now.UTC().Truncate(time.Second))),
		Help: "take :at from a clock, or leave it out",
	}}
}

// admit notes that a message which passed judge is stored at mark.
func (d *door) admit(a arrival, trial *validate.Trial, mark Mark) {
	if warnings := d.log.Commit(trial); len(warnings) > 0 {
		d.warnings[mark.N] = slices.Clone(warnings)
		d.weight += len(warnings) * warningWeight
	}
	d.advance(a.sum, len(a.text), mark)
}

// replay notes a stored record without judging it.
func (d *door) replay(record Record) error {
	entry, err := entryOf(record)
	if err != nil {
		return err
	}
	d.log.Replay(entry.Message)
	d.advance(sha256.Sum256(record.Data), len(record.Data), record.Mark)
	return nil
}

func (d *door) advance(sum textSum, size int, mark Mark) {
	d.stored[sum], d.last = mark.N, mark
	d.weight += messageWeight + size/4
}
