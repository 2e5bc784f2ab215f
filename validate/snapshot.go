package validate

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/snapshot"
	"github.com/aicl-go/aicl/vocab"
)

// Save writes a snapshot of l, which [Restore] reads several times faster than
// the messages could be replayed. It holds the bodies of requests and the values
// of facts. It is a cache and no stored format: only the same build of a program reads it.
func (l *Log) Save(w io.Writer) error {
	if err := snapshot.Save(w, l.code); err != nil || l.history == nil {
		return err
	}
	return l.history.Save(w)
}

// Restore returns the log that [Log.Save] wrote, and leaves what follows in r unread. It refuses a snapshot that is
// damaged, or was made with other options. It cannot tell a forged one, so keep snapshots as safe as the messages.
func Restore(r io.Reader, opts Options) (*Log, error) {
	l := New(opts)
	err := snapshot.Restore(r, l.code)
	if err == nil && l.history != nil {
		l.history, err = l.vocabulary.RestoreHistory(r)
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

// code names all of a log's state, but for its history, caches and what is derived from the rest.
func (l *Log) code(c *snapshot.Coder) {
	c.Expect("vocabulary", fmt.Sprint(l.vocabulary != nil, l.vocabulary.Digest()))
	c.Expect("list of known heads", fmt.Sprint(l.words.given))
	c.Expect("set of keys", fmt.Sprint(l.keys != nil, l.keys))
	c.Expect("time for which a result is fresh", l.freshFor.String()) // a :when decides what an ok spends
	snapshot.Ints(c, &l.secret[0], &l.secret[1])
	l.agents.code(c)
	l.convs.code(c)
	requests := requestCoder{l, slices.SortedFunc(slices.Values(l.vocabulary.Rules()), byName)} // a digest says nothing of their order
	l.codeRecords(c, requests.code)
	snapshot.Map(c, &l.once, requests.codeOnceKey, codeTally)
	snapshot.Slice(c, &l.open, snapshot.Int)
	snapshot.Map(c, &l.ends, codeChannel, codeSerials)
	snapshot.Slice(c, &l.claims, codeClaim)
	l.words.code(c)
	snapshot.Map(c, &l.omitted.byID, snapshot.Text, codePos)
	snapshot.Map(c, &l.omitted.byReplyTo, snapshot.Text, codePos)
	snapshot.Map(c, &l.highest, snapshot.Text, snapshot.Int)
	snapshot.Map(c, &l.repeats, snapshot.Int, snapshot.Int)
	l.facts.code(c)
	snapshot.Int(c, &l.lookedBack)
	l.codeConsents(c)
}

func (l *Log) codeRecords(c *snapshot.Coder, codeRequest func(*snapshot.Coder, *request)) {
	rec, ids := new(record), l.ids
	snapshot.Int(c, &ids)
	l.reserve(ids)
	snapshot.Each(c, l.Len(), func(i int) {
		if *rec = (record{}); !c.Reading() {
			*rec = *l.at(serial(i + 1))
		}
		snapshot.Text(c, &rec.id)
		snapshot.Int(c, &rec.act)
		codePos(c, &rec.pos)
		snapshot.Ints(c, &rec.from, &rec.to, &rec.conv)
		snapshot.Ints(c, &rec.target, &rec.retractedBy)
		snapshot.Flags(c, &rec.renamed, &rec.undoes)
		if snapshot.Optional(c, &rec.request, codeRequest); c.Reading() {
			l.enter(*rec)
		}
	})
}

func byName(a, b *vocab.Rule) int { return cmp.Compare(a.Name, b.Name) }

type requestCoder struct {
	log   *Log
	rules []*vocab.Rule // by name
}

func (r requestCoder) code(c *snapshot.Coder, q *request) {
	snapshot.Optional(c, &q.sentAt, snapshot.Time)
	snapshot.Optional(c, &q.deadline, snapshot.Time)
	if snapshot.Optional(c, &q.question, codeQuestion); c.Reading() {
		q.question = r.log.share(q.question)
	}
	snapshot.Optional(c, &q.offer, codeOffer)
	snapshot.Optional(c, &q.definition, codeDefinition)
	snapshot.Optional(c, &q.content, codeKept)
	snapshot.Optional(c, &q.condition, codeCondition)
	r.codeAnswer(c, &q.sole)
	snapshot.Optional(c, &q.crowd, func(c *snapshot.Coder, all *crowd) {
		snapshot.Map(c, &all.answers, snapshot.Int, r.codeAnswer)
		snapshot.Ints(c, &all.settled, &all.working)
	})
	snapshot.Int(c, &q.slot)
	snapshot.Int(c, &q.repeats)
	snapshot.Flags(c, &q.superseded, &q.cancels)
}

func (r requestCoder) codeAnswer(c *snapshot.Coder, a *answer) {
	snapshot.Ints(c, &a.takenBy, &a.closedBy, &a.cancelledBy)
	snapshot.Optional(c, &a.promised, snapshot.Time)
	snapshot.Optional(c, &a.slices, codeSlices)
	snapshot.Chain(c, &a.taking, r.codeTaking)
}

func (r requestCoder) codeTaking(c *snapshot.Coder, t *taking) (next **taking) {
	snapshot.Int(c, &t.ok)
	snapshot.Bool(c, &t.counted)
	snapshot.Ints(c, &t.from, &t.to)
	snapshot.Slice(c, &t.once, r.codeOnceKey)
	return &t.previous
}

func (r requestCoder) codeOnceKey(c *snapshot.Coder, key *onceKey) {
	var rule int
	if !c.Reading() {
		rule, _ = slices.BinarySearchFunc(r.rules, key.rule, byName)
	}
	if snapshot.Int(c, &rule); rule < len(r.rules) {
		key.rule = r.rules[rule]
	}
	codeDigest(c, &key.values)
}

func codeTally(c *snapshot.Coder, t *tally) {
	snapshot.Int(c, &t.count)
	snapshot.Int(c, &t.ok)
}

// codeConsents names the accs, from which the consents follow.
func (l *Log) codeConsents(c *snapshot.Coder) {
	valid := map[serial]bool{}
	for _, consents := range l.consents {
		for _, given := range consents {
			valid[given.acc] = true
		}
	}
	accs := slices.Sorted(maps.Keys(valid))
	if codeSerials(c, &accs); c.Reading() && c.Err() == nil {
		for _, acc := range accs {
			l.noteConsent(acc)
		}
	}
}

func (t *nameTable[S]) code(c *snapshot.Coder) {
	snapshot.Slice(c, &t.names, snapshot.Text)
	snapshot.Map(c, &t.indexes, snapshot.Text, snapshot.Int)
}

func (v *wordTable) code(c *snapshot.Coder) {
	snapshot.Map(c, &v.granted, codePair, func(c *snapshot.Coder, defs *map[string][]serial) {
		snapshot.Map(c, defs, snapshot.Text, codeSerials)
	})
	snapshot.Map(c, &v.lastDef, snapshot.Text, snapshot.Int)
	snapshot.Slice(c, &v.speller.words, snapshot.Text)
	snapshot.Int(c, &v.latestDef)
	snapshot.Bool(c, &v.hasKeyed)
}

func (s *factStore) code(c *snapshot.Coder) {
	for _, table := range [...]*factTable{&s.declared, &s.newer, &s.older} {
		snapshot.Map(c, table, snapshot.Int, func(c *snapshot.Coder, t **told) { snapshot.Chain(c, t, codeTold) })
	}
	snapshot.Map(c, &s.denied, codeDigest, snapshot.Bool)
	snapshot.Int(c, &s.openConditions)
}

func codeTold(c *snapshot.Coder, t *told) (next **told) {
	codeKept(c, &t.value)
	snapshot.Int(c, &t.check)
	snapshot.Int(c, &t.at)
	snapshot.Int(c, &t.by)
	snapshot.Flags(c, &t.doubtful, &t.isResult, &t.replaced)
	return &t.previous
}

// codeKept reads any term back as its text.
func codeKept(c *snapshot.Coder, k *keptTerm) {
	if k.text != "" || k.tree == nil {
		snapshot.Text(c, &k.text)
	} else {
		snapshot.TermText(c, k.tree)
	}
}

func codeQuestion(c *snapshot.Coder, q *question) {
	snapshot.Slice(c, &q.variables, snapshot.Text)
	snapshot.Map(c, &q.demands, snapshot.Text, func(c *snapshot.Coder, e *expectation) {
		snapshot.Ints(c, &e.def, &e.about)
		snapshot.Int(c, &e.arg)
		snapshot.Bool(c, &e.isStatus)
	})
}

func codeOffer(c *snapshot.Coder, o *offer) {
	for i := range o.digest {
		snapshot.Int(c, &o.digest[i])
	}
	codeDigest(c, &o.body)
	snapshot.Slice(c, &o.forms, func(c *snapshot.Coder, f *proposedForm) {
		codeDigest(c, &f.form)
		snapshot.Bool(c, &f.spent)
	})
}

func codeDefinition(c *snapshot.Coder, d *definition) {
	var name string
	if !c.Reading() {
		name = d.Name
	}
	snapshot.Text(c, &name)
	if snapshot.Fields(c, &d.signature); c.Reading() && c.Err() == nil {
		*d = *define(name, d.signature)
	}
}

func codeCondition(c *snapshot.Coder, s *conditionState) {
	snapshot.Bool(c, &s.timed)
	snapshot.Slice(c, &s.times, func(c *snapshot.Coder, at **ast.Instant) {
		snapshot.Optional(c, at, func(c *snapshot.Coder, at *ast.Instant) { snapshot.Time(c, &at.Time) })
	})
}

func codeSlices(c *snapshot.Coder, s *sliceSet) {
	snapshot.Int(c, &s.count)
	snapshot.Int(c, &s.first)
	snapshot.Map(c, &s.byIndex, snapshot.Int, snapshot.Int)
	snapshot.Map(c, &s.indexOf, snapshot.Int, snapshot.Int)
}

func codeClaim(c *snapshot.Coder, k *claim) {
	snapshot.Ints(c, &k.by, &k.about)
	codePos(c, &k.pos)
	snapshot.Bool(c, &k.failed)
}

func codeChannel(c *snapshot.Coder, k *channel) {
	snapshot.Int(c, &k.conv)
	codePair(c, &k.pair)
}

func codePair(c *snapshot.Coder, p *pair)        { snapshot.Ints(c, &p.low, &p.high) }
func codePos(c *snapshot.Coder, p *ast.Pos)      { snapshot.Ints(c, &p.Line, &p.Column) }
func codeDigest(c *snapshot.Coder, d *digest)    { snapshot.Ints(c, &d[0], &d[1]) }
func codeSerials(c *snapshot.Coder, s *[]serial) { snapshot.Slice(c, s, snapshot.Int) }
