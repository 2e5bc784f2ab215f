package coop

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/vocab"
)

// A ServedWord says that an agent serves a word:
// (coop:serves WORD :agent @id [:timeout D] [:declaration "(fact …)"]).
type ServedWord struct {
	Name    string
	Agent   ast.Name
	Word    *vocab.Word // with its types; nil if the agent did not declare it
	Timeout time.Duration
}

// Form returns w as an agent announces it.
func (w ServedWord) Form() *ast.Form {
	f := ast.NewForm(headServes, ast.Sym(w.Name)).With("agent", &ast.Agent{Name: w.Agent})
	if w.Timeout > 0 {
		f = f.With("timeout", ast.Span(w.Timeout))
	}
	if w.Word != nil && w.Word.Form != nil { // as text, for a message may not hold its variables and types
		alone := *w.Word.Form
		alone.Keys = alone.Keys.Without("from")
		f = f.With("declaration", ast.Str(alone.String()))
	}
	return f
}

// parseServed reads a coop:serves form, and ignores keys that it does not know.
func parseServed(t ast.Term) (offer, error) {
	var form struct {
		_           struct{} `aicl:"coop:serves,head"`
		Word        string   `aicl:",arg,symbol"`
		Agent       ast.Agent
		Timeout     time.Duration `aicl:",optional"`
		Declaration string        `aicl:",optional"`
		Parallel    int           `aicl:",optional,positive"`
		Idempotent  bool          `aicl:",optional"`
	}
	err := tolerantly.Unmarshal(t, &form)
	c := Capability{Skill: Skill(form.Word), Agent: form.Agent.Name, Timeout: form.Timeout, Parallel: form.Parallel, Idempotent: form.Idempotent}
	return offer{Capability: c, word: form.Word, declaration: form.Declaration}, err
}

// declared returns the word of an offer with its types, or nil if its agent gave none.
func (o offer) declared() *vocab.Word {
	if o.own != nil {
		return o.own
	}
	declared, _ := vocab.Parse(o.declaration) // a faulty declaration is none
	return declared.Word(o.word)
}

// ReadWords returns the words that agents have announced in [AgentsConv] and not withdrawn, sorted by name and agent.
func ReadWords(ctx context.Context, bus Bus) ([]ServedWord, error) {
	offers, err := readRegistry(ctx, bus)
	var words []ServedWord
	for _, o := range offers {
		if o.word != "" && !o.withdrawn {
			words = append(words, ServedWord{o.word, o.Agent, o.declared(), o.Timeout})
		}
	}
	slices.SortFunc(words, func(a, b ServedWord) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Agent, b.Agent)) })
	return words, err
}

// A Person is an agent that no process runs. People can approve, be the source
// of a fact, and be given tasks, which any done of theirs completes.
type Person struct {
	Name   ast.Name
	Skills []Skill
	// About is as in [Specialist].
	About Capability
	// Timeout is how long the person is waited for; if 0, [take.DefaultApprovalTimeout].
	Timeout time.Duration
}

func (p Person) timeout() time.Duration { return cmp.Or(p.Timeout, take.DefaultApprovalTimeout) }

// Capabilities returns one for each of the person's skills.
func (p Person) Capabilities() []Capability {
	return (&Specialist{Name: p.Name, Skills: p.Skills, About: p.About, Timeout: p.timeout()}).Capabilities()
}

func (p Person) form() *ast.Form {
	return ast.NewForm(headPerson, &ast.Agent{Name: p.Name}).With("timeout", ast.Span(p.timeout()))
}

// colleagues are the agents of a hub, which know each other before any has announced itself.
type colleagues struct {
	words  registry
	skills []Capability
	people []Person
}

// A Directory is the [take.Directory] of those who announce themselves in
// [AgentsConv]. It reads from the bus when it is consulted, for a few seconds at
// most. An agent that has just stopped or died still counts, as it does for a hub.
// It is safe for concurrent use.
type Directory struct {
	own    colleagues
	roster *roster

	mu     sync.Mutex
	seen   ConvInfo
	readAt time.Time
	blind  error // why the last reading failed
	people map[ast.Name]time.Duration
}

// NewDirectory returns the directory of a bus. Of opts it uses the keys, the clock and the logger.
func NewDirectory(bus Bus, opts AgentOptions) *Directory {
	return newDirectory(participantOf("", bus, opts), colleagues{})
}

