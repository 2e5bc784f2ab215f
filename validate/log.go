package validate

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/vocab"
)

// Options say what a [Log] knows beforehand.
type Options struct {
	Known []string  // heads that need no def
	Keys  sign.Keys // signatures are checked unless this is nil

	// Vocabulary declares words and rules. Without one, what messages say gets only warnings.
	Vocabulary *vocab.Vocabulary
	// FreshFor, unless it is zero, is how long a fact that a done gave by :from
	// stays known. Its age is from that done's :at to the :at of what is judged.
	FreshFor time.Duration
}

// A Log is the state of a run of messages, which it numbers from 1. It keeps a
// small record of each, the bodies of requests and the values of facts, so a
// message must not be changed once it is added. Its findings carry positions,
// but no file name or source line. It is not safe for concurrent use.
type Log struct {
	ledger
	digester
	adding    ast.Message // room for the one that AddTerm reads
	keys      sign.Keys
	agents    nameTable[ast.Name]
	convs     nameTable[Conv]
	open      []serial // the open requests, in no order
	ends      map[channel][]serial
	claims    []claim
	words     wordTable
	questions map[string]*question // to share, by the names of their variables
	omitted   omissions
	highest   map[ast.Name]uint32 // the highest n of the ids "name.n"
	repeats   map[repeat]serial   // the last of each request

	vocabulary *vocab.Vocabulary
	freshFor   time.Duration
	trees      treeCache
	facts      factStore
	lookedBack int            // how often conditions were evaluated in the past
	history    *vocab.History // this and the rest are nil without a vocabulary
	once       map[onceKey]tally
	consents   map[approvalKey][]consent
}

// New returns an empty log.
func New(opts Options) *Log {
	l := &Log{
		keys:       opts.Keys,
		ledger:     newLedger(),
		digester:   newDigester(),
		questions:  map[string]*question{},
		agents:     newNameTable(ast.Everyone),
		convs:      newNameTable(Conv("")),
		highest:    map[ast.Name]uint32{},
		ends:       map[channel][]serial{},
		words:      newWordTable(opts),
		repeats:    map[repeat]serial{},
		vocabulary: opts.Vocabulary,
		facts:      factStore{denied: map[digest]bool{}},
		freshFor:   opts.FreshFor,
	}
	if l.vocabulary != nil {
		l.history, l.once, l.consents = l.vocabulary.NewHistory(), map[onceKey]tally{}, map[approvalKey][]consent{}
	}
	return l
}

// Check returns all findings of a whole transcript, those of [Log.Unfinished] last.
func Check(terms []ast.Term, opts Options) diag.List {
	log := New(opts)
	var findings diag.List
	for _, t := range terms {
		findings = append(findings, log.AddTerm(t)...)
	}
	return slices.AppendSeq(findings, log.Unfinished(time.Time{}))
}

// Len returns how many messages were recorded.
func (l *Log) Len() int { return int(l.count) }

// Add records m, whatever is wrong with it, and returns its findings.
func (l *Log) Add(m *ast.Message) diag.List {
	r := l.review(m, l.verify(m))
	l.record(&r)
	return r.findings
}

// AddTerm is [Log.Add] for a top-level term. One that is no message is a finding, and is not recorded.
func (l *Log) AddTerm(t ast.Term) diag.List {
	if m, ok := ast.AsMessage(t); ok {
		l.adding = *m
		defer func() { l.adding = ast.Message{} }()
		return l.Add(&l.adding)
	}
	if f, ok := t.(*ast.Form); ok {
		l.omitted.add(headerOf(f), f.Pos)
	}
	return diag.List{notAMessage(t)}
}

// Replay records a message that was checked when it was stored. Its signature is taken
// on trust; in all else it leaves the log as [Log.Add] would.
func (l *Log) Replay(m *ast.Message) { l.replay(m, false) }

// ReplayForged is [Log.Replay] for a message whose signature does not hold, which
// a bus without keys has stored. It opens and closes requests as it did there,
// but gives no fact and no approval, and takes nothing out of the rules' history.
func (l *Log) ReplayForged(m *ast.Message) { l.replay(m, true) }

func (l *Log) replay(m *ast.Message, forged bool) {
	r := l.begin(m)
	r.quiet, r.forged = true, forged
	if r.againstLog(); m.Act == ast.Tell || (m.Act == ast.Acc && l.vocabulary != nil) {
		r.alone() // only a valid one counts
		r.checkWords()
	}
	if m.Act == ast.Tell {
		r.hear()
	}
	l.record(&r)
}

