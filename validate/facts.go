package validate

import (
	"math"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// mostUndeclared is how many forms that no vocabulary declares are kept at least.
const mostUndeclared = 100_000

const noTime = math.MinInt64

// A told is what one message said of a form.
type told struct {
	value    keptTerm // empty if the form became unknown
	check    uint64   // the half of its form's digest that it is not filed under
	previous *told    // what it replaced, if an open condition may need that
	at       int64    // the message's :at in microseconds, or noTime
	by       serial
	doubtful bool // it came with a confidence below 1
	isResult bool // a done gave it
	replaced bool // something was said before, whether or not previous has it
}

// A factStore holds the last word on each form.
type factStore struct {
	declared       factTable
	newer, older   factTable       // of the other forms
	denied         map[digest]bool // the forms of which a value was denied
	openConditions int             // the open dos with an :if
}

// A factTable files by half of a digest, which is Go's quickest key. Should two
// forms ever share that half, the earlier becomes unknown.
type factTable map[uint64]*told

func (s *factStore) get(form digest) *told {
	for _, table := range [...]factTable{s.declared, s.newer, s.older} {
		if t := table[form[0]]; t != nil && t.check == form[1] {
			return t
		}
	}
	return nil
}

func (s *factStore) set(form digest, declared bool, t *told) {
	table := &s.declared
	if !declared {
		if table = &s.newer; len(s.newer) >= mostUndeclared {
			s.older, s.newer = s.newer, nil
		}
	}
	if *table == nil {
		*table = factTable{}
	}
	t.check, (*table)[form[0]] = form[1], t
}

// learn records what message n says.
func (l *Log) learn(r *review, n serial) {
	at := int64(noTime)
	if sent, ok := r.m.SentAt(); ok {
		at = sent.UnixMicro()
	}
	for _, s := range r.said {
		last, value := l.facts.get(s.form), s.value
		switch s.kind {
		case deniesValue:
			if l.facts.denied[s.form] = true; !l.hasValue(last, value) {
				continue
			}
			value = nil
		case liftsDenial:
			if last == nil {
				continue
			}
		case givesInRow:
			if last != nil && r.isSameAnswer(last.by, n) {
				if s.doubtful = s.doubtful || last.doubtful; !l.hasValue(last, value) {
					value = nil
				}
			}
		}
		t := &told{at: at, by: n, doubtful: s.doubtful, isResult: r.m.Act == ast.Done, replaced: last != nil}
		if l.facts.openConditions > 0 {
			t.previous = last
		}
		if value != nil {
			l.trees.keep(&t.value, value)
		}
		l.facts.set(s.form, s.declared, t)
	}
}

// isSameAnswer reports whether earlier is message n or another slice of its answer.
func (r *review) isSameAnswer(earlier, n serial) bool {
	if earlier == n || r.effect != addsSlice {
		return earlier == n
	}
	slices := r.log.at(r.target).request.answerOf(r.from).slices
	return slices != nil && slices.indexOf[earlier] != 0
}

func (l *Log) hasValue(t *told, value ast.Term) bool {
	if t == nil || value == nil || !l.stands(t.by) {
		return false
	}
	has := l.trees.term(&t.value)
	return has != nil && vocab.Equal(has, value)
}

// presentFacts are a log's facts as they stand, for one kind of reader.
type presentFacts struct {
	log      *Log
	now      *ast.Instant
	forRules bool
}

// Fact implements [vocab.Facts].
func (p *presentFacts) Fact(key vocab.Key) vocab.Value {
	if t := p.log.facts.get(p.log.digestOf(key)); t != nil && p.distrust(t) == "" {
		return vocab.ValueOf(p.log.trees.term(&t.value))
	}
	return vocab.Value{}
}

// distrust says why t does not count, if it does not.
func (p *presentFacts) distrust(t *told) string {
	switch freshFor := p.log.freshFor; {
	case !p.log.stands(t.by):
		return "was retracted"
	case p.forRules && t.doubtful:
		return "has a confidence below 1"
	case freshFor <= 0 || !t.isResult:
	case t.at == noTime || p.now == nil:
		return "is of unknown age"
	case p.now.Time.Sub(time.UnixMicro(t.at)) > freshFor:
		return "is too old"
	}
	return ""
}

// nowOf returns what (calc:now) is in m.
func nowOf(m *ast.Message) *ast.Instant {
	now, _ := m.Keys.Get(ast.KeyAt).(*ast.Instant)
	return now
}