func newDirectory(p *participant, own colleagues) *Directory {
	d := &Directory{own: own, roster: &roster{hub: p, changed: func() {}, leases: map[ast.Name]lease{}}, people: map[ast.Name]time.Duration{}}
	d.roster.holds, _ = p.Bus.(bus.HoldReporter)
	return d
}

// Servers implements [take.Directory]. A person serves each fact of which they are a source.
func (d *Directory) Servers(word string, sources []ast.Name) ([]ast.Name, error) {
	isOwn := func(name ast.Name) bool {
		return slices.ContainsFunc(d.own.people, func(p Person) bool { return p.Name == name })
	}
	if servers := d.own.words.servers(word, sources, time.Time{}); len(servers) > 0 {
		return servers, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	var servers []ast.Name
	for _, maxAge := range []time.Duration{leaseFresh, 0} { // nobody is called missing on old news
		d.refresh(maxAge)
		servers = d.roster.offers().servers(word, sources, d.roster.hub.now())
		for _, source := range sources {
			if _, isPerson := d.people[source]; isPerson || isOwn(source) {
				servers = append(servers, source)
			}
		}
		if len(servers) > 0 {
			break
		}
	}
	return servers, d.blind
}

// Timeout implements [take.Directory].
func (d *Directory) Timeout(agent ast.Name) time.Duration {
	if i := slices.IndexFunc(d.own.people, func(p Person) bool { return p.Name == agent }); i >= 0 {
		return d.own.people[i].timeout()
	}
	isIt := func(o offer) bool { return o.Agent == agent }
	if i := slices.IndexFunc(d.own.words, isIt); i >= 0 {
		return d.own.words[i].Timeout
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refresh(leaseFresh)
	offers := d.roster.offers()
	if i := slices.IndexFunc(offers, isIt); i >= 0 {
		return offers[i].Timeout
	}
	return d.people[agent]
}

// refresh reads what is new, unless that was done within maxAge.
func (d *Directory) refresh(maxAge time.Duration) {
	self := d.roster.hub
	if age := self.now().Sub(d.readAt); age < maxAge || (d.blind != nil && age < leaseTimeout) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), leaseTimeout)
	defer cancel()
	if d.blind = d.read(ctx); d.blind != nil {
		self.Logger.Warn("cannot tell who serves what", "error", d.blind)
	}
	d.roster.look(ctx, leasePoll)
	d.readAt = self.now()
}

// read takes in the announcements from the last one that it knows, which shows whether they were deleted.
func (d *Directory) read(ctx context.Context) error {
	found := d.seen.Len == 0
	for entry, err := range readAnnouncements(ctx, d.roster.hub.Bus, max(d.seen.Len-1, 0)) {
		if err != nil {
			return err
		}
		if !found {
			if found = entry.Epoch == d.seen.Epoch; found {
				continue
			}
			break
		}
		d.seen = ConvInfo{Len: entry.N, Epoch: entry.Epoch}
		d.roster.notice(Event{Kind: Stored, Entry: entry})
		d.notePeople(entry.Message)
	}
	if found {
		return nil
	}
	d.seen = ConvInfo{}
	d.roster.notice(Event{Kind: Deleted, Entry: Entry{Conv: AgentsConv}})
	clear(d.people)
	return d.read(ctx)
}

func (d *Directory) notePeople(m *ast.Message) {
	for _, f := range formsIn(m.Body, headPerson) {
		var form struct {
			_       struct{}      `aicl:"coop:person,head"`
			Agent   ast.Agent     `aicl:",arg"`
			Timeout time.Duration `aicl:",optional"`
		}
		if err := tolerantly.Unmarshal(f, &form); err == nil && m.Act == ast.Tell && !isForged(m, d.roster.hub.Keys) {
			d.people[form.Agent.Name] = form.Timeout
		}
	}
}

// servers returns the agents that serve a word at the time now, those that have left last.
func (r registry) servers(word string, sources []ast.Name, now time.Time) []ast.Name {
	var standing, awaited []ast.Name
	for _, o := range r {
		switch {
		case o.word != word, len(sources) > 0 && !slices.Contains(sources, o.Agent):
		case !o.withdrawn:
			standing = append(standing, o.Agent)
		case !now.After(o.until):
			awaited = append(awaited, o.Agent)
		}
	}
	return append(standing, awaited...)
}
