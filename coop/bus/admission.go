package bus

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

// Estimates of what a convState keeps in memory, in bytes.
const (
	stateWeight   = 2 << 10
	messageWeight = 256 // and a share of its text, for ids, names and defs
	warningWeight = 512
)

// A convState knows one conversation up to a mark, and judges what may come next.
type convState struct {
	opts     Options
	last     Mark
	log      *validate.Log
	stored   map[textSum]int   // the position of each message
	warnings map[int]diag.List // by position, of the messages that this bus admitted
	weight   int
}

type textSum = [sha256.Size]byte

func newConvState(opts Options) *convState {
	return &convState{
		opts:     opts,
		log:      validate.New(validate.Options{Known: opts.Known, Vocabulary: opts.Vocabulary, Keys: opts.Keys}),
		stored:   map[textSum]int{},
		warnings: map[int]diag.List{},
		weight:   stateWeight,
	}
}

// A candidate is a message as it would be stored.
type candidate struct {
	text    []byte
	sum     textSum
	message *ast.Message // read back from text, so the check sees what a replay will
}

func newCandidate(m *ast.Message) (candidate, error) {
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
	return candidate{text, sha256.Sum256(text), m}, err
}

// judge changes nothing. For a message that is to be stored it returns a trial
// for [convState.admit]; for one that is stored already, only its receipt.
func (s *convState) judge(c candidate) (Receipt, *validate.Trial, error) {
	if n, ok := s.stored[c.sum]; ok {
		return Receipt{N: n, Warnings: slices.Clone(s.warnings[n])}, nil, nil
	}
	trial := s.log.Try(c.message)
	if refusal := (gate{s.opts, s.log, s.try}).check(c.message, trial.Findings); refusal != nil {
		return Receipt{}, nil, refusal
	}
	return Receipt{N: s.last.N + 1, Warnings: trial.Findings}, trial, nil
}

func (s *convState) try(m *ast.Message) diag.List { return s.log.Try(m).Findings }

// A gate decides whether a message may come next in a log.
type gate struct {
	opts Options
	log  *validate.Log
	try  func(*ast.Message) diag.List
}

// check returns the [*Refusal] of m, in which try has made these findings, or nil.
func (g gate) check(m *ast.Message, findings diag.List) error {
	var reasons diag.List
	for _, finding := range findings {
		if refuses(finding) {
			finding.Level = diag.Error
			reasons = append(reasons, finding)
		}
	}
	reasons = slices.Concat(reasons, g.checkRetract(m), g.checkSkew(m), g.checkUndated(m))
	if len(reasons) > 0 {
		return &Refusal{Findings: reasons}
	}
	return nil
}

// refuses holds for errors, and for the warnings of a closer that lost a race.
func refuses(finding diag.Diagnostic) bool {
	switch finding.Code {
	case validate.StaleReply, validate.LateDone, validate.AnsweredTwice:
		return true
	default:
		return finding.Level == diag.Error
	}
}

func (g gate) checkRetract(m *ast.Message) diag.List {
	if m.Act != ast.Retract {
		return nil
	}
	if target, ok := g.log.Resolve(m, m.ReplyTo); !ok || target.Act != ast.Do || !target.Closed {
		return nil
	}
	return diag.List{{
		Level: diag.Error, Code: CodeRetractClosed, ID: m.ID,
		Text: fmt.Sprintf("#%s is closed already, so it can no longer be retracted", diag.Shorten(string(m.ReplyTo))),
		Help: "read the conversation to see how it ended",
	}}
}

func (g gate) checkSkew(m *ast.Message) diag.List {
	at, ok := m.SentAt()
	if !ok || g.opts.Skew <= 0 {
		return nil
	}
	now := g.opts.Now()
	if now.Sub(at).Abs() <= g.opts.Skew {
		return nil
	}
	return diag.List{{
		Level: diag.Error, Code: CodeAtSkew, ID: m.ID,
		Text: fmt.Sprintf(":at %s is more than %g seconds off; the time is %s",
			ast.Time(at), g.opts.Skew.Seconds(), ast.Time(now.UTC().Truncate(time.Second))),
		Help: "take :at from a clock, or leave it out",
	}}
}

// checkUndated judges an answer without :at as if it had the clock's, or
// leaving that out would beat any deadline.
func (g gate) checkUndated(m *ast.Message) diag.List {
	if _, dated := m.SentAt(); dated || g.opts.Skew <= 0 || (m.Act != ast.Done && m.Act != ast.Acc) {
		return nil
	}
	var reasons diag.List
	for _, finding := range g.try(m.With(ast.KeyAt, ast.Time(g.opts.Now().UTC().Truncate(time.Millisecond)))) {
		if finding.Code == validate.LateDone || finding.Code == validate.PropExpired {
			finding.Level = diag.Error
			reasons = append(reasons, finding)
		}
	}
	return reasons
}

// admit notes that a message which passed judge is stored at mark.
func (s *convState) admit(c candidate, trial *validate.Trial, mark Mark) {
	if warnings := s.log.Commit(trial); len(warnings) > 0 {
		s.warnings[mark.N] = slices.Clone(warnings)
		s.weight += len(warnings) * warningWeight
	}
	s.advance(c.sum, len(c.text), mark)
}

// replay notes a stored record without judging it.
func (s *convState) replay(record Record) error {
	entry, err := entryOf(record)
	if err != nil {
		return err
	}
	s.log.Replay(entry.Message)
	s.advance(sha256.Sum256(record.Data), len(record.Data), record.Mark)
	return nil
}

func (s *convState) advance(sum textSum, size int, mark Mark) {
	s.stored[sum], s.last = mark.N, mark
	s.weight += messageWeight + size/4
}
