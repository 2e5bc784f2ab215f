package relay

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/vocab"
)

type wordsBody struct {
	Words  []wordBody `json:"words"`
	Rules  []ruleBody `json:"rules"`
	Digest string     `json:"digest,omitempty"`
}

type wordBody struct {
	Name    string         `json:"name"`
	Kind    vocab.WordKind `json:"kind,omitempty"`
	Gloss   string         `json:"gloss,omitempty"`
	Params  []paramBody    `json:"params"`
	AnyKeys bool           `json:"any_keys,omitempty"`
	Ret     *typeBody      `json:"ret,omitempty"`
	Sources []ast.Name     `json:"sources"`
	Servers []ast.Name     `json:"servers"`
}

type paramBody struct {
	Name string `json:"name"`
	typeBody
	Note string `json:"note,omitempty"`
}

type typeBody struct {
	Type     string `json:"type"`
	Optional bool   `json:"optional,omitempty"`
	Unit     string `json:"unit,omitempty"`
}

type ruleBody struct {
	Name      string     `json:"name"`
	Gloss     string     `json:"gloss"`
	On        string     `json:"on"`
	Approvers []ast.Name `json:"approvers"`
	Text      string     `json:"text"`
}

// array returns a slice that is never null in JSON.
func array[T any](items []T) []T { return append([]T{}, items...) }

func describeType(t *vocab.Type) typeBody {
	body := typeBody{Type: t.String(), Optional: t.Optional}
	if t.Kind == vocab.QtyType {
		body.Unit = t.Unit
	}
	return body
}

func (l *lexicon) describe(name string) wordBody {
	w := cmp.Or(l.word(name), &vocab.Word{AnyKeys: true})
	body := wordBody{Name: name, Kind: w.Kind, Gloss: w.Gloss, Params: []paramBody{}, AnyKeys: w.AnyKeys, Sources: array(w.Sources), Servers: array(l.servers[name])}
	for _, p := range slices.Concat(w.Args, w.Keys) {
		body.Params = append(body.Params, paramBody{p.Name, describeType(p.Type), p.Note})
	}
	if w.Ret != nil {
		body.Ret = new(describeType(w.Ret))
	}
	return body
}

func (s *server) getWords(w http.ResponseWriter, r *http.Request) error {
	l, err := s.lexicon(r.Context())
	if err != nil {
		return err
	}
	names := slices.Collect(maps.Keys(l.servers))
	for _, word := range l.vocabulary.Words() {
		names = append(names, word.Name)
	}
	slices.Sort(names)
	body := wordsBody{Words: []wordBody{}, Rules: []ruleBody{}}
	for _, name := range slices.Compact(names) {
		body.Words = append(body.Words, l.describe(name))
	}
	for _, rule := range l.vocabulary.Rules() {
		body.Rules = append(body.Rules, ruleBody{rule.Name, rule.Gloss, rule.On.Head, array(rule.Approvers), rule.Form.String()})
	}
	if l.vocabulary != nil {
		body.Digest = l.vocabulary.Digest()
	}
	return writeJSON(w, http.StatusOK, body)
}

// putWords announces all that an agent serves, unless just that stands.
func (s *server) putWords(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Serves  []string
		Timeout seconds `aicl:",optional"`
		Lease   bool    `aicl:",optional"`
	}
	if err := s.readJSON(r, &body); err != nil {
		return err
	}
	p, err := s.partyOf(r, coop.AgentsConv)
	if err != nil {
		return err
	}
	l, offers := lexicon{vocabulary: s.opts.Check.Vocabulary}, ast.NewList()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(body.Serves))) {
		if err := l.checkKnown("serves", name); err != nil {
			return err
		}
		offers.Items = append(offers.Items, coop.ServedWord{Name: name, Agent: p.agent, Word: l.word(name), Timeout: body.Timeout.Duration}.Form())
		if word := l.word(name); word != nil && len(word.Sources) > 0 && !slices.Contains(word.Sources, p.agent) {
			return notTheSource(r, p.agent, name)
		}
	}
	lease := &ast.Bool{Value: body.Lease}
	sent, err := p.send(r.Context(), func() *ast.Message {
		last := p.announced.Message
		switch stands := last != nil && !p.at(p.announced.N).Retracted; {
		case len(offers.Items) == 0 && stands:
			return (&ast.Message{Act: ast.Retract, To: ast.Everyone, ReplyTo: last.ID}).With(ast.KeyWhy, take.English("it serves nothing any more"))
		case len(offers.Items) == 0, stands && last.Body[0].String() == offers.String() && vocab.Equal(cmp.Or[ast.Term](last.Keys.Get("lease"), &ast.Bool{}), lease):
			return nil
		}
		return ast.NewMessage(ast.Tell, "", p.agent, ast.Everyone, offers).With("lease", lease)
	})
	return writeStored(w, sent, err)
}

func notTheSource(r *http.Request, agent ast.Name, word string) error {
	status := http.StatusBadRequest
	if agentOf(r) != "" {
		status = http.StatusForbidden
	}
	return statusErrorf(status, `"serves": @%s is not the :source of %s, so nobody would believe it`, agent, word)
}