// A Trial is a message that was checked and not yet recorded.
type Trial struct {
	Findings diag.List

	review review
	after  int // the log's length when it was checked
}

// Try returns what [Log.Add] would find in m, and changes nothing.
func (l *Log) Try(m *ast.Message) *Trial {
	r := l.review(m, l.verify(m))
	return &Trial{Findings: r.findings, review: r, after: l.Len()}
}

// Vet returns what [Log.Try] would find in m if the log had neither a vocabulary
// nor keys, and the position of the message that m's id names so far, or 0.
func (l *Log) Vet(m *ast.Message) (findings diag.List, namesake int) {
	defer func(v *vocab.Vocabulary) { l.vocabulary = v }(l.vocabulary)
	l.vocabulary = nil
	r := l.review(m, nil)
	return r.findings, int(r.namesake)
}

// Commit records the message that t tried, which must not have been changed,
// and returns its findings. They differ from t's only if the log grew in
// between. The signature is not verified again.
func (l *Log) Commit(t *Trial) diag.List {
	r := t.review
	switch {
	case r.log != l:
		return l.Add(r.m)
	case t.after != l.Len():
		r = l.review(r.m, r.signature)
	}
	l.record(&r)
	return r.findings
}

// Unfinished yields the findings that stand if the log ends here: requests left
// open, and claims about them. Unless now is zero, it also holds deadlines and
// promises against now. More messages may be added once the loop is over.
func (l *Log) Unfinished(now time.Time) iter.Seq[diag.Diagnostic] {
	return func(yield func(diag.Diagnostic) bool) {
		for _, n := range l.openInOrder() {
			for _, finding := range l.leftOpen(n, now) {
				if !yield(finding) {
					return
				}
			}
		}
		for _, c := range l.claims {
			if l.stands(c.by) && l.at(c.about).isOpen() && !yield(l.unclosedClaim(c)) {
				return
			}
		}
	}
}

// A serial is a message's position in the log, from 1. Zero is no message.
type serial int32

// A record is what the log remembers of a message.
type record struct {
	id          ast.ID
	request     *request // nil unless the act is a request
	pos         ast.Pos
	from, to    nameIndex
	conv        nameIndex
	target      serial // the message that its ^id named
	retractedBy serial
	act         ast.Act
	renamed     bool // its id now names a later message
	undoes      bool // it is a no or a fail that takes a do out of the history
}

func (r *record) isOpen() bool { return r.request != nil && r.request.slot != notOpen }

// stands reports whether n is a message that was not retracted.
func (l *Log) stands(n serial) bool { return n != 0 && l.at(n).retractedBy == 0 }

// A nameIndex stands for an agent or a conversation.
type nameIndex int32

const (
	unseen   nameIndex = -1
	everyone nameIndex = 0
)

// A nameTable numbers names in the order of their first use.
type nameTable[S ~string] struct {
	names   []S
	indexes map[S]nameIndex
}

func newNameTable[S ~string](first S) nameTable[S] {
	return nameTable[S]{names: []S{first}, indexes: map[S]nameIndex{first: 0}}
}

func (t *nameTable[S]) index(name S) nameIndex {
	if name == t.names[0] {
		return 0
	}
	if i, ok := t.indexes[name]; ok {
		return i
	}
	return unseen
}

// add returns the index of a name, for which an earlier search gave i.
func (t *nameTable[S]) add(i nameIndex, name S) nameIndex {
	if i == unseen {
		i = t.index(name)
	}
	if i == unseen {
		i, name = nameIndex(len(t.names)), clone(name)
		t.names, t.indexes[name] = append(t.names, name), i
	}
	return i
}

// clone frees s from the source text that a reader's strings share.
func clone[S ~string](s S) S { return S(strings.Clone(string(s))) }

// A pair is two agents in no order. The zero pair is everyone with everyone.
type pair struct{ low, high nameIndex }

func pairOf(a, b nameIndex) pair {
	if a == everyone || b == everyone {
		return pair{}
	}
	return pair{min(a, b), max(a, b)}
}

// A channel is what an end closes.
type channel struct {
	conv nameIndex
	pair
}

// endedBy returns the end that stands between two agents, if any.
func (l *Log) endedBy(conv, a, b nameIndex) serial {
	if len(l.ends) == 0 {
		return 0
	}
	return max(last(l.ends[channel{conv, pair{}}]), last(l.ends[channel{conv, pairOf(a, b)}]))
}

func last(stack []serial) serial {
	if len(stack) == 0 {
		return 0
	}
	return stack[len(stack)-1]
}
