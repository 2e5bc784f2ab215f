package coop

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/take"
)

const (
	// DefaultTimeout is how long a task may take if its agent sets no limit.
	DefaultTimeout = 10 * time.Minute
	// DefaultParallel is how many tasks a specialist works on at once if it sets no limit.
	DefaultParallel = 64
)

// Work does a task. It must return soon after ctx ends, which is when the task
// is retracted or overdue or the agent stops. To fail with a code, refuse or ask
// back, it returns a [*Failure] or a [Question]. [Typed] gives it its inputs as a struct.
type Work func(ctx context.Context, job *Job) (Artifact, error)

// A Job is a task that a specialist has been given.
type Job struct {
	Task    Task
	Message *ast.Message // the do that carries it
	Conv    Conv
	Bus     Bus // for [Artifact.Open] and [Bus.PutBlob]

	Answers []ast.Term // to the work's questions so far, in order

	Requester ast.Name // who is asked about the task: its sender, or whoever made its goal
	Accepted  bool     // the ok has been sent
	Account   *Account // pays for model calls

	// Of a specialist with Steps.
	Colleagues []Colleague // the agents that it uses
	History    []Exchange  // the requests of the steps so far
	LastStep   bool        // the work must now end; [Requests] would fail the task
}

// A Specialist is an agent that does tasks, serves words, or both. It takes a do
// on only if its :if and the vocabulary's rules allow, as package take describes.
type Specialist struct {
	Name   ast.Name
	Skills []Skill
	Work   Work

	// Serves are the facts that it answers and the actions that it performs.
	Serves []Service
	// Every is how often it looks at a fact for a sub; if 0, [DefaultEvery].
	Every time.Duration
	// OnlyIn, unless it is empty, is the one conversation in which it takes a do on.
	// Rules count what was done within a conversation, and a requester can name a new one.
	OnlyIn Conv

	// About, if set, is announced for each skill. Its Skill, Agent, Timeout, Parallel and Idempotent are filled in.
	About Capability

	// Timeout is how long one task may take; if 0, [DefaultTimeout].
	Timeout time.Duration

	// Idempotent says that a task that was interrupted, as by a crash, may run
	// again. Otherwise it fails with the reason (coop:interrupted).
	Idempotent bool

	// DeferOK starts the work before the task is taken on, and sends the ok
	// only with its result, so that it can still answer no or clar. Such work
	// runs again after a crash, so it must have no effects of its own. The ok
	// comes first all the same for an action, and where an :if or a rule applies.
	DeferOK bool

	// Steps, unless it is 0, is how often Work may be called for one task. Each call but the
	// last ends with [Requests], which must be the work's only effects. They are in the log, so
	// after a crash it goes on from there. Timeout holds for each step, and a hub gives as long to the whole task.
	Steps int
	// Uses are the agents to which steps may go. With any, the ok comes first.
	Uses []ast.Name

	// Parallel is how many tasks run at once; if 0, [DefaultParallel]. A hub
	// sends no more. Others wait their turn, and are not taken on before it.
	// Actions count as tasks. As many asks may run besides.
	Parallel int

	// MaxMessages is how far a conversation may grow past a task that is still
	// open. Beyond that the agent fails new tasks there with the code limit,
	// which ends agents that delegate to each other. The tasks of a goal are
	// left to its hub's budget. If 0, [DefaultMaxMessages].
	MaxMessages int

	// Grace is how long running tasks may go on once Run's context has ended.
	Grace time.Duration

	Options AgentOptions
}

// Capabilities returns what the specialist announces.
func (s *Specialist) Capabilities() []Capability {
	capabilities := make([]Capability, len(s.Skills))
	for i, skill := range s.Skills {
		c := s.About
		c.Skill, c.Agent, c.Timeout, c.Parallel, c.Idempotent = skill, s.Name, s.Timeout, max(s.Parallel, 0), s.Idempotent
		capabilities[i] = c
	}
	return capabilities
}

