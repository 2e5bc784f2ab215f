package coop_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

const rigConv coop.Conv = "c"

var rigGoal = coop.Goal{Lang: "en", Text: "go"}

// A rig is a bus in memory and the processes on it, in a bubble whose clock runs only when all wait.
type rig struct {
	*testing.T
	bus   coop.Bus
	keys  sign.Keys         // that the transcript is checked with
	words *vocab.Vocabulary // as well

	mu   sync.Mutex
	runs map[coop.TaskID]int
}

func inRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		test(&rig{T: t, bus: coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{}), runs: map[coop.TaskID]int{}})
	})
}

// A line is one process's way to the bus.
type line struct {
	coop.Bus
	cut   atomic.Bool
	lossy bool // the first answer to each send is lost
	sent  sync.Map
	fuse  func(stored bool) bool // unless it is nil, says before and after each send whether the line is cut there
}

func (l *line) Send(ctx context.Context, conv coop.Conv, m *ast.Message) (coop.Receipt, error) {
	return l.send(m, func() (coop.Receipt, error) { return l.Bus.Send(ctx, conv, m) })
}

func (l *line) SendAfter(ctx context.Context, seen coop.ConvInfo, m *ast.Message) (coop.Receipt, error) {
	return l.send(m, func() (coop.Receipt, error) { return l.Bus.(bus.ConditionalSender).SendAfter(ctx, seen, m) })
}

func (l *line) send(m *ast.Message, store func() (coop.Receipt, error)) (coop.Receipt, error) {
	if l.fuse != nil && l.fuse(false) {
		l.cut.Store(true)
	}
	if l.cut.Load() {
		return coop.Receipt{}, coop.ErrBadName // an error that is not tried again
	}
	receipt, err := store()
	if l.fuse != nil && l.fuse(true) {
		l.cut.Store(true)
		return coop.Receipt{}, coop.ErrBadName
	}
	if _, again := l.sent.LoadOrStore(codec.Sprint(m.Form()), true); l.lossy && !again {
		return coop.Receipt{}, errors.New("the answer was lost")
	}
	return receipt, err
}

type runner interface {
	Run(context.Context, coop.Bus) error
}

// start runs agent until the test ends. After crash it has no last word.
func (r *rig) start(agent runner) (crash func()) { return r.startOn(&line{Bus: r.bus}, agent) }

func (r *rig) startOn(l *line, agent runner) (crash func()) {
	stop := r.serve(l, agent)
	crash = func() { l.cut.Store(true); stop() }
	r.Cleanup(crash)
	return crash
}

// serve is start for an agent that is stopped in good order.
func (r *rig) serve(b coop.Bus, agent runner) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		err := agent.Run(ctx, b)
		if l, isLine := b.(*line); err != nil && (!isLine || !l.cut.Load()) {
			r.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait(); synctest.Wait() }
	r.Cleanup(stop)
	synctest.Wait()
	return stop
}

// worker has the skill of its name. Its runs are counted.
func (r *rig) worker(name string, work coop.Work) *coop.Specialist {
	return &coop.Specialist{Name: ast.Name(name), Skills: []coop.Skill{coop.Skill(name)}, Work: func(ctx context.Context, job *coop.Job) (coop.Artifact, error) {
		r.mu.Lock()
		r.runs[job.Task.ID]++
		r.mu.Unlock()
		return work(ctx, job)
	}}
}

func takes(d time.Duration) coop.Work {
	return func(ctx context.Context, job *coop.Job) (coop.Artifact, error) {
		select {
		case <-time.After(d):
			return coop.Artifact{Content: "made by " + string(job.Task.ID)}, nil
		case <-ctx.Done():
			return coop.Artifact{}, ctx.Err()
		}
	}
}

func failsWith(err error) coop.Work {
	return func(context.Context, *coop.Job) (coop.Artifact, error) { return coop.Artifact{}, err }
}

// hub plans the tasks for every goal. Its specialists are own, @quick, which takes a second, and @slow, a minute.
func (r *rig) hub(tasks string, own ...*coop.Specialist) *coop.Hub {
	plan := must(coop.ParsePlan(must(codec.ParseTerm("(coop:plan [" + tasks + "])"))))
	return &coop.Hub{
		Planner:     coop.Recipes{List: []coop.Recipe{{Plan: plan}}},
		Specialists: append(own, r.worker("quick", takes(time.Second)), r.worker("slow", takes(time.Minute))),
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) ask() *coop.Pursuit {
	return must(coop.Requester{}.Send(r.Context(), r.bus, rigConv, rigGoal))
}

func (r *rig) say(text string) {
	r.Helper()
	if _, err := r.bus.Send(r.Context(), rigConv, must(codec.ParseMessage(text))); err != nil {
		r.Fatal(err)
	}
	synctest.Wait()
}

func (r *rig) transcript() string {
	var text strings.Builder
	for entry, err := range r.bus.Read(r.Context(), rigConv, 0) {
		text.WriteString(must(entry, err).Text + "\n")
	}
	return text.String()
}

// ends waits for the goal, which must fail with that text or, if it is empty, be done, and leave a clean log.
func (r *rig) ends(p *coop.Pursuit, failure string) []coop.Artifact {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), 24*time.Hour)
	defer cancel()
	artifacts, err := p.Wait(ctx)
	if (err == nil) != (failure == "") || (err != nil && !strings.Contains(err.Error(), failure)) {
		r.Fatalf("the goal ended with %v, want %q:\n%s", err, failure, r.transcript())
	}
	r.isClean()
	return artifacts
}

// isClean lets stragglers speak, and then does what check --strict does.
func (r *rig) isClean() {
	r.Helper()
	time.Sleep(time.Hour)
	r.checkStrictly(rigConv)
}

func (r *rig) checkStrictly(conv coop.Conv) {
	r.Helper()
	log := validate.New(validate.Options{Keys: r.keys, Vocabulary: r.words})
	var findings []string
	for entry, err := range r.bus.Read(r.Context(), conv, 0) {
		for _, d := range log.Add(must(entry, err).Message) {
			findings = append(findings, d.Summary())
		}
	}
	for _, d := range slices.Collect(log.Unfinished(time.Now())) {
		findings = append(findings, d.Summary())
	}
	if len(findings) > 0 {
		r.Fatalf("%s\nin:\n%s", strings.Join(findings, "\n"), r.transcript())
	}
}

func (r *rig) holds(times int, text string) {
	r.Helper()
	if got := strings.Count(r.transcript(), text); got != times {
		r.Errorf("%q stands %d times, want %d:\n%s", text, got, times, r.transcript())
	}
}

func (r *rig) ran(task coop.TaskID, times int) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.runs[task] != times {
		r.Errorf("%s ran %d times, want %d:\n%s", task, r.runs[task], times, r.transcript())
	}
}
