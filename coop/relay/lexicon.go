package relay

import (
	"cmp"
	"context"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

// A lexicon is the words of the vocabulary and of the announcements at one time.
type lexicon struct {
	vocabulary *vocab.Vocabulary
	seen       bus.ConvInfo
	declared   map[string]*vocab.Word // by announcements
	servers    map[string][]ast.Name
}

func (s *server) lexicon(ctx context.Context) (*lexicon, error) {
	info, err := s.bus.Stat(ctx, coop.AgentsConv)
	if known := s.words.Load(); err != nil || (known != nil && known.seen == info) {
		return known, err
	}
	announced, err := coop.ReadWords(ctx, s.bus)
	if err != nil {
		return nil, err
	}
	l := &lexicon{s.opts.Check.Vocabulary, info, map[string]*vocab.Word{}, map[string][]ast.Name{}}
	for _, w := range announced {
		l.declared[w.Name], l.servers[w.Name] = cmp.Or(l.declared[w.Name], w.Word), append(l.servers[w.Name], w.Agent)
	}
	s.words.Store(l)
	return l, nil
}

func (l *lexicon) word(name string) *vocab.Word {
	return cmp.Or(l.vocabulary.Word(name), l.declared[name])
}

// undeclared returns what a word that nobody declares is taken for: it has only keys, and any value.
func undeclared(name string, act ast.Act) *vocab.Word {
	if act == ast.Do {
		return &vocab.Word{Name: name, Kind: vocab.Action, AnyKeys: true}
	}
	return &vocab.Word{Name: name, Kind: vocab.Fact, AnyKeys: true, Ret: &vocab.Type{}}
}

// query returns what m asks of a word, or nil if it cannot be put as arguments by name.
func (l *lexicon) query(m *ast.Message) *served.Query {
	if q := served.QueryOf(m, l.word); q != nil {
		return q
	}
	q := served.QueryOf(m, func(head string) *vocab.Word {
		if vocab.IsOperator(head) {
			return nil
		}
		return undeclared(head, m.Act)
	})
	if q == nil || len(q.Bare.Args) > 0 {
		return nil
	}
	if _, isVariable := q.Value.(*ast.Var); q.Value != nil && !isVariable {
		return nil
	}
	return q
}

// checkKnown refuses a name that is no word, or that a closed namespace lacks.
func (l *lexicon) checkKnown(member, name string) error {
	if !codec.ValidSymbol(name) {
		return badMemberf(member, "%.80q is no word", name)
	}
	if l.vocabulary.Word(name) != nil || !l.vocabulary.Closed(name) {
		return nil
	}
	var names []string
	for _, word := range l.vocabulary.Words() {
		names = append(names, word.Name)
	}
	return badMemberf(member, "the vocabulary has no word %s; %s", diag.Shorten(name), diag.Suggest(name, names, "", "words"))
}
