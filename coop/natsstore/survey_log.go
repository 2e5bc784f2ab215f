package natsstore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/internal/wording"
)

const (
	epochField    = "\n" + epochHeader + ": "
	positionField = "\n" + positionHeader + ": "
)

type logSurvey struct {
	streamSurvey
	convs        map[string]*convSurvey // by subject
	lastMarker   uint64
	acknowledged uint64 // the highest seq that the ledger or the index knows
}

// A convSurvey is a conversation since its latest deletion.
type convSurvey struct {
	epoch  uint64
	found  uint64 // how many messages
	length uint64 // how many there should be
	gaps   [][2]uint64
}

// lose notes that the positions after the last known one are missing, up to n.
func (c *convSurvey) lose(n uint64) {
	if n > c.length {
		c.gaps, c.length = append(c.gaps, [2]uint64{c.length + 1, n}), n
	}
}

// markers is how many records the conversation has beside its messages.
func (c *convSurvey) markers() uint64 { return min(c.epoch, 1) }

// place returns a record's epoch and position, as [Store.record] does.
func place(r *fileRecord) (epoch, n uint64) {
	epoch, _, _ = headerNumber(r.header, epochField)
	if n, _, _ = headerNumber(r.header, positionField); n == 0 {
		epoch = r.seq
	}
	return epoch, n
}

func (l *logSurvey) conv(subject []byte) *convSurvey {
	c := l.convs[string(subject)]
	if c == nil {
		c = &convSurvey{}
		l.convs[string(subject)] = c
	}
	return c
}

// live counts the records that no deletion replaced.
func (l *logSurvey) live() (n uint64) {
	for _, c := range l.convs {
		n += c.found + c.markers()
	}
	return n
}

// A guess is what a garbled record seems to have been.
type guess struct {
	subject  string
	epoch, n uint64
}

func (s *survey) surveyLog(ctx context.Context) error {
	l := &s.log
	l.convs = map[string]*convSurvey{}
	var guesses []guess
	err := s.walk(ctx, &l.streamSurvey, func(r *fileRecord) {
		epoch, n := place(r)
		if r.condition == garbled {
			guesses = append(guesses, guess{string(r.subject), epoch, n})
			return
		}
		c := l.conv(r.subject)
		if epoch > c.epoch {
			*c, l.lastMarker = convSurvey{epoch: epoch}, max(l.lastMarker, epoch)
		}
		if epoch == c.epoch && n > 0 {
			c.lose(n - 1)
			c.found, c.length = c.found+1, max(c.length, n)
		}
	})
	if err != nil {
		return err
	}
	index, indexed := l.index()
	l.acknowledged = max(s.tally.Seq, index.lastSeq)
	missing := s.missingRecords(index, indexed)
	if missing > int64(l.inGaps()) {
		l.nameEnds(index, guesses)
	}
	s.reportLog(missing)
	return nil
}

// missingRecords returns how many records are known to be lost. It is negative
// if there are too many, as when a deletion is lost.
func (s *survey) missingRecords(index streamIndex, indexed bool) int64 {
	l := &s.log
	head := max(l.lastSeq, l.acknowledged)
	if s.counted() {
		return int64(head - s.tally.Removed - l.live())
	}
	missing := int64(head - l.lastSeq)
	if indexed && l.lastMarker <= index.lastSeq {
		missing = max(missing, int64(index.messages+head-index.lastSeq)-int64(l.present.Size()))
	}
	return missing
}

func (l *logSurvey) inGaps() (n uint64) {
	for _, c := range l.convs {
		n += c.length - min(c.found, c.length)
	}
	return n
}

// nameEnds looks for the conversations that lost their last messages, which
// leaves no gap.
func (l *logSurvey) nameEnds(index streamIndex, guesses []guess) {
	for subject, records := range index.subjects {
		if c := l.conv([]byte(subject)); c.epoch <= index.lastSeq {
			c.lose(records - min(records, c.markers()))
		}
	}
	for _, g := range guesses {
		if c := l.convs[g.subject]; c != nil && g.epoch == c.epoch && g.n == c.length+1 {
			c.lose(g.n)
		} else if c == nil && g.n == 1 && g.epoch == 0 && strings.HasPrefix(g.subject, logPrefix) && index.subjects == nil {
			l.conv([]byte(g.subject)).lose(1)
		}
	}
}

func (s *survey) reportLog(missing int64) {
	var lossy []string
	for subject, c := range s.log.convs {
		if len(c.gaps) > 0 {
			lossy = append(lossy, subject)
		}
	}
	slices.Sort(lossy)
	for _, subject := range lossy {
		c := s.log.convs[subject]
		s.losses = append(s.losses, fmt.Sprintf("%q has lost %s of its %d", convOf(subject), describeGaps(c.gaps), c.length))
	}
	if unnamed := missing - int64(s.log.inGaps()); unnamed > 0 {
		s.losses = append(s.losses, fmt.Sprintf("the log has lost %s from the end of some conversation, or whole conversations", wording.Count(uint64(unnamed), "message")))
	}
	if missing < 0 || s.log.lastMarker < s.tally.Marker {
		s.losses = append(s.losses, "the log has lost the record of a deletion, so a deleted conversation may be back")
	}
}

func describeGaps(gaps [][2]uint64) string {
	const most = 20
	var parts []string
	for _, gap := range gaps[:min(len(gaps), most)] {
		if part := fmt.Sprint(gap[0]); gap[0] == gap[1] {
			parts = append(parts, part)
		} else {
			parts = append(parts, fmt.Sprint(part, " to ", gap[1]))
		}
	}
	if len(gaps) > most {
		parts = append(parts, "and more")
	}
	if len(gaps) == 1 && gaps[0][0] == gaps[0][1] {
		return "message " + parts[0]
	}
	return "messages " + strings.Join(parts, ", ")
}