// Warnings returns the ways in which a requester could get round the specialist's rules.
func (s *Specialist) Warnings() []string {
	var forms []*ast.Form
	for _, served := range s.Serves {
		forms = append(forms, ast.NewForm(served.Word))
	}
	for _, skill := range s.Skills {
		forms = append(forms, ast.NewForm(headTask, ast.Variable("id"), ast.Sym(string(skill))))
	}
	self := participantOf(s.Name, nil, s.Options)
	return append(take.VocabularyWarnings(self.Vocabulary), take.Performer{Client: self.Client, OnlyIn: s.OnlyIn}.Warnings(forms...)...)
}

// Run waits until no other process holds the agent's name, announces it in
// [AgentsConv], and serves its requests until ctx ends. It then stops their work,
// fails those that cannot run again, withdraws the announcement, and returns nil.
func (s *Specialist) Run(ctx context.Context, bus Bus) error { return s.run(ctx, bus, colleagues{}) }

func (s *Specialist) run(ctx context.Context, bus Bus, team colleagues) error {
	self, err := newParticipant(s.Name, bus, s.Options)
	if err != nil {
		return err
	}
	if (s.Work == nil || len(s.Skills) == 0) && (len(s.Serves) == 0 || len(s.Skills) > 0) {
		return errors.New("specialist " + string(s.Name) + " needs a skill and a Work function, or words to serve")
	}
	if len(s.Uses) > 0 && (s.Steps <= 0 || slices.Contains(s.Uses, s.Name)) {
		return errors.New("specialist " + string(s.Name) + " uses other agents, so it needs Steps, and cannot be one of them")
	}
	parallel := cmp.Or(max(s.Parallel, 0), DefaultParallel)
	w := &worker{Specialist: s, bus: bus, since: time.Now(), slots: make(chan struct{}, parallel), askSlots: make(chan struct{}, parallel)}
	if w.services, err = s.services(); err != nil {
		return err
	}
	team.words = slices.Concat(s.offers(), team.words)
	w.directory = newDirectory(self, team)
	var announced []ast.Term
	for _, capability := range firstPerSkill(s.Capabilities()) {
		announced = append(announced, capability.Form())
	}
	for _, o := range s.offers() {
		announced = append(announced, o.withLimits(ServedWord{Name: o.word, Agent: s.Name, Word: o.own}.Form()))
	}
	return self.run(ctx, func(func()) role {
		return role{open: w.open, grace: s.Grace, announces: announced, onlyIn: s.OnlyIn, directory: w.directory}
	})
}

// offers returns one for each word that the specialist serves.
func (s *Specialist) offers() (words registry) {
	for _, served := range s.Serves {
		c := Capability{Skill: Skill(served.Word), Agent: s.Name, Timeout: s.Timeout, Parallel: max(s.Parallel, 0), Idempotent: s.Idempotent}
		words = append(words, offer{Capability: c, word: served.Word, own: cmp.Or(served.Declaration, s.Options.Vocabulary.Word(served.Word))})
	}
	return words
}

// A worker is a specialist on a bus.
type worker struct {
	*Specialist
	bus       Bus
	since     time.Time // its start, on the machine's clock
	services  map[string]*service
	directory *Directory

	// Each holds a token for a piece of work that may run. Asks have their own,
	// as other agents' requests wait for the answers.
	slots, askSlots chan struct{}
}

func (w *worker) timeout() time.Duration { return cmp.Or(w.Timeout, DefaultTimeout) }

// A workload is what a worker has in hand in one conversation.
type workload struct {
	*worker
	c             *Conversation
	assigned      map[*message]*assignment
	subscriptions []*subscription
}

func (w *worker) open(c *Conversation, _ func()) decideFunc {
	load := &workload{worker: w, c: c, assigned: map[*message]*assignment{}}
	c.folds = append(c.folds, load.noteSubscription)
	return load.decide
}

func (w *workload) callFor(request *message) Call {
	return Call{Message: request.Message, Conv: w.c.name, Bus: w.bus}
}

func (w *workload) decide(_ context.Context, p phase) (d decision) {
	c, oldest := w.c, 0
	for _, request := range c.awaiting() {
		a, objection := w.consider(request)
		if a != nil && a.query == nil && oldest != 0 {
			objection = w.checkGrowth(request, oldest)
		}
		switch {
		case objection != nil:
			d.refuse(c, request, objection)
		case a == nil:
			d.answerOther(c, request, w.Capabilities(), false)
		case request.Act == ast.Sub:
			d.say(request, request.Reply(ast.Ok, ""))
		case !w.pursue(&d, a, p) && a.query == nil:
			oldest = cmp.Or(oldest, request.n)
		}
	}
	for request, a := range w.assigned {
		if (!c.isOpen(request) || request.abandoned) && !w.windUp(&d, a) {
			delete(w.assigned, request)
		}
	}
	if p == serving {
		w.poll(&d)
	}
	return d
}

// checkGrowth holds a task against the limit on messages since the oldest that is under way.
func (w *workload) checkGrowth(task *message, oldest int) *Failure {
	limit := cmp.Or(w.MaxMessages, DefaultMaxMessages)
	if task.n-oldest < limit {
		return nil
	} else if goal := w.c.citedUnder(task, keyGoal); goal != nil && isGoal(goal) && goal.To == task.From {
		return nil
	}
	return OverLimit("messages", ast.Int(int64(limit)))
}

// consider returns the assignment for a task or a served word, or the objection to it. For any other request both are nil.
func (w *workload) consider(request *message) (*assignment, *Failure) {
	a := w.assigned[request]
	if a != nil && request.blocked == nil && !w.c.hasForgedOk(request) {
		return a, nil
	}
	if a != nil && a.isAction() && a.stop != nil && request.blocked != nil {
		return nil, interrupted(reasonInWords(request.blocked.Why))
	}
	a = &assignment{request: request, query: queryOf(request.Message, w.services)}
	if request.To != w.c.self || (a.query == nil && (request.Act != ast.Do || soleForm(request.Message, headTask) == nil)) {
		return nil, w.objectToCompound(request)
	}
	objection := w.c.screenStrictly(request)
	if objection == nil && a.query != nil {
		objection = a.query.objection(request.Act, w.Options.Vocabulary)
	} else if objection == nil {
		a.task, objection = w.readTask(request)
	}
	if objection != nil && a.isAction() && w.c.okOf(request, w.c.self) != nil && !request.takenHere {
		objection = interrupted(reasonInWords(objection.Why)) // an earlier process had none
	}
	if objection != nil {
		return nil, objection
	}
	w.assigned[request] = a
	return a, nil
}

// objectToCompound returns the refusal of a request that has a served word as only a part of its body, or nil.
func (w *workload) objectToCompound(request *message) (objection *Failure) {
	if request.To != w.c.self || (request.Act != ast.Ask && request.Act != ast.Do && request.Act != ast.Sub) || w.c.okOf(request, w.c.self) != nil {
		return nil
	}
	ast.Walk(ast.NewList(request.Body...), func(t ast.Term) bool {
		if f, ok := t.(*ast.Form); ok && objection == nil && w.services[f.Head] != nil {
			objection = cmp.Or(w.c.screenStrictly(request), Refusef("@%s serves %s only as the whole body of a request; send it by itself", w.c.self, f.Head))
		}
		return objection == nil
	})
	return objection
}

func (w *worker) readTask(do *message) (Task, *Failure) {
	task, err := parseTask(do.Body[0])
	switch {
	case err != nil:
		return task, Refusef("%s", findingsInWords(err))
	case !slices.Contains(w.Skills, task.Skill):
		return task, &Failure{Act: ast.No, Why: unknownWord(string(task.Skill))}
	}
	return task, nil
}
